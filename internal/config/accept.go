package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/risk"
)

// acceptance reads one for a finding, or one for an add-on, whose findings share its reason.
func (r *reader) acceptance(node *yaml.Node) []risk.Acceptance {
	a := risk.Acceptance{Position: r.at(node)}
	known := fields{
		"expires": func(n *yaml.Node) { a.Expires = parsed(r, n, parseDay) },
		"reason":  func(n *yaml.Node) { a.Reason = r.reason(n) },
	}
	if !hasKey(node, "install") && !hasKey(node, "findings") {
		maps.Copy(known, r.findingFields(&a))
		r.fields(node, "an acceptance", known, "rule", "cause", "reason")
		return []risk.Acceptance{a}
	}
	var parts []risk.Acceptance
	known["install"] = func(n *yaml.Node) { a.Install = r.word(n) }
	known["findings"] = func(n *yaml.Node) {
		parts = each(r, n, func(n *yaml.Node) risk.Acceptance {
			part := risk.Acceptance{Position: r.at(n)}
			r.fields(n, "a finding of an add-on", r.findingFields(&part), "rule", "cause")
			return part
		})
	}
	r.fields(node, "the acceptance of an add-on", known, "install", "findings", "reason")
	for i := range parts {
		parts[i].Install, parts[i].Reason, parts[i].Expires = a.Install, a.Reason, a.Expires
	}
	return parts
}

func (r *reader) findingFields(a *risk.Acceptance) fields {
	return fields{
		"rule":     func(n *yaml.Node) { a.Rule = parsed(r, n, risk.Lookup) },
		"subjects": func(n *yaml.Node) { a.Subjects = each(r, n, r.subjectPattern) },
		"cause":    func(n *yaml.Node) { a.Cause = r.word(n) },
		"grant":    func(n *yaml.Node) { a.Grant = rbac.NewSet(slices.Concat(each(r, n, r.grantRule)...)...) },
		"literal":  func(n *yaml.Node) { a.Literal = parsed(r, n, parseSwitch) },
		"severity": func(n *yaml.Node) { a.Severity = parsed(r, n, diag.ParseSeverity) },
		"tokens":   func(n *yaml.Node) { a.Tokens = each(r, n, r.text) },
		"route":    func(n *yaml.Node) { a.Route = each(r, n, r.text) },
	}
}

func (r *reader) reason(node *yaml.Node) string {
	reason := strings.TrimSpace(r.text(node))
	if reason == "" {
		r.fail(node, "an acceptance's reason is empty").advise("say why this risk is accepted")
	}
	return reason
}

func parseSwitch(text string) (bool, error) {
	if text != "true" && text != "false" {
		return false, fmt.Errorf("%q is neither true nor false", text)
	}
	return text == "true", nil
}

func parseDay(text string) (time.Time, error) {
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return day, fmt.Errorf("%q is not a date: write YYYY-MM-DD", text)
	}
	return day, nil
}

func (r *reader) subjectPattern(node *yaml.Node) risk.SubjectPattern {
	return risk.SubjectPattern(parsed(r, node, rbac.ParseSubject).String())
}

// grantRule reads an RBAC rule with the namespace that it is granted in.
func (r *reader) grantRule(node *yaml.Node) []rbac.Permission {
	var rule rbac.Rule
	var namespace string
	r.fields(node, "a grant", fields{
		"verbs":           func(n *yaml.Node) { rule.Verbs = each(r, n, r.text) },
		"apiGroups":       func(n *yaml.Node) { rule.APIGroups = each(r, n, r.text) },
		"resources":       func(n *yaml.Node) { rule.Resources = each(r, n, r.text) },
		"resourceNames":   func(n *yaml.Node) { rule.ResourceNames = each(r, n, r.text) },
		"nonResourceURLs": func(n *yaml.Node) { rule.NonResourceURLs = each(r, n, r.text) },
		"namespace":       func(n *yaml.Node) { namespace = r.word(n) },
	}, "verbs")
	if len(rule.NonResourceURLs) == 0 && (len(rule.Resources) == 0 || len(rule.APIGroups) == 0) {
		r.fail(node, "a grant needs apiGroups and resources, or nonResourceURLs").advise(`the core API group is ""`)
	}
	if !r.spendProduct(node, rule.Verbs, rule.APIGroups, rule.Resources, rule.ResourceNames, rule.NonResourceURLs) {
		return nil
	}
	return rule.Permissions(rbac.InNamespace(namespace))
}

// spendProduct is spend for every combination of the lists' values.
func (r *reader) spendProduct(node *yaml.Node, lists ...[]string) bool {
	product := int64(1)
	for _, list := range lists {
		product = min(product*int64(max(len(list), 1)), mostValues+1)
	}
	return r.spend(node, int(product))
}
