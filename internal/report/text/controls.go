package text

import (
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/report"
)

// Controls is the view of an audit by control of the CIS Kubernetes Benchmark.
func Controls(audit *report.Audit, all bool) *Page {
	page := &Page{}
	page.Line(0, Strong("CIS Kubernetes Benchmark, section 5.1."), " Kubernetes' own default grants are not counted. For each finding, a person must decide whether the permission is required.")
	otherGrants(page, audit.Gaps)
	auditVerdict(page, audit.Summary)
	page.Break()
	page.Table(0, Table{Header: []string{"CONTROL", "WORST", "RESULT"}, Rows: lists.Map(audit.Controls, func(control report.Control) []Text {
		return []Text{Name(control.ID), severityText(control.Severity), Join(Strong(control.Topic), ": ", controlResult(control, audit.Summary.Incomplete, all))}
	})})
	page.Heading("These need a person's judgement")
	for _, control := range audit.Controls {
		if control.Manual != "" {
			page.Item(1, Name(control.ID), ": ", prose(control.Manual))
		}
	}
	return page
}

func controlResult(control report.Control, incomplete, all bool) Text {
	result := Join("no finding")
	switch {
	case control.Open > 0:
		result = Join(words.Count(control.Open, "finding"), " for ", Names(control.Subjects, atMost(3, all)))
	case incomplete:
		result = Join("no finding in the part that was read")
	}
	if control.Accepted > 0 {
		result = Join(result, "; ", control.Accepted, " accepted")
	}
	if control.Manual != "" {
		result = Join(result, "; ", Warn("needs a person's judgement"))
	}
	return result
}
