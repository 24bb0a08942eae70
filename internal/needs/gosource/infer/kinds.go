package infer

import (
	"go/types"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/needs/assume"
	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/flow"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// target is a resource that a request may be for. What is not known of it is a wildcard.
type target struct {
	group, resource string
	scope           resourceScope
	guessedPlural   bool
	// fromFile marks a kind that a configuration file chooses.
	fromFile bool
	// unstructured says whether the object is one that controller-runtime's client does not cache by default.
	unstructured cond.Bounds
	when         cond.Cond
	// except is as in diag.Reach.
	except []rbac.Permission
}

type resourceScope uint8

const (
	unknownScope resourceScope = iota
	namespaced
	clusterScoped
)

func scopeOf(served snapshot.APIResource) resourceScope {
	if served.Namespaced {
		return namespaced
	}
	return clusterScoped
}

func (t target) permission() rbac.Permission {
	return rbac.Permission{Verb: rbac.Wildcard, Group: t.group, Resource: t.resource}
}

func (t target) isExact() bool { return t.group != rbac.Wildcard && t.resource != rbac.Wildcard }

// customUnder returns the assumptions under which t is no kind that is built into Kubernetes.
func (t target) customUnder() []string {
	switch {
	case t.group != rbac.Wildcard || t.resource != rbac.Wildcard:
		return nil
	case t.fromFile:
		return []string{assume.ConfigFile, assume.CustomKinds}
	default:
		return []string{assume.CustomKinds}
	}
}

func (t target) reach() diag.Reach { return diag.Reach{Except: t.except, CustomUnder: t.customUnder()} }

func unknownTarget(x flow.Member) target {
	return target{group: rbac.Wildcard, resource: rbac.Wildcard, fromFile: x.Value != nil && x.Kind == flow.Setting}
}

// of returns the resources that a value stands for. It may be an object, a list, a typed client or
// informer, an apply configuration, a GroupVersionKind or a GroupVersionResource.
func (k *kinds) of(x flow.Member) []target {
	targets := k.traceAll(x)
	if len(targets) == 0 {
		targets = []target{unknownTarget(x)}
		targets[0].when = x.Cond
	}
	unstructured := cond.Bounds{May: cond.Never, MayNot: cond.Always}
	switch {
	case isUnstructured(x):
		unstructured = unstructured.Not()
	case !x.HasConcreteType() && !x.IsHandle():
		unstructured.May = cond.Always
	}
	for i := range targets {
		targets[i].unstructured = unstructured
	}
	return targets
}

func isUnstructured(x flow.Member) bool {
	return flow.IsNamed(x.Type, "Unstructured") || flow.IsNamed(x.Type, "UnstructuredList")
}

// mayBe reports whether an object may be of a target's kind.
func (k *kinds) mayBe(x flow.Member, t target) bool {
	return slices.ContainsFunc(k.of(x), func(other target) bool { return other.permission().Overlaps(t.permission()) })
}

// matches returns the bounds of the statement that an option for an object's kind is one for a target.
// For a target of any kind, the options for known kinds are left to the caller.
func (k *kinds) matches(x flow.Member, t target) cond.Bounds {
	b := cond.Bounds{May: cond.Never, MayNot: cond.Never}
	for _, other := range k.of(x) {
		exact := other.isExact()
		switch {
		case !other.permission().Overlaps(t.permission()), exact && t.resource == rbac.Wildcard:
			b.MayNot = cond.Always
		case exact && other.permission() == t.permission():
			b.May = k.Conds.Or(b.May, other.when)
		default:
			b.May, b.MayNot = k.Conds.Or(b.May, unexpected(k.Machine, other.when)), cond.Always
		}
	}
	return b
}

// within returns an object's known kinds, as far as a request for an unknown kind may be for them.
func (k *kinds) within(x flow.Member, unknown target) []target {
	var found []target
	for _, t := range k.of(x) {
		if !t.isExact() || !t.permission().Overlaps(unknown.permission()) {
			continue
		}
		if t.when = cond.Always; k.resolver.IsBuiltInGroup(t.group) {
			for _, assumption := range unknown.customUnder() {
				t.when = k.Conds.And(t.when, k.Doubt(assumption))
			}
		}
		found = append(found, t)
	}
	return found
}

// traceAll returns the targets of a value, and of those that describe it. They may describe each other.
func (k *kinds) traceAll(start flow.Member) []target {
	var targets []target
	reached := map[*flow.Value]cond.Cond{}
	for queue := (flow.Set{start}); len(queue) > 0; queue = queue[1:] {
		x, when := queue[0], queue[0].Cond
		if earlier, seen := reached[x.Value]; seen {
			if when = k.Conds.Or(earlier, when); when == earlier {
				continue
			}
		}
		reached[x.Value], x.Cond = when, cond.Always
		own, describers := k.trace(x)
		for _, t := range own {
			t.when = k.Conds.And(t.when, when)
			targets = k.include(targets, t)
		}
		queue = append(queue, k.Guard(describers, when)...)
	}
	return targets
}

func (k *kinds) include(targets []target, t target) []target {
	i := slices.IndexFunc(targets, func(other target) bool { return other.permission() == t.permission() && other.fromFile == t.fromFile })
	if i < 0 {
		return append(targets, t)
	}
	targets[i].when = k.Conds.Or(targets[i].when, t.when)
	return targets
}

// trace returns the targets that a value names itself, and the values that it takes its kind from.
func (k *kinds) trace(x flow.Member) (targets []target, describers flow.Set) {
	if x.Kind == flow.Declaration {
		return k.ofConstructor(x.Declared()), nil
	}
	if targets := k.ofType(x.Type); targets != nil {
		return targets, nil
	}
	one := flow.Set{x}
	switch {
	case x.Kind == flow.Zero:
		return nil, nil
	case x.IsOpaque():
		return []target{unknownTarget(x)}, nil
	case isDescriptor(x.Type):
		return k.ofDescriptors(one)
	}
	content := k.Union(k.Stored(one, "Object"), present(k.Attribute(one, "content")))
	described := present(k.Union(k.Attribute(one, "of"), k.Attribute(content, "of")))
	typeMeta := k.Field(one, "TypeMeta")
	versions := present(k.Union(k.Union(k.Attribute(one, "apiVersion"), k.Entry(content, "apiVersion")), k.Field(typeMeta, "APIVersion")))
	names := present(k.Union(k.Union(k.Attribute(one, "kind"), k.Entry(content, "kind")), k.Field(typeMeta, "Kind")))
	if len(described)+len(names) == 0 {
		return []target{unknownTarget(x)}, nil
	}
	targets = k.combine(k.Map(versions, k.groupOfAPIVersion), names, k.byKind)
	if isUnstructured(x) && (k.IsForeign(x) || len(k.Renamed("kind"))+len(k.Renamed("apiVersion")) > 0) {
		other := unknownTarget(x)
		other.when = k.Doubt("")
		targets = append(targets, other)
	}
	return targets, described
}

func isDescriptor(t types.Type) bool {
	declared := flow.Named(t)
	return declared != nil && slices.Contains([]string{"GroupVersionKind", "GroupKind", "GroupVersionResource", "GroupResource"}, declared.Name())
}

// ofDescriptors reads GroupVersionKinds and their like, each from where its fields were written together.
func (k *kinds) ofDescriptors(descriptors flow.Set) (targets []target, describers flow.Set) {
	for _, origin := range k.Origins(descriptors).Filled() {
		one := flow.Set{origin}
		described, groups, kinds, resources := present(k.Attribute(one, "of")), k.Field(one, "Group"), present(k.Field(one, "Kind")), present(k.Field(one, "Resource"))
		if origin.IsOpaque() {
			described = nil
		}
		if len(described) > 0 {
			// The fields that the program has not replaced are unknown, or those of the object.
			kinds, resources = kinds.Filter(isExact), resources.Filter(isExact)
		}
		targets = slices.Concat(targets, k.combine(groups, kinds, k.byKind), k.combine(groups, resources, k.byResource))
		describers = k.Union(describers, described)
	}
	return targets, describers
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

// combine pairs every group with every kind or resource. Of the pairs for one name, it expects
// only those that exist, if any do.
func (k *kinds) combine(groups, names flow.Set, find func(group, name string) target) []target {
	if groups = k.asBuilt(groups); len(groups) == 0 {
		groups = k.Unknown()
	}
	var targets []target
	for _, name := range k.asBuilt(names).Filled() {
		var pairs []target
		for _, group := range groups {
			if group.Kind == flow.Zero && name.IsOpaque() && k.Whenever(groups.Filter(isOpaque)) == cond.Always {
				continue // Any kind of any group takes in the core group, which nothing in the code names.
			}
			for _, t := range k.inLikelyGroup(textOrWildcard(group), textOrWildcard(name), find) {
				t.when = k.Conds.And(t.when, k.Conds.And(group.Cond, name.Cond))
				t.fromFile = name.Kind == flow.Setting
				pairs = append(pairs, t)
			}
		}
		someExist := slices.ContainsFunc(pairs, k.exists)
		for _, t := range pairs {
			unlikely := someExist || t.group == "" && len(groups) > 1 || k.isMismatch(t, name.Text)
			// "List" may be the list of a kind that is not set yet.
			if unlikely && !k.exists(t) && t.resource != rbac.Wildcard || name.Text == "List" && (t.group == "" || !k.exists(t)) {
				t.when = unexpected(k.Machine, t.when)
			}
			targets = k.include(targets, t)
		}
	}
	return targets
}

// asBuilt leaves out what only -ldflags could put in a group or a kind, by the standing assumption fixed-kinds.
func (k *kinds) asBuilt(values flow.Set) flow.Set {
	kept := values.Filter(func(x flow.Member) bool {
		return x.Kind != flow.Unknown || k.Conds.And(x.Cond, k.Doubt(assume.DefaultBuild)) != x.Cond
	})
	if len(kept.Filled()) == 0 && len(values.Filter(isConst)) == 0 {
		return values // Only the build gives it a value.
	}
	return kept
}

// inLikelyGroup expects a name whose group is not known in the only group that has it.
func (k *kinds) inLikelyGroup(group, name string, find func(group, name string) target) []target {
	t := find(group, name)
	if group != rbac.Wildcard || name == rbac.Wildcard {
		return []target{t}
	}
	groups := k.groupsWith(strings.TrimSuffix(name, "List"))
	if len(groups) != 1 {
		return []target{t}
	}
	t.when = k.Doubt("")
	return []target{find(groups[0], name), t}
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
	if group, _, named := strings.Cut(version.Prefix(), "/"); named {
		return k.Constant(group)
	}
	if version.Kind == flow.Const || version.Kind == flow.Zero {
		return k.Constant("")
	}
	return flow.Set{version}
}
