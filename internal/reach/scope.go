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

// scopeIndex finds the items whose scopes overlap another without looking at other namespaces and names.
// A nil index is empty.
type scopeIndex[T any] struct {
	all []scoped[T]
	// places holds those in all, once there are more than a few.
	places   map[placeKey][]int
	hasNames bool
}

type scoped[T any] struct {
	scope
	item T
}

// placeKey selects the items of one namespace or of any, and among them those with one name, one role or any.
type placeKey struct {
	anyNamespace   bool
	byName, byRole bool
	namespace      string
	name           string
}

// fewScopes is how many items are quicker to scan than to index.
const fewScopes = 16

func (x *scopeIndex[T]) add(within scope, item T) {
	x.all = append(x.all, scoped[T]{within, item})
	if len(x.all) <= fewScopes {
		return
	}
	first := len(x.all) - 1
	if x.places == nil {
		x.places, first = map[placeKey][]int{}, 0
	}
	for i := first; i < len(x.all); i++ {
		key := placeKey{namespace: x.all[i].namespace}
		x.places[key] = append(x.places[key], i)
		// The keys by name cost memory, so they are made only when a search asks for a name.
		if x.hasNames {
			x.addNames(i)
		}
	}
}

func (x *scopeIndex[T]) addNames(i int) {
	at := x.all[i].scope
	for _, key := range [...]placeKey{
		{namespace: at.namespace, byName: true, name: at.name}, {namespace: at.namespace, byRole: true, name: at.role},
		{anyNamespace: true, byName: true, name: at.name}, {anyNamespace: true, byRole: true, name: at.role},
	} {
		x.places[key] = append(x.places[key], i)
	}
}

// candidates returns, in order, the places under a key that can have with's name or role.
func (x *scopeIndex[T]) candidates(key placeKey, with scope) []int {
	if with.name == "" && with.role == "" {
		return x.places[key]
	}
	for i := 0; i < len(x.all) && !x.hasNames; i++ {
		x.addNames(i)
	}
	x.hasNames, key.byName, key.byRole = true, with.name != "", with.name == ""
	unlimited := x.places[key]
	key.name = cmp.Or(with.name, with.role)
	return slices.Sorted(slices.Values(slices.Concat(unlimited, x.places[key])))
}

func (x *scopeIndex[T]) eachOverlap(with scope, visit func(item T, both scope)) {
	try := func(candidate scoped[T]) {
		if both, ok := with.intersect(candidate.scope); ok {
			visit(candidate.item, both)
		}
	}
	keys := []placeKey{{}, {namespace: with.namespace}}
	switch {
	case x == nil:
		return
	case with == scope{} || x.places == nil:
		for _, candidate := range x.all {
			try(candidate)
		}
		return
	case with.namespace == "":
		keys = []placeKey{{anyNamespace: true}}
	}
	for _, key := range keys {
		for _, i := range x.candidates(key, with) {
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
