package resolve

import (
	"leastwise/internal/diag"
	"leastwise/internal/needs/assume"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// withBoundRoles replaces each item that stands for a bound role with what that role grants.
func (r *resolver) withBoundRoles(items []item) []item {
	var all []item
	for _, i := range items {
		role := r.boundRole(i)
		switch {
		case i.request.Binds == nil:
			all = append(all, i)
		case role == nil:
			i.circumstance = i.doubted(diag.GapGrantsPermissions, "", assume.WrittenRoles)
			all = append(all, i)
		case i.URL == "":
			all = append(all, grantedBy(role, i)...)
		}
	}
	return all
}

func (r *resolver) boundRole(i item) *snapshot.Role {
	switch bound := i.request.Binds; {
	case bound == nil || r.Snapshot == nil:
		return nil
	case bound.Kind == "ClusterRole":
		return r.Snapshot.Role(snapshot.Ref{Name: bound.Name})
	case i.Scope.Namespace() != "":
		return r.Snapshot.Role(snapshot.Ref{Namespace: i.Scope.Namespace(), Name: bound.Name})
	default:
		return nil
	}
}

func grantedBy(role *snapshot.Role, binding item) []item {
	var items []item
	for _, rule := range role.Rules {
		// The server compares the rules for URLs too, also for a RoleBinding.
		for _, p := range rule.Permissions(rbac.ClusterWide) {
			if p.URL == "" {
				p.Scope = binding.Scope
			}
			items = append(items, item{p, binding.request, binding.circumstance})
		}
	}
	if len(role.Aggregation) > 0 {
		// On a cluster, add-ons extend such a role with rules for their own resources.
		extended := *binding.request
		extended.Only, binding.request = diag.CustomResources, &extended
		items = append(items, binding)
	}
	return items
}
