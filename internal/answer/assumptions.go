package answer

import (
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// assumptionsOf reports the assumptions that matter for the permissions that are wanted.
func assumptionsOf(usages *check.Result, wanted func(rbac.Permission) bool) []report.Assumption {
	found := []report.Assumption{}
	for _, usage := range usages.Usages {
		for _, a := range usage.Assumptions(wanted) {
			sites := lists.GroupBy(a.Reserves, func(r check.Reserve) diag.Position { return r.Position })
			evidence := lists.Map(sites.Keys, func(at diag.Position) needs.Evidence {
				return needs.Evidence{Kind: needs.FromSource, Position: at, Reason: sites.Items[at][0].Reason}
			})
			found = append(found, report.Assumption{ID: a.ID, Text: a.Text, Subject: usage.Subject, Evidence: evidence[:min(len(evidence), needs.MaxEvidence)],
				Accepted: a.Accepted, Concerns: a.Concerns.Slice(), With: a.With})
		}
	}
	return found
}
