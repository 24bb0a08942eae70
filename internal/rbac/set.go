package rbac

import (
	"iter"
	"slices"
	"strings"
)

// Set is an immutable set of requests, held as sorted permissions of which none covers another.
// Verbs, groups, resources, names and namespaces are open-ended, so only a wildcard covers a
// wildcard. That makes the form canonical: two Sets allow the same requests only if they are Equal.
// The zero Set is empty.
type Set struct {
	permissions []Permission
}

// NewSet returns the union of the permissions.
func NewSet(permissions ...Permission) Set {
	all := slices.Clone(permissions)
	for i, p := range all {
		if strings.HasSuffix(p.URL, "**") {
			all[i].URL = strings.TrimRight(p.URL, Wildcard) + Wildcard
		}
	}
	slices.SortFunc(all, Permission.Compare)
	candidates := Set{slices.Compact(all)}
	kept := make([]Permission, 0, candidates.Len())
	for _, p := range candidates.permissions {
		if !candidates.covers(p, true) {
			kept = append(kept, p)
		}
	}
	return Set{kept}
}

// covers looks only at the runs of members that share a scope, group and resource able to cover p.
func (s Set) covers(p Permission, strictly bool) bool {
	runCovers := func(start Permission) bool {
		i, _ := slices.BinarySearchFunc(s.permissions, start, compareRuns)
		for _, member := range s.permissions[i:] {
			if member.URL == "" && compareRuns(member, start) != 0 || member.URL != "" && p.URL == "" {
				break
			}
			if member.Covers(p) && (!strictly || member != p) {
				return true
			}
		}
		return false
	}
	if p.URL != "" {
		return runCovers(Permission{URL: "\x00"})
	}
	resources := []string{p.Resource, Wildcard}
	if subresource := p.Subresource(); subresource != "" {
		resources = append(resources, "*/"+subresource)
	}
	for _, scope := range slices.Compact([]Scope{p.Scope, ClusterWide}) {
		for _, group := range [...]string{p.Group, Wildcard} {
			for _, resource := range resources {
				if runCovers(Permission{Scope: scope, Group: group, Resource: resource}) {
					return true
				}
			}
		}
	}
	return false
}

func compareRuns(a, b Permission) int {
	switch {
	case a.URL != b.URL:
		return strings.Compare(a.URL, b.URL)
	case a.Scope != b.Scope:
		return a.Scope.Compare(b.Scope)
	case a.Group != b.Group:
		return strings.Compare(a.Group, b.Group)
	default:
		return strings.Compare(a.Resource, b.Resource)
	}
}

// Len is the number of permissions in the canonical form.
func (s Set) Len() int { return len(s.permissions) }

// IsEmpty reports whether s allows nothing.
func (s Set) IsEmpty() bool { return len(s.permissions) == 0 }

// All yields the permissions in order.
func (s Set) All() iter.Seq[Permission] { return slices.Values(s.permissions) }

// Slice returns a copy of the permissions, in order.
func (s Set) Slice() []Permission { return slices.Clone(s.permissions) }

// Contains reports whether s allows every request that p does.
func (s Set) Contains(p Permission) bool { return s.covers(p, false) }

// ContainsAll reports whether s allows every request that other does.
func (s Set) ContainsAll(other Set) bool {
	return !slices.ContainsFunc(other.permissions, func(p Permission) bool { return !s.Contains(p) })
}

// Overlaps reports whether s allows any request that p does.
func (s Set) Overlaps(p Permission) bool { return slices.ContainsFunc(s.permissions, p.Overlaps) }

// Equal reports whether both allow the same requests.
func (s Set) Equal(other Set) bool { return slices.Equal(s.permissions, other.permissions) }

// Union returns the requests that either allows.
func (s Set) Union(other Set) Set { return NewSet(slices.Concat(s.permissions, other.permissions)...) }

// Intersect returns the requests that both allow.
func (s Set) Intersect(other Set) Set {
	var both []Permission
	for _, p := range s.permissions {
		for _, q := range other.permissions {
			if overlap, ok := p.Intersect(q); ok {
				both = append(both, overlap)
			}
		}
	}
	return NewSet(both...)
}

// Difference returns the permissions of s that other does not wholly cover. RBAC cannot say
// "all but", so a permission that is partly covered stays whole: the result errs on the large side,
// and is empty exactly when other contains s.
func (s Set) Difference(other Set) Set {
	return s.Filter(func(p Permission) bool { return !other.Contains(p) })
}

// Filter returns the permissions that keep accepts.
func (s Set) Filter(keep func(Permission) bool) Set {
	var kept []Permission
	for _, p := range s.permissions {
		if keep(p) {
			kept = append(kept, p)
		}
	}
	return Set{kept}
}

// NamesFor returns the objects for which s allows p, which names none.
func (s Set) NamesFor(p Permission) []string {
	var names []string
	for granted := range s.All() {
		name := granted.PlainName()
		granted.Name = ""
		if p.Name == "" && name != "" && granted.Covers(p) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
