package words

import (
	"slices"
	"strconv"
	"strings"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

// Permissions says sorted permissions briefly: "get, list secrets cluster-wide; create pods in shop".
// It names only the first few of many.
func Permissions(permissions []rbac.Permission) string {
	const limit = 4
	type phrase struct{ verbs, names, where string }
	phrases := lists.GroupBy(rbac.Fold(permissions, nil), func(row rbac.Row) phrase {
		return phrase{strings.Join(row.Verbs, ", "), strings.Join(row.Names, "\x00"), row.Target.Where()}
	})
	shown := phrases.Keys[:min(len(phrases.Keys), limit)]
	parts := make([]string, len(shown))
	for i, p := range shown {
		rows := phrases.Items[p]
		if p.verbs == rbac.Wildcard {
			p.verbs = "every verb on"
		}
		parts[i] = p.verbs + " " + Few(lists.Map(rows, func(row rbac.Row) string { return briefTarget(row.Target, permissions) }), 3)
		if names := rows[0].Names; names != nil {
			parts[i] += " named " + Few(lists.Map(names, strconv.Quote), 1)
		}
		if p.where != "" && (i+1 == len(shown) || shown[i+1].where != p.where) {
			parts[i] += " " + p.where
		}
	}
	if len(phrases.Keys) > limit {
		parts = append(parts, "and more")
	}
	return strings.Join(parts, "; ")
}

// obviousGroups have long names, and resources that nobody would take for another group's.
var obviousGroups = []string{"admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io",
	"certificates.k8s.io", "discovery.k8s.io", "rbac.authorization.k8s.io"}

// briefTarget leaves out an obvious group, unless the resource is also among the others in a different group.
func briefTarget(p rbac.Permission, others []rbac.Permission) string {
	inOtherGroup := func(other rbac.Permission) bool { return other.Resource == p.Resource && other.Group != p.Group }
	switch {
	case p.URL == rbac.Wildcard:
		return "every non-resource URL"
	case p.Resource == rbac.Wildcard && p.Group == rbac.Wildcard:
		return "every resource"
	case p.Resource == rbac.Wildcard && p.Group == "":
		return "every core resource"
	case p.BaseResource() == rbac.Wildcard && p.Group == rbac.Wildcard,
		p.BaseResource() != rbac.Wildcard && slices.Contains(obviousGroups, p.Group) && !slices.ContainsFunc(others, inOtherGroup):
		return p.Resource
	default:
		return p.Target()
	}
}
