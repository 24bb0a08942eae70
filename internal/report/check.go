package report

import (
	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
)

// Check is the result of check.
type Check struct {
	Header
	Subjects []Checked `json:"subjects"`
	// Missing is needed and not granted. Unused and Unknown are granted with no need known.
	Missing []Missing `json:"missing"`
	Unused  []Judged  `json:"unused"`
	Unknown []Judged  `json:"unknown"`
	// TooWide are grants of which only a part must be kept.
	TooWide []Judged `json:"tooWide"`
	// Denied are the requests that a log shows were refused, whether or not they still would be.
	Denied []needs.Record `json:"denied"`
	// Missed are logged requests that the source analysis did not foresee.
	Missed  []needs.Record  `json:"missed"`
	Markers []MarkerProblem `json:"markers"`
	Logs    []needs.Log     `json:"logs"`
}

// Checked is a subject, with the evidence about it.
type Checked struct {
	Subject  rbac.Subject    `json:"subject"`
	Programs []needs.Program `json:"programs"`
	// AccountAt is where the service account is defined, if the input defines it.
	AccountAt diag.Position `json:"accountAt,omitzero"`
	// Logged says whether a log has requests of its.
	Logged bool `json:"logged"`
	// Applier is set where it applies manifests of any kind, so that a broad role is by design.
	Applier bool `json:"applier"`
	// Needed counts the granted permissions that are needed, as Unused and Unknown are counted.
	Needed int `json:"needed"`
}

// Missing is a permission that a subject needs and lacks.
type Missing struct {
	Subject rbac.Subject `json:"subject"`
	rbac.PermissionFields
	When     string           `json:"when,omitempty"`
	Reason   string           `json:"reason"`
	Unlock   string           `json:"unlock,omitempty"`
	Denied   bool             `json:"denied,omitempty"`
	Evidence []needs.Evidence `json:"evidence"`
}

// Judged is a granted permission with the reason for its verdict.
type Judged struct {
	Subject rbac.Subject `json:"subject"`
	rbac.PermissionFields
	Reason string `json:"reason"`
	// At is the call or gap behind the reason.
	At diag.Position `json:"at,omitzero"`
	// Implied marks one of the permissions that a wildcard stands for.
	Implied bool `json:"implied,omitempty"`
	// Keep is the part to keep of a grant that is too wide.
	Keep   []rbac.Permission `json:"keep,omitempty"`
	Grants []Grant           `json:"grants"`
}

// MarkerProblem is a kubebuilder marker that is wrong or lacking.
type MarkerProblem struct {
	Subject rbac.Subject `json:"subject"`
	Kind    string       `json:"kind"`
	Message string       `json:"message"`
	diag.Position
	Permissions []rbac.Permission `json:"permissions,omitempty"`
}
