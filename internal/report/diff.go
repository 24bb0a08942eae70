package report

import (
	"leastwise/internal/rbac"
)

// Diff is the result of "diff".
type Diff struct {
	Header
	Old    string   `json:"old"`
	New    string   `json:"new"`
	Gained []Change `json:"gained"`
	Lost   []Change `json:"lost"`
	PathChanges
}

// Change is a permission that a subject has on one side only.
type Change struct {
	Subject rbac.Subject `json:"subject"`
	rbac.PermissionFields
	// Via is a group that it comes through, where no grant names the subject itself.
	Via rbac.Subject `json:"via,omitzero"`
	// Grants give it on the side that has it.
	Grants []Grant `json:"grants"`
	// Common is the part of it that the subject has on both sides.
	Common []rbac.Permission `json:"common"`
}

// PathChanges are the ways to cluster-admin that a change opens and closes, one for each subject.
type PathChanges struct {
	PathsOpened []Path `json:"pathsOpened"`
	PathsClosed []Path `json:"pathsClosed"`
}
