package resolve

import (
	"cmp"
	"fmt"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/assume"
	"leastwise/internal/rbac"
)

// withWatchedScopes gives a scope to each item about an object that a library handed to the program.
// It is likely in a namespace that the program watches, and may be in any.
func withWatchedScopes(items []item) []item {
	sources := watchedScopes(items)
	var placed []item
	for _, i := range items {
		if i.Scope != rbac.WatchedNamespaces {
			placed = append(placed, i)
			continue
		}
		for _, source := range sources {
			c := i.circumstance
			c.open, c.doubt = slices.Concat(c.open, source.open), cmp.Or(c.doubt, source.doubt)
			c.assumptions = lists.SortedUnion(c.assumptions, source.assumptions)
			placed = append(placed, item{i.In(source.scope), i.request, c})
		}
	}
	return placed
}

// watchedScopes is everywhere, unless the program's own code watches something and it confines all
// that it lists and watches.
func watchedScopes(items []item) []scoped {
	const message = "takes its namespace from an object or a key that a library supplies"
	everywhere := []scoped{{scope: rbac.ClusterWide}}
	if !slices.ContainsFunc(items, func(i item) bool { return i.request.Watches && i.isExpected() }) {
		return everywhere
	}
	sources := []scoped{{rbac.ClusterWide, circumstance{}.doubted(diag.GapUnknownScope, message, assume.WatchedNamespaces)}}
	seen := map[string]bool{}
	for _, i := range items {
		// What a cluster-scoped object leads to may be in any namespace, if the program reconciles it.
		hasNoNamespace := i.request.ClusterScoped || i.request.Only == diag.ClusterScopedResources
		if i.Verb != "list" && i.Verb != "watch" || i.Scope == rbac.WatchedNamespaces || i.request.Unsent || hasNoNamespace && !i.request.Watches {
			continue
		}
		source := scoped{i.Scope, circumstance{open: i.open, assumptions: i.assumptions}}
		if !i.isExpected() {
			source.circumstance = source.doubted(diag.GapUnknownScope, message, "")
		} else if i.Scope == rbac.ClusterWide && !(needs.Need{When: i.open}).Conditional() {
			return everywhere
		}
		if key := fmt.Sprint(i.Scope, i.open, i.assumptions, i.isExpected()); !seen[key] {
			seen[key], sources = true, append(sources, source)
		}
	}
	return sources
}
