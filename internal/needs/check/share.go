package check

import (
	"maps"
	"slices"

	"leastwise/internal/rbac"
)

// KeepOf returns the part of the permissions that a role must go on granting. What Kubernetes grants to
// everyone counts only if there is nothing else.
func (u *Usage) KeepOf(permissions rbac.Set) rbac.Set {
	kept := u.Keep.Intersect(permissions)
	if own := kept.Difference(u.public); !own.IsEmpty() {
		return own
	}
	return kept
}

// Share counts the single permissions that some grants stand for, and those of them that are known to be used.
// It leaves out what Kubernetes grants to everyone.
func (u *Usage) Share(permissions rbac.Set) (used, granted int) {
	single := map[rbac.Permission]bool{}
	for p := range permissions.All() {
		parts := u.expand(p)
		if len(parts) == 0 {
			parts = []rbac.Permission{p}
		}
		for _, part := range parts {
			single[part] = true
		}
	}
	own, counted := u.Used.Difference(u.public), slices.Collect(maps.Keys(single))
	for _, p := range counted {
		if u.public.Contains(p) || u.authorizer.Snapshot.Catalog.Inert(p) {
			continue
		}
		if granted++; own.Overlaps(p) {
			used++
		}
	}
	// A wildcard also allows the resources that the Catalog lacks, such as custom ones.
	unlisted := permissions.Intersect(own).Filter(func(p rbac.Permission) bool {
		return !slices.ContainsFunc(counted, p.Overlaps)
	}).In(rbac.ClusterWide).Len()
	return used + unlisted, granted + unlisted
}
