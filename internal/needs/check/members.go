package check

import (
	"maps"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/activity"
	"leastwise/internal/rbac"
)

// roster knows who is in which group, from the Snapshot and from the logs.
type roster struct {
	authorizer *access.Authorizer
	// logged holds the subjects whose logged requests carried each group.
	logged map[string][]rbac.Subject
	// hasEvidence holds the subjects that the evidence is about.
	hasEvidence map[rbac.Subject]bool
	log         *activity.Log
	// maybeActive holds the AWS identities that a logged user name fits.
	maybeActive map[rbac.Subject]bool
	ungrouped   activity.Ungrouped
}

func newRoster(a *access.Authorizer, evidence needs.Profile) *roster {
	log := activity.New(evidence)
	r := &roster{a, map[string][]rbac.Subject{}, lists.SetOf(evidence.Subjects()), log, log.MaybeActive(a.Snapshot), log.Ungrouped(a)}
	for _, log := range evidence.Logs {
		for _, logged := range log.Subjects {
			for _, group := range logged.Subject.User(logged.Groups...).Groups {
				r.logged[group] = append(r.logged[group], logged.Subject)
			}
		}
	}
	return r
}

// members returns a group's known members, sorted: those that the evidence is about, and those that it shows to be silent.
func (r *roster) members(group rbac.Subject) (seen, notSeen []rbac.Subject) {
	for _, member := range rbac.SortedSubjects(r.logged[group.Name], r.authorizer.Members(group.Name)) {
		if r.hasEvidence[member] {
			seen = append(seen, member)
		} else if r.showsSilence(member) {
			notSeen = append(notSeen, member)
		}
	}
	return seen, notSeen
}

// showsSilence reports whether a subject that the evidence does not name made no logged request.
func (r *roster) showsSilence(subject rbac.Subject) bool {
	return !r.log.IsPartial() && !r.maybeActive[subject]
}

// isSeen reports whether there is evidence about the subject or about one of its members.
func (r *roster) isSeen(subject rbac.Subject) bool {
	if r.hasEvidence[subject] || subject.Kind != rbac.KindGroup {
		return r.hasEvidence[subject]
	}
	seen, _ := r.members(subject)
	return len(seen) > 0
}

// withMembers returns the subjects and the known members of the groups among them.
func (r *roster) withMembers(subjects []rbac.Subject) []rbac.Subject {
	all := slices.Clone(subjects)
	for _, group := range lists.Filter(subjects, isGroup) {
		all = append(append(all, r.logged[group.Name]...), r.authorizer.Members(group.Name)...)
	}
	return rbac.SortedSubjects(all)
}

// WithAccounts returns the subjects and the service accounts in the groups among them. The programs and
// installs of those accounts are evidence about the groups too.
func WithAccounts(a *access.Authorizer, evidence needs.Profile, subjects []rbac.Subject) []rbac.Subject {
	if !slices.ContainsFunc(subjects, isGroup) {
		return subjects
	}
	return lists.Filter(WithMembers(a, evidence.Logs, subjects...), func(s rbac.Subject) bool {
		return s.Kind == rbac.KindServiceAccount || slices.Contains(subjects, s)
	})
}

// WithMembers returns the subjects and the members that the Snapshot or the logs show of the groups among them, sorted.
func WithMembers(a *access.Authorizer, logs []needs.Log, subjects ...rbac.Subject) []rbac.Subject {
	return newRoster(a, needs.Profile{Logs: logs}).withMembers(subjects)
}

// boundPeople returns the users and groups that the input gives a role to, sorted.
func (r *roster) boundPeople() []rbac.Subject {
	return lists.Filter(r.authorizer.Subjects(), func(s rbac.Subject) bool {
		return s.IsPeople() && slices.ContainsFunc(r.authorizer.AttachedTo(s), func(t access.Attachment) bool { return !t.Bound.Default })
	})
}

// require fails for a group that cannot be judged.
func (r *roster) require(group rbac.Subject) error {
	switch {
	case group.Name == rbac.GroupMasters:
		return diag.Usagef("%s has every permission without any role, so RBAC cannot narrow it", group).
			WithRemedy("give its members credentials without this group, and bind roles to them")
	case r.isSeen(group):
		return nil
	}
	failure := diag.Errorf(diag.Position{}, "no evidence about any member of %s, so nothing can be said about its needs", group)
	if r.log.IsPartial() {
		return failure.WithRemedy("%s; give the whole log", activity.WhyPartial)
	}
	if len(r.ungrouped.Users) > 0 {
		return failure.WithRemedy("the log does not show the groups of %s; say who is in the group with --members", r.ungroupedNames())
	}
	if _, notSeen := r.members(group); len(notSeen) > 0 {
		return failure.WithRemedy("its known members are %s; if nobody needs the group, use fix --remove %s", subjectNames(notSeen), diag.ShellWord(group.String()))
	}
	if near := diag.Closest(group.Name, slices.Values(slices.Sorted(maps.Keys(r.logged)))); near != "" {
		return failure.WithRemedy("did you mean %s?", rbac.Group(near))
	}
	return failure.WithRemedy("give an audit log with requests that carry this group")
}

func (r *roster) ungroupedNames() string {
	return subjectNames(slices.SortedFunc(maps.Keys(r.ungrouped.Users), rbac.Subject.Compare))
}

func isGroup(s rbac.Subject) bool { return s.Kind == rbac.KindGroup }

func subjectNames(subjects []rbac.Subject) string {
	return words.Few(lists.Map(subjects, rbac.Subject.String), 3)
}
