package compare

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
)

// Count says how many pairs of a verb and a resource or URL a subject may use anywhere, and how
// many of them cluster-wide. It leaves out those that Kubernetes gives all of its kind.
type Count struct {
	Permissions int
	ClusterWide int
}

// Counts measures a subject's access in the same way on both sides: a wildcard counts as each pair that it
// covers, among the pairs that the Catalog or a rule on either side names.
func Counts(before, after *access.Authorizer, subject rbac.Subject) (had, has Count) {
	sides := [...]rbac.Set{before.Permissions(subject.User()), after.Permissions(subject.User())}
	pairs := map[rbac.Permission]bool{}
	for _, resource := range before.Snapshot.Catalog.All() {
		for _, verb := range resource.Verbs {
			pairs[rbac.Permission{Verb: verb, Group: resource.Group, Resource: resource.Name}] = true
		}
	}
	for _, p := range slices.Concat(sides[0].Slice(), sides[1].Slice()) {
		verbs := []string{p.Verb}
		if p.Verb == rbac.Wildcard {
			verbs = rbac.StandardVerbs
		}
		for _, verb := range verbs {
			if pair := (rbac.Permission{Verb: verb, Group: p.Group, Resource: p.Resource, URL: p.URL}); !pair.HasWildcard() {
				pairs[pair] = true
			}
		}
	}
	public := defaultsOfGroups(before, subject)
	count := func(held rbac.Set) (c Count) {
		wide := held.Filter(func(p rbac.Permission) bool { return p.Scope == rbac.ClusterWide })
		for pair := range pairs {
			switch {
			case public.Contains(pair):
			case wide.Overlaps(pair):
				c = Count{c.Permissions + 1, c.ClusterWide + 1}
			case held.Overlaps(pair) && (!before.Snapshot.Catalog.ClusterScoped(pair.Group, pair.Resource) || pair.Resource == "namespaces"):
				c.Permissions++
			}
		}
		return c
	}
	return count(sides[0]), count(sides[1])
}

func defaultsOfGroups(a *access.Authorizer, subject rbac.Subject) rbac.Set {
	var permissions []rbac.Permission
	for _, grant := range a.Grants(subject.User()) {
		if grant.IsDefault() && grant.Bound.Subject != subject {
			permissions = append(permissions, a.Effective(grant)...)
		}
	}
	return rbac.NewSet(permissions...)
}
