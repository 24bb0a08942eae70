package access

import (
	"maps"
	"slices"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

// Holding is a permission that a user has, with the grants that give exactly that permission.
type Holding struct {
	Permission rbac.Permission
	Grants     []Grant
}

// Effective returns what an RBAC grant's rule allows in its binding's scope, without what is
// inert there, such as nodes in a namespace.
func (a *Authorizer) Effective(grant Grant) []rbac.Permission {
	return slices.DeleteFunc(grant.Rule.Permissions(grant.Binding.Scope()), a.Snapshot.Catalog.Inert)
}

// WithoutInert returns the permissions that a real request can use.
func (a *Authorizer) WithoutInert(permissions rbac.Set) rbac.Set { return a.usable.Of(permissions) }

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
	return rbac.Union(lists.Map(a.Attachments(user), a.Granted)...)
}

// Holdings returns every permission that any authorizer gives the user, sorted. Unlike a Set, it
// keeps one that a wider one covers, so that no grant is hidden. For a user with many bindings, Areas cost less.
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
	return a.addHoldings(grants, a.Attachments(user))
}

func (a *Authorizer) addHoldings(grants map[rbac.Permission][]Grant, attachments []Attachment) []Holding {
	for _, attachment := range attachments {
		for i := range attachment.rules() {
			grant := attachment.Grant(&attachment.Role.Rules[i])
			for _, permission := range a.Effective(grant) {
				if !slices.Contains(grants[permission], grant) {
					grants[permission] = append(grants[permission], grant)
				}
			}
		}
	}
	holdings := make([]Holding, 0, len(grants))
	for _, permission := range slices.SortedFunc(maps.Keys(grants), rbac.Permission.Compare) {
		holdings = append(holdings, Holding{permission, grants[permission]})
	}
	return holdings
}

// Area is one scope of a user's bindings, or rbac.NonResource for the URLs of the cluster-wide ones.
type Area struct {
	rbac.Scope
	Attachments []Attachment
	// Granted is what the attachments allow in the area.
	Granted rbac.Set
	// Like is equal for areas whose Holdings differ only in the namespace and in the names of bindings and roles.
	Like lists.Key
}

// Areas returns those in which RBAC gives the user something, in order.
func (a *Authorizer) Areas(user rbac.User) []Area {
	byScope := lists.GroupBy(a.Attachments(user), func(t Attachment) rbac.Scope { return t.Binding.Scope() })
	byScope.Items[rbac.NonResource] = byScope.Items[rbac.ClusterWide]
	var areas []Area
	for _, scope := range slices.SortedFunc(maps.Keys(byScope.Items), rbac.Scope.Compare) {
		area := Area{Scope: scope, Like: lists.Key{}.With(scope == rbac.NonResource)}
		var parts []rbac.Set
		for _, t := range byScope.Items[scope] {
			if granted := a.Granted(t).At(scope); !granted.IsEmpty() {
				area.Attachments, parts = append(area.Attachments, t), append(parts, granted)
				area.Like = area.Like.With(boundLikeness{a.Likeness(t), t.group(user)})
			}
		}
		if area.Granted = rbac.Union(parts...); len(parts) > 0 {
			areas = append(areas, area)
		}
	}
	return areas
}

type boundLikeness struct {
	Likeness
	via rbac.Subject
}

// group returns the group through which the attachment applies to a user that is not that group itself.
func (t Attachment) group(user rbac.User) rbac.Subject {
	if bound := t.Bound.Subject; bound.Kind == rbac.KindGroup && (user.Name != "" || bound.Name != user.Groups[0]) {
		return bound
	}
	return rbac.Subject{}
}

// HoldingsIn is the part of Holdings that RBAC gives in one area.
func (a *Authorizer) HoldingsIn(area Area) []Holding {
	all := a.addHoldings(map[rbac.Permission][]Grant{}, area.Attachments)
	return slices.DeleteFunc(all, func(h Holding) bool { return h.Permission.Area() != area.Scope })
}

// GrantsOf returns the grants that Authorize would for each permission. All are in one area.
func (a *Authorizer) GrantsOf(user rbac.User, permissions rbac.Set) []Holding {
	holdings, index := make([]Holding, 0, permissions.Len()), make(map[rbac.Permission]int, permissions.Len())
	for p := range permissions.All() {
		index[p], holdings = len(holdings), append(holdings, Holding{Permission: p})
		if grant, ok := a.nodeGrant(user, p.Request()); ok {
			holdings[index[p]].Grants = []Grant{grant}
		}
	}
	if len(holdings) == 0 {
		return nil
	}
	for _, t := range a.AttachmentsIn(user, holdings[0].Permission.Scope.Namespace()) {
		for i, rule := range a.RuleSets(t.Role) {
			// The name "" allows the requests that carry none, which is how a permission for every name is asked.
			if slices.Contains(t.Role.Rules[i].ResourceNames, "") {
				rule = permissions.Filter(func(p rbac.Permission) bool { return t.Role.Rules[i].Allows(p.Request()) })
			}
			for p := range rule.Intersect(permissions).All() {
				if at, isWhole := index[p]; isWhole {
					holdings[at].Grants = append(holdings[at].Grants, t.Grant(&t.Role.Rules[i]))
				}
			}
		}
	}
	return holdings
}
