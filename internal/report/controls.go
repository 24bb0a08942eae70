package report

import (
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// Control is a control in section 5.1 of the CIS Kubernetes Benchmark, with the findings about it. Whether those permissions
// are required is always for a person to decide.
type Control struct {
	ID    string `json:"id"`
	Topic string `json:"topic"`
	// Rules are those that report what the control is about.
	Rules []string `json:"rules"`
	// Manual is present if the rules cover only a part of the control. It says what a person must check.
	Manual string `json:"manual,omitempty"`
	// Open counts the findings that are not accepted. Severity is the worst of those, and Subjects are theirs.
	Open     int            `json:"open"`
	Accepted int            `json:"accepted"`
	Severity diag.Severity  `json:"severity,omitempty"`
	Subjects []rbac.Subject `json:"subjects"`
}
