package check

import (
	"fmt"
	"slices"

	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/applied"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// resolveInstalls returns the needs and gaps of the manifests that the subject applies.
func (u *Usage) resolveInstalls() needs.Profile {
	if len(u.Installs) == 0 {
		return needs.Profile{}
	}
	standing := applied.StandingOf(u.authorizer, u.User)
	result := applied.Resolve(u.Installs, u.authorizer.Snapshot, standing)
	u.grantable, u.keptForInstalls = standing.Held, result.Kept
	return needs.Profile{Needs: result.Needs, Gaps: result.Gaps}
}

func (u *Usage) reserveForInstalls() {
	for _, kept := range u.keptForInstalls {
		u.reserve(kept.Reason, kept.Position, rbac.NewSet(kept.Permissions...))
	}
	u.reserveForRewrittenBindings()
}

// reserveForRewrittenBindings is for a subject that applies the RBAC of one that is checked with it. One
// fix changes both, and then these are no longer the manifests that it applies.
func (u *Usage) reserveForRewrittenBindings() {
	for _, install := range u.Installs {
		for _, o := range install.Objects {
			i := slices.IndexFunc(o.Subjects, func(s rbac.Subject) bool { return slices.Contains(u.options.Subjects, s) })
			if i < 0 {
				continue
			}
			kept := rbac.Everything()
			if o.Kind == snapshot.KindRoleBinding && o.Namespace != "" {
				kept = rbac.NewSet(rbac.AllResources.In(rbac.InNamespace(o.Namespace)))
			}
			u.reserve(fmt.Sprintf("it applies %s, which a fix of %s may replace with other roles and bindings", o.Title(), o.Subjects[i]), o.Position, kept)
		}
	}
}

// logShowsMore reports whether a log has requests that the subject's installs do not make.
func (u *Usage) logShowsMore() bool {
	if len(u.Installs) == 0 || len(u.Logs) == 0 {
		return false
	}
	possible := needs.Permissions(lists.Filter(u.Needs, func(n needs.Need) bool { return n.Applied })).Union(u.public).Slice()
	for _, kept := range u.keptForInstalls {
		possible = append(possible, kept.Permissions...)
	}
	explained := rbac.NewSet(possible...)
	return slices.ContainsFunc(slices.Concat(u.Needs, u.Denied), func(n needs.Need) bool { return n.IsLogged() && !n.MetBy(explained) })
}

// unlessUnknownRoleGrants returns a condition if the subject is bound to a role that the files do not define.
// A platform often binds its tenants to a role that it keeps in another repository.
func (u *Usage) unlessUnknownRoleGrants(p rbac.Permission) []needs.Condition {
	for _, t := range u.authorizer.Attachments(u.User) {
		if t.Role == nil && !t.Bound.Default && u.authorizer.Snapshot.Cluster == nil && t.Binding.Scope().Covers(p.Scope) {
			return []needs.Condition{{Kind: needs.OnOther, Name: t.Binding.RoleTitle() + ", which is not in the input, does not grant it"}}
		}
	}
	return nil
}
