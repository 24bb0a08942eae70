// Package compare finds who gains and loses what between two Snapshots. It compares effective
// access, so that renaming, reordering and regrouping roles and rules is no change.
package compare

import (
	"context"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Change is a permission that a subject has on one side only.
type Change struct {
	Subject    rbac.Subject
	Permission rbac.Permission
	// Grants give it on the side that has it.
	Grants []access.Grant
	// Via lists the groups that it comes through, unless some grant names the subject itself.
	Via []rbac.Subject
	// Common is the part of it that both sides allow, such as the same permission in one namespace.
	Common rbac.Set
}

// Changes are the permissions that one subject has on one side only.
type Changes struct {
	Subject     rbac.Subject
	Permissions rbac.Set

	with *access.Authorizer
	// otherwise is what the subject has on the other side.
	otherwise rbac.Set
}

// Result is sorted by subject. Each known member of a group has its own Changes.
type Result struct {
	Gained, Lost []Changes
}

// IsEmpty reports whether everyone's access is the same.
func (r Result) IsEmpty() bool { return len(r.Gained)+len(r.Lost) == 0 }

// Access compares what RBAC gives some subjects or, given none, every one that either side knows.
func Access(ctx context.Context, before, after *access.Authorizer, subjects ...rbac.Subject) (Result, error) {
	if subjects = slices.Clone(subjects); len(subjects) == 0 {
		subjects = slices.Concat(before.Subjects(), after.Subjects())
	}
	slices.SortFunc(subjects, rbac.Subject.Compare)
	before, after = access.InSameNamespaces(before, after)
	c := comparison{before: before, after: after}
	var result Result
	for _, subject := range slices.Compact(subjects) {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		groups := before.Snapshot.User(subject).Groups
		groupDiffers := func(group string) bool { return !c.boundAlike(rbac.Group(group)) }
		if c.boundAlike(subject) && !slices.ContainsFunc(groups, groupDiffers) && slices.Equal(groups, after.Snapshot.User(subject).Groups) {
			continue
		}
		both := c.changes(subject)
		result.Gained, result.Lost = both[0].appendTo(result.Gained, subject), both[1].appendTo(result.Lost, subject)
	}
	return result, nil
}

type comparison struct {
	before, after *access.Authorizer
	alike         lists.Memo[rbac.Subject, bool]
	// byGroups holds the changes of the subjects that have bindings only through their groups.
	byGroups lists.Memo[lists.Key, [2]Changes]
}

// changes returns what a subject gains and what it loses.
func (c *comparison) changes(subject rbac.Subject) [2]Changes {
	was, user := c.before.Snapshot.User(subject), c.after.Snapshot.User(subject)
	between := func(had, has rbac.Set) [2]Changes {
		return [2]Changes{Changes{subject, has, c.after, had}.lacking(c.before), Changes{subject, had, c.before, has}.lacking(c.after)}
	}
	find := func() [2]Changes {
		all := between(c.before.Permissions(was), c.after.Permissions(user))
		if !c.before.HasConditional(was) && !c.after.HasConditional(user) {
			return all
		}
		// A change counts whether a condition is true or false.
		sure := between(c.before.Unconditional(was), c.after.Unconditional(user))
		for i := range sure {
			sure[i].Permissions = sure[i].Permissions.Union(all[i].Permissions)
		}
		return sure
	}
	isBound := func(s rbac.Subject) bool { return len(c.before.AttachedTo(s))+len(c.after.AttachedTo(s)) > 0 }
	if isBound(subject) || subject.Kind == rbac.KindNode || !slices.Equal(was.Groups, user.Groups) {
		return find()
	}
	var key lists.Key
	for _, group := range lists.Filter(lists.Map(user.Groups, rbac.Group), func(g rbac.Subject) bool { return isBound(g) || g.Name == rbac.GroupMasters }) {
		key = key.With(group)
	}
	return c.byGroups.Get(key, find)
}

// boundAlike reports whether both sides give the subject itself the very same rules, which spares
// most subjects of a large cluster the comparison of their permissions.
func (c *comparison) boundAlike(subject rbac.Subject) bool {
	return c.alike.Get(subject, func() bool {
		return slices.EqualFunc(c.before.AttachedTo(subject), c.after.AttachedTo(subject), func(a, b access.Attachment) bool {
			return a.Binding.Namespace == b.Binding.Namespace && a.Binding.Conditional == b.Binding.Conditional &&
				c.before.RulesOf(a.Role) == c.after.RulesOf(b.Role)
		})
	})
}

// SameRules reports whether two roles, of which either may be nil, have their rules written alike.
func SameRules(a, b *snapshot.Role) bool {
	if a == nil || b == nil {
		return a == b
	}
	return slices.EqualFunc(a.Rules, b.Rules, func(x, y snapshot.Rule) bool { return x.Equal(&y.Rule) })
}

// lacking takes all that a subject has on one side, and keeps what it does not have on the other.
func (c Changes) lacking(without *access.Authorizer) Changes {
	// Only one side may have the CRD that shows a permission to be inert.
	c.Permissions = without.WithoutInert(c.Permissions.Difference(c.otherwise))
	if c.Subject.Kind == rbac.KindNode {
		c.Permissions = c.Permissions.Filter(func(p rbac.Permission) bool {
			return !nodeAuthorizerAllows(without, without.Snapshot.User(c.Subject), p)
		})
	}
	return c
}

func (c Changes) appendTo(all []Changes, subject rbac.Subject) []Changes {
	if c.Subject = subject; c.Permissions.IsEmpty() {
		return all
	}
	return append(all, c)
}

// In returns the changes of one area, sorted.
func (c Changes) In(area rbac.Scope) []Change {
	return lists.Map(c.with.GrantsOf(c.with.Snapshot.User(c.Subject), c.Permissions.At(area)), func(held access.Holding) Change {
		// A conditional grant is the cause of a change only where there is no other.
		if sure := lists.Filter(held.Grants, func(g access.Grant) bool { return g.Binding == nil || !g.Binding.Conditional }); len(sure) > 0 {
			held.Grants = sure
		}
		return Change{c.Subject, held.Permission, held.Grants, via(c.Subject, held.Grants), c.otherwise.Within(held.Permission)}
	})
}

// Likes has a key for each area. It is equal where In differs only in the subject, the namespace and the names of
// bindings and roles.
func (c Changes) Likes() map[rbac.Scope]lists.Key {
	likes := map[rbac.Scope]lists.Key{}
	for _, area := range c.with.Areas(c.with.Snapshot.User(c.Subject)) {
		if changed := c.Permissions.At(area.Scope); !changed.IsEmpty() {
			likes[area.Scope] = area.Like.With(changed.KeyFor(area.Scope), changed.Intersect(c.otherwise).KeyFor(area.Scope))
		}
	}
	return likes
}

// ApartFromGroups leaves out each change that comes only through groups, if one of those groups has it in the list
// too. members has, for each such group, those who are not groups themselves.
func ApartFromGroups(all []Changes) (own []Changes, members map[rbac.Subject][]rbac.Subject) {
	members = map[rbac.Subject][]rbac.Subject{}
	bySubject := lists.GroupBy(all, func(c Changes) rbac.Subject { return c.Subject }).Items
	var given lists.Memo[rbac.Subject, rbac.Set]
	for _, c := range all {
		inherited := c.Permissions.Difference(rbac.Union(lists.Map(c.with.AttachedTo(c.Subject), c.with.Granted)...))
		for _, group := range lists.Map(slices.Sorted(slices.Values(c.with.Snapshot.User(c.Subject).Groups)), rbac.Group) {
			if group == c.Subject || bySubject[group] == nil {
				continue
			}
			rest := inherited.Difference(given.Get(group, func() rbac.Set {
				return rbac.Union(lists.Map(c.with.AttachedTo(group), c.with.Granted)...).Intersect(bySubject[group][0].Permissions)
			}))
			if rest.Len() < inherited.Len() && c.Subject.Kind != rbac.KindGroup {
				members[group] = append(members[group], c.Subject)
			}
			c.Permissions, inherited = c.Permissions.Difference(inherited.Difference(rest)), rest
		}
		if !c.Permissions.IsEmpty() {
			own = append(own, c)
		}
	}
	return own, members
}

func nodeAuthorizerAllows(a *access.Authorizer, user rbac.User, permission rbac.Permission) bool {
	grant, allowed := a.FirstGrant(user, permission.Request())
	return allowed && grant.Authorizer == rbac.ByNode
}

func via(subject rbac.Subject, grants []access.Grant) []rbac.Subject {
	var groups []rbac.Subject
	for _, grant := range grants {
		if grant.Bound == nil || grant.Bound.Subject == subject {
			return nil
		}
		groups = append(groups, grant.Bound.Subject)
	}
	slices.SortFunc(groups, rbac.Subject.Compare)
	return slices.Compact(groups)
}
