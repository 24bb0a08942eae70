package load

import (
	"maps"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leastwise/internal/diag"
	"leastwise/internal/snapshot"
)

// variants holds the first form of each object that kustomizations built, by its title and origin
// file. Overlays for different clusters build one object in different ways, and letting the last
// replace the others would hide what those grant.
type variants map[[2]string]*found

// absorb reports whether next, which holds one built object, has been joined to an earlier form of
// it. It warns in all if the two differed.
func (v variants) absorb(next, all *found) bool {
	metas := slices.Collect(next.Metas())
	if len(metas) != 1 || len(next.generated) > 0 {
		return false
	}
	key := [2]string{metas[0].Title(), metas[0].Position.File}
	first, seen := v[key]
	if !seen {
		v[key] = next
		return false
	}
	var differed bool
	switch {
	case len(first.Roles) == 1 && len(next.Roles) == 1:
		differed = joinRoles(first.Roles[0], next.Roles[0])
	case len(first.Bindings) == 1 && len(next.Bindings) == 1 && first.Bindings[0].RoleRef == next.Bindings[0].RoleRef:
		differed = union(&first.Bindings[0].Subjects, next.Bindings[0].Subjects, func(a, b snapshot.BoundSubject) bool { return a.Subject == b.Subject })
	case len(first.Bindings) == 1 && len(next.Bindings) == 1 && metas[0].Installer == nil:
		all.Gaps = append(all.Gaps, diag.GapConflict.New(metas[0].Position, "overlays bind different roles in %s; only the last overlay's role was read", metas[0].Title()).
			WithRemedy("use -k to read one overlay at a time"))
		return false
	default:
		return reflect.DeepEqual(first.Objects, next.Objects)
	}
	all.Warnings = append(all.Warnings, next.Warnings...)
	if differed {
		all.Warnings = append(all.Warnings, diag.Warnf(metas[0].Position,
			"overlays build %s differently; Leastwise combines the permissions from all of these overlays", metas[0].Title()))
	}
	return true
}

func joinRoles(into, other *snapshot.Role) (differed bool) {
	if len(other.Labels) > 0 {
		labels := maps.Clone(other.Labels)
		maps.Copy(labels, into.Labels)
		into.Labels = labels
	}
	differed = union(&into.Aggregation, other.Aggregation, func(a, b metav1.LabelSelector) bool { return reflect.DeepEqual(a, b) })
	return union(&into.Rules, other.Rules, func(a, b snapshot.Rule) bool { return a.Equal(&b.Rule) }) || differed
}

// union adds to a list what it lacks of another, and reports whether the two differed.
func union[T any](into *[]T, other []T, same func(a, b T) bool) bool {
	differed := !slices.EqualFunc(*into, other, same)
	for _, element := range other {
		if !slices.ContainsFunc(*into, func(held T) bool { return same(held, element) }) {
			*into = append(*into, element)
		}
	}
	return differed
}
