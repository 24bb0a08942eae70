package check

import (
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
)

// otherPlural returns a source need as a rule spells it, where that is another plural of the same
// word. Without the CRD, the plural of a Go type is a guess, and either may be the wrong one.
func (u *Usage) otherPlural(n needs.Need) (rbac.Permission, bool) {
	p, base := n.Permission, n.Permission.BaseResource()
	if _, known := u.authorizer.Snapshot.Catalog.Lookup(p.Group, base); known || n.Program == "" || p.URL != "" {
		return p, false
	}
	for granted := range u.Granted.All() {
		if other := granted.BaseResource(); granted.Group == p.Group && other != base && sameNoun(base, other) {
			p.Resource = other + p.Resource[len(base):]
			return p, true
		}
	}
	return p, false
}

func sameNoun(a, b string) bool {
	singulars := func(word string) []string {
		return []string{word, strings.TrimSuffix(word, "s"), strings.TrimSuffix(word, "es"), strings.TrimSuffix(word, "ies") + "y"}
	}
	return slices.ContainsFunc(singulars(a), func(word string) bool { return slices.Contains(singulars(b), word) })
}

func (u *Usage) reserveOtherPlurals() {
	spelled := map[string][]rbac.Permission{}
	var reasons []string
	for _, n := range u.Needs {
		if other, ok := u.otherPlural(n); ok {
			reason := fmt.Sprintf("the code may mean this by %q; give the CRD with -f to settle its name", n.Permission.BaseResource())
			if spelled[reason] == nil {
				reasons = append(reasons, reason)
			}
			spelled[reason] = append(spelled[reason], other)
		}
	}
	for _, reason := range reasons {
		u.reserve(reason, diag.Position{}, rbac.NewSet(spelled[reason]...))
	}
	u.reserveUnconfirmedPlurals()
}

// reserveUnconfirmedPlurals is for a guessed plural that neither a CRD nor a rule confirms. Any
// resource of its group that the program is not known to use may be the one.
func (u *Usage) reserveUnconfirmedPlurals() {
	catalog, held := u.authorizer.Snapshot.Catalog, u.held()
	isNamedIn := func(list []rbac.Permission, p rbac.Permission) bool {
		return slices.ContainsFunc(list, func(other rbac.Permission) bool {
			return other.Group == p.Group && other.BaseResource() == p.BaseResource()
		})
	}
	needed := needs.Permissions(u.Needs).Slice()
	for _, n := range u.Needs {
		p := n.Permission
		if _, known := catalog.Lookup(p.Group, p.BaseResource()); known || !n.GuessedPlural || isNamedIn(held, p) {
			continue
		}
		p.Resource = strings.TrimSuffix(rbac.Wildcard+"/"+p.Subresource(), "/")
		candidates := u.Granted.Intersect(rbac.NewSet(p)).Filter(func(granted rbac.Permission) bool {
			_, known := catalog.Lookup(granted.Group, granted.BaseResource())
			return !known && !isNamedIn(needed, granted)
		})
		u.reserve(fmt.Sprintf("the plural %q is a guess; give the CRD with -f to settle it", n.Permission.BaseResource()), diag.Position{}, candidates)
	}
}
