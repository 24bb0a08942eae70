// Package compare finds who gains and loses what between two Snapshots. It compares effective
// access, so that renaming, reordering and regrouping roles and rules is no change.
package compare

import (
	"context"
	"slices"

	"leastwise/internal/access"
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

// Result lists changes by subject and permission. Each known member of a group has its own.
type Result struct {
	Gained, Lost []Change
}

// IsEmpty reports whether everyone's access is the same.
func (r Result) IsEmpty() bool { return len(r.Gained)+len(r.Lost) == 0 }

// Access compares what RBAC gives some subjects or, given none, every one that either side knows.
func Access(ctx context.Context, before, after *access.Authorizer, subjects ...rbac.Subject) (Result, error) {
	c := comparison{before: before, after: after, alike: map[rbac.Subject]bool{}}
	if subjects = slices.Clone(subjects); len(subjects) == 0 {
		subjects = slices.Concat(before.Subjects(), after.Subjects())
	}
	slices.SortFunc(subjects, rbac.Subject.Compare)
	var result Result
	for _, subject := range slices.Compact(subjects) {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		user := subject.User()
		groupDiffers := func(group string) bool { return !c.boundAlike(rbac.Group(group)) }
		if c.boundAlike(subject) && !slices.ContainsFunc(user.Groups, groupDiffers) {
			continue
		}
		had, has := before.Permissions(user), after.Permissions(user)
		result.Gained = append(result.Gained, changes(subject, after, before, has, had)...)
		result.Lost = append(result.Lost, changes(subject, before, after, had, has)...)
	}
	return result, nil
}

type comparison struct {
	before, after *access.Authorizer
	alike         map[rbac.Subject]bool
}

// boundAlike reports whether both sides give the subject itself the very same rules, which spares
// most subjects of a large cluster the comparison of their permissions.
func (c *comparison) boundAlike(subject rbac.Subject) bool {
	alike, known := c.alike[subject]
	if !known {
		alike = slices.EqualFunc(c.before.AttachedTo(subject), c.after.AttachedTo(subject), func(a, b access.Attachment) bool {
			return a.Binding.Namespace == b.Binding.Namespace && SameRules(a.Role, b.Role)
		})
		c.alike[subject] = alike
	}
	return alike
}

// SameRules reports whether two roles, of which either may be nil, have their rules written alike.
func SameRules(a, b *snapshot.Role) bool {
	if a == nil || b == nil {
		return a == b
	}
	return slices.EqualFunc(a.Rules, b.Rules, func(x, y snapshot.Rule) bool { return x.Equal(&y.Rule) })
}

// changes returns what the subject has with one authorizer and not with the other.
func changes(subject rbac.Subject, with, without *access.Authorizer, held, otherwise rbac.Set) []Change {
	var found []Change
	user := subject.User()
	for permission := range held.Difference(otherwise).All() {
		// Only one side may have the CRD that shows a permission to be inert.
		if without.Snapshot.Catalog.Inert(permission) || nodeAuthorizerAllows(without, user, permission) {
			continue
		}
		grants := with.Authorize(user, permission.Request()).Grants
		found = append(found, Change{
			Subject: subject, Permission: permission, Grants: grants,
			Via: via(subject, grants), Common: otherwise.Intersect(rbac.NewSet(permission)),
		})
	}
	return found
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
