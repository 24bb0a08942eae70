package reach

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// A subject has the groups of its memberships only when it signs in itself. Whoever impersonates it, or gets a
// certificate or a token for its name, does not get them. So they hang on the subject's source, not on its identity.

// member returns the source of a subject with memberships. It leads to the subject's identity, to its groups, and to
// what it can do only with several of those together.
func (b *builder) member(subject rbac.Subject, plain vertex, how mode) vertex {
	groups := lists.Filter(lists.Map(b.snapshot.Memberships(subject), func(m snapshot.Member) rbac.Subject { return rbac.Group(m.Group) }), b.knows)
	if len(groups) == 0 {
		return plain
	}
	v := b.addVertex(vertexInfo{kind: identity, subject: subject})
	b.link(v, plain, emptyMove)
	b.memberParts[v] = append(b.memberParts[v], plain)
	user := b.snapshot.User(subject)
	attachments := b.authorizer.AttachedTo(subject)
	var parts [][]ownCapability
	for _, group := range groups {
		parent := b.identity(group, how)
		b.link(v, parent, emptyMove)
		b.memberParts[v], parts = append(b.memberParts[v], parent), append(parts, b.groupCapabilities[parent])
		attachments = append(attachments, b.createByName(group)...)
	}
	own := b.boundCapabilities(v, user, how, attachments)
	noteAssociatedHolder(own, subject)
	for _, h := range b.combineAcross(own, parts) {
		b.link(v, b.capability(h.ability, h.scope), h.how)
	}
	return v
}

// createByName returns the group's bindings that allow a create which only another permission makes usable.
func (b *builder) createByName(group rbac.Subject) []access.Attachment {
	return b.createsByName.Get(group, func() []access.Attachment {
		return lists.Filter(b.authorizer.AttachedTo(group), func(t access.Attachment) bool {
			return slices.ContainsFunc(b.matchesOf(t.Role, false), func(m match) bool {
				return m.permission.Name != "" && m.permission.Naming() == rbac.NamedByApply
			})
		})
	})
}

// combineAcross is combine for several groups, each of which has the results of its own pairs already.
func (b *builder) combineAcross(own []ownCapability, groups [][]ownCapability) []ownCapability {
	if len(groups) == 1 {
		return b.combine(own, groups[0])
	}
	for _, p := range b.known.pairs {
		results := p.apply(own, own)
		for i, group := range groups {
			results = append(results, p.apply(own, group)...)
			if !includesAbility(group, p.first) {
				continue
			}
			results = append(results, p.apply(group, own)...)
			for j, other := range groups {
				if i != j {
					results = append(results, p.apply(group, other)...)
				}
			}
		}
		own = append(own, slices.DeleteFunc(results, func(h ownCapability) bool { return !b.hasTargets(h.ability, h.scope) })...)
	}
	return own
}

// throughGroups says what a solved source owes to its memberships: all, to one group that has as certain a path by
// itself, or else a part, if the subject has no such path without them.
func (s *solution) throughGroups(source vertex) (via rbac.Subject, together bool) {
	parts := s.memberParts[source]
	if len(parts) == 0 {
		return via, false
	}
	isEnough := func(v vertex) bool { return s.reachesGoal(v, limits{certain: !s.marks[source].assumed}) }
	if isEnough(parts[0]) {
		return via, false
	}
	if edges, _ := s.hop(source); len(edges) == 1 && slices.Contains(parts, s.edges[edges[0]].to) {
		return s.vertices[s.edges[edges[0]].to].subject, false
	}
	if i := slices.IndexFunc(parts, isEnough); i > 0 {
		return s.vertices[parts[i]].subject, false
	}
	return via, true
}

// holdsByName reports whether the holder has a grant that does not rest on one of its memberships.
func holdsByName(holder access.Holder) bool {
	user := holder.Subject.User()
	return len(holder.Via) == 0 || slices.ContainsFunc(holder.Via, func(group rbac.Subject) bool { return user.InGroup(group.Name) }) ||
		slices.ContainsFunc(holder.Grants, func(grant access.Grant) bool {
			return grant.Authorizer == rbac.ByNode || grant.Bound != nil && grant.Bound.Subject == holder.Subject
		})
}
