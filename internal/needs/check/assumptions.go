package check

import (
	"slices"

	"leastwise/internal/lists"
	"leastwise/internal/needs/assume"
	"leastwise/internal/rbac"
)

// Assumption is a guess that decides whether some of a subject's permissions may go.
type Assumption struct {
	assume.Assumption
	Accepted bool
	// Concerns are the permissions that it lets go, or lets be narrowed.
	Concerns rbac.Set
	// With are the other assumptions that some of Concerns take too.
	With []string
	// Reserves are the reasons that it removes, the most specific first, and those for the program's own requests before all.
	Reserves []Reserve
}

func (r Reserve) isReleasedBy(accepted []string) bool {
	return slices.ContainsFunc(r.Assumptions, func(id string) bool { return slices.Contains(accepted, id) })
}

// keepUnder returns what must stay if exactly these assumptions are accepted.
func (u *Usage) keepUnder(accepted []string) rbac.Set {
	kept := []rbac.Set{u.Used}
	for _, reserve := range slices.Concat(u.Reserves, u.released) {
		if !reserve.isReleasedBy(accepted) {
			kept = append(kept, reserve.Permissions)
		}
	}
	return rbac.Union(kept...)
}

// Assumptions returns those that matter for the permissions that are wanted: the accepted ones, and
// as few others as let go all that any could.
func (u *Usage) Assumptions(wanted func(rbac.Permission) bool) []Assumption {
	reserves := slices.Concat(u.Reserves, u.released)
	var all []string
	for _, id := range assume.IDs() {
		if slices.ContainsFunc(reserves, func(r Reserve) bool { return slices.Contains(r.Assumptions, id) }) {
			all = append(all, id)
		}
	}
	letsGo := func(id string, among []string) rbac.Set {
		return u.keepUnder(without(among, id)).Difference(u.keepUnder(append(slices.Clip(among), id))).Filter(wanted)
	}
	accepted := lists.Filter(all, func(id string) bool { return slices.Contains(u.options.Assume, id) })
	for _, id := range slices.Backward(slices.Clone(all)) {
		if !slices.Contains(accepted, id) && letsGo(id, all).IsEmpty() {
			all = without(all, id)
		}
	}
	var found []Assumption
	for _, id := range all {
		a := Assumption{Accepted: slices.Contains(accepted, id), Concerns: letsGo(id, accepted)}
		if a.Assumption, _ = assume.Lookup(id); !a.Accepted || a.Concerns.IsEmpty() {
			jointly := letsGo(id, all).Difference(a.Concerns)
			a.Concerns = a.Concerns.Union(jointly)
			a.With = lists.Filter(without(all, id), func(other string) bool {
				return !slices.Contains(accepted, other) && !letsGo(other, all).Intersect(jointly).IsEmpty()
			})
		}
		a.Reserves = lists.Filter(reserves, func(r Reserve) bool {
			return slices.Contains(r.Assumptions, id) && slices.ContainsFunc(a.Concerns.Slice(), r.Permissions.Contains)
		})
		slices.SortStableFunc(a.Reserves, func(x, y Reserve) int { return x.Permissions.Len() - y.Permissions.Len() })
		a.Reserves = slices.Concat(lists.Filter(a.Reserves, func(r Reserve) bool { return !r.onTheSide }), lists.Filter(a.Reserves, func(r Reserve) bool { return r.onTheSide }))
		if !a.Concerns.IsEmpty() {
			found = append(found, a)
		}
	}
	return found
}

func without(ids []string, id string) []string {
	return lists.Filter(ids, func(other string) bool { return other != id })
}
