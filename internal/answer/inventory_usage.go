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

func newInventoryLog(log needs.Log) inventory.Log {
	return inventory.Log{Kind: log.Kind, Requests: log.Requests, Window: log.Window()}
}

func newUsage(a *access.Authorizer, used *check.Usage) *inventory.Usage {
	u := &inventory.Usage{
		Verdicts: []inventory.Verdict{}, Programs: lists.Map(used.Programs, func(p needs.Program) string { return p.Path }),
		Applies: len(used.Installs) > 0, Logged: len(used.Logs) > 0, TrustsLog: used.TrustsLog(), AllNeeded: used.Used.ContainsAll(used.Granted),
	}
	for _, holding := range a.Holdings(used.User) {
		if !slices.ContainsFunc(holding.Grants, func(g access.Grant) bool { return g.Binding != nil }) {
			continue
		}
		u.Verdicts = append(u.Verdicts, newCellVerdict(used, holding.Permission))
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

func newCellVerdict(used *check.Usage, p rbac.Permission) inventory.Verdict {
	judged := used.Verdict(p)
	verdict := inventory.Verdict{
		PermissionFields: p.Fields(), State: string(judged.Status), Reason: judged.Reason, Position: judged.Position,
		Narrower: lists.Map(judged.Narrower.Slice(), rbac.Permission.String),
		Needs:    lists.Map(judged.Needs, func(n needs.Need) inventory.Needed { return newNeeded(n.Permission, n.WhenText(), n.Evidence) }),
	}
	switch {
	case judged.Status == needs.Unused && used.TrustsLog():
		verdict.State = inventory.StateUnlogged
	case judged.Status == needs.Needed && p.HasWildcard() && judged.Narrower.IsEmpty() && !used.Used.Contains(p):
		// One request does not make a whole wildcard needed. The rest of it is kept only because of a gap.
		verdict.State, verdict.Reason = string(needs.Unknown), "a part of it is needed, and the rest is unknown"
		if i := slices.IndexFunc(used.Reserves, func(r check.Reserve) bool { return r.Permissions.Overlaps(p) }); i >= 0 {
			verdict.Reason += ": " + used.Reserves[i].Reason
		}
	}
	return verdict
}
