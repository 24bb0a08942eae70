package report

import (
	"leastwise/internal/rbac"
)

// Path is the shortest list of steps by which one subject can act as a target.
type Path struct {
	From rbac.Subject `json:"from"`
	// To is a subject or "cluster-admin".
	To string `json:"to"`
	// Direct is true if From is already the target.
	Direct bool `json:"direct"`
	// Assumed is true if a step depends on an assumption, and there is no path without an assumption.
	Assumed bool   `json:"assumed"`
	Steps   []Step `json:"steps"`
}

// Step is one step of a path.
type Step struct {
	From rbac.Subject `json:"from"`
	// To is a subject, "cluster-admin", or a role that the step gains, such as "ClusterRole edit in shop".
	To string `json:"to"`
	// Route identifies the kind of step. Text describes the step in a sentence.
	Route string `json:"route"`
	Text  string `json:"text"`
	// Permission and Grant are the main permission of the step and its grant. A step that makes no request has
	// neither.
	Permission *rbac.Permission `json:"permission,omitempty"`
	Grant      *Grant           `json:"grant,omitempty"`
	// Also lists the other permissions that the step requires.
	Also []UsedPermission `json:"also,omitempty"`
	// Assumption is something that must be true for the step to work, and that Leastwise cannot check.
	Assumption string `json:"assumption,omitempty"`
}

// UsedPermission is a permission that a step requires, with the subject that has it.
type UsedPermission struct {
	By         rbac.Subject    `json:"by"`
	Permission rbac.Permission `json:"permission"`
	Grant      Grant           `json:"grant"`
}

// Uses returns every permission that the step requires, the main one first.
func (s Step) Uses() []UsedPermission {
	if s.Permission == nil {
		return nil
	}
	return append([]UsedPermission{{s.From, *s.Permission, *s.Grant}}, s.Also...)
}

// Paths is the result of "paths".
type Paths struct {
	Header
	Model AssumedServer `json:"model"`
	// From is absent if the paths of every subject are listed.
	From  rbac.Subject `json:"from,omitzero"`
	To    string       `json:"to"`
	Paths []Path       `json:"paths"`
	// BuiltIn lists the paths of Kubernetes' built-in subjects that use only their default permissions.
	BuiltIn []Path `json:"builtIn"`
	// ChokePoints are computed for the paths from every subject to cluster-admin.
	ChokePoints []ChokePoint `json:"chokePoints"`
	// Reaches are the subjects that From can act as without becoming cluster-admin first.
	Reaches []ReachedSubject `json:"reaches"`
	// Node is present if From is a node.
	Node *NodeContents `json:"node,omitempty"`
	// Notes say that From has no path only as far as its groups are known.
	Notes []string `json:"notes,omitempty"`
}

// ChokePoint is a binding that all paths of some subjects to cluster-admin go through. Closes lists those
// subjects.
type ChokePoint struct {
	Grant  Grant          `json:"grant"`
	Closes []rbac.Subject `json:"closes"`
}

// ReachedSubject is a subject that another subject can act as, with the number of steps.
type ReachedSubject struct {
	Subject rbac.Subject `json:"subject"`
	Steps   int          `json:"steps"`
	Assumed bool         `json:"assumed"`
}

// NodeContents is what an attacker on a node can get.
type NodeContents struct {
	Tokens []HostedToken `json:"tokens"`
	// Secrets are the node's permissions to read Secrets.
	Secrets []GrantedPermission `json:"secrets"`
	// PossibleSecrets are the Secrets, as namespace/name, of the workloads that might be scheduled on the
	// node.
	PossibleSecrets []string `json:"possibleSecrets"`
}

// HostedToken is a service account whose token a node can get.
type HostedToken struct {
	Account  rbac.Subject `json:"account"`
	Workload Workload     `json:"workload"`
	// Assumed is true if the workload is not known to be on this node.
	Assumed bool `json:"assumed"`
	// Path leads from the account to the target, if there is one.
	Path *Path `json:"path,omitempty"`
}

// AdminPath is a subject's path to cluster-admin.
type AdminPath struct {
	Path
	// BuiltIn marks a built-in subject whose path uses only its default permissions.
	BuiltIn bool
}
