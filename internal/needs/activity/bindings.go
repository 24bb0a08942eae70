package activity

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/sidecheck"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Bindings says which bindings are in use. A request counts for every binding that allows it, so each of those is used.
type Bindings struct {
	authorizer *access.Authorizer
	used       map[*snapshot.BoundSubject]bool
	// onTheSide marks the bindings that allow what the server may have checked beside a logged request. No event shows that.
	onTheSide map[*snapshot.BoundSubject]bool
	hidden    rbac.Set
	ungrouped rbac.Set
	unlogged  lists.Memo[*snapshot.Role, bool]
	granted   lists.Memo[*snapshot.Binding, rbac.Set]
}

// Bindings matches the logged requests with the authorizer's bindings.
func (l *Log) Bindings(a *access.Authorizer) *Bindings {
	b := &Bindings{authorizer: a, used: map[*snapshot.BoundSubject]bool{}, onTheSide: map[*snapshot.BoundSubject]bool{}, ungrouped: needs.Permissions(l.Ungrouped(a).Needs)}
	spots := lists.Filter(needs.BlindSpots(), func(spot needs.BlindSpot) bool { return slices.ContainsFunc(l.Profile.Logs, spot.AffectsLog) })
	for _, spot := range spots {
		if len(spot.Follows) == 0 {
			b.hidden = b.hidden.Union(rbac.NewSet(spot.Concerns()...))
		}
	}
	var subject rbac.Subject
	var users []rbac.User
	var beside lists.Memo[rbac.Permission, []rbac.Permission]
	for _, n := range l.Profile.Needs {
		logged, ok := n.Logged()
		if !ok {
			continue
		}
		if n.Subject != subject {
			subject, users = n.Subject, []rbac.User{a.Snapshot.User(n.Subject, l.GroupsOf(n.Subject)...)}
			for _, principal := range a.Snapshot.PrincipalsBehind(subject.Username()) {
				users = append(users, a.Snapshot.User(principal))
			}
		}
		checked := beside.Get(n.Permission, func() []rbac.Permission { return checkedBeside(n.Permission, spots) })
		for _, user := range users {
			b.note(user, n, logged, checked)
		}
	}
	return b
}

func (b *Bindings) note(user rbac.User, n needs.Need, logged needs.Evidence, checked []rbac.Permission) {
	request := n.Permission.Request()
	// One must have a permission to grant it.
	grants := request.Group == rbac.APIGroup && !slices.Contains(rbac.ReadVerbs, request.Verb)
	for _, t := range b.authorizer.AttachmentsIn(user, request.Namespace) {
		if b.used[t.Bound] || !t.Bound.SignsInAs.IsZero() && t.Bound.SignsInAs != n.Subject {
			continue
		}
		if t.Role != nil && slices.ContainsFunc(t.Role.Rules, func(rule snapshot.Rule) bool { return mayAllow(&rule.Rule, request, logged) }) {
			b.used[t.Bound] = true
		} else if !b.onTheSide[t.Bound] {
			b.onTheSide[t.Bound] = grants || len(checked) > 0 && slices.ContainsFunc(checked, b.grantedBy(t).Overlaps)
		}
	}
}

func (b *Bindings) grantedBy(t access.Attachment) rbac.Set {
	return b.granted.Get(t.Binding, func() rbac.Set { return b.authorizer.Granted(t) })
}

// checkedBeside returns what a logged request may have needed besides its own permission.
func checkedBeside(request rbac.Permission, spots []needs.BlindSpot) (checked []rbac.Permission) {
	for _, kept := range sidecheck.For(request, func(fact sidecheck.Fact) bool { return fact == sidecheck.FromNode }) {
		checked = append(checked, kept.Permissions...)
	}
	for _, spot := range spots {
		if len(spot.Follows) > 0 {
			checked = append(checked, spot.HidesFromLog(rbac.NewSet(rbac.AllResources), rbac.NewSet(request)).Slice()...)
		}
	}
	return checked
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
	return b.onTheSide[t.Bound] || b.NeedsNoRequest(t) || b.MayServeUngrouped(t)
}

// MayServeUngrouped reports whether a group's binding allows a request of someone who may be in any group.
func (b *Bindings) MayServeUngrouped(t access.Attachment) bool {
	group := t.Bound.Subject
	return group.Kind == rbac.KindGroup && group.IsPeople() && !b.ungrouped.IsEmpty() && !b.grantedBy(t).Intersect(b.ungrouped).IsEmpty()
}

// NeedsNoRequest reports whether the binding could be in use although its subject makes no logged request.
func (b *Bindings) NeedsNoRequest(t access.Attachment) bool {
	return t.Role != nil && b.unlogged.Get(t.Role, func() bool {
		return slices.ContainsFunc(t.Role.Rules, func(rule snapshot.Rule) bool {
			// Nobody asks for such a permission by a wildcard, or by a general role such as edit.
			return (!rule.Default || !t.Role.IsGeneral()) && slices.ContainsFunc(rule.Permissions(rbac.ClusterWide), b.isUnlogged)
		})
	})
}

func (b *Bindings) isUnlogged(p rbac.Permission) bool {
	if p.URL == rbac.Wildcard || p.Resource == rbac.Wildcard {
		return false
	}
	isChecked := p.Verb != "impersonate" && slices.Contains(rbac.SpecialVerbs, p.Verb) || p.Subresource() == "finalizers"
	return isChecked || b.hidden.Overlaps(p)
}
