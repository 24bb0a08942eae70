package report

import (
	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
)

// Check is the result of check.
type Check struct {
	Header
	Subjects []CheckedSubject `json:"subjects"`
	// NotSeen are the users and groups that the input binds, and that no audit log has a request from. They are not
	// judged. The list is empty with --subject.
	NotSeen []rbac.Subject `json:"notSeen"`
	// Missing permissions are required but not granted. Unused and Unknown permissions are granted, and
	// nothing is known to require them.
	Missing []Missing               `json:"missing"`
	Unused  Rows[CheckedPermission] `json:"unused"`
	Unknown Rows[CheckedPermission] `json:"unknown"`
	// TooWide are grants of which only a part must be kept.
	TooWide Rows[CheckedPermission] `json:"tooWide"`
	// Assumptions are those that decide whether some unknown permissions are unused.
	Assumptions []Assumption `json:"assumptions"`
	// Denied are the requests that were denied in an audit log. The current RBAC might allow them.
	Denied []needs.Record `json:"denied"`
	// Missed are requests that are in an audit log, but that were not found in the Go source.
	Missed  []needs.Record  `json:"missed"`
	Markers []MarkerProblem `json:"markers"`
	Logs    []needs.Log     `json:"logs"`
}

// CheckedSubject is a subject, with the evidence about it.
type CheckedSubject struct {
	Subject rbac.Subject `json:"subject"`
	JudgedBy
	Programs []needs.Program `json:"programs"`
	// Installs are the manifests that the subject applies.
	Installs []needs.Install `json:"installs"`
	// AccountAt is where the service account is defined, if the input defines it.
	AccountAt diag.Position `json:"accountAt,omitzero"`
	// Logged is true if an audit log has requests from the subject.
	Logged bool `json:"logged"`
	// Applier is true if the subject applies manifests of any kind, so that its broad role is intended.
	Applier bool `json:"applier"`
	// Needed counts the granted permissions that are required, in the same units as the lists of unused and
	// unknown permissions.
	Needed int `json:"needed"`
}

// Missing is a permission that a subject requires but does not have.
type Missing struct {
	Subject rbac.Subject `json:"subject"`
	rbac.PermissionFields
	When   string `json:"when,omitempty"`
	Reason string `json:"reason"`
	Unlock string `json:"unlock,omitempty"`
	Denied bool   `json:"denied,omitempty"`
	// GrantedTo lists service accounts that have the permission, and that no workload in the input uses.
	GrantedTo []rbac.Subject   `json:"grantedTo,omitempty"`
	Evidence  []needs.Evidence `json:"evidence"`
}

// CheckedPermission is a granted permission with the reason why it is unused, unknown or too wide.
type CheckedPermission struct {
	Subject rbac.Subject `json:"subject"`
	rbac.PermissionFields
	Reason string `json:"reason"`
	// At is the position of the call or gap that the reason refers to.
	At diag.Position `json:"at,omitzero"`
	// Implied is true for a permission that is granted as part of a wildcard.
	Implied bool `json:"implied,omitempty"`
	// Keep is the part to keep of a grant that is too wide.
	Keep   []rbac.Permission `json:"keep,omitempty"`
	Grants []Grant           `json:"grants"`
}

// MarkerProblem is a kubebuilder marker that is wrong or missing.
type MarkerProblem struct {
	Subject rbac.Subject `json:"subject"`
	Kind    string       `json:"kind"`
	Message string       `json:"message"`
	diag.Position
	Permissions []rbac.Permission `json:"permissions,omitempty"`
}
