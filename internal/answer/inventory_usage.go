package answer

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
	"leastwise/internal/report/inventory"
)

// mostEvidence is how many call sites or log summaries the page has for one need.
const mostEvidence = 3

func newNeeded(p rbac.Permission, when string, evidence []needs.Evidence) inventory.Needed {
	return inventory.Needed{Permission: p.String(), When: when, Evidence: lists.NonNil(evidence[:min(len(evidence), mostEvidence)])}
}

func newUsage(a *access.Authorizer, used *check.Usage) *inventory.Usage {
	u := &inventory.Usage{Verdicts: []inventory.Verdict{}}
	for _, holding := range a.Holdings(used.User) {
		if !slices.ContainsFunc(holding.Grants, func(g access.Grant) bool { return g.Authorizer == rbac.ByRBAC }) {
			continue
		}
		judged := used.Verdict(holding.Permission)
		u.Verdicts = append(u.Verdicts, inventory.Verdict{
			PermissionFields: holding.Permission.Fields(), State: string(judged.Status), Reason: judged.Reason, Position: judged.Position,
			Narrower: lists.Map(judged.Narrower.Slice(), rbac.Permission.String),
			Needs:    lists.Map(judged.Needs, func(n needs.Need) inventory.Needed { return newNeeded(n.Permission, n.WhenText(), n.Evidence) }),
		})
	}
	for _, missing := range used.Missing() {
		state := inventory.StateMissing
		if missing.When != "" {
			state = inventory.StateConditional
		}
		u.Verdicts = append(u.Verdicts, inventory.Verdict{
			PermissionFields: missing.Permission.Fields(), State: state, Reason: missing.Reason, Unlock: missing.Unlock,
			Needs: []inventory.Needed{newNeeded(missing.Permission, missing.When, missing.Evidence)},
		})
	}
	return u
}
