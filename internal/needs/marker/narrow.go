package marker

import (
	"slices"

	"leastwise/internal/rbac"
)

// Narrow returns the markers to write in m's place, if m asks for something that the subject had
// and no longer has. The build replaces a marker's namespace with home.
func (m Marker) Narrow(home string, had, has rbac.Set) (replacement []string, stale bool) {
	if m.Ignored != "" || m.Malformed != nil {
		return nil, false
	}
	if m.Namespace == "" {
		home = ""
	}
	asked := rbac.NewSet(m.Rule.Permissions(rbac.InNamespace(home))...)
	lost := asked.Filter(func(p rbac.Permission) bool { return had.Contains(p) && !has.Contains(p) })
	kept := asked.Difference(lost).Union(lost.Intersect(has))
	var namespaces []string
	for p := range kept.All() {
		namespaces = append(namespaces, p.Scope.Namespace())
	}
	slices.Sort(namespaces)
	replacement = []string{}
	for _, namespace := range slices.Compact(namespaces) {
		written := namespace
		if namespace == home {
			written = m.Namespace
		}
		for _, rule := range kept.Filter(func(p rbac.Permission) bool { return p.Scope == rbac.InNamespace(namespace) }).Rules() {
			replacement = append(replacement, Format(rule, written))
		}
	}
	return replacement, !lost.IsEmpty()
}
