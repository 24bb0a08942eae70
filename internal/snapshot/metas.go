package snapshot

import (
	"iter"
	"slices"
	"strings"
)

// Metas yields the Meta of every object.
func (o *Objects) Metas() iter.Seq[*Meta] {
	return func(yield func(*Meta) bool) {
		_ = yieldMetas(o.Roles, yield) && yieldMetas(o.Bindings, yield) && yieldMetas(o.ServiceAccounts, yield) &&
			yieldMetas(o.Namespaces, yield) && yieldMetas(o.Nodes, yield) && yieldMetas(o.Workloads, yield) &&
			yieldMetas(o.TokenSecrets, yield) && yieldMetas(o.ConfigMaps, yield) && yieldMetas(o.PersistentVolumes, yield) &&
			yieldMetas(o.NodeObjects, yield) && yieldMetas(o.Customs, yield)
	}
}

func yieldMetas[T object](objects []T, yield func(*Meta) bool) bool {
	for _, o := range objects {
		if !yield(o.meta()) {
			return false
		}
	}
	return true
}

// Titled finds an object by what Meta.Title gives, or returns nil.
func (s *Snapshot) Titled(title string) *Meta {
	kind, name, _ := strings.Cut(title, " ")
	ref := Ref{Name: name}
	if namespace, name, namespaced := strings.Cut(name, "/"); namespaced {
		ref = Ref{namespace, name}
	}
	for _, found := range [...]*Meta{
		findKind(s.Bindings, kind, ref), findKind(s.Roles, kind, ref), findKind(s.ServiceAccounts, kind, ref), findKind(s.Workloads, kind, ref),
		findKind(s.Customs, kind, ref), findKind(s.ConfigMaps, kind, ref), findKind(s.TokenSecrets, kind, ref), findKind(s.Namespaces, kind, ref),
	} {
		if found != nil {
			return found
		}
	}
	return nil
}

func findKind[T object](sorted []T, kind string, ref Ref) *Meta {
	for i, _ := search(sorted, ref); i < len(sorted) && sorted[i].meta().Ref() == ref; i++ {
		if sorted[i].meta().Kind == kind {
			return sorted[i].meta()
		}
	}
	return nil
}

// Input returns objects from which New makes this Snapshot again. The lists, the roles and the bindings are copies
// that the caller may change. The other objects are shared.
func (s *Snapshot) Input() *Objects {
	input := &Objects{}
	input.Append(&s.Objects)
	input.KubeVersion = s.Version
	input.Roles, input.Bindings = withoutImplied(input.Roles), withoutImplied(input.Bindings)
	input.ServiceAccounts, input.Namespaces = withoutImplied(input.ServiceAccounts), withoutImplied(input.Namespaces)
	for i, role := range input.Roles {
		input.Roles[i] = &Role{Meta: role.Meta, Rules: role.Written, Aggregation: role.Aggregation}
	}
	for i, binding := range input.Bindings {
		input.Bindings[i] = new(*binding)
	}
	return input
}

func withoutImplied[T object](objects []T) []T {
	return slices.DeleteFunc(objects, func(o T) bool { return o.meta().Implied })
}
