package text

import (
	"fmt"
	"slices"
	"strings"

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

// originCounts returns nil if all the problems are the owner's.
func originCounts(own []*report.Problem, addOns, providers lists.Groups[string, *report.Problem]) Text {
	var others []string
	add := func(installs lists.Groups[string, *report.Problem], what string) {
		count := 0
		for _, problems := range installs.Items {
			count += len(problems)
		}
		if count > 0 {
			others = append(others, fmt.Sprint(count, " came with ", what))
		}
	}
	add(addOns, words.Count(len(addOns.Keys), "add-on"))
	add(providers, words.Join(providers.Keys, "and"))
	if len(others) == 0 {
		return nil
	}
	return Join(Strong(words.Count(len(own), "is your own", "are your own")), ", and ", strings.Join(others, ", and "), ".")
}

// installList gives each add-on or provider one line.
func installList(page *Page, audit *report.Audit, installs lists.Groups[string, *report.Problem], title, meaning string) {
	if len(installs.Keys) == 0 {
		return
	}
	page.Heading(title, Dim(meaning))
	candidates := lists.SetOf(lists.Map(audit.CanBecomeAdmin, func(candidate report.PotentialAdmin) rbac.Subject { return candidate.Subject }))
	var rows [][]Text
	for _, name := range installs.Keys[:min(len(installs.Keys), addOnsListed)] {
		var findings []*report.ListedFinding
		var worst diag.Severity
		for _, problem := range installs.Items[name] {
			findings, worst = append(findings, problem.Findings...), max(worst, problem.Severity)
		}
		what := Names(rulesOf(findings), 2)
		switch i := slices.IndexFunc(findings, func(f *report.ListedFinding) bool { return f.Rule == "cluster-admin" }); {
		case i >= 0:
			what = Join("is cluster-admin, by ", causeText(findings[i].Cause))
		case slices.ContainsFunc(findings, func(f *report.ListedFinding) bool { return candidates[f.Subject] }):
			what = Join("has a path to cluster-admin")
		}
		rows = append(rows, []Text{severityText(worst), Name(name), Join(words.Count(len(installs.Items[name]), "problem"), ": ", what)})
	}
	page.Table(1, Table{Rows: rows})
	if hidden := installs.Keys[len(rows):]; len(hidden) > 0 {
		page.Line(1, "and ", words.Count(len(hidden), "more add-on"), ": ", Names(hidden, addOnsListed))
	}
}
