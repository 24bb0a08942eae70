package diag

import (
	"fmt"
	"slices"
	"strings"
)

// Severity ranks a finding. A greater one is worse, and the zero Severity is no finding.
type Severity int

// The severities.
const (
	// Info is the rest, such as one named Secret of the subject's own.
	Info Severity = iota + 1
	// Low is configuration that is untidy or has no effect.
	Low
	// Medium is power within the subject's own namespace.
	Medium
	// High is Secrets cluster-wide or in kube-system, or control of nodes, admission or another
	// namespace's identities.
	High
	// Critical is cluster-admin or a path to it.
	Critical
)

var severityNames = []string{"", "info", "low", "medium", "high", "critical"}

// Severities returns every severity, the worst first.
func Severities() []Severity { return []Severity{Critical, High, Medium, Low, Info} }

// ParseSeverity reads a severity's name, in any case.
func ParseSeverity(text string) (Severity, error) {
	if i := slices.Index(severityNames, strings.ToLower(text)); i > 0 {
		return Severity(i), nil
	}
	return 0, fmt.Errorf("%q is not a severity: write critical, high, medium, low or info", text)
}

func (s Severity) String() string { return severityNames[s] }

// MarshalText writes the severity's name.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText is ParseSeverity.
func (s *Severity) UnmarshalText(text []byte) (err error) {
	*s, err = ParseSeverity(string(text))
	return err
}
