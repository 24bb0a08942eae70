package sarif

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/report"
)

// ranks give each severity its SARIF level, and a score in the band that code scanning calls by its name.
var ranks = map[diag.Severity]struct{ level, score string }{
	diag.Critical: {sarif.LevelError, "9.5"},
	diag.High:     {sarif.LevelError, "8.0"},
	diag.Medium:   {sarif.LevelWarning, "5.5"},
	diag.Low:      {sarif.LevelNote, "2.0"},
	diag.Info:     {sarif.LevelNote, ""},
}

// Audit writes one result for each finding or, past mostResults, for each problem.
func (w Writer) Audit(out io.Writer, audit *report.Audit, rules []report.RiskRule) error {
	l := w.newLog(&audit.Header)
	scores := ruleScores(audit.Findings)
	for _, rule := range rules {
		described := l.addRule(rule.ID, ranks[rule.Severity].level, rule.Title, rule.Why, rule.Remedy)
		if score := scores[rule.ID]; score != "" {
			described.Properties.Add("security-severity", score)
		}
	}
	if len(audit.Findings) > mostResults {
		l.addProblems(audit)
	} else {
		for i := range audit.Findings {
			l.addFinding(audit.Findings[i].Read(), "", audit.Summary.Baseline != "")
		}
	}
	for _, stale := range audit.StaleAcceptances {
		l.notify("acceptance-"+stale.Kind, sarif.LevelWarning, stale.Message, stale.Position)
	}
	return l.write(out)
}

// addProblems lets each problem's worst finding stand for it. The open problems come first, worst first.
func (l *log) addProblems(audit *report.Audit) {
	var problems []*report.Problem
	for _, status := range []diag.Status{diag.Open, diag.InBaseline, diag.Accepted} {
		problems = append(problems, slices.SortedStableFunc(slices.Values(audit.Problems(status)), func(a, b *report.Problem) int {
			return cmp.Compare(b.Severity, a.Severity)
		})...)
	}
	shown := problems[:min(len(problems), mostResults)]
	for _, problem := range shown {
		worst := problem.Findings[slices.IndexFunc(problem.Findings, func(f *report.ListedFinding) bool { return f.Severity == problem.Severity })]
		others := ""
		if count := len(problem.Findings) - 1; count > 0 {
			rules := lists.Distinct(lists.Map(problem.Findings, func(f *report.ListedFinding) string { return f.Rule }))
			others = fmt.Sprintf(" The same object causes %s. The rules are %s.", words.Count(count, "more finding"), words.Join(rules, "and"))
		}
		l.addFinding(worst.Read(), others, audit.Summary.Baseline != "")
	}
	text := fmt.Sprintf("there are %d findings, and code scanning shows at most %d results, so each result is the worst finding of one problem", len(audit.Findings), mostResults)
	if rest := problems[len(shown):]; len(rest) > 0 {
		bySeverity := lists.GroupBy(rest, func(p *report.Problem) string { return string(p.Findings[0].Status) + " " + p.Severity.String() })
		counts := lists.Map(bySeverity.Keys, func(kind string) string { return fmt.Sprint(len(bySeverity.Items[kind]), " ", kind) })
		text += fmt.Sprintf("; it leaves out %s: %s", words.Count(len(rest), "problem"), words.Join(counts, "and"))
	}
	l.notify(leftOut, sarif.LevelWarning, text+"; -o json has every finding", diag.Position{})
}

// shownSeverity lowers an accepted finding, because code scanning does not read suppressions.
func shownSeverity(status diag.Status, severity diag.Severity) diag.Severity {
	if status == diag.Accepted {
		return diag.Info
	}
	return severity
}

// ruleScores has a score only for the rules whose findings all agree on it. Code scanning gives a
// rule's score to each of its results, and without one it goes by each result's own level.
func ruleScores(findings []report.ListedFinding) map[string]string {
	scores := map[string]string{}
	for i := range findings {
		rule, score := findings[i].Rule, ranks[shownSeverity(findings[i].Status, findings[i].Severity)].score
		if earlier, ok := scores[rule]; ok && earlier != score {
			score = ""
		}
		scores[rule] = score
	}
	return scores
}

func (l *log) addFinding(f *report.Finding, postscript string, hasBaseline bool) {
	places := append(append([]diag.Warning{{Position: f.Position}}, f.Details...), grantPlaces(f.Grants)...)
	if f.InstalledBy != nil {
		places = append(places, diag.Warning{Message: "installed by " + f.InstalledBy.Title(), Position: f.InstalledBy.Position})
	}
	fingerprint := f.Fingerprint
	if f.Cluster != "" {
		fingerprint, postscript = f.Cluster+"/"+fingerprint, " The cluster is "+f.Cluster+"."+postscript
	}
	result := l.addResult(f.Rule, ranks[shownSeverity(f.Status, f.Severity)].level, findingText(f)+postscript, fingerprint, f.Cause, places)
	result.WithProperties(sarif.NewPropertyBag().Add("severity", f.Severity).Add("subject", f.Subject).Add("cause", f.Cause))
	if f.Usage != "" {
		result.Properties.Add("usage", f.Usage)
	}
	switch {
	case f.Acceptance != nil:
		suppression := sarif.NewSuppression().WithKind("external").WithStatus("accepted").WithJustification(f.Acceptance.Reason)
		if hasFile(f.Acceptance.Position) {
			suppression.WithLocation(l.location(f.Acceptance.Position))
		}
		result.AddSuppression(suppression)
	case f.Status == diag.InBaseline:
		result.WithBaselineState("unchanged")
	case hasBaseline:
		result.WithBaselineState("new")
	}
	if f.Path != nil && len(f.Path.Steps) > 0 {
		result.AddCodeFlow(l.flow(fmt.Sprintf("Path from %s to %s", f.Path.From, f.Path.To), f.Cause, lists.Map(f.Path.Steps, stepPlace)))
	}
}

func findingText(f *report.Finding) string {
	about := f.Cause
	if !f.Subject.IsZero() {
		about = fmt.Sprintf("%s, through %s", f.Subject, f.Cause)
	}
	if f.InstalledBy != nil {
		about += ", installed by " + f.InstalledBy.Title()
	}
	text := fmt.Sprintf("%s (%s): %s: %s.", f.Title, f.Severity, about, strings.TrimSuffix(f.Message, "."))
	if f.Usage != "" {
		text += fmt.Sprintf(" Usage: %s, because %s.", f.UsageWords(), f.UsageReason)
	}
	if f.Acceptance != nil {
		return text + " Accepted: " + strings.Join(strings.Fields(f.Acceptance.Reason), " ")
	}
	return text + " Fix: " + f.Remedy
}

// stepPlace shows a step at the rule that allows it.
func stepPlace(step report.Step) diag.Warning {
	place := diag.Warning{Message: step.Text}
	if step.Assumption != "" {
		place.Message += " Assumption: " + step.Assumption
	}
	if step.Grant != nil {
		place.Position = step.Grant.Position
	}
	return place
}
