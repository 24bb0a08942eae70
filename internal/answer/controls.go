package answer

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
	"leastwise/internal/risk"
)

// controlsOf counts a finding of the baseline as open, since nobody has said that it is intended.
// Each person in system:masters counts as a finding, because no binding gives that group its permissions.
func controlsOf(findings []*risk.Finding, masters []rbac.Subject) []report.Control {
	controls := lists.Map(risk.Controls(), func(c *risk.Control) report.Control {
		return report.Control{ID: c.ID, Topic: c.Topic, Rules: c.Rules, Manual: c.Manual, Subjects: []rbac.Subject{}}
	})
	for _, f := range findings {
		for _, id := range f.Controls() {
			control := &controls[slices.IndexFunc(controls, func(c report.Control) bool { return c.ID == id })]
			if f.Status == diag.Accepted {
				control.Accepted++
				continue
			}
			control.Open++
			control.Severity, control.Subjects = max(control.Severity, f.Severity), append(control.Subjects, f.Subject)
		}
	}
	for _, member := range slices.Backward(lists.Filter(masters, rbac.Subject.IsPeople)) {
		var counted []string
		for _, f := range findings {
			if f.Subject == member && slices.ContainsFunc(f.Grants, func(g access.Grant) bool { return g.Authorizer == rbac.ByMasters }) {
				counted = append(counted, f.Controls()...)
			}
		}
		for i, c := range risk.Controls() {
			if control := &controls[i]; (c.OfMasters || c.OfAdmins) && !slices.Contains(counted, c.ID) {
				control.Open++
				control.Severity, control.Subjects = diag.Critical, slices.Insert(control.Subjects, 0, member)
			}
		}
	}
	return addControls(nil, controls)
}

// addControls adds the controls of one cluster to those of others, which may be nil. Subjects stay in the order of their worst findings.
func addControls(all, one []report.Control) []report.Control {
	for i := range one {
		if all != nil {
			one[i].Open, one[i].Accepted, one[i].Severity = one[i].Open+all[i].Open, one[i].Accepted+all[i].Accepted, max(one[i].Severity, all[i].Severity)
			one[i].Subjects = append(all[i].Subjects, one[i].Subjects...)
		}
		one[i].Subjects = slices.DeleteFunc(lists.Distinct(one[i].Subjects), rbac.Subject.IsZero)
	}
	return one
}
