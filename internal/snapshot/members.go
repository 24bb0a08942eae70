package snapshot

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// Member says that a subject is in a group which Kubernetes does not put it in by itself.
type Member struct {
	Subject rbac.Subject
	Group   string
	// Source says in a few words how that is known, such as "the audit log". Position is the place, if there is one.
	Source string
	diag.Position
	// Unsure is set if the subject may not have the group now. Such a membership raises alarms, and excuses nothing.
	Unsure bool
}

// WithMembers returns a Snapshot with more memberships and warnings, which shares its objects with s.
func (s *Snapshot) WithMembers(members []Member, warnings []diag.Warning) *Snapshot {
	with := *s
	with.Members, with.Warnings = sortedMembers(slices.Concat(s.Members, members)), slices.Concat(s.Warnings, warnings)
	return &with
}

// sortedMembers keeps the first source of each membership.
func sortedMembers(members []Member) []Member {
	compare := func(a, b Member) int { return cmp.Or(a.Subject.Compare(b.Subject), strings.Compare(a.Group, b.Group)) }
	return slices.CompactFunc(slices.SortedStableFunc(slices.Values(members), compare), func(a, b Member) bool { return compare(a, b) == 0 })
}

// Memberships returns the subject's, sorted by group.
func (s *Snapshot) Memberships(subject rbac.Subject) []Member {
	start, _ := slices.BinarySearchFunc(s.Members, subject, func(m Member, subject rbac.Subject) int { return m.Subject.Compare(subject) })
	end := start
	for end < len(s.Members) && s.Members[end].Subject == subject {
		end++
	}
	return s.Members[start:end:end]
}

// MembershipsAtSignIn adds to a user name's Memberships those of the AWS identity behind it.
func (s *Snapshot) MembershipsAtSignIn(subject rbac.Subject) []Member {
	mapped := slices.Clone(s.Memberships(s.PrincipalBehind(subject.Username())))
	if len(mapped) == 0 {
		return s.Memberships(subject)
	}
	for i := range mapped {
		mapped[i].Subject = subject
	}
	return sortedMembers(append(mapped, s.Memberships(subject)...))
}

// SureUser is User without the unsure memberships.
func (s *Snapshot) SureUser(subject rbac.Subject) rbac.User {
	var groups []string
	for _, member := range s.MembershipsAtSignIn(subject) {
		if !member.Unsure {
			groups = append(groups, member.Group)
		}
	}
	return subject.User(groups...)
}

// User returns the subject as it would be after authenticating: with Kubernetes' own groups, those that it is known
// to be in, and any extra ones.
func (s *Snapshot) User(subject rbac.Subject, extraGroups ...string) rbac.User {
	extraGroups = slices.Clip(extraGroups)
	for _, member := range s.MembershipsAtSignIn(subject) {
		extraGroups = append(extraGroups, member.Group)
	}
	return subject.User(extraGroups...)
}
