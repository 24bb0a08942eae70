package activity

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Ungrouped is the part of the logs that may belong to any group, because the requests show no groups, as on GKE.
type Ungrouped struct {
	// Users are those that the rest is about.
	Users map[rbac.Subject]bool
	// Profile has their needs, denials and gaps.
	needs.Profile
}

// Ungrouped leaves out a request only if its user is surely in some groups, and is allowed it without any other. No list
// of members is taken to be complete. A nil Log has nothing.
func (l *Log) Ungrouped(a *access.Authorizer) Ungrouped {
	u := Ungrouped{Users: map[rbac.Subject]bool{}}
	if l == nil {
		return u
	}
	lacksGroups := map[rbac.Subject]bool{}
	for _, log := range l.Profile.Logs {
		for _, logged := range log.Subjects {
			if !logged.Subject.IsPeople() || len(logged.Groups) > 0 {
				continue
			}
			lacksGroups[logged.Subject] = true
			if !slices.ContainsFunc(a.Snapshot.MembershipsAtSignIn(logged.Subject), func(m snapshot.Member) bool { return !m.Unsure }) {
				u.Users[logged.Subject] = true
			}
		}
	}
	u.Denied = lists.Filter(l.Profile.Denied, func(n needs.Need) bool { return n.IsLogged() && u.Users[n.Subject] })
	u.Needs = lists.Filter(l.Profile.Needs, func(n needs.Need) bool {
		return lacksGroups[n.Subject] && n.IsLogged() && (u.Users[n.Subject] || !Allows(a, a.Snapshot.SureUser(n.Subject), n))
	})
	for _, n := range u.Needs {
		u.Users[n.Subject] = true
	}
	for _, gap := range l.Gaps() {
		// Someone whose requests have no result in the log is named only by a gap.
		if lacksGroups[gap.Subject] || gap.Subject.IsPeople() && l.seen[gap.Subject] == nil {
			u.Users[gap.Subject], u.Gaps = true, append(u.Gaps, gap)
		}
	}
	return u
}

// Allows reports whether the user may make every request that a logged need sums up.
func Allows(a *access.Authorizer, user rbac.User, n needs.Need) bool {
	return !slices.ContainsFunc(n.Requests(), func(p rbac.Permission) bool { return !a.Allowed(user, p.Request()) })
}

// ShowsGroupsOf reports whether the log has the groups that the user signed in with. Whoever impersonates a user chooses
// the groups. A nil Log shows none.
func (l *Log) ShowsGroupsOf(user rbac.Subject) bool {
	return l != nil && len(l.GroupsOf(user)) > 0 && !l.MaybeImpersonated(user)
}

// MaybeActive returns the AWS identities that can have the name of a logged user. A nil Log has none.
func (l *Log) MaybeActive(s *snapshot.Snapshot) map[rbac.Subject]bool {
	if l == nil {
		return nil
	}
	var principals []rbac.Subject
	for subject := range l.seen {
		principals = append(principals, s.PrincipalsThatFit(subject.Username())...)
	}
	return lists.SetOf(principals)
}
