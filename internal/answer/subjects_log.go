package answer

import (
	"slices"
	"strings"
	"time"

	"leastwise/internal/access"
	"leastwise/internal/lists"
	"leastwise/internal/needs/activity"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
	"leastwise/internal/snapshot"
)

// addActivity says of each row, and of each of its bindings, whether the log shows it in use.
func addActivity(list *report.Subjects, a *access.Authorizer, log *activity.Log, days int) {
	list.Log = &report.LogCoverage{LogWindow: report.LogWindow{From: log.From, To: log.To}, DormantAfterDays: days, CannotTell: log.CannotTell(days)}
	seen, bindings, namesGroups := sightings(a, log), log.Bindings(a), log.NamesGroups()
	uncredited := uncreditedPrincipals(a.Snapshot, log)
	// Audit policies often leave out Kubernetes' own subjects, and nothing shows a group's requests without its members.
	canTell := func(subject rbac.Subject) bool {
		isOwn := slices.ContainsFunc(a.AttachedTo(subject), func(t access.Attachment) bool { return t.Bound.Default }) ||
			subject.Kind != rbac.KindServiceAccount && !subject.IsPeople() && !strings.HasPrefix(subject.Name, rbac.GroupServiceAccounts+":")
		return len(list.Log.CannotTell) == 0 && !isOwn && !uncredited[subject] && (subject.Kind != rbac.KindGroup || namesGroups || len(a.Members(subject.Name)) > 0)
	}
	ofBinding := func(t access.Attachment) report.Activity {
		switch {
		case bindings.IsUsed(t):
			return report.Active
		case !canTell(t.Bound.Subject) || bindings.MayBeUsedUnseen(t):
			return report.UnknownActivity
		default:
			return report.Unused
		}
	}
	listed := map[*snapshot.Binding]bool{}
	for i := range list.Subjects {
		row, own := &list.Subjects[i], a.AttachedTo(list.Subjects[i].Subject)
		row.LastSeen, row.Seen = seen[row.Subject]
		row.MaybeImpersonated = row.Seen && row.Subject.Kind == rbac.KindUser && log.MaybeImpersonated(row.Subject)
		// A metrics scraper, for one, can work for years without a request to the API server.
		worksUnseen := !row.Subject.IsPeople() && slices.ContainsFunc(own, bindings.NeedsNoRequest) || slices.ContainsFunc(own, bindings.MayServeUngrouped)
		switch {
		case !row.LastSeen.IsZero() && log.To.Sub(row.LastSeen)/activity.Day < time.Duration(days):
			row.Activity = report.Active
		case !canTell(row.Subject) || row.Seen && row.LastSeen.IsZero() || worksUnseen:
			row.Activity = report.UnknownActivity
		default:
			row.Activity = report.Dormant
		}
		for j, t := range own {
			row.Bindings[j].Activity, listed[t.Binding] = ofBinding(t), true
		}
	}
	for _, binding := range a.Snapshot.Bindings {
		if listed[binding] && isUnusedByAll(a.Snapshot, binding, ofBinding) {
			list.UnusedBindings = append(list.UnusedBindings, bindingGrant(binding))
		}
	}
}

func isUnusedByAll(s *snapshot.Snapshot, binding *snapshot.Binding, activityOf func(access.Attachment) report.Activity) bool {
	for i := range binding.Subjects {
		if activityOf(access.Attachment{Binding: binding, Role: s.RoleOf(binding), Bound: &binding.Subjects[i]}) != report.Unused {
			return false
		}
	}
	return true
}

// sightings has the last request of each subject in the log, for a group that of any member, and for an AWS identity
// that of any of its user names.
func sightings(a *access.Authorizer, log *activity.Log) map[rbac.Subject]time.Time {
	seen := map[rbac.Subject]time.Time{}
	for _, subject := range log.Profile.Subjects() {
		last, isLogged := log.LastSeen(subject)
		if !isLogged {
			continue
		}
		groups := lists.Map(a.Snapshot.User(subject, log.GroupsOf(subject)...).Groups, rbac.Group)
		for _, credited := range slices.Concat([]rbac.Subject{subject}, a.Snapshot.PrincipalsBehind(subject.Username()), groups) {
			if !seen[credited].After(last) {
				seen[credited] = last
			}
		}
	}
	return seen
}

// uncreditedPrincipals returns the AWS identities that can choose a logged user name which fits another one better.
func uncreditedPrincipals(s *snapshot.Snapshot, log *activity.Log) map[rbac.Subject]bool {
	uncredited := map[rbac.Subject]bool{}
	for _, subject := range log.Profile.Subjects() {
		credited := s.PrincipalsBehind(subject.Username())
		for _, principal := range s.PrincipalsThatFit(subject.Username()) {
			uncredited[principal] = uncredited[principal] || !slices.Contains(credited, principal)
		}
	}
	return uncredited
}
