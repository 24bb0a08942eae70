package sarif

import (
	"crypto/sha256"
	"fmt"
	"io"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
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
	ruleUnused = checkRule{"unused-permission", sarif.LevelWarning, "Has a permission that nothing uses",
		"The evidence shows no use of the permission, so it helps only an attacker who controls the subject.",
		"Remove the permission. `leastwise fix` with the same evidence writes the change."}
	ruleTooWide = checkRule{"too-wide-permission", sarif.LevelWarning, "Has a wider permission than it needs",
		"Only part of the grant is used, such as one namespace, some names or some verbs of a wildcard.",
		"Narrow the permission. `leastwise fix` with the same evidence writes the change."}
	ruleUnknown = checkRule{"unknown-permission", sarif.LevelNote, "Has a permission that might be unused",
		"Nothing is known to require the permission, but a gap in the evidence might hide a request that does.",
		"Keep the permission, or close the gap with Go source or with a longer audit log."}
	ruleMarker = checkRule{"rbac-marker", sarif.LevelWarning, "A kubebuilder marker is wrong or missing",
		"The marker does not match the code or the role in the manifests, or controller-gen ignores it.",
		"Correct the marker and generate the role again. `leastwise needs -o markers` prints the markers that the code needs."}
)

// Check writes a missing permission at the call that needs it, and an excess one at the rule that
// grants it. A need that only a log shows is at its account.
func (w Writer) Check(out io.Writer, check *report.Check) error {
	l := w.newLog(&check.Header)
	for _, rule := range []checkRule{ruleMissing, ruleConditional, ruleUnused, ruleTooWide, ruleUnknown, ruleMarker} {
		l.addRule(rule.id, rule.level, rule.title, rule.why, rule.remedy)
	}
	accounts := map[rbac.Subject]diag.Position{}
	for _, checked := range check.Subjects {
		accounts[checked.Subject] = checked.AccountAt
	}
	for i := range check.Missing {
		l.addMissing(&check.Missing[i], accounts[check.Missing[i].Subject])
	}
	excess := []excessList{{ruleUnused, "does not use", check.Unused}, {ruleTooWide, "uses only part of", check.TooWide}, {ruleUnknown, "might not use", check.Unknown}}
	if essential, room := len(l.run.Results), mostResults-len(check.Markers); !l.addExcess(excess, room) {
		l.run.Results = l.run.Results[:essential]
		l.addExcessByArea(excess, room)
	}
	for _, marker := range check.Markers {
		l.addCheckResult(ruleMarker, marker.Subject, marker.Message, []any{marker.Kind, marker.File, marker.Message}, []diag.Warning{{Position: marker.Position}})
	}
	for _, missed := range check.Missed {
		l.notify("missed-by-source", sarif.LevelWarning,
			fmt.Sprintf("the log shows that %s used %s, but Leastwise did not find this request in the source", missed.Subject, missed.Permission()), diag.Position{})
	}
	return l.write(out)
}

// addCheckResult takes what identifies the result besides its rule and subject, which must hold no line number.
func (l *log) addCheckResult(rule checkRule, subject rbac.Subject, text string, identity any, places []diag.Warning) *sarif.Result {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", rule.id, subject, identity))
	return l.addResult(rule.id, rule.level, text, fmt.Sprintf("%x", sum[:8]), subject.String(), places).
		WithProperties(sarif.NewPropertyBag().Add("subject", subject))
}

func (l *log) addMissing(m *report.Missing, accountAt diag.Position) {
	rule, text := ruleMissing, fmt.Sprintf("%s needs %s", m.Subject, m.Permission())
	if m.When != "" {
		rule, text = ruleConditional, text+" when "+m.When
	}
	text += ", and will get a 403: " + m.Reason + "."
	if m.Unlock != "" {
		text += " Or change the code: " + m.Unlock + "."
	}
	var places []diag.Warning
	for _, evidence := range m.Evidence {
		places = append(places, diag.Warnf(evidence.Position, "needed here: %s", evidence.Reason))
	}
	places = append(places, diag.Warnf(accountAt, "ServiceAccount %s/%s", m.Subject.Namespace, m.Subject.Name))
	result := l.addCheckResult(rule, m.Subject, text, m.Permission(), places)
	for _, evidence := range m.Evidence {
		var calls []diag.Warning
		for _, frame := range evidence.Path {
			calls = append(calls, diag.Warning{Message: frame.Function, Position: frame.Position})
		}
		if len(calls) > 0 {
			result.AddCodeFlow(l.flow("Calls that require "+m.Permission().String(), m.Subject.String(), calls))
		}
	}
}

// excessList is the permissions that one rule is about. The verb says what the subject does with them.
type excessList struct {
	rule checkRule
	verb string
	rows report.Rows[report.CheckedPermission]
}

// addExcess reports whether the run still has at most so many results. If not, it stops early.
func (l *log) addExcess(excess []excessList, room int) bool {
	for _, list := range excess {
		for _, batch := range list.rows {
			if l.addBatch(list.rule, list.verb, batch.Read()); len(l.run.Results) > room {
				return false
			}
		}
	}
	return true
}

// addExcessByArea gives one result to what a subject has in one namespace, and says what it leaves out.
func (l *log) addExcessByArea(excess []excessList, room int) {
	text, rest := fmt.Sprintf("code scanning shows at most %d results, so each result counts a subject's permissions in one scope", mostResults), 0
	for _, list := range excess {
		for _, batch := range list.rows {
			if len(l.run.Results) >= room {
				rest++
				continue
			}
			where := batch.Area.String()
			if batch.Area == rbac.NonResource {
				where = "on " + where
			}
			sentence := fmt.Sprintf("%s %s %s %s. `leastwise check --subject` lists them.", batch.Subject, list.verb, words.Count(batch.Count, "permission"), where)
			l.addCheckResult(list.rule, batch.Subject, sentence, where, grantPlaces(batch.Bindings()))
		}
	}
	if rest > 0 {
		text += "; it leaves out " + words.Count(rest, "such result")
	}
	l.notify(leftOut, sarif.LevelWarning, text+"; -o json has every permission", diag.Position{})
}

// addBatch gives one result to all the verbs that one rule grants on a resource for one reason.
func (l *log) addBatch(rule checkRule, verb string, excess []report.CheckedPermission) {
	rows := rbac.FoldVerbs(lists.Map(excess, report.CheckedPermission.Permission), func(i int) string {
		var at diag.Position
		if grants := excess[i].Grants; len(grants) > 0 {
			at = grants[0].Position
		}
		return fmt.Sprintf("%q %q %q", excess[i].Subject, at, excess[i].Reason)
	})
	for _, row := range rows {
		var permissions, keep []rbac.Permission
		for _, member := range row.Members {
			permissions, keep = append(permissions, excess[member].Permission()), append(keep, excess[member].Keep...)
		}
		first := excess[row.Members[0]]
		text := fmt.Sprintf("%s %s %s: %s.", first.Subject, verb, words.Permissions(permissions), strings.TrimSuffix(first.Reason, "."))
		if len(keep) > 0 {
			text += " Keep only: " + words.Permissions(keep) + "."
		}
		l.addCheckResult(rule, first.Subject, text, permissions, grantPlaces(first.Grants))
	}
}
