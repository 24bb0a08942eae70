// Package snapshot holds one immutable view of a cluster or an install: the objects that affect access,
// where each came from, the API resources, Kubernetes' default policy and the gaps.
package snapshot

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// The kinds that the analyses tell apart.
const (
	KindRole               = "Role"
	KindClusterRole        = "ClusterRole"
	KindRoleBinding        = "RoleBinding"
	KindClusterRoleBinding = "ClusterRoleBinding"
	KindPod                = "Pod"
	KindDaemonSet          = "DaemonSet"
)

// RBACKinds are the kinds of role and binding.
var RBACKinds = []string{KindRole, KindClusterRole, KindRoleBinding, KindClusterRoleBinding}

// IsRBACKind reports whether the kind is one of RBACKinds.
func IsRBACKind(kind string) bool { return slices.Contains(RBACKinds, kind) }

// Ref names an object of a known kind. Namespace is "" for a cluster-scoped one.
type Ref struct {
	Namespace string
	Name      string
}

func (r Ref) String() string {
	if r.Namespace == "" {
		return r.Name
	}
	return r.Namespace + "/" + r.Name
}

// Compare orders references by namespace and name.
func (r Ref) Compare(other Ref) int {
	if r.Namespace != other.Namespace {
		return strings.Compare(r.Namespace, other.Namespace)
	}
	return strings.Compare(r.Name, other.Name)
}

// Meta is what every object has.
type Meta struct {
	Kind string
	// Namespace may be "" in Objects; New fills in the install namespace where the kind takes one.
	Namespace string
	Name      string
	Labels    map[string]string
	// Annotations holds only those that KeepsAnnotation accepts.
	Annotations map[string]string
	Position    diag.Position
	// Live marks an object read from a cluster or from a snapshot of one. A file's definition
	// replaces it without a warning.
	Live bool
	// Implied marks an object that New added because a cluster would have it: Kubernetes' defaults,
	// the namespaces that objects are in, and each namespace's default account.
	Implied bool
	// BuiltIn marks a role, binding or account that Kubernetes itself creates, changed or not.
	BuiltIn bool
	// Derived marks a role or binding that is made from an object of another kind, so that there is no
	// text of it to edit.
	Derived bool
	// Installer is the GitOps object that installs it, if there is one. Shaped is set if that object's
	// values, patches or variables decide what it contains.
	Shaped    bool       `json:"-"`
	Installer *Installer `json:"-"`
}

// Ref returns the object's namespace and name.
func (m *Meta) Ref() Ref { return Ref{m.Namespace, m.Name} }

// Title reads as "RoleBinding shop/deployers".
func (m *Meta) Title() string { return m.Kind + " " + m.Ref().String() }

func (m *Meta) meta() *Meta { return m }

// Rule is a rule of a role.
type Rule struct {
	rbac.Rule
	Position diag.Position
	// From is the role that the rule is written in, which differs from the role that holds it
	// under aggregation. New sets it.
	From *Role
	// Default marks a rule that Kubernetes' own version of that role covers. New sets it.
	Default bool
}

// Role is a Role or a ClusterRole.
type Role struct {
	Meta
	// Rules are as written in Objects, and the effective ones, after aggregation, in a Snapshot.
	Rules []Rule
	// Aggregation holds the selectors of its aggregationRule.
	Aggregation []metav1.LabelSelector
	// Written are the rules before aggregation. New sets it.
	Written []Rule
	// Sources are the roles that it aggregates, directly or not. New sets it.
	Sources []*Role
}

// RoleRef is a binding's roleRef.
type RoleRef struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// BoundSubject is a subject of a binding. A User named like a service account or a node is that
// account or node (see rbac.FromUsername). An account's Namespace may be "" in Objects.
type BoundSubject struct {
	Subject  rbac.Subject
	Position diag.Position
	// IgnoredNamespace is the namespace field of a User or a Group, which has no effect.
	IgnoredNamespace string `json:",omitempty"`
	// AsUser marks a service account that is written as a User.
	AsUser bool `json:",omitempty"`
	// SignsInAs is the subject that the binding really names, where Subject is an AWS identity that gets that name.
	SignsInAs rbac.Subject `json:"-"`
	// Default marks a subject that Kubernetes' own version of the binding has. New sets it.
	Default bool
}

// Binding is a RoleBinding or a ClusterRoleBinding.
type Binding struct {
	Meta
	RoleRef  RoleRef
	Subjects []BoundSubject
	// InstallsAccount is set if its one subject is an account in the namespace that it is installed in.
	InstallsAccount bool `json:"-"`
	// Cloud names the cloud whose grant it stands for. It is "" for RBAC.
	Cloud string `json:"-"`
	// Conditional is set if the cloud grants it only under a condition. It then raises alarms, and excuses nothing.
	Conditional bool `json:"-"`
}

// Authorizer names the authorizer that applies the binding.
func (b *Binding) Authorizer() string { return cmp.Or(b.Cloud, rbac.ByRBAC) }

// RoleKey returns the role that the binding refers to; its Namespace is "" for a ClusterRole.
func (b *Binding) RoleKey() Ref {
	if b.RoleRef.Kind == KindRole {
		return Ref{b.Namespace, b.RoleRef.Name}
	}
	return Ref{Name: b.RoleRef.Name}
}

// Scope is where the binding grants its role.
func (b *Binding) Scope() rbac.Scope { return rbac.InNamespace(b.Namespace) }

// RoleTitle reads as "ClusterRole edit", whether or not that role exists.
func (b *Binding) RoleTitle() string { return b.RoleRef.Kind + " " + b.RoleKey().String() }

// ServiceAccount is a ServiceAccount.
type ServiceAccount struct {
	Meta
	AutomountToken *bool
}

// Subject returns the account as a subject.
func (a *ServiceAccount) Subject() rbac.Subject { return rbac.ServiceAccount(a.Namespace, a.Name) }

// Namespace is a Namespace.
type Namespace struct{ Meta }

// Node is a Node.
type Node struct{ Meta }

// TokenSecret is a Secret of type kubernetes.io/service-account-token. No other Secret is kept,
// and no value.
type TokenSecret struct {
	Meta
	ServiceAccount string
	// Finalized is set where it has a finalizer, so that the reply to a delete holds the token.
	Finalized bool
}

// ConfigMap is a ConfigMap with only the keys that ConfigMapKeys names.
type ConfigMap struct {
	Meta
	Data map[string]string
}

// PersistentVolume is a PersistentVolume.
type PersistentVolume struct {
	Meta
	// Claim is its claimRef.
	Claim Ref
	// CSIDriver is "" for a volume of another type.
	CSIDriver string
	// Secrets are those that a kubelet reads to mount it. One with no namespace is in the claim's.
	Secrets []Ref
}

// NodeObject is a VolumeAttachment, a ResourceSlice or a PodCertificateRequest, which belongs to one node.
type NodeObject struct {
	Meta
	NodeName string
}

// Custom is an object of one of the CustomKinds, with only the fields listed there.
type Custom struct {
	Meta
	Group string
	// Fields is the pruned object as encoding/json would decode it, such as {"spec": {...}}.
	Fields map[string]any
}

// Cluster describes the cluster that objects were read from.
type Cluster struct {
	// Version is the server's, such as "v1.34.3".
	Version string
	// Name is that of the kubeconfig context, and ID is the UID of kube-system. Either may be "".
	Name, ID string
}

// IsOtherThan reports whether the two are known to be different clusters.
func (c *Cluster) IsOtherThan(other *Cluster) bool {
	return c.ID != "" && other.ID != "" && c.ID != other.ID
}

// Objects is what a loader read, in the order of the input.
type Objects struct {
	Roles             []*Role
	Bindings          []*Binding
	ServiceAccounts   []*ServiceAccount
	Namespaces        []*Namespace
	Nodes             []*Node
	Workloads         []*Workload
	TokenSecrets      []*TokenSecret
	ConfigMaps        []*ConfigMap
	PersistentVolumes []*PersistentVolume
	NodeObjects       []*NodeObject
	Customs           []*Custom
	// Members are what is known of the groups of an identity provider.
	Members []Member `json:"-"`
	// Cloud is nil unless a cloud's grants were supplied.
	Cloud *Cloud `json:"-"`
	// Settings are the ConfigMaps that an Environment refers to.
	Settings []Settings `json:"-"`
	// OtherSecrets only names the Secrets of other types that files define, whose names are taken.
	OtherSecrets []Ref
	// APIResources extend the Catalog: CRDs with their subresources, or a cluster's discovery.
	APIResources []APIResource

	// Cluster is set when the objects are a whole cluster's, so that what is absent does not exist
	// unless a gap says that it could not be listed.
	Cluster *Cluster
	// SystemUID is the UID of the namespace kube-system.
	SystemUID string `json:"-"`
	// KubeVersion is set by a stored snapshot: the version that it was taken for.
	KubeVersion Version
	Gaps        []diag.Gap
	Warnings    []diag.Warning
}

// Append adds other's objects after o's, as applying them later would.
func (o *Objects) Append(other *Objects) {
	o.Roles = append(o.Roles, other.Roles...)
	o.Bindings = append(o.Bindings, other.Bindings...)
	o.ServiceAccounts = append(o.ServiceAccounts, other.ServiceAccounts...)
	o.Namespaces = append(o.Namespaces, other.Namespaces...)
	o.Nodes = append(o.Nodes, other.Nodes...)
	o.Workloads = append(o.Workloads, other.Workloads...)
	o.TokenSecrets = append(o.TokenSecrets, other.TokenSecrets...)
	o.ConfigMaps = append(o.ConfigMaps, other.ConfigMaps...)
	o.PersistentVolumes = append(o.PersistentVolumes, other.PersistentVolumes...)
	o.NodeObjects = append(o.NodeObjects, other.NodeObjects...)
	o.Customs = append(o.Customs, other.Customs...)
	o.Members = append(o.Members, other.Members...)
	o.AddCloud(other.Cloud)
	o.Settings = append(o.Settings, other.Settings...)
	o.OtherSecrets = append(o.OtherSecrets, other.OtherSecrets...)
	o.APIResources = append(o.APIResources, other.APIResources...)
	o.Cluster = cmp.Or(other.Cluster, o.Cluster)
	o.SystemUID = cmp.Or(other.SystemUID, o.SystemUID)
	o.KubeVersion = cmp.Or(other.KubeVersion, o.KubeVersion)
	o.Gaps = append(o.Gaps, other.Gaps...)
	o.Warnings = append(o.Warnings, other.Warnings...)
}
