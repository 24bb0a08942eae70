// Package activity says what audit logs show of who is active, in which groups, and through which bindings. It is for
// people who review access: only the package check decides that a permission may be removed.
package activity

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Day is the unit of dormancy.
const Day = 24 * time.Hour

// Log is a profile's audit logs, by subject.
type Log struct {
	Profile needs.Profile
	// From and To are the times of the first and the last request.
	From, To time.Time
	// OtherAuthorizers is needs.Log.OtherAuthorizers of all the logs.
	OtherAuthorizers []string

	seen         map[rbac.Subject]*sighting
	impersonated map[rbac.Subject]bool
	// anyImpersonated has the kinds of subject of which more were impersonated than the evidence names.
	anyImpersonated map[rbac.SubjectKind]bool
	// uncounted is at most the number of the logs' requests that the profile lacks. Older saved needs have no other sign of that.
	uncounted       int
	isMarkedPartial bool
}

type sighting struct {
	groups []string
	last   time.Time
}

// New returns nil if the profile has no log.
func New(profile needs.Profile) *Log {
	if len(profile.Logs) == 0 {
		return nil
	}
	l := &Log{Profile: profile, seen: map[rbac.Subject]*sighting{}, impersonated: map[rbac.Subject]bool{}, anyImpersonated: map[rbac.SubjectKind]bool{}}
	var whole needs.Log
	for _, log := range profile.Logs {
		whole = whole.Join(log)
	}
	l.From, l.To, l.OtherAuthorizers = whole.From, whole.To, whole.OtherAuthorizers
	l.uncounted, l.isMarkedPartial = whole.Requests, whole.Partial
	for _, logged := range whole.Subjects {
		l.seen[logged.Subject] = &sighting{groups: logged.Groups}
	}
	for i := range profile.Needs {
		n := &profile.Needs[i]
		// An allowed impersonation is a part of a request that another need counts.
		if count := l.note(n); !strings.HasPrefix(n.Permission.Verb, "impersonate") {
			l.uncounted -= count
		}
		l.noteImpersonation(n)
	}
	for i := range profile.Denied {
		l.uncounted -= l.note(&profile.Denied[i])
	}
	return l
}

func (l *Log) note(n *needs.Need) (count int) {
	logged, ok := n.Logged()
	if seen := l.seen[n.Subject]; ok && seen != nil && logged.Last.After(seen.last) {
		seen.last = logged.Last
	}
	return logged.Count
}

// WhyPartial says what IsPartial means.
const WhyPartial = "the evidence has only some of the log's requests, as when needs are saved with --subject"

// IsPartial reports whether requests of the logs were left out, so that a subject's silence shows nothing. A nil Log is not partial.
func (l *Log) IsPartial() bool {
	return l != nil && (l.isMarkedPartial || l.uncounted > 0)
}

func (l *Log) noteImpersonation(n *needs.Need) {
	kind := map[string]rbac.SubjectKind{"users": rbac.KindUser, "groups": rbac.KindGroup}[n.Permission.Resource]
	if logged, ok := n.Logged(); ok && kind != "" && (n.Permission.Verb == "impersonate" || n.Permission.Verb == "impersonate:user-info") {
		l.anyImpersonated[kind] = l.anyImpersonated[kind] || logged.MoreNames
		for _, name := range logged.Names {
			l.impersonated[rbac.Subject{Kind: kind, Name: name}] = true
		}
	}
}

// MaybeImpersonated reports whether someone may have made requests in the name of this user or group.
func (l *Log) MaybeImpersonated(subject rbac.Subject) bool {
	return l.impersonated[subject] || l.anyImpersonated[subject.Kind]
}

// LastSeen returns the time of the subject's last request, allowed or denied. It is zero if the requests have no times.
func (l *Log) LastSeen(subject rbac.Subject) (last time.Time, seen bool) {
	if found := l.seen[subject]; found != nil {
		return found.last, true
	}
	return last, false
}

// GroupsOf returns every group that a request of the subject carried, sorted.
func (l *Log) GroupsOf(subject rbac.Subject) []string {
	if found := l.seen[subject]; found != nil {
		return found.groups
	}
	return nil
}

// NamesGroups reports whether every log says which groups a request carried.
func (l *Log) NamesGroups() bool {
	return !slices.ContainsFunc(l.Profile.Logs, func(log needs.Log) bool {
		return !slices.ContainsFunc(log.Subjects, func(s needs.LoggedSubject) bool { return len(s.Groups) > 0 })
	})
}

// Members returns the groups that users had. All are unsure: a user may have left a group, and whoever impersonates a
// user chooses the groups.
func (l *Log) Members() []snapshot.Member {
	var members []snapshot.Member
	for subject, seen := range l.seen {
		if subject.Kind != rbac.KindUser || !subject.IsPeople() {
			continue
		}
		for _, group := range seen.groups {
			member := snapshot.Member{Subject: subject, Group: group, Source: "the audit log", Unsure: true}
			if l.MaybeImpersonated(subject) && l.MaybeImpersonated(rbac.Group(group)) {
				member.Source += ", where someone may have impersonated it"
			}
			if !rbac.Group(group).IsEveryone() {
				members = append(members, member)
			}
		}
	}
	return members
}

// CannotTell returns the reasons why silence in the logs does not show that a subject made no request for so many days.
func (l *Log) CannotTell(days int) []string {
	reasons := []string{}
	var longest needs.Log
	hasReads := false
	for _, log := range l.Profile.Logs {
		if showsReads(log) && (!hasReads || log.To.Sub(log.From) > longest.To.Sub(longest.From)) {
			hasReads, longest = true, log
		}
	}
	switch {
	case !hasReads:
		reasons = append(reasons, "it does not record reads, so a subject that only reads is not in it")
	case longest.From.IsZero():
		reasons = append(reasons, "its events have no times")
	case longest.To.Sub(longest.From)/Day < time.Duration(days):
		reasons = append(reasons, fmt.Sprintf("it is too short: it covers %s, and a dormant subject has no request for %s", longest.Window(), words.Count(days, "day")))
	}
	if diag.AnyUnreadable(l.Gaps()) {
		reasons = append(reasons, "a part of it could not be read")
	}
	if l.IsPartial() {
		reasons = append(reasons, "the evidence has only some of its requests, as when needs are saved with --subject")
	}
	return reasons
}

func showsReads(log needs.Log) bool {
	anyGet := rbac.AllResources.WithVerb("get")
	return !slices.ContainsFunc(needs.BlindSpots(), func(spot needs.BlindSpot) bool {
		return spot.AffectsLog(log) && rbac.NewSet(spot.Concerns()...).Contains(anyGet)
	})
}

// Limits returns what the logs cannot show.
func (l *Log) Limits() []diag.Gap {
	limits := l.Profile.Limits()
	for i := range limits {
		limits[i].Remedy = "" // That is for finding needs.
	}
	return limits
}

// Gaps returns those of the logs, without the gaps in any source that was saved with them.
func (l *Log) Gaps() []diag.Gap {
	return slices.DeleteFunc(slices.Clone(l.Profile.Gaps), func(gap diag.Gap) bool { return !needs.IsLogGap(gap) })
}
