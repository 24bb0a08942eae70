package rbac

import (
	"cmp"
	"strings"
)

// Scope is where a permission applies. The zero Scope is ClusterWide.
type Scope struct {
	kind      scopeKind
	namespace string
}

// The kinds are in the order in which scopes sort.
type scopeKind uint8

const (
	clusterWide scopeKind = iota
	watchedNamespaces
	everyNamespace
	runTimeNamespace
	namedNamespace
	nonResource
)

var (
	// ClusterWide is what a ClusterRoleBinding gives. It covers every other scope.
	ClusterWide = Scope{}
	// RunTimeNamespace is one namespace that only the running program knows.
	RunTimeNamespace = Scope{kind: runTimeNamespace}
	// WatchedNamespaces are those of a program's cache. Source analysis replaces it before it reports.
	WatchedNamespaces = Scope{kind: watchedNamespaces}
	// EveryNamespace is each namespace, one at a time: it does not allow a cluster-wide request.
	EveryNamespace = Scope{kind: everyNamespace}
	// NonResource is the Area of the permissions for URLs.
	NonResource = Scope{kind: nonResource}
)

// InNamespace returns the scope of a namespace. As in Kubernetes, "" is cluster-wide.
func InNamespace(name string) Scope {
	if name == "" {
		return ClusterWide
	}
	return Scope{namedNamespace, name}
}

// Namespace is the name of the scope's namespace, or "" if the scope is not one named namespace.
func (s Scope) Namespace() string { return s.namespace }

// Covers reports whether a grant in s allows a request in other.
func (s Scope) Covers(other Scope) bool { return s == ClusterWide || s == other }

// Compare puts ClusterWide first and named namespaces last.
func (s Scope) Compare(other Scope) int {
	return cmp.Or(cmp.Compare(s.kind, other.kind), strings.Compare(s.namespace, other.namespace))
}

// String reads as "cluster-wide" or "in shop".
func (s Scope) String() string {
	switch s.kind {
	case clusterWide:
		return "cluster-wide"
	case watchedNamespaces:
		return "in the watched namespaces"
	case everyNamespace:
		return "in every namespace"
	case runTimeNamespace:
		return "in one namespace known at run time"
	case nonResource:
		return "non-resource URLs"
	default:
		return "in " + s.namespace
	}
}
