package report

import (
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// Membership says that a subject is in a group that Kubernetes does not assign, and how that is known.
type Membership struct {
	Subject rbac.Subject `json:"subject"`
	Group   string       `json:"group"`
	Source  string       `json:"source"`
	diag.Position
	// Unsure is true if the subject might not have the group now, as for a group from an audit log.
	Unsure bool `json:"unsure,omitempty"`
}

// ShowMany is the result of "show" for a pattern.
type ShowMany struct {
	Header
	Subjects []*Show `json:"subjects"`
}
