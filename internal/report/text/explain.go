package text

import (
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/report"
)

// RuleList is the view of many rules, one a line.
func RuleList(rules []report.RiskRule) *Page {
	page := &Page{}
	page.Table(0, Table{Header: []string{"RULE", "SEVERITY", "FINDING"}, Rows: lists.Map(rules, func(rule report.RiskRule) []Text {
		return []Text{Name(rule.ID), severityText(rule.Severity), Join(rule.Title)}
	})})
	page.Break()
	page.Line(0, Hint("leastwise explain RULE describes one rule. --all describes every rule."))
	return page
}

// RulePages is the view of rules in full.
func RulePages(rules []report.RiskRule) *Page {
	page := &Page{}
	for _, rule := range rules {
		page.Heading(Name(rule.ID), ": ", rule.Title)
		page.Break()
		page.Line(0, Strong("Why it matters:"), " ", prose(rule.Why))
		page.Break()
		page.Line(0, Strong("Fix:"), " ", prose(rule.Remedy))
		page.Break()
		if len(rule.Controls) > 0 {
			page.Line(0, Strong("CIS Kubernetes Benchmark:"), " ", Names(rule.Controls, 0))
			page.Break()
		}
		if len(rule.Permissions) == 0 {
			page.Line(0, Strong("Severity:"), " ", severityText(rule.Severity), ". ", rule.Ranking)
			continue
		}
		page.Line(0, Strong("Reported for a binding that grants:"))
		for _, permission := range rule.Permissions {
			page.Item(1, permission)
		}
		page.Break()
		page.Table(0, Table{Header: []string{"SCOPE", "SEVERITY", "WITH RESOURCENAMES"}, Rows: lists.Map(rule.Ranks, func(rank report.ScopeSeverity) []Text {
			return []Text{Join(rank.Scope), severityText(rank.Severity), severityText(rank.Named)}
		})})
	}
	return page
}

// prose sets the `code` in a sentence of the rule table apart.
func prose(sentence string) Text {
	var text Text
	for i, part := range strings.Split(sentence, "`") {
		if i%2 == 1 {
			text = Join(text, Name(part))
		} else {
			text = Join(text, part)
		}
	}
	return text
}

func severityText(severity diag.Severity) Text {
	switch {
	case severity >= diag.High:
		return Bad(severity)
	case severity == diag.Medium:
		return Warn(severity)
	case severity == 0:
		return Dim("-")
	default:
		return Join(severity)
	}
}
