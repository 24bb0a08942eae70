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
}
