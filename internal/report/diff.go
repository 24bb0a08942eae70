package report

import (
	"leastwise/internal/rbac"
)

// Diff is the result of "diff".
type Diff struct {
	Header
	Old    string       `json:"old"`
	New    string       `json:"new"`
	Gained Rows[Change] `json:"gained"`
	Lost   Rows[Change] `json:"lost"`
	PathChanges
	// OwnGained and OwnLost leave out what a group's entry already shows. Members lists whom each group stands for.
	OwnGained, OwnLost Rows[Change]                    `json:"-"`
	Members            map[rbac.Subject][]rbac.Subject `json:"-"`
}

// Change is a permission that a subject has only before, or only after, a change.
type Change struct {
	Subject rbac.Subject `json:"subject"`
	rbac.PermissionFields
	// Via is a group through which the subject has the permission, if no grant names the subject itself.
	Via rbac.Subject `json:"via,omitzero"`
	// Grants are from the input in which the subject has the permission.
	Grants []Grant `json:"grants"`
	// Common is the part of the permission that the subject has both before and after.
	Common []rbac.Permission `json:"common"`
}

// PathChanges are the paths to cluster-admin that a change adds and removes, one for each subject.
type PathChanges struct {
	PathsOpened []Path `json:"pathsOpened"`
	PathsClosed []Path `json:"pathsClosed"`
}
