package report

import (
	"leastwise/internal/rbac"
)

// Path is the shortest witness that one subject can act as a target.
type Path struct {
	From rbac.Subject `json:"from"`
	// To is a subject or "cluster-admin".
	To string `json:"to"`
	// Direct is set where From needs no move: it is the target already.
	Direct bool `json:"direct"`
	// Assumed is set where a step rests on an assumption, and no way does without one.
	Assumed bool   `json:"assumed"`
	Steps   []Step `json:"steps"`
}

// Step is one move along a path.
type Step struct {
	From rbac.Subject `json:"from"`
	// To is a subject, "cluster-admin", or rights gained, such as "ClusterRole edit in shop".
	To string `json:"to"`
	// Route identifies the kind of move, and Text says it in a sentence.
	Route string `json:"route"`
	Text  string `json:"text"`
	// Permission and Grant are the decisive ones. A step that makes no request has neither.
	Permission *rbac.Permission `json:"permission,omitempty"`
	Grant      *Grant           `json:"grant,omitempty"`
	// Also lists the further permissions that it takes.
	Also []Use `json:"also,omitempty"`
	// Assumption is what must be true, but cannot be seen, for the step to work.
	Assumption string `json:"assumption,omitempty"`
}

// Use is a permission that a step takes, and who holds it.
type Use struct {
	By         rbac.Subject    `json:"by"`
	Permission rbac.Permission `json:"permission"`
	Grant      Grant           `json:"grant"`
}

// Uses returns every permission that the step takes, the decisive one first.
func (s Step) Uses() []Use {
	if s.Permission == nil {
		return nil
	}
	return append([]Use{{s.From, *s.Permission, *s.Grant}}, s.Also...)
}

// Paths is the result of "paths".
type Paths struct {
	Header
	Model Model `json:"model"`
	// From is absent where every subject was asked about.
	From  rbac.Subject `json:"from,omitzero"`
	To    string       `json:"to"`
	Paths []Path       `json:"paths"`
	// BuiltIn holds the paths of Kubernetes' own identities that take only their default rights.
	BuiltIn []Path `json:"builtIn"`
	// ChokePoints are found for the paths of every subject to cluster-admin.
	ChokePoints []ChokePoint `json:"chokePoints"`
	// Reaches are the identities that From can become without being cluster-admin first.
	Reaches []Reached `json:"reaches"`
	// Node is set where From is a node.
	Node *NodeContents `json:"node,omitempty"`
}

// ChokePoint is a binding that some subjects' every way to cluster-admin goes through.
type ChokePoint struct {
	Grant  Grant          `json:"grant"`
	Closes []rbac.Subject `json:"closes"`
}

// Reached is an identity that a source can act as, in so many steps.
type Reached struct {
	Subject rbac.Subject `json:"subject"`
	Steps   int          `json:"steps"`
	Assumed bool         `json:"assumed"`
}

// NodeContents is what an intruder on a node finds there.
type NodeContents struct {
	Tokens []HostedToken `json:"tokens"`
	// Secrets are the node's rights to read Secrets.
	Secrets []Held `json:"secrets"`
	// PossibleSecrets, as namespace/name, are those of the workloads that may be scheduled on it.
	PossibleSecrets []string `json:"possibleSecrets"`
}

// HostedToken is an account whose token a node can get.
type HostedToken struct {
	Account  rbac.Subject `json:"account"`
	Workload Workload     `json:"workload"`
	// Assumed is set where the workload is not known to be on this node.
	Assumed bool `json:"assumed"`
	// Path leads from the account to the target, if there is one.
	Path *Path `json:"path,omitempty"`
}

// Standing is a subject's path to cluster-admin.
type Standing struct {
	Path
	// BuiltIn marks one of Kubernetes' own identities that uses only its default permissions.
	BuiltIn bool
}
