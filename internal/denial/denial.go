// Package denial finds the API server's "Forbidden" messages in any text, such as a pod's log. A log
// may hold secrets, so nothing is kept of it but the names in those messages.
package denial

import (
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// Seen says where a message is first, and how often it is in the text.
type Seen struct {
	diag.Position
	Count int
}

// Denial is a request that no authorizer allowed.
type Denial struct {
	Seen
	User    string
	Request rbac.Request
	// ByKubelet is set if a kubelet denied it. A kubelet accepts Fallback too, in place of the resource.
	ByKubelet bool
	Fallback  string
	// MissingRoles are bound to the user, but the server did not find them: "ClusterRole viewer".
	MissingRoles []string
}

// Escalation is a role or a binding that was refused, because it grants more than its writer has.
type Escalation struct {
	Seen
	User rbac.User
	// Resource and Name are those of the role or binding, and are empty if the message lacks its start.
	Resource, Name string
	// Namespace is not in the server's message. It is set if the client's own words name it.
	Namespace string
	// Rules are what the writer did not have.
	Rules []rbac.Rule
}

// Refusal is a "Forbidden" that names no missing permission. Most come from admission control.
type Refusal struct {
	Seen
	*Cause
	// Name is that of the webhook, policy, level, quota or signer, if the message has it.
	Name string
}

// Log is the distinct messages of a text, in the order in which they first appear.
type Log struct {
	Denials     []*Denial
	Escalations []*Escalation
	Refusals    []*Refusal
	// Gaps are for messages that are cut off, or that are too many to keep.
	Gaps []diag.Gap
}
