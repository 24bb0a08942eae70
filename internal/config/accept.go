package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v3"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/risk"
)

func (r *reader) acceptance(node *yaml.Node) risk.Acceptance {
	a := risk.Acceptance{Position: r.at(node)}
	r.fields(node, "an acceptance", fields{
		"rule":     func(n *yaml.Node) { a.Rule = parsed(r, n, risk.Lookup) },
		"subjects": func(n *yaml.Node) { a.Subjects = each(r, n, r.subjectPattern) },
		"cause":    func(n *yaml.Node) { a.Cause = r.word(n) },
		"grant":    func(n *yaml.Node) { a.Grant = rbac.NewSet(slices.Concat(each(r, n, r.grantRule)...)...) },
		"severity": func(n *yaml.Node) { a.Severity = parsed(r, n, diag.ParseSeverity) },
		"route":    func(n *yaml.Node) { a.Route = each(r, n, r.text) },
		"expires":  func(n *yaml.Node) { a.Expires = parsed(r, n, parseDay) },
		"reason":   func(n *yaml.Node) { a.Reason = r.reason(n) },
	}, "rule", "cause", "reason")
	return a
}

func (r *reader) reason(node *yaml.Node) string {
	reason := strings.TrimSpace(r.text(node))
	if reason == "" {
		r.fail(node, "an acceptance's reason is empty").advise("say why this risk is accepted")
	}
	return reason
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

// writtenAcceptance and writtenGrant are what acceptance and grantRule read.
type (
	writtenAcceptance struct {
		Rule     string         `yaml:"rule"`
		Cause    string         `yaml:"cause"`
		Subjects []string       `yaml:"subjects,omitempty"`
		Grant    []writtenGrant `yaml:"grant,omitempty"`
		Severity string         `yaml:"severity,omitempty"`
		Route    []string       `yaml:"route,omitempty"`
		Reason   string         `yaml:"reason"`
	}
	writtenGrant struct {
		Verbs           []string `yaml:"verbs,flow"`
		APIGroups       []string `yaml:"apiGroups,omitempty,flow"`
		Resources       []string `yaml:"resources,omitempty,flow"`
		ResourceNames   []string `yaml:"resourceNames,omitempty,flow"`
		NonResourceURLs []string `yaml:"nonResourceURLs,omitempty,flow"`
		Namespace       string   `yaml:"namespace,omitempty"`
	}
)

// WriteAcceptances writes a configuration that accepts exactly the findings, once each reason has
// been filled in. Findings that differ only in their subject share an entry.
func WriteAcceptances(w io.Writer, findings []*risk.Finding) error {
	accept := []*writtenAcceptance{}
	shared := map[string]*writtenAcceptance{}
	for _, f := range findings {
		anyone := *f
		anyone.Subject = rbac.Subject{}
		severity, route := "", f.Route()
		if f.IsRankedByReach() {
			severity = f.Severity.String()
		}
		key := fmt.Sprintf("%s %s %q", anyone.Fingerprint(), severity, route)
		entry := shared[key]
		if entry == nil {
			entry = &writtenAcceptance{Rule: f.Rule.ID, Cause: f.Cause, Grant: writtenGrants(f.Permissions), Severity: severity, Route: route}
			shared[key], accept = entry, append(accept, entry)
		}
		if !f.Subject.IsZero() {
			entry.Subjects = append(entry.Subjects, f.Subject.String())
		}
	}
	if _, err := fmt.Fprintf(w, "# For %s. Fill in each reason. To make an acceptance temporary, add \"expires: YYYY-MM-DD\".\n", FileName); err != nil {
		return err
	}
	var document yaml.Node
	if err := document.Encode(struct {
		Version int                  `yaml:"version"`
		Accept  []*writtenAcceptance `yaml:"accept"`
	}{Version, accept}); err != nil {
		return err
	}
	quoteHidden(&document)
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := errors.Join(encoder.Encode(&document), encoder.Close()); err != nil {
		return err
	}
	_, err := diag.InertYAML(w).Write(text.Bytes())
	return err
}

// quoteHidden puts double quotes, within which they can be escaped, around line breaks and the
// characters that a terminal hides.
func quoteHidden(node *yaml.Node) {
	if strings.ContainsFunc(node.Value, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		node.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		quoteHidden(child)
	}
}

func writtenGrants(permissions rbac.Set) []writtenGrant {
	var grants []writtenGrant
	for _, area := range permissions.Areas() {
		for _, rule := range permissions.At(area).Rules() {
			grants = append(grants, writtenGrant{rule.Verbs, rule.APIGroups, rule.Resources, rule.ResourceNames, rule.NonResourceURLs, area.Namespace()})
		}
	}
	return grants
}
