package answer

import (
	"leastwise/internal/lists"
	"leastwise/internal/report"
	"leastwise/internal/risk"
)

// Explain describes the rules with these IDs or, given none, all rules.
func Explain(ids ...string) (*report.Explanation, error) {
	if len(ids) == 0 {
		return &report.Explanation{Header: newHeader(nil), Rules: Rules()}, nil
	}
	explanation := &report.Explanation{Header: newHeader(nil)}
	for _, id := range ids {
		rule, err := risk.Lookup(id)
		if err != nil {
			return nil, err
		}
		explanation.Rules = append(explanation.Rules, newRule(rule))
	}
	return explanation, nil
}

// Rules returns all of audit's rules.
func Rules() []report.RiskRule { return lists.Map(risk.Rules(), newRule) }

func newRule(r *risk.Rule) report.RiskRule {
	return report.RiskRule{
		ID: r.ID, Title: r.Title, Severity: r.Severity, Ranking: r.Ranking, Why: r.Why, Remedy: r.Remedy, Controls: r.Controls(),
		Ranks:       lists.Map(r.Ranks(), func(rank risk.Rank) report.ScopeSeverity { return report.ScopeSeverity(rank) }),
		Permissions: lists.Map(r.Permissions, risk.Pattern.String),
	}
}
