package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/risk"
)

// These are what acceptance and grantRule read.
type (
	writtenAcceptance struct {
		writtenFinding `yaml:",inline"`
		Reason         string `yaml:"reason"`
	}
	writtenAddOn struct {
		Install  string            `yaml:"install"`
		Reason   string            `yaml:"reason"`
		Findings []*writtenFinding `yaml:"findings"`
	}
	writtenFinding struct {
		Rule     string         `yaml:"rule"`
		Cause    string         `yaml:"cause"`
		Subjects []string       `yaml:"subjects,omitempty"`
		Literal  bool           `yaml:"literal,omitempty"`
		Grant    []writtenGrant `yaml:"grant,omitempty"`
		Severity string         `yaml:"severity,omitempty"`
		Route    []string       `yaml:"route,omitempty"`
		Tokens   []string       `yaml:"tokens,omitempty,flow"`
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

// writtenFindings gives one entry to the findings that differ only in their subject.
func writtenFindings(findings []*risk.Finding) []*writtenFinding {
	var entries []*writtenFinding
	shared := map[string]*writtenFinding{}
	for _, f := range findings {
		anyone := *f
		anyone.Subject = rbac.Subject{}
		severity, route := "", f.Route()
		if f.IsRankedByReach() {
			severity = f.Severity.String()
		}
		key := fmt.Sprintf("%s %s %q %q", anyone.Fingerprint(), severity, route, f.Tokens)
		entry := shared[key]
		if entry == nil {
			entry = &writtenFinding{Rule: f.Rule.ID, Cause: f.Cause, Grant: writtenGrants(f.Permissions), Severity: severity, Route: route, Tokens: f.Tokens}
			shared[key], entries = entry, append(entries, entry)
		}
		entry.Literal = entry.Literal || strings.Contains(f.Cause+f.Subject.String(), rbac.Wildcard)
		if !f.Subject.IsZero() {
			entry.Subjects = append(entry.Subjects, f.Subject.String())
		}
	}
	for _, entry := range entries {
		entry.Subjects = lists.Distinct(entry.Subjects) // Several clusters may have one finding.
	}
	return entries
}

// WriteAcceptances writes a configuration that accepts exactly the findings, once each reason has been filled in.
// Those in ofAddOns get one acceptance for each install.
func WriteAcceptances(w io.Writer, findings, ofAddOns []*risk.Finding) error {
	accept := lists.Map(writtenFindings(findings), func(entry *writtenFinding) any { return writtenAcceptance{writtenFinding: *entry} })
	byInstall := lists.GroupBy(ofAddOns, func(f *risk.Finding) string { return f.Origin.Install })
	for _, install := range byInstall.Keys {
		accept = append(accept, writtenAddOn{Install: install, Findings: writtenFindings(byInstall.Items[install])})
	}
	if _, err := fmt.Fprintf(w, "# For %s. Fill in each reason. To make an acceptance temporary, add \"expires: YYYY-MM-DD\".\n", FileName); err != nil {
		return err
	}
	var document yaml.Node
	if err := document.Encode(struct {
		Version int   `yaml:"version"`
		Accept  []any `yaml:"accept"`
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
