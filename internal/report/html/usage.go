package html

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// mostEvidence is how many call sites or log summaries the page has for one need.
const mostEvidence = 3

// The states of a cell beyond those of check.Status.
const (
	stateMissing     = "missing"
	stateConditional = "conditional" // missing, but needed only under a condition
)

// usage sets one subject's grants against its needs.
type usage struct {
	Verdicts []verdict `json:"verdicts"`
}

// verdict is the judgement of one cell of the matrix.
type verdict struct {
	rbac.PermissionFields
	State  string `json:"state"`
	Reason string `json:"reason"`
	diag.Position
	// Unlock is the change to the code that would make a missing permission unnecessary.
	Unlock string `json:"unlock,omitempty"`
	// Narrower is the part to keep of a grant that is too wide.
	Narrower []string `json:"narrower,omitempty"`
	Needs    []needed `json:"needs,omitempty"`
}

type needed struct {
	Permission string           `json:"permission"`
	When       string           `json:"when,omitempty"`
	Evidence   []needs.Evidence `json:"evidence"`
}

func newNeeded(p rbac.Permission, when string, evidence []needs.Evidence) needed {
	return needed{p.String(), when, report.NonNil(evidence[:min(len(evidence), mostEvidence)])}
}

func newUsage(a *access.Authorizer, used *check.Usage) *usage {
	u := &usage{Verdicts: []verdict{}}
	for _, holding := range a.Holdings(used.User) {
		if !slices.ContainsFunc(holding.Grants, func(g access.Grant) bool { return g.Authorizer == access.ByRBAC }) {
			continue
		}
		judged := used.Verdict(holding.Permission)
		u.Verdicts = append(u.Verdicts, verdict{
			PermissionFields: holding.Permission.Fields(), State: string(judged.Status), Reason: judged.Reason, Position: judged.Position,
			Narrower: report.Map(judged.Narrower.Slice(), rbac.Permission.String),
			Needs:    report.Map(judged.Needs, func(n needs.Need) needed { return newNeeded(n.Permission, n.WhenText(), n.Evidence) }),
		})
	}
	for _, missing := range used.Missing() {
		state := stateMissing
		if missing.When != "" {
			state = stateConditional
		}
		u.Verdicts = append(u.Verdicts, verdict{
			PermissionFields: missing.Permission.Fields(), State: state, Reason: missing.Reason, Unlock: missing.Unlock,
			Needs: []needed{newNeeded(missing.Permission, missing.When, missing.Evidence)},
		})
	}
	return u
}
