package compare

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

// Count says how many pairs of a verb and a resource or URL a subject may use anywhere, and how
// many of them cluster-wide. It leaves out those that Kubernetes gives all of its kind.
type Count struct {
	Permissions int
	ClusterWide int
}

// Counter measures access in the same way on both sides: a wildcard counts as each pair that it
// covers, among the pairs that the Catalog or a rule on either side names.
type Counter struct {
	before, after *access.Authorizer
	served        rbac.Set
	// inNamespaces keeps the pairs that a grant in a namespace can give.
	inNamespaces *rbac.Rewrite
}

// NewCounter returns the Counter of two sides.
func NewCounter(before, after *access.Authorizer) *Counter {
	before, after = access.InSameNamespaces(before, after)
	catalog := before.Snapshot.Catalog
	var pairs []rbac.Permission
	for _, resource := range catalog.All() {
		for _, verb := range resource.Verbs {
			pairs = append(pairs, rbac.Permission{Verb: verb, Group: resource.Group, Resource: resource.Name})
		}
	}
	return &Counter{before, after, rbac.NewSet(pairs...), rbac.NewFilter(func(pair rbac.Permission) bool {
		return !catalog.ClusterScoped(pair.Group, pair.Resource) || pair.Resource == "namespaces"
	})}
}

var (
	withoutNames = rbac.NewRewrite(func(p rbac.Permission) []rbac.Permission {
		p.Name = ""
		return []rbac.Permission{p}
	})
	namedPairs = rbac.NewRewrite(func(p rbac.Permission) []rbac.Permission {
		p.Name = ""
		pairs := []rbac.Permission{p}
		if p.Verb == rbac.Wildcard {
			pairs = lists.Map(rbac.StandardVerbs, p.WithVerb)
		}
		return slices.DeleteFunc(pairs, rbac.Permission.HasWildcard)
	})
)

// Counts measures one subject's access.
func (c *Counter) Counts(subject rbac.Subject) (had, has Count) {
	sides := [...]rbac.Set{c.before.Permissions(c.before.Snapshot.User(subject)), c.after.Permissions(c.after.Snapshot.User(subject))}
	pairs := c.served.Union(namedPairs.Of(sides[0]).In(rbac.ClusterWide)).Union(namedPairs.Of(sides[1]).In(rbac.ClusterWide))
	pairs = pairs.Difference(defaultsOfGroups(c.before, subject))
	count := func(held rbac.Set) Count {
		wide := pairs.Intersect(withoutNames.Of(held.At(rbac.ClusterWide).Union(held.At(rbac.NonResource))))
		anywhere := c.inNamespaces.Of(pairs.Intersect(withoutNames.Of(held).In(rbac.ClusterWide)))
		return Count{wide.Union(anywhere).Len(), wide.Len()}
	}
	return count(sides[0]), count(sides[1])
}

func defaultsOfGroups(a *access.Authorizer, subject rbac.Subject) rbac.Set {
	var sets []rbac.Set
	for _, t := range a.Attachments(subject.User()) {
		if t.Bound.Subject != subject {
			sets = append(sets, a.GrantedByDefault(t))
		}
	}
	return rbac.Union(sets...)
}
