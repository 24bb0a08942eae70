package access

import (
	"maps"
	"slices"

	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Holding is a permission that a user has, with the grants that give exactly that permission.
type Holding struct {
	Permission rbac.Permission
	Grants     []Grant
}

// RoleSet returns what a role grants when bound cluster-wide. It is computed once per role.
func (a *Authorizer) RoleSet(role *snapshot.Role) rbac.Set {
	if cached, ok := a.roleSets.Load(role); ok {
		set, _ := cached.(rbac.Set)
		return set
	}
	var permissions []rbac.Permission
	for i := range role.Rules {
		permissions = append(permissions, role.Rules[i].Permissions(rbac.ClusterWide)...)
	}
	set := rbac.NewSet(permissions...)
	a.roleSets.Store(role, set)
	return set
}

// Effective returns what an RBAC grant's rule allows in its binding's scope, without what is
// inert there, such as nodes in a namespace.
func (a *Authorizer) Effective(grant Grant) []rbac.Permission {
	return slices.DeleteFunc(grant.Rule.Permissions(grant.Binding.Scope()), a.Snapshot.Catalog.Inert)
}

// Grants returns every rule that RBAC applies to the user.
func (a *Authorizer) Grants(user rbac.User) []Grant {
	var grants []Grant
	for _, attachment := range a.Attachments(user) {
		for i := range attachment.rules() {
			grants = append(grants, attachment.Grant(&attachment.Role.Rules[i]))
		}
	}
	return grants
}

// Permissions returns the user's effective access through RBAC or system:masters. NodeHoldings
// has the Node authorizer's part.
func (a *Authorizer) Permissions(user rbac.User) rbac.Set {
	if user.InGroup(rbac.GroupMasters) {
		return rbac.Everything()
	}
	var permissions []rbac.Permission
	for _, grant := range a.Grants(user) {
		permissions = append(permissions, a.Effective(grant)...)
	}
	return rbac.NewSet(permissions...)
}

// Holdings returns every permission that any authorizer gives the user, sorted. Unlike a Set, it
// keeps one that a wider one covers, so that no grant is hidden.
func (a *Authorizer) Holdings(user rbac.User) []Holding {
	grants := map[rbac.Permission][]Grant{}
	if user.InGroup(rbac.GroupMasters) {
		for permission := range rbac.Everything().All() {
			grants[permission] = []Grant{mastersGrant}
		}
	}
	for _, holding := range a.NodeHoldings(user) {
		grants[holding.Permission] = append(grants[holding.Permission], holding.Grants...)
	}
	for _, grant := range a.Grants(user) {
		for _, permission := range a.Effective(grant) {
			if !slices.Contains(grants[permission], grant) {
				grants[permission] = append(grants[permission], grant)
			}
		}
	}
	holdings := make([]Holding, 0, len(grants))
	for _, permission := range slices.SortedFunc(maps.Keys(grants), rbac.Permission.Compare) {
		holdings = append(holdings, Holding{permission, grants[permission]})
	}
	return holdings
}
