package report

import "leastwise/internal/rbac"

// JudgedBy says on whose evidence a group is judged.
type JudgedBy struct {
	// Members are the members of a group that the evidence is about.
	Members []rbac.Subject `json:"members,omitempty"`
	// MembersNotSeen are its other known members. Their needs are unknown.
	MembersNotSeen []rbac.Subject `json:"membersNotSeen,omitempty"`
}

// Offer is a built-in role that you can bind in place of a binding's role. It grants all that the subject must
// keep of that binding, and nothing that the subject lacks today.
type Offer struct {
	// Role is the name of the ClusterRole.
	Role string `json:"role"`
	// Replaces is the binding that the subject must leave. Shared is true if that binding must stay for other subjects.
	Replaces Grant `json:"replaces"`
	Shared   bool  `json:"shared"`
	// Bindings are the bindings to create.
	Bindings []Object `json:"bindings"`
}

// RemovedSubject is a subject that is taken out of its bindings.
type RemovedSubject struct {
	Subject rbac.Subject `json:"subject"`
	Before  Count        `json:"before"`
	After   Count        `json:"after"`
	// Left lists the bindings that still name the subject, because fix cannot change them.
	Left []Leftover `json:"left"`
	// Groups are those that the subject is known to be in. GroupsKnown is false for a user of whose groups
	// neither a log nor a members file says anything.
	Groups      []string `json:"groups"`
	GroupsKnown bool     `json:"groupsKnown"`
	// Through lists what the subject still gets through groups, except what Kubernetes gives to everyone.
	Through []GroupGrant `json:"through"`
	// Members are the known members of a removed group.
	Members []rbac.Subject `json:"members,omitempty"`
	// Workloads counts the workloads that run as a removed service account.
	Workloads int `json:"workloads,omitempty"`
}

// GroupGrant is a binding of a group, with the permissions that it gives.
type GroupGrant struct {
	Group       rbac.Subject `json:"group"`
	Grant       Grant        `json:"grant"`
	Permissions rbac.Set     `json:"permissions"`
}

// WayBack says how a subject can use what it keeps to get back permissions that a fix removes.
type WayBack struct {
	Subject     rbac.Subject `json:"subject"`
	Permissions rbac.Set     `json:"permissions"`
	// To is the subject that it can act as, or cluster-admin. It is absent for other ways, such as mounting a Secret.
	To  string `json:"to,omitempty"`
	How string `json:"how"`
	// Assumed is true if the way depends on something that the input does not show.
	Assumed bool `json:"assumed"`
}
