package text

import (
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// How much is shown without --all.
const (
	problemsInFull = 4
	problemsListed = 8
)

// Audit is the view of an audit: the summary, who is or can become cluster-admin, and the problems. A
// problem is the findings with one cause. Unless all is set, only the first few are shown in full.
func Audit(audit *report.Audit, all bool) *Page {
	page := &Page{}
	problems := audit.Problems(diag.Open)
	auditSummary(page, audit, problems)
	page.Break()
	auditAdmins(page, audit, all)

	inFull := problems
	if !all {
		// Problems of low severity are shown in full only if there are no worse problems.
		inFull = slices.Clone(problems)
		if slices.ContainsFunc(problems, isSerious) {
			inFull = slices.DeleteFunc(inFull, func(p *report.Problem) bool { return !isSerious(p) })
		}
		inFull = inFull[:min(len(inFull), problemsInFull)]
	}
	for _, problem := range inFull {
		problemInFull(page, problem, all)
	}
	if !all {
		problemList(page, "Other problems", slices.DeleteFunc(slices.Clone(problems), func(p *report.Problem) bool { return slices.Contains(inFull, p) }), all)
	} else {
		problemList(page, "In the baseline", audit.Problems(diag.InBaseline), all)
	}
	auditAcceptances(page, audit, all)
	if all {
		inputFiles(page, audit.Files)
	}
	page.Break()
	if slices.ContainsFunc(audit.Findings, func(f report.ListedFinding) bool { return f.Subject.IsKubelet() }) {
		page.Line(0, assumedModel(audit.Model))
	}
	if len(problems) > 0 && !all {
		page.Line(0, Dim("--all shows every finding with its evidence. --only RULE shows the findings of one rule."))
		page.Line(0, Dim("leastwise explain RULE describes a rule."))
	}
	return page
}

func isSerious(problem *report.Problem) bool { return problem.Severity >= diag.Medium }

func auditSummary(page *Page, audit *report.Audit, problems []*report.Problem) {
	summary := audit.Summary
	noun := "problem"
	if summary.Baseline != "" {
		noun = "new problem"
	}
	headline := Good("No " + noun + "s")
	if len(problems) > 0 {
		headline = Strong(words.Count(len(problems), noun))
	} else if summary.Incomplete {
		headline = Strong("No " + noun + "s in the part that was read")
	}
	separator := ": "
	for _, severity := range diag.Severities() {
		count := 0
		for _, problem := range problems {
			if problem.Severity == severity {
				count++
			}
		}
		if count > 0 {
			headline, separator = Join(headline, separator, count, " ", severityText(severity)), ", "
		}
	}
	page.Line(0, headline, ". ", Dim(words.Count(summary.Bindings, "binding")+" audited, not counting Kubernetes' own."))
	if len(summary.Only) > 0 {
		page.Line(0, "Findings are limited to ", Names(summary.Only, 0), ".")
	}
	if summary.Baseline != "" {
		page.Line(0, "Compared with ", Name(summary.Baseline), ": ", words.Count(summary.InBaseline, "finding"), " already known and not worse, ", summary.Resolved, " resolved.")
	}
	switch {
	case summary.Failing > 0:
		page.Line(0, Bad("Failed"), ": ", words.Count(summary.Failing, "finding"), " at or above ", summary.FailOn, ". To accept a finding, use -o acceptances.")
	case summary.FailOn != 0 && !summary.Incomplete:
		page.Line(0, Good("Passed"), ": no open finding at or above ", summary.FailOn, ".")
	}
	if summary.Incomplete {
		Incomplete(page, "There may be more findings, and more subjects may be cluster-admin.")
	}
}

// auditAdmins says who is cluster-admin, who can become it, and through what.
func auditAdmins(page *Page, audit *report.Audit, all bool) {
	if len(audit.ClusterAdmins)+len(audit.CanBecomeAdmin) == 0 {
		if !audit.Summary.Incomplete {
			page.Line(0, "No subject is cluster-admin or has a known path to it, except Kubernetes' built-in subjects.")
		}
		return
	}
	var certain, assumed []rbac.Subject
	for _, candidate := range audit.CanBecomeAdmin {
		if candidate.Assumed {
			assumed = append(assumed, candidate.Subject)
		} else {
			certain = append(certain, candidate.Subject)
		}
	}
	known := func(subjects []rbac.Subject) Text {
		if len(subjects) == 0 && audit.Summary.Incomplete {
			return Join("unknown")
		}
		return subjectList(subjects, all)
	}
	rows := [][]Text{{Strong("Is cluster-admin"), known(audit.ClusterAdmins)}, {Strong("Can become it"), known(certain)}}
	if len(assumed) > 0 {
		rows = append(rows, []Text{Strong("Might become it"), Join(subjectList(assumed, all), Dim(" (depends on an assumption)"))})
	}
	label := Strong("Choke points")
	for _, point := range audit.ChokePoints {
		rows = append(rows, []Text{label, Join("Without ", causeText(point.Grant.BindingTitle()), ", ",
			words.Count(len(point.Closes), "subject"), " can no longer become cluster-admin")})
		label = nil
	}
	page.Table(0, Table{Rows: rows})
}

func subjectList(subjects []rbac.Subject, all bool) Text {
	switch {
	case len(subjects) == 0:
		return Join("nobody")
	case all:
		return Names(subjects, 0)
	}
	// Thousands of nodes say less than one account does.
	named := slices.DeleteFunc(slices.Clone(subjects), func(s rbac.Subject) bool { return s.Kind == rbac.KindNode })
	if nodes := len(subjects) - len(named); nodes > 1 && len(named) > 0 {
		return Join(namesThatFit(named), "; ", words.Count(nodes, "node"))
	}
	return namesThatFit(subjects)
}

// namesThatFit names as many subjects as one line has room for beside a label.
func namesThatFit(subjects []rbac.Subject) Text {
	const room = DefaultWidth - 20
	limit := 1
	for limit < len(subjects) && len(Names(subjects, limit+1).String()) <= room {
		limit++
	}
	return Names(subjects, limit)
}

// problemList gives each problem one line.
func problemList(page *Page, title string, problems []*report.Problem, all bool) {
	if len(problems) == 0 {
		return
	}
	page.Heading(title)
	shown := problems
	if !all && len(problems) > problemsListed+1 {
		shown = problems[:problemsListed]
	}
	page.Table(1, Table{Rows: lists.Map(shown, func(problem *report.Problem) []Text {
		var rules []string
		for _, f := range problem.Findings {
			if !slices.Contains(rules, f.Rule) {
				rules = append(rules, f.Rule)
			}
		}
		return []Text{severityText(problem.Severity), Join(causeText(problem.Cause), ": ", Names(rules, 2))}
	})})
	if hidden := len(problems) - len(shown); hidden > 0 {
		page.Line(1, "and ", words.Count(hidden, "more problem"), ", by main rule: ", countByMainRule(problems[len(shown):]))
	}
}

// countByMainRule counts problems by the rule of their first finding: "secret-read (12), dead-rule (3)".
func countByMainRule(problems []*report.Problem) Text {
	var rules []string
	counts := map[string]int{}
	for _, problem := range problems {
		rule := problem.Findings[0].Rule
		counts[rule]++
		if counts[rule] == 1 {
			rules = append(rules, rule)
		}
	}
	var text Text
	for i, rule := range rules {
		if i > 0 {
			text = Join(text, ", ")
		}
		text = Join(text, Name(rule), " (", counts[rule], ")")
	}
	return text
}

// causeText sets the name in "RoleBinding shop/ci" apart.
func causeText(cause string) Text {
	kind, name, _ := strings.Cut(cause, " ")
	return Join(kind, " ", Name(name))
}

// auditAcceptances keeps accepted risks in sight, and reports the acceptances that are out of date.
func auditAcceptances(page *Page, audit *report.Audit, all bool) {
	if accepted := audit.Problems(diag.Accepted); len(accepted) > 0 {
		page.Heading("Accepted: ", words.Count(audit.Summary.Accepted, "finding"))
		for i, problem := range accepted {
			if i == problemsListed && !all {
				page.Line(1, "and ", words.Count(len(accepted)-i, "more cause"))
				break
			}
			acceptedProblem(page, problem)
		}
	}
	if len(audit.StaleAcceptances) > 0 {
		page.Heading(Warn("Acceptances to review"))
	}
	for _, stale := range audit.StaleAcceptances {
		page.Item(1, stale.Message, At(stale.Position))
	}
}

// acceptedProblem gives each reason one line.
func acceptedProblem(page *Page, problem *report.Problem) {
	var reasons []report.Acceptance
	rules := map[report.Acceptance][]string{}
	for _, listed := range problem.Findings {
		f := listed.Read()
		reason := report.Acceptance{Reason: f.Acceptance.Reason, Expires: f.Acceptance.Expires}
		if rules[reason] == nil {
			reasons = append(reasons, reason)
		}
		if !slices.Contains(rules[reason], f.Rule) {
			rules[reason] = append(rules[reason], f.Rule)
		}
	}
	for _, reason := range reasons {
		text := Join(causeText(problem.Cause), " (", Names(rules[reason], 0), "): ", strings.Join(strings.Fields(reason.Reason), " "))
		if reason.Expires != "" {
			text = Join(text, Dim(" (until "+reason.Expires+")"))
		}
		page.Item(1, text)
	}
}
