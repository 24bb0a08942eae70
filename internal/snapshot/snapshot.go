package snapshot

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// Options say how objects would be installed.
type Options struct {
	// Version is whose defaults and behaviour apply. Zero is the cluster's, or else the newest known.
	Version Version
	// InstallNamespace is for objects that name none. "" is "default".
	InstallNamespace string
}

// Snapshot is Objects as a cluster would hold them: each defined once, in its namespace, sorted by
// namespace and name, with Kubernetes' defaults added and roles aggregated. Nothing may change it.
type Snapshot struct {
	Objects
	Version Version
	Catalog *Catalog
	// Principals come from access entries and aws-auth.
	Principals    []Principal
	CloudBindings []CloudBinding
	// patterned are the cloud's grants for a pattern of namespaces. They are bound in Namespaces and in moreNamespaces.
	patterned      []patternedGrant
	moreNamespaces []string

	// rolesIn and accountsIn shorten the most frequent searches. They are nil while New changes the lists.
	rolesIn    map[string][]*Role
	accountsIn map[string][]*ServiceAccount

	workloadsAs func() map[string][]*Workload
	podsOn      func() map[string][]*Workload
	// namedAudiences are those that the API server's own command line gives.
	namedAudiences func() []string
}

// New builds a Snapshot and leaves the input as it was. Of two definitions of one object the
// later wins, as with kubectl apply.
func New(input *Objects, options Options) *Snapshot {
	s := &Snapshot{Version: chooseVersion(input.Cluster, cmp.Or(options.Version, input.KubeVersion))}
	s.Cluster, s.APIResources, s.Members = input.Cluster, input.APIResources, sortedMembers(input.Members)
	s.Gaps, s.Warnings = slices.Clone(input.Gaps), slices.Clone(input.Warnings)
	s.workloadsAs, s.podsOn = sync.OnceValue(s.indexWorkloadsByAccount), sync.OnceValue(s.indexPodsByNode)
	s.namedAudiences = sync.OnceValue(s.findNamedAudiences)
	namespace := cmp.Or(options.InstallNamespace, "default")
	finishWorkloads := s.installWorkloads(input.Workloads, namespace)
	var cataloguing sync.WaitGroup
	cataloguing.Go(func() { s.Catalog = newCatalog(defaultsFor(s.Version).Resources, input.APIResources) })

	s.install(input, namespace)
	s.resolveSubjects()
	if options.InstallNamespace == "" {
		s.suggestInstallNamespace(input)
	}
	cataloguing.Wait()
	builtIn := defaultsFor(s.Version)
	s.addDefaultRoles(builtIn)
	s.addDefaultBindings(builtIn)
	s.markNewerDefaults()
	finishWorkloads()
	s.addImplied(builtIn)
	s.rolesIn, s.accountsIn = byNamespace(s.Roles), byNamespace(s.ServiceAccounts)
	s.aggregate()
	s.Cloud = input.Cloud
	s.addPrincipals()
	s.bindCloud()
	s.noteOtherAuthorizer()
	s.noteUnreadAWSAuth()
	s.noteUnrecordedVersion()

	s.Gaps = diag.SortGaps(s.Gaps)
	slices.SortFunc(s.Warnings, func(a, b diag.Warning) int {
		return cmp.Or(a.Compare(b.Position), strings.Compare(a.Message, b.Message))
	})
	s.Warnings = slices.Compact(s.Warnings)
	return s
}

func chooseVersion(cluster *Cluster, asked Version) Version {
	if asked == 0 && cluster != nil {
		if version, err := ParseVersion(cluster.Version); err == nil {
			return version
		}
	}
	return cmp.Or(asked, NewestVersion)
}

func (s *Snapshot) noteUnrecordedVersion() {
	if recorded := s.Version.recorded(); recorded != s.Version {
		s.Gaps = append(s.Gaps, diag.GapUnrecordedVersion.New(diag.Position{},
			"Leastwise has no record of Kubernetes %s, and uses the default roles and resources of %s with the known changes", s.Version, recorded))
	}
}

// Role finds a Role, or a ClusterRole by a Ref with no namespace. It returns nil for none.
func (s *Snapshot) Role(ref Ref) *Role { return findIn(s.rolesIn, s.Roles, ref) }

// Binding finds a RoleBinding, or a ClusterRoleBinding by a Ref with no namespace.
func (s *Snapshot) Binding(ref Ref) *Binding { return find(s.Bindings, ref) }

// RoleOf returns the role that a binding refers to, or nil if that does not exist.
func (s *Snapshot) RoleOf(binding *Binding) *Role {
	if role := s.Role(binding.RoleKey()); role != nil && role.Kind == binding.RoleRef.Kind {
		return role
	}
	return nil
}

// ServiceAccount finds an account, or returns nil.
func (s *Snapshot) ServiceAccount(account rbac.Subject) *ServiceAccount {
	return findIn(s.accountsIn, s.ServiceAccounts, Ref{account.Namespace, account.Name})
}

// ServiceAccountsIn returns the accounts of a namespace.
func (s *Snapshot) ServiceAccountsIn(namespace string) []*ServiceAccount {
	return InNamespace(s.ServiceAccounts, namespace)
}

// Namespace finds a namespace, or returns nil.
func (s *Snapshot) Namespace(name string) *Namespace { return find(s.Namespaces, Ref{Name: name}) }

// Node finds a node, or returns nil.
func (s *Snapshot) Node(name string) *Node { return find(s.Nodes, Ref{Name: name}) }

// HasSecret reports whether a Secret is known to exist. Of a cluster's, only token Secrets are.
func (s *Snapshot) HasSecret(ref Ref) bool {
	_, other := slices.BinarySearchFunc(s.OtherSecrets, ref, Ref.Compare)
	return other || find(s.TokenSecrets, ref) != nil
}

// Unlisted reports whether a cluster's objects of a resource may be missing in a namespace.
func (s *Snapshot) Unlisted(resource, namespace string) bool {
	return slices.ContainsFunc(s.Gaps, func(gap diag.Gap) bool {
		return gap.Resource == resource && (gap.Namespace == "" || gap.Namespace == namespace)
	})
}

// object is a pointer to one of this package's object types.
type object interface{ meta() *Meta }

func search[T object](sorted []T, ref Ref) (int, bool) {
	return slices.BinarySearchFunc(sorted, ref, func(o T, ref Ref) int { return o.meta().Ref().Compare(ref) })
}

func find[T object](sorted []T, ref Ref) (found T) {
	if i, ok := search(sorted, ref); ok {
		return sorted[i]
	}
	return found
}

// findIn is find with the help of byNamespace, if that has been made.
func findIn[T object](index map[string][]T, sorted []T, ref Ref) T {
	if index != nil {
		sorted = index[ref.Namespace]
	}
	return find(sorted, ref)
}

func byNamespace[T object](sorted []T) map[string][]T {
	index := map[string][]T{}
	for len(sorted) > 0 {
		namespace, end := sorted[0].meta().Namespace, 1
		for end < len(sorted) && sorted[end].meta().Namespace == namespace {
			end++
		}
		index[namespace], sorted = sorted[:end:end], sorted[end:]
	}
	return index
}

// InNamespace returns the part of one of a Snapshot's lists that is in the namespace, or that is
// cluster-scoped for "".
func InNamespace[T object](sorted []T, namespace string) []T {
	start, _ := search(sorted, Ref{Namespace: namespace})
	end, _ := search(sorted, Ref{Namespace: namespace + "\x00"})
	return sorted[start:end:end]
}

func compareObjects[T object](a, b T) int {
	x, y := a.meta(), b.meta()
	if order := x.Ref().Compare(y.Ref()); order != 0 {
		return order
	}
	return strings.Compare(x.Kind, y.Kind)
}

// ConfigMap returns one of the few ConfigMaps that are kept, or nil.
func (s *Snapshot) ConfigMap(namespace, name string) *ConfigMap {
	for _, found := range InNamespace(s.ConfigMaps, namespace) {
		if found.Name == name {
			return found
		}
	}
	return nil
}
