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

// Audit is the view of an audit: the summary, who is or can become cluster-admin or else what a change does,
// the problems and the advice. Unless all is set, only the first few problems are shown in full.
func Audit(audit *report.Audit, all bool) *Page {
	switch {
	case audit.Controls != nil:
		return Controls(audit, all)
	case audit.Fleet != nil:
		return fleetAudit(audit, all)
	}
	page := &Page{}
	problems := audit.Problems(diag.Open)
	own, addOns, providers := report.ByOrigin(problems)
	auditSummary(page, audit, problems, originCounts(own, addOns, providers))
	page.Break()
	if audit.Change != nil {
		auditChange(page, audit, all)
	} else {
		auditAdmins(page, audit, all)
	}
	switch {
	case all:
		adviceList(page, audit, all)
		for _, problem := range audit.InReadingOrder(problems) {
			problemInFull(page, problem, all)
		}
		problemList(page, "In the baseline", audit.Problems(diag.InBaseline), all)
	case audit.FoldsAddOns:
		ownProblems(page, own)
		adviceList(page, audit, all)
		installList(page, audit, addOns, "Add-ons", ": the permissions that they came with")
		installList(page, audit, providers, "Provider", ": the permissions that the cluster came with")
	case audit.Summary.Baseline != "":
		firstProblems(page, problems)
		adviceList(page, audit, all)
	default:
		adviceList(page, audit, all)
		firstProblems(page, problems)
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
		page.Line(0, Hint("--all shows every finding with its evidence. --only NAME shows those of one rule or install."))
		page.Line(0, Hint("leastwise explain RULE describes a rule."))
	}
	return page
}

// firstProblems shows the worst problems in full. Those of low severity are shown so only if there are no worse ones.
func firstProblems(page *Page, problems []*report.Problem) {
	inFull := problems
	if slices.ContainsFunc(problems, isSerious) {
		inFull = lists.Filter(problems, isSerious)
	}
	inFull = inFull[:min(len(inFull), problemsInFull)]
	for _, problem := range inFull {
		problemInFull(page, problem, false)
	}
	problemList(page, "Other problems", lists.Filter(problems, func(p *report.Problem) bool { return !slices.Contains(inFull, p) }), false)
}

// auditChange says what a change does to the permissions.
func auditChange(page *Page, audit *report.Audit, all bool) {
	page.Heading("The change")
	page.blocks = append(page.blocks, Diff(audit.Change, all).blocks...)
	if diag.AnyUnreadable(audit.Change.Gaps) && !audit.Summary.Incomplete {
		page.Break()
		page.Line(0, Warn("Some of "+audit.Change.Old+" could not be read"), ", so an old permission or finding might be shown as new.")
	}
}

func isSerious(problem *report.Problem) bool { return problem.Severity >= diag.Medium }

func auditSummary(page *Page, audit *report.Audit, problems []*report.Problem, origins Text) {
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
	if audit.FoldsAddOns && origins != nil {
		page.Line(0, origins)
	}
	otherGrants(page, audit.Gaps)
	auditVerdict(page, summary)
}

// auditVerdict says what the findings were limited to and compared with, and whether they pass.
func auditVerdict(page *Page, summary report.AuditSummary) {
	if len(summary.Only) > 0 {
		page.Line(0, "Findings are limited to ", Names(summary.Only, 0), ".")
	}
	if summary.Baseline != "" {
		page.Line(0, "Compared with ", Name(summary.Baseline), ": ", words.Count(summary.InBaseline, "finding"), " already known and not worse, ", summary.Resolved, " resolved.")
	}
	switch {
	case summary.Failing > 0:
		page.Line(0, Bad("Failed"), ": ", words.Count(summary.Failing, "finding"), " at or above ", summary.FailOn, ".", Hint(" To accept a finding, use -o acceptances."))
	case summary.FailOn != 0 && !summary.Incomplete:
		page.Line(0, Good("Passed"), ": no open finding at or above ", summary.FailOn, ".")
	}
	if summary.Incomplete {
		Incomplete(page, "There may be more findings, and more subjects may be cluster-admin.")
	}
}

// auditAdmins says who is cluster-admin, and who can become it.
func auditAdmins(page *Page, audit *report.Audit, all bool) {
	if len(audit.ClusterAdmins)+len(audit.CanBecomeAdmin) == 0 {
		if !audit.Summary.Incomplete {
			page.Line(0, "No subject is cluster-admin or has a known path to it, except Kubernetes' built-in subjects.")
		}
		if rows := awsRows(audit, all); rows != nil {
			page.Table(0, Table{Rows: rows})
		}
		return
	}
	ofProvider, providers := providerSubjects(audit)
	isApart := lists.SetOf(ofProvider)
	var certain, assumed []rbac.Subject
	for _, candidate := range audit.CanBecomeAdmin {
		switch {
		case isApart[candidate.Subject]:
		case candidate.Assumed:
			assumed = append(assumed, candidate.Subject)
		default:
			certain = append(certain, candidate.Subject)
		}
	}
	direct := lists.Filter(audit.ClusterAdmins, func(s rbac.Subject) bool { return !isApart[s] })
	known := func(subjects []rbac.Subject) Text {
		if len(subjects) == 0 && audit.Summary.Incomplete {
			return Join("unknown")
		}
		if len(subjects) == 0 && len(ofProvider) > 0 {
			return Join("none of your own subjects")
		}
		return subjectList(subjects, all)
	}
	rows := [][]Text{{Strong("Is cluster-admin"), known(direct)}, {Strong("Can become it"), known(certain)}}
	if len(assumed) > 0 {
		rows = append(rows, []Text{Strong("Might become it"), Join(subjectList(assumed, all), Dim(" (depends on an assumption)"))})
	}
	if len(ofProvider) > 0 {
		counted := Join(words.Count(len(ofProvider), "subject"), " of ", providers, " with cluster-admin or a path to it")
		if all {
			counted = Join(counted, ": ", Names(ofProvider, 0))
		}
		rows = append(rows, []Text{Strong("Provider"), counted})
	}
	page.Table(0, Table{Rows: append(rows, awsRows(audit, all)...)})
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
		return []Text{severityText(problem.Severity), Join(causeText(problem.Cause), ": ", Names(rulesOf(problem.Findings), 2))}
	})})
	moreProblems(page, problems[len(shown):])
}

func moreProblems(page *Page, hidden []*report.Problem) {
	if len(hidden) > 0 {
		page.Line(1, "and ", words.Count(len(hidden), "more problem"), ", by main rule: ", countByMainRule(hidden))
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
