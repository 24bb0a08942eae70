package text

import (
	"slices"
	"strings"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// assumptions shows what a subject's accepted assumptions let go, and what others would.
func assumptions(page *Page, list []report.Assumption, subject rbac.Subject, all bool) {
	for _, section := range []struct {
		accepted bool
		title    Text
	}{{true, Warn("Unused only by an assumption that you accepted")}, {false, Strong("More can go, if you accept an assumption")}} {
		shown := lists.Filter(list, func(a report.Assumption) bool { return a.Subject == subject && a.Accepted == section.accepted })
		if len(shown) > 0 {
			page.Break()
			page.Line(1, section.title)
		}
		for _, a := range shown {
			assumption(page, a, all)
		}
	}
}

func assumption(page *Page, a report.Assumption, all bool) {
	page.Item(2, Name("--assume "+a.ID), ": ", a.Text)
	page.Line(3, "concerns ", permissionsInBrief(a.Concerns, atMost(3, all)))
	if len(a.With) > 0 {
		page.Line(3, "some of these also take ", Name("--assume "+strings.Join(a.With, ",")))
	}
	for i, e := range a.Evidence {
		if i == 1 && !all {
			page.Line(3, Hint("--all lists more calls"))
			return
		}
		page.Line(3, Dim(e.Reason), At(e.Position))
	}
}

// proofBasis says what a fix takes on trust.
func proofBasis(fix *report.Fix) Text {
	var flags []string
	for _, a := range fix.Assumptions {
		if flag := "--assume " + a.ID; a.Accepted && !slices.Contains(flags, flag) {
			flags = append(flags, flag)
		}
	}
	if slices.ContainsFunc(fix.Subjects, func(s report.FixedSubject) bool { return s.TrustsLog }) {
		flags = append(flags, "--trust-log")
	}
	if len(flags) == 0 {
		return Join("It uses no assumption but the standing ones, such as that this source is what runs.")
	}
	return Join("It is only as safe as what you accepted with ", Names(flags, 0), ".")
}
