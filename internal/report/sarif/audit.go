package sarif

import (
	"fmt"
	"io"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"leastwise/internal/diag"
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

// Audit writes one result for each finding.
func (w Writer) Audit(out io.Writer, audit *report.Audit, rules []report.RiskRule) error {
	l := w.newLog(&audit.Header)
	scores := ruleScores(audit.Findings)
	for _, rule := range rules {
		described := l.addRule(rule.ID, ranks[rule.Severity].level, rule.Title, rule.Why, rule.Remedy)
		if score := scores[rule.ID]; score != "" {
			described.Properties.Add("security-severity", score)
		}
	}
	for i := range audit.Findings {
		l.addFinding(&audit.Findings[i], audit.Summary.Baseline != "")
	}
	for _, stale := range audit.StaleAcceptances {
		l.notify("acceptance-"+stale.Kind, sarif.LevelWarning, stale.Message, stale.Position)
	}
	return l.write(out)
}

// shownSeverity lowers an accepted finding, because code scanning does not read suppressions.
func shownSeverity(f *report.Finding) diag.Severity {
	if f.Status == diag.Accepted {
		return diag.Info
	}
	return f.Severity
}

// ruleScores has a score only for the rules whose findings all agree on it. Code scanning gives a
// rule's score to each of its results, and without one it goes by each result's own level.
func ruleScores(findings []report.Finding) map[string]string {
	scores := map[string]string{}
	for i := range findings {
		rule, score := findings[i].Rule, ranks[shownSeverity(&findings[i])].score
		if earlier, ok := scores[rule]; ok && earlier != score {
			score = ""
		}
		scores[rule] = score
	}
	return scores
}

func (l *log) addFinding(f *report.Finding, hasBaseline bool) {
	places := append(append([]diag.Warning{{Position: f.Position}}, f.Details...), grantPlaces(f.Grants)...)
	if f.InstalledBy != nil {
		places = append(places, diag.Warning{Message: "installed by " + f.InstalledBy.Title(), Position: f.InstalledBy.Position})
	}
	result := l.addResult(f.Rule, ranks[shownSeverity(f)].level, findingText(f), f.Fingerprint, f.Cause, places)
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
		text += fmt.Sprintf(" Usage: %s, because %s.", f.Usage, f.UsageReason)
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
