// Package report holds the result of each command as one sorted document. It is data only: the
// package answer fills it. Its JSON is the contract that users script against, and every other
// format is a view of it.
package report

import (
	"slices"
	"time"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

// SchemaVersion is the version of every JSON document. Fields may be added within a version.
const SchemaVersion = 1

// Header is what every document starts with.
type Header struct {
	SchemaVersion int `json:"schemaVersion"`
	// Input says what the result is about. It is absent if nothing was read.
	Input Input `json:"input,omitzero"`
	// Clusters are the names of the clusters, if there are several. Unread are those of them that could not be read.
	Clusters []string `json:"clusters,omitempty"`
	Unread   []string `json:"unreadClusters,omitempty"`
	// CreatedAt is the time, in UTC. It is present only with --stamp.
	CreatedAt time.Time `json:"createdAt,omitzero"`
	// Gaps are the things that Leastwise could not read or analyse.
	Gaps []diag.Gap `json:"gaps"`
	// Warnings are unusual things in the input or on the command line that did not stop the command.
	Warnings []diag.Warning `json:"warnings"`
	// Memberships are those of the subjects in the result. They come from --members and from audit logs.
	Memberships []Membership `json:"memberships,omitempty"`
	Outcome     Outcome      `json:"-"`
}

// Input names what a command read. Each list is sorted.
type Input struct {
	// Files are the manifests, folders, charts, kustomizations and snapshots, as they were given.
	Files    []string         `json:"files,omitempty"`
	Clusters []ClusterAddress `json:"clusters,omitempty"`
	// Evidence are the source folders, logs, saved needs and applied manifests. JSON leaves them out, so that it is the same
	// for saved needs as for the evidence that they came from.
	Evidence []string `json:"-"`
}

// IsZero reports whether JSON has nothing to say of the input.
func (i Input) IsZero() bool { return len(i.Files)+len(i.Clusters) == 0 }

// ClusterAddress names a cluster.
type ClusterAddress struct {
	// Context is the name of the kubeconfig context, if one was used.
	Context string `json:"context,omitempty"`
	// Server is absent for a snapshot.
	Server string `json:"server,omitempty"`
}

func (c ClusterAddress) String() string {
	switch {
	case c.Context == "":
		return "the cluster at " + c.Server
	case c.Server == "":
		return "cluster " + c.Context
	default:
		return "cluster " + c.Context + " (" + c.Server + ")"
	}
}

// Names returns the clusters and then the files, in words.
func (i Input) Names() []string {
	return append(lists.Map(i.Clusters, ClusterAddress.String), i.Files...)
}

// Outcome decides the exit status, which is the same in every format.
type Outcome struct {
	// Act is set for "no", or something to act on.
	Act bool
	// Incomplete is set where input that could not be read might change the answer. It outranks Act.
	Incomplete bool
}

// Head makes every struct that embeds Header a Document.
func (h *Header) Head() *Header { return h }

// Document is the result of a command.
type Document interface{ Head() *Header }

// Grant is one reason why something is allowed.
type Grant struct {
	// Cluster is present if there are several.
	Cluster string `json:"cluster,omitempty"`
	// Authorizer is RBAC, Node or system:masters, or with --cloud one of EKS, GKE and AKS.
	Authorizer string `json:"authorizer"`
	// Binding and Role are names. Namespace is the namespace of the binding, and is absent for a
	// ClusterRoleBinding.
	Binding     string `json:"binding,omitempty"`
	BindingKind string `json:"bindingKind,omitempty"`
	Namespace   string `json:"namespace,omitempty"`
	Role        string `json:"role,omitempty"`
	RoleKind    string `json:"roleKind,omitempty"`
	// AggregatedFrom is the ClusterRole that the rule is written in, if that is not Role.
	AggregatedFrom string     `json:"aggregatedFrom,omitempty"`
	Rule           *rbac.Rule `json:"rule,omitempty"`
	// Position is where the rule is. If the rule is not in the input, it is where the binding is.
	diag.Position
	// BindingAt is where the binding is.
	BindingAt diag.Position `json:"bindingAt,omitzero"`
	// Via is the group that the binding names, if it names one.
	Via rbac.Subject `json:"via,omitzero"`
	// SignsInAs is the user that the binding names, if the subject is an AWS identity that gets that user name.
	SignsInAs rbac.Subject `json:"signsInAs,omitzero"`
	// Default is true for a grant that every cluster has.
	Default bool `json:"default,omitempty"`
	// Reason explains a grant that does not come from RBAC.
	Reason string `json:"reason,omitempty"`
	// OfOneNode is true if Reason does not apply to other nodes.
	OfOneNode bool `json:"-"`
}

// VerbsAmong returns those of a question's verbs that the grant's rule allows.
func (g Grant) VerbsAmong(asked []string) []string {
	return lists.Filter(asked, func(verb string) bool {
		return g.Rule != nil && (slices.Contains(g.Rule.Verbs, verb) || slices.Contains(g.Rule.Verbs, rbac.Wildcard))
	})
}

// BindingTitle reads as "RoleBinding shop/deployers".
func (g Grant) BindingTitle() string {
	return g.BindingKind + " " + Object{Namespace: g.Namespace, Name: g.Binding}.QualifiedName()
}

// Workload is something that runs as a subject.
type Workload struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Token says whether its pods have an API token.
	Token bool `json:"token"`
	diag.Position
}
