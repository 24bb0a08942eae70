package sarif

import (
	"crypto/sha256"
	"fmt"
	"io"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
)

// checkRule is one kind of result that check has.
type checkRule struct{ id, level, title, why, remedy string }

var (
	ruleMissing = checkRule{"missing-permission", sarif.LevelError, "Needs a permission that is not granted",
		"The source or an audit log shows a request that the subject's RBAC does not allow, so it will get a 403.",
		"Grant the permission, or change the code so that it no longer makes the request."}
	ruleConditional = checkRule{"conditional-permission", sarif.LevelNote, "An optional feature needs a permission that is not granted",
		"The request is made only under a flag, a feature gate or an admission plugin, and would then get a 403.",
		"Grant the permission before turning the feature on."}
	ruleUnused = checkRule{"unused-permission", sarif.LevelWarning, "Holds a permission that nothing uses",
		"The evidence shows no use of the permission, so it serves only someone who takes the subject over.",
		"Remove it. `leastwise fix` with the same evidence writes the change."}
	ruleTooWide = checkRule{"too-wide-permission", sarif.LevelWarning, "Holds a wider permission than it needs",
		"Only part of the grant is used, such as one namespace, some names or some verbs of a wildcard.",
		"Narrow it. `leastwise fix` with the same evidence writes the change."}
	ruleUnknown = checkRule{"unknown-permission", sarif.LevelNote, "Holds a permission whose use is unknown",
		"No need for the permission is known, but a gap in the evidence could hide one.",
		"Keep it, or close the gap with source or with a longer audit log."}
	ruleMarker = checkRule{"rbac-marker", sarif.LevelWarning, "A kubebuilder marker is wrong or lacking",
		"Markers are claims. This one disagrees with the code or the shipped role, or controller-gen ignores it.",
		"Correct the marker and generate the role again. `leastwise needs -o markers` prints those that the code needs."}
)

// Check writes a missing permission at the call that needs it, and an excess one at the rule that
// grants it. The Snapshot says where the accounts are, for needs that only a log shows.
func (w Writer) Check(out io.Writer, check *report.Check, s *snapshot.Snapshot) error {
	l := w.newLog(&check.Header)
	for _, rule := range []checkRule{ruleMissing, ruleConditional, ruleUnused, ruleTooWide, ruleUnknown, ruleMarker} {
		l.addRule(rule.id, rule.level, rule.title, rule.why, rule.remedy)
	}
	for i := range check.Missing {
		l.addMissing(&check.Missing[i], s.ServiceAccount(check.Missing[i].Subject))
	}
	l.addJudged(ruleUnused, "does not use", check.Unused)
	l.addJudged(ruleTooWide, "uses only part of", check.TooWide)
	l.addJudged(ruleUnknown, "may or may not use", check.Unknown)
	for _, marker := range check.Markers {
		l.addCheckResult(ruleMarker, marker.Subject, marker.Message, []any{marker.Kind, marker.File, marker.Message}, []diag.Warning{{Position: marker.Position}})
	}
	for _, missed := range check.Missed {
		l.notify("missed-by-source", sarif.LevelWarning,
			fmt.Sprintf("the log shows %s using %s, which its source did not foresee", missed.Subject, missed.Permission()), diag.Position{})
	}
	return l.write(out)
}

// addCheckResult takes what identifies the result besides its rule and subject, which must hold no line number.
func (l *log) addCheckResult(rule checkRule, subject rbac.Subject, text string, identity any, places []diag.Warning) *sarif.Result {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", rule.id, subject, identity))
	return l.addResult(rule.id, rule.level, text, fmt.Sprintf("%x", sum[:8]), subject.String(), places).
		WithProperties(sarif.NewPropertyBag().Add("subject", subject))
}

func (l *log) addMissing(m *report.Missing, account *snapshot.ServiceAccount) {
	rule, text := ruleMissing, fmt.Sprintf("%s needs %s", m.Subject, m.Permission())
	if m.When != "" {
		rule, text = ruleConditional, text+" when "+m.When
	}
	text += ", and will get a 403: " + m.Reason + "."
	if m.Unlock != "" {
		text += " In place of granting it: " + m.Unlock + "."
	}
	var places []diag.Warning
	for _, evidence := range m.Evidence {
		places = append(places, diag.Warnf(evidence.Position, "needed here: %s", evidence.Reason))
	}
	if account != nil {
		places = append(places, diag.Warnf(account.Position, "%s", account.Title()))
	}
	result := l.addCheckResult(rule, m.Subject, text, m.Permission(), places)
	for _, evidence := range m.Evidence {
		var calls []diag.Warning
		for _, frame := range evidence.Path {
			calls = append(calls, diag.Warning{Message: frame.Function, Position: frame.Position})
		}
		if len(calls) > 0 {
			result.AddCodeFlow(l.flow("How the code comes to need "+m.Permission().String(), m.Subject.String(), calls))
		}
	}
}

// addJudged gives one result to all the verbs that one rule grants on a resource for one reason.
func (l *log) addJudged(rule checkRule, verb string, judged []report.Judged) {
	type key struct {
		subject rbac.Subject
		target  rbac.Permission
		at      diag.Position
		reason  string
	}
	var order []key
	groups := map[key][]report.Judged{}
	for _, j := range judged {
		k := key{subject: j.Subject, target: j.Permission(), reason: j.Reason}
		if k.target.Verb = ""; len(j.Grants) > 0 {
			k.at = j.Grants[0].Position
		}
		if groups[k] == nil {
			order = append(order, k)
		}
		groups[k] = append(groups[k], j)
	}
	for _, k := range order {
		var permissions, keep []rbac.Permission
		for _, j := range groups[k] {
			permissions, keep = append(permissions, j.Permission()), append(keep, j.Keep...)
		}
		text := fmt.Sprintf("%s %s %s: %s.", k.subject, verb, risk.Describe(permissions), strings.TrimSuffix(k.reason, "."))
		if len(keep) > 0 {
			text += " Enough: " + risk.Describe(keep) + "."
		}
		l.addCheckResult(rule, k.subject, text, permissions, grantPlaces(groups[k][0].Grants))
	}
}
