package check

import (
	"maps"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Judged is a granted permission with its verdict.
type Judged struct {
	Permission rbac.Permission
	Verdict
	Grants []access.Grant
	// Implied marks a permission that no rule spells out: it is one of those that a wildcard stands for.
	Implied bool
}

// Judgements returns every RBAC permission that the subject holds beyond Kubernetes' grants to
// everyone, sorted. A wildcard is followed up with the known verbs and resources that it stands for.
// It is itself Unused only if all of it is.
func (u *Usage) Judgements() []Judged {
	all := map[rbac.Permission]*Judged{}
	add := func(p rbac.Permission, grants []access.Grant, implied bool) {
		if all[p] == nil {
			all[p] = &Judged{Permission: p, Verdict: u.Verdict(p), Implied: true}
		}
		judged := all[p]
		judged.Implied = judged.Implied && implied
		for _, grant := range grants {
			if !slices.Contains(judged.Grants, grant) {
				judged.Grants = append(judged.Grants, grant)
			}
		}
	}
	catalog := u.authorizer.Snapshot.Catalog
	resources := catalog.All()
	for _, holding := range u.holdings {
		add(holding.Permission, holding.Grants, false)
		for _, p := range expand(holding.Permission, resources) {
			if !catalog.Inert(p) {
				add(p, holding.Grants, true)
			}
		}
	}
	var judgements []Judged
	for _, p := range slices.SortedFunc(maps.Keys(all), rbac.Permission.Compare) {
		if !u.public.Contains(p) {
			judgements = append(judgements, *all[p])
		}
	}
	return judgements
}

// expand returns the known requests that a wildcard stands for, or nothing for any other permission.
func expand(p rbac.Permission, resources []snapshot.APIResource) []rbac.Permission {
	if p.URL != "" || !p.HasWildcard() {
		return nil
	}
	var concrete []rbac.Permission
	add := func(group, resource string, verbs []string) {
		for _, verb := range verbs {
			if both, ok := p.Intersect(rbac.Permission{Verb: verb, Group: group, Resource: resource}); ok {
				concrete = append(concrete, both)
			}
		}
	}
	for _, resource := range resources {
		if !resource.Unserved || len(resource.Verbs) > 0 {
			add(resource.Group, resource.Name, verbsFor(resource))
		}
	}
	if len(concrete) == 0 && p.Verb == rbac.Wildcard {
		add(p.Group, p.Resource, rbac.StandardVerbs)
	}
	return concrete
}

func verbsFor(resource snapshot.APIResource) []string {
	switch {
	case len(resource.Verbs) > 0:
		return resource.Verbs
	case strings.Contains(resource.Name, "/"):
		return []string{"get", "update", "patch"}
	default:
		return rbac.StandardVerbs
	}
}
