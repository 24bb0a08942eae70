package report

import (
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
)

// Assumption is a guess of the source analysis. It removes permissions only after you accept it with --assume.
type Assumption struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// Subject is the subject whose permissions it concerns.
	Subject rbac.Subject `json:"subject"`
	// Evidence lists the calls that it is about.
	Evidence []needs.Evidence `json:"evidence"`
	Accepted bool             `json:"accepted"`
	// Concerns are the permissions that can be removed or narrowed if it is accepted.
	Concerns []rbac.Permission `json:"concerns"`
	// With lists other assumptions that must also be accepted for some of the concerns.
	With []string `json:"with,omitempty"`
}
