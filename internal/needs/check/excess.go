package check

import (
	"maps"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/lists"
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

// Areas returns those in which the subject has permissions. Like is equal where Judgements differ only in the
// namespace, the names of bindings and roles, and the reasons for needed permissions.
func (u *Usage) Areas() []access.Area {
	areas := u.authorizer.Areas(u.User)
	for i, area := range areas {
		areas[i].Like = area.Like.With(u.KeyOfVerdicts(area.Granted, area.Scope))
	}
	return areas
}

// Judgements returns every RBAC permission that the subject holds in an area beyond Kubernetes' grants to
// everyone, sorted. A wildcard is followed up with the known verbs and resources that it stands for.
// It is itself Unused only if all of it is.
func (u *Usage) Judgements(area access.Area) []Judged {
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
	for _, holding := range u.ownHoldings(area) {
		add(holding.Permission, holding.Grants, false)
		for _, p := range u.expand(holding.Permission) {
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
func (u *Usage) expand(p rbac.Permission) []rbac.Permission {
	if p.URL != "" || !p.HasWildcard() {
		return nil
	}
	concrete := u.known().Within(p).Slice()
	if len(concrete) == 0 && p.Verb == rbac.Wildcard {
		return lists.Map(rbac.StandardVerbs, p.WithVerb)
	}
	return concrete
}

func knownRequests(catalog *snapshot.Catalog) rbac.Set {
	var requests []rbac.Permission
	for _, resource := range catalog.All() {
		if !resource.Unserved || len(resource.Verbs) > 0 {
			requests = append(requests, lists.Map(verbsFor(resource), rbac.Permission{Group: resource.Group, Resource: resource.Name}.WithVerb)...)
		}
	}
	return rbac.NewSet(requests...)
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
