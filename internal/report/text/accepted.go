package text

import (
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/report"
)

// auditAcceptances keeps accepted risks in sight, and reports the acceptances that are out of date.
func auditAcceptances(page *Page, audit *report.Audit, all bool) {
	var lines []Text
	addOns := map[report.Acceptance]bool{}
	for _, problem := range audit.Problems(diag.Accepted) {
		byReason := lists.GroupBy(problem.Findings, func(f *report.ListedFinding) report.Acceptance {
			acceptance := *f.Read().Acceptance
			acceptance.Position = diag.Position{}
			return acceptance
		})
		for _, reason := range byReason.Keys {
			if reason.Install == "" || all {
				lines = append(lines, acceptedLine(Join(causeText(problem.Cause), " (", Names(rulesOf(byReason.Items[reason]), 0), ")"), reason))
			} else if !addOns[reason] {
				lines, addOns[reason] = append(lines, acceptedLine(Join("Add-on ", Name(reason.Install)), reason)), true
			}
		}
	}
	if len(lines) > 0 {
		page.Heading("Accepted: ", words.Count(audit.Summary.Accepted, "finding"))
	}
	for i, line := range lines {
		if i == problemsListed+len(addOns) && !all {
			page.Line(1, "and ", words.Count(len(lines)-i, "more cause"))
			break
		}
		page.Item(1, line)
	}
	staleAcceptances(page, audit)
}

func staleAcceptances(page *Page, audit *report.Audit) {
	if len(audit.StaleAcceptances) > 0 {
		page.Heading(Warn("Acceptances to review"))
	}
	for _, stale := range audit.StaleAcceptances {
		page.Item(1, stale.Message, At(stale.Position))
	}
}

func acceptedLine(what Text, reason report.Acceptance) Text {
	text := Join(what, ": ", strings.Join(strings.Fields(reason.Reason), " "))
	if reason.Expires != "" {
		text = Join(text, Dim(" (until "+reason.Expires+")"))
	}
	return text
}

// rulesOf returns each rule of the findings once.
func rulesOf(findings []*report.ListedFinding) []string {
	return lists.Distinct(lists.Map(findings, func(f *report.ListedFinding) string { return f.Rule }))
}
