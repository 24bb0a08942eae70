package activity

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Bindings says which bindings are in use. A request counts for every binding that allows it, so each of those is used.
type Bindings struct {
	used map[*snapshot.BoundSubject]bool
	// granting marks the bindings of those who wrote RBAC. One must have a permission to grant it, and no event shows that.
	granting map[*snapshot.BoundSubject]bool
	hidden   rbac.Set
	unlogged lists.Memo[*snapshot.Role, bool]
}

// Bindings matches the logged requests with the authorizer's bindings.
func (l *Log) Bindings(a *access.Authorizer) *Bindings {
	b := &Bindings{used: map[*snapshot.BoundSubject]bool{}, granting: map[*snapshot.BoundSubject]bool{}}
	for _, spot := range needs.BlindSpots() {
		if len(spot.Follows) == 0 && slices.ContainsFunc(l.Profile.Logs, spot.AffectsLog) {
			b.hidden = b.hidden.Union(rbac.NewSet(spot.Concerns()...))
		}
	}
	var subject rbac.Subject
	var user rbac.User
	for _, n := range l.Profile.Needs {
		logged, ok := n.Logged()
		if !ok {
			continue
		}
		if n.Subject != subject {
			subject, user = n.Subject, a.Snapshot.User(n.Subject, l.GroupsOf(n.Subject)...)
		}
		request := n.Permission.Request()
		grants := request.Group == rbac.APIGroup && !slices.Contains(rbac.ReadVerbs, request.Verb)
		for _, t := range a.AttachmentsIn(user, request.Namespace) {
			if grants {
				b.granting[t.Bound] = true
			}
			if !b.used[t.Bound] && t.Role != nil && slices.ContainsFunc(t.Role.Rules, func(rule snapshot.Rule) bool { return mayAllow(&rule.Rule, request, logged) }) {
				b.used[t.Bound] = true
			}
		}
	}
	return b
}

// mayAllow reports whether the rule allows one of the requests that the evidence sums up.
func mayAllow(rule *rbac.Rule, request rbac.Request, logged needs.Evidence) bool {
	return rule.Allows(request) || len(rule.ResourceNames) > 0 && rule.AllowsSomeName(request) &&
		(logged.MoreNames || slices.ContainsFunc(logged.Names, func(name string) bool { return slices.Contains(rule.ResourceNames, name) }))
}

// IsUsed reports whether the binding allows a logged request of this one of its subjects, or of a member.
func (b *Bindings) IsUsed(t access.Attachment) bool { return b.used[t.Bound] }

// MayBeUsedUnseen reports whether the binding could be in use in a way that no event shows.
func (b *Bindings) MayBeUsedUnseen(t access.Attachment) bool {
	return b.granting[t.Bound] || t.Role != nil && b.unlogged.Get(t.Role, func() bool {
		return slices.ContainsFunc(t.Role.Rules, func(rule snapshot.Rule) bool {
			// Nobody asks for such a permission by a wildcard, or by a general role such as edit.
			return (!rule.Default || !isGeneral(t.Role)) && slices.ContainsFunc(rule.Permissions(rbac.ClusterWide), b.isUnlogged)
		})
	})
}

func isGeneral(role *snapshot.Role) bool {
	return role.Namespace == "" && slices.Contains([]string{"cluster-admin", "admin", "edit", "view"}, role.Name)
}

func (b *Bindings) isUnlogged(p rbac.Permission) bool {
	if p.URL == rbac.Wildcard || p.Resource == rbac.Wildcard {
		return false
	}
	isChecked := p.Verb != "impersonate" && slices.Contains(rbac.SpecialVerbs, p.Verb) || p.Subresource() == "finalizers"
	return isChecked || b.hidden.Overlaps(p)
}
