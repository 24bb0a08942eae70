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
	// Severity is the worst severity in Ranks. If that list is empty, it is the usual severity, and Ranking
	// says when a finding has a different one.
	Severity diag.Severity   `json:"severity"`
	Ranking  string          `json:"ranking,omitempty"`
	Ranks    []ScopeSeverity `json:"ranks"`
	// Permissions describes the permissions that the rule reports.
	Permissions []string `json:"permissions"`
	Why         string   `json:"why"`
	Remedy      string   `json:"remedy"`
	// Controls are the numbers of the CIS Kubernetes Benchmark's controls that the rule is about.
	Controls []string `json:"controls,omitempty"`
}

// ScopeSeverity is a rule's severity in one scope.
type ScopeSeverity struct {
	Scope string `json:"scope"`
	// Severity is for a grant without resourceNames, and Named is for a grant with resourceNames. If one is
	// absent, such a grant is not a finding.
	Severity diag.Severity `json:"severity,omitempty"`
	Named    diag.Severity `json:"named,omitempty"`
}
