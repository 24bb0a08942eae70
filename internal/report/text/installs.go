package text

import (
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// How many of the owner's problems, and how many add-ons, get a line without --all.
const (
	ownListed    = 14
	addOnsListed = 25
)

// ownProblems shows a few problems in full. Of more it makes a list, so that one screen names them all.
func ownProblems(page *Page, problems []*report.Problem) {
	if len(problems) <= problemsInFull/2 {
		firstProblems(page, problems)
		return
	}
	page.Heading("Your own problems")
	shown := problems
	if len(problems) > ownListed+1 {
		shown = problems[:ownListed]
	}
	page.Table(1, Table{Rows: lists.Map(shown, func(problem *report.Problem) []Text {
		text, subjects := causeText(problem.Cause), problem.Subjects()
		if len(subjects) > 0 {
			text = Join(text, Dim(" for "), Names(subjects, 1))
		}
		first := problem.Findings[0].Read()
		text = Join(text, ": ", first.Message)
		// The binding may be meant, and the token forgotten.
		if i := slices.IndexFunc(problem.Findings, func(f *report.ListedFinding) bool { return f.Rule == "static-token" }); i > 0 {
			text = Join(text, "; ", problem.Findings[i].Read().Message)
		}
		return []Text{severityText(problem.Severity), text}
	})})
	moreProblems(page, problems[len(shown):])
}

// addOnList gives each add-on one line.
func addOnList(page *Page, audit *report.Audit, addOns lists.Groups[string, *report.Problem]) {
	if len(addOns.Keys) == 0 {
		return
	}
	page.Heading("Add-ons", Dim(": the permissions that they came with"))
	candidates := lists.SetOf(lists.Map(audit.CanBecomeAdmin, func(candidate report.PotentialAdmin) rbac.Subject { return candidate.Subject }))
	var rows [][]Text
	for _, name := range addOns.Keys[:min(len(addOns.Keys), addOnsListed)] {
		var findings []*report.ListedFinding
		var worst diag.Severity
		for _, problem := range addOns.Items[name] {
			findings, worst = append(findings, problem.Findings...), max(worst, problem.Severity)
		}
		what := Names(rulesOf(findings), 2)
		switch i := slices.IndexFunc(findings, func(f *report.ListedFinding) bool { return f.Rule == "cluster-admin" }); {
		case i >= 0:
			what = Join("is cluster-admin, by ", causeText(findings[i].Cause))
		case slices.ContainsFunc(findings, func(f *report.ListedFinding) bool { return candidates[f.Subject] }):
			what = Join("has a path to cluster-admin")
		}
		rows = append(rows, []Text{severityText(worst), Name(name), Join(words.Count(len(addOns.Items[name]), "problem"), ": ", what)})
	}
	page.Table(1, Table{Rows: rows})
	if hidden := addOns.Keys[len(rows):]; len(hidden) > 0 {
		page.Line(1, "and ", words.Count(len(hidden), "more add-on"), ": ", Names(hidden, addOnsListed))
	}
}
