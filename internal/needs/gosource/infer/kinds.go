package infer

import (
	"go/types"
	"slices"
	"strings"

	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/flow"
	"leastwise/internal/rbac"
)

// target is a resource that a request may be for. What is not known of it is a wildcard.
type target struct {
	group, resource string
	clusterScoped   bool
	// unstructured marks an object that controller-runtime's client does not cache by default.
	unstructured bool
	when         cond.Cond
}

var unknownTarget = target{group: rbac.Wildcard, resource: rbac.Wildcard}

// of returns the resources that a value stands for. It may be an object, a list, a typed client or
// informer, an apply configuration, a GroupVersionKind or a GroupVersionResource.
func (k *kinds) of(x flow.Member) []target {
	targets := k.traceAll(flow.Set{x}, nil)
	if len(targets) == 0 {
		targets = []target{unknownTarget}
	}
	for i := range targets {
		targets[i].unstructured = flow.IsNamed(x.Type, "Unstructured") || flow.IsNamed(x.Type, "UnstructuredList")
	}
	return targets
}

// matches reports whether an object is of a target's kind.
func (k *kinds) matches(x flow.Member, t target) bool {
	return t.resource != rbac.Wildcard && slices.ContainsFunc(k.of(x), func(other target) bool { return other.group == t.group && other.resource == t.resource })
}

// traceAll returns the targets of some values. Seen guards against values that describe each other.
func (k *kinds) traceAll(s, seen flow.Set) []target {
	var targets []target
	for _, x := range s {
		if seen.Contains(x) {
			continue
		}
		when := x.Cond
		x.Cond = cond.Always
		for _, t := range k.trace(x, append(slices.Clip(seen), x)) {
			if t.when = k.Conds.And(t.when, when); !slices.Contains(targets, t) {
				targets = append(targets, t)
			}
		}
	}
	return targets
}

func (k *kinds) trace(x flow.Member, seen flow.Set) []target {
	if x.Kind == flow.Declaration {
		return []target{k.ofConstructor(x.Declared())}
	}
	if t, ok := k.ofType(x.Type); ok {
		return []target{t}
	}
	one := flow.Set{x}
	if isDescriptor(x.Type) {
		return k.ofDescriptors(one, seen)
	}
	content := k.Union(k.Stored(one, "Object"), k.Attribute(one, "content"))
	described := k.Union(k.Attribute(one, "of"), k.Attribute(content, "of"))
	typeMeta := k.Field(one, "TypeMeta")
	versions := k.Union(k.Union(k.Attribute(one, "apiVersion"), k.Entry(content, "apiVersion")), k.Stored(typeMeta, "APIVersion"))
	names := k.Union(k.Union(k.Attribute(one, "kind"), k.Entry(content, "kind")), k.Stored(typeMeta, "Kind"))
	if len(described)+len(names) == 0 && x.Kind != flow.Zero {
		return []target{unknownTarget}
	}
	return append(k.traceAll(described, seen), k.combine(k.Map(versions, k.groupOfAPIVersion), names, k.byKind)...)
}

func isDescriptor(t types.Type) bool {
	declared := flow.Named(t)
	return declared != nil && slices.Contains([]string{"GroupVersionKind", "GroupKind", "GroupVersionResource", "GroupResource"}, declared.Name())
}

// ofDescriptors reads GroupVersionKinds and their like, each from where its fields were written together.
func (k *kinds) ofDescriptors(descriptors, seen flow.Set) []target {
	var targets []target
	for _, origin := range k.Origins(descriptors, "Group", "Kind", "Resource", "@of").Filled() {
		one := flow.Set{origin}
		if described := k.Attribute(one, "of"); len(described) > 0 {
			targets = append(targets, k.traceAll(described, seen)...)
		} else if names := k.Field(one, "Kind"); len(names) > 0 {
			targets = append(targets, k.combine(k.Field(one, "Group"), names, k.byKind)...)
		} else {
			targets = append(targets, k.combine(k.Field(one, "Group"), k.Field(one, "Resource"), k.byResource)...)
		}
	}
	return targets
}

// named returns the targets for a group and a resource that are given apart. A method of a
// generated client stands for that client's group.
func (k *kinds) named(groups, resources flow.Set) []target {
	groups = k.Map(groups, func(x flow.Member) flow.Set {
		if x.Kind == flow.Declaration {
			return k.Constant(k.groupOfClient(x.Declared()))
		}
		return flow.Set{x}
	})
	return k.combine(groups, resources, k.byResource)
}

// combine pairs every group with every kind or resource. Of the pairs for one name, it keeps those
// that exist, if any do.
func (k *kinds) combine(groups, names flow.Set, find func(group, name string) target) []target {
	if len(groups) == 0 {
		groups = k.Unknown()
	}
	var targets []target
	for _, name := range names.Filled() {
		var all, existing []target
		for _, group := range groups {
			t := find(textOrWildcard(group), textOrWildcard(name))
			if k.isMismatch(t, name.Text) {
				continue
			}
			t.when = k.Conds.And(group.Cond, name.Cond)
			if all = append(all, t); k.exists(t) || t.resource == rbac.Wildcard {
				existing = append(existing, t)
			}
		}
		if len(existing) == 0 {
			existing = slices.DeleteFunc(all, func(t target) bool { return t.group == "" && len(groups) > 1 })
		}
		targets = append(targets, existing...)
	}
	return targets
}

// isMismatch reports whether a name was paired with a group that lacks it, although another has it.
func (k *kinds) isMismatch(t target, name string) bool {
	if len(k.declared[t.group]) == 0 || t.resource == rbac.Wildcard || k.exists(t) {
		return false
	}
	return len(k.groupsWith(strings.TrimSuffix(name, "List"))) > 0
}

func textOrWildcard(x flow.Member) string {
	if x.Kind == flow.Const || x.Kind == flow.Zero {
		return x.Text
	}
	return rbac.Wildcard
}

func (k *kinds) groupOfAPIVersion(version flow.Member) flow.Set {
	if group, _, named := strings.Cut(version.Text, "/"); named {
		return k.Constant(group)
	}
	if version.Kind == flow.Const || version.Kind == flow.Zero {
		return k.Constant("")
	}
	return k.Unknown()
}
