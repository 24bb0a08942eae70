package report

import "leastwise/internal/diag"

// Explanation is the result of explain.
type Explanation struct {
	Header
	Rules []RiskRule `json:"rules"`
}

// RiskRule is one of audit's rules.
type RiskRule struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Severity is the worst in Ranks where there are any. Otherwise it is the usual one, and
	// Ranking says when a finding departs from it.
	Severity diag.Severity `json:"severity"`
	Ranking  string        `json:"ranking,omitempty"`
	Ranks    []Rank        `json:"ranks"`
	// Permissions are those that make it fire, in words.
	Permissions []string `json:"permissions"`
	Why         string   `json:"why"`
	Remedy      string   `json:"remedy"`
}

// Rank is a rule's severity in one scope.
type Rank struct {
	Scope string `json:"scope"`
	// Severity is for a grant of every name, and Named for one with resourceNames. Zero is no finding.
	Severity diag.Severity `json:"severity,omitempty"`
	Named    diag.Severity `json:"named,omitempty"`
}
