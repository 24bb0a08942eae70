package reach

import (
	"cmp"
	"slices"

	"leastwise/internal/snapshot"
)

// scope limits an ability. An empty field limits nothing.
type scope struct {
	namespace string
	// name is that of the object acted on.
	name string
	// role is the second name of an ability that has two: a role that is bound or written, or a
	// group that is impersonated.
	role string
}

func fits(limit, value string) bool { return limit == "" || limit == value }

func (s scope) covers(object snapshot.Ref) bool {
	return fits(s.namespace, object.Namespace) && fits(s.name, object.Name)
}

func (s scope) intersect(other scope) (scope, bool) {
	both := scope{cmp.Or(s.namespace, other.namespace), cmp.Or(s.name, other.name), cmp.Or(s.role, other.role)}
	return both, fits(other.namespace, both.namespace) && fits(other.name, both.name) && fits(other.role, both.role)
}

// scopeIndex finds the items whose scopes overlap another without looking at other namespaces.
// A nil index is empty.
type scopeIndex[T any] struct {
	all []scoped[T]
	// byNamespace holds places in all, once there are more than a few.
	byNamespace map[string][]int
}

type scoped[T any] struct {
	scope
	item T
}

// fewScopes is how many items are quicker to scan than to index.
const fewScopes = 16

func (x *scopeIndex[T]) add(within scope, item T) {
	x.all = append(x.all, scoped[T]{within, item})
	if len(x.all) <= fewScopes {
		return
	}
	first := len(x.all) - 1
	if x.byNamespace == nil {
		x.byNamespace, first = map[string][]int{}, 0
	}
	for i := first; i < len(x.all); i++ {
		x.byNamespace[x.all[i].namespace] = append(x.byNamespace[x.all[i].namespace], i)
	}
}

func (x *scopeIndex[T]) eachOverlap(with scope, visit func(item T, both scope)) {
	try := func(candidate scoped[T]) {
		if both, ok := with.intersect(candidate.scope); ok {
			visit(candidate.item, both)
		}
	}
	switch {
	case x == nil:
	case with.namespace == "" || x.byNamespace == nil:
		for _, candidate := range x.all {
			try(candidate)
		}
	default:
		for _, i := range slices.Concat(x.byNamespace[""], x.byNamespace[with.namespace]) {
			try(x.all[i])
		}
	}
}

// within returns the part of a list that a namespace limit leaves; in is snapshot.InNamespace.
func within[T any](all []T, namespace string, in func([]T, string) []T) []T {
	if namespace == "" {
		return all
	}
	return in(all, namespace)
}
