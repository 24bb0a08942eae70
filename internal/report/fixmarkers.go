package report

import (
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/fix"
	"leastwise/internal/needs/check"
	"leastwise/internal/needs/marker"
	"leastwise/internal/rbac"
)

// StaleMarker is a kubebuilder marker that asks for more than a fix leaves.
type StaleMarker struct {
	diag.Position
	// Replacement holds the markers to write in its place.
	Replacement []string `json:"replacement"`
}

// AddMarkers reads the subjects' source for markers that a fix has made too wide.
func (f *Fix) AddMarkers(result *fix.Result, usages *check.Result) error {
	for _, usage := range usages.Usages {
		had, has := result.Before.Permissions(usage.Subject.User()), result.After.Permissions(usage.Subject.User())
		for _, program := range usage.Programs {
			markers, err := marker.Read(program)
			if err != nil {
				return err
			}
			for _, m := range markers {
				seen := slices.ContainsFunc(f.Markers, func(stale StaleMarker) bool { return stale.Position == m.Position })
				if replacement, stale := narrowMarker(m, usage.Subject.Namespace, had, has); stale && !seen {
					f.Markers = append(f.Markers, StaleMarker{m.Position, replacement})
				}
			}
		}
	}
	return nil
}

// narrowMarker takes a marker's namespace for the subject's own, which the build puts in its place.
func narrowMarker(m marker.Marker, home string, had, has rbac.Set) (replacement []string, stale bool) {
	if m.Ignored != "" || m.Malformed != nil {
		return nil, false
	}
	if m.Namespace == "" {
		home = ""
	}
	asked := rbac.NewSet(m.Rule.Permissions(home)...)
	lost := asked.Filter(func(p rbac.Permission) bool { return had.Contains(p) && !has.Contains(p) })
	kept := asked.Difference(lost).Union(lost.Intersect(has))
	var namespaces []string
	for p := range kept.All() {
		namespaces = append(namespaces, p.Namespace)
	}
	slices.Sort(namespaces)
	replacement = []string{}
	for _, namespace := range slices.Compact(namespaces) {
		written := namespace
		if namespace == home {
			written = m.Namespace
		}
		for _, rule := range kept.Filter(func(p rbac.Permission) bool { return p.Namespace == namespace }).Rules() {
			replacement = append(replacement, marker.Format(rule, written))
		}
	}
	return replacement, !lost.IsEmpty()
}
