package answer

import (
	"context"
	"fmt"

	"leastwise/internal/access"
	"leastwise/internal/access/compare"
	"leastwise/internal/diag"
	"leastwise/internal/fix"
	"leastwise/internal/fix/narrow"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/check"
	"leastwise/internal/needs/evidence"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// removals reads the values of --remove, and returns the subjects sorted.
func (q *question) removals(in *Input, texts []string) ([]rbac.Subject, error) {
	var subjects []rbac.Subject
	for _, text := range texts {
		subject, err := in.parseSubject(text)
		if err != nil {
			return nil, diag.Usagef("--remove: %w", err)
		}
		if len(in.AttachedTo(subject)) == 0 {
			near := ""
			if !in.Knows(subject) {
				near = nearSubject(in.Authorizer, subject.String(), subject.Name)
			}
			q.warnf(near, "no binding in the input names %s", subject)
		}
		subjects = append(subjects, subject)
	}
	return rbac.SortedSubjects(subjects), nil
}

// checkBeside checks the subjects to narrow. Beside a removal, those are only the chosen subjects, so that a log
// which is given for its groups narrows nobody.
func (e Evidence) checkBeside(ctx context.Context, in *Input, removed []rbac.Subject) (*check.Result, error) {
	if len(removed) > 0 && len(e.Subjects) == 0 {
		if !e.Given() {
			return &check.Result{}, nil
		}
		profile, err := e.read(ctx, in, evidence.Options{Catalog: in.Snapshot.Catalog})
		if err != nil {
			return nil, err
		}
		result := &check.Result{Logs: profile.Logs, Gaps: lists.Filter(profile.Gaps, func(gap diag.Gap) bool { return gap.Unreadable })}
		if e.TrustLog {
			result.Warnings = []diag.Warning{{Message: "with --remove, fix narrows only the subjects that --subject names, so --trust-log has no effect"}}
		}
		return result, in.learnNames(profile)
	}
	result, err := e.check(ctx, in)
	for _, subject := range removed {
		if result.For(subject) != nil {
			return nil, diag.Usagef("--subject narrows %s and --remove removes it; choose one", subject)
		}
	}
	return result, err
}

func removalGoals(in *Input, removed []rbac.Subject, logs []needs.Log) []narrow.Goal {
	return lists.Map(removed, func(subject rbac.Subject) narrow.Goal {
		return narrow.Goal{Subject: subject, Groups: in.Snapshot.User(subject, needs.Profile{Logs: logs}.GroupsOf(subject)...).Groups, Remove: true}
	})
}

func removedSubjects(in *Input, result *fix.Result, goals []narrow.Goal, logs []needs.Log) []report.RemovedSubject {
	counter := compare.NewCounter(result.Before, result.After)
	return lists.Map(goals, func(goal narrow.Goal) report.RemovedSubject {
		subject, s := goal.Subject, result.Before.Snapshot
		before, after := counter.Counts(subject)
		removed := report.RemovedSubject{
			Subject: subject, Before: report.Count(before), After: report.Count(after),
			Groups:      lists.NonNil(lists.Filter(goal.Groups, func(group string) bool { return rbac.Group(group) != subject })),
			GroupsKnown: in.hasAllGroups(subject) || in.people.evidence.ShowsGroupsOf(subject),
			Through:     throughGroups(result.After, subject, goal.Groups), Workloads: len(s.TopWorkloadsAs(subject)),
			Left: leftovers(lists.Filter(result.Plan.Left, func(l narrow.Leftover) bool { return l.Subject == subject })),
		}
		removed.Left = append(removed.Left, leftInCloud(result.After, subject)...)
		if subject.Kind == rbac.KindGroup {
			removed.Members = lists.Filter(check.WithMembers(result.Before, logs, subject), func(member rbac.Subject) bool { return member != subject })
		}
		return removed
	})
}

// leftInCloud returns what the cloud grants to the AWS identities behind a user name.
func leftInCloud(a *access.Authorizer, subject rbac.Subject) (left []report.Leftover) {
	for _, principal := range a.Snapshot.PrincipalsBehind(subject.Username()) {
		for _, t := range a.AttachedTo(principal) {
			if cloud := t.Binding.Cloud; cloud != "" {
				left = append(left, report.Leftover{Grant: bindingGrant(t.Binding), Remedy: "remove the grant in the cloud",
					Message: fmt.Sprintf("%s grants this to %s, which can sign in with this name, and fix changes only RBAC", cloud, principal)})
			}
		}
	}
	return left
}

// throughGroups leaves out what Kubernetes gives to everyone.
func throughGroups(a *access.Authorizer, subject rbac.Subject, groups []string) []report.GroupGrant {
	through := []report.GroupGrant{}
	for _, t := range a.Attachments(subject.User(groups...)) {
		group := t.Bound.Subject
		if group == subject || group.Kind != rbac.KindGroup || group.IsEveryone() && t.IsBuiltIn() {
			continue
		}
		through = append(through, report.GroupGrant{Group: group, Grant: newGrant(t.Grant(nil)), Permissions: a.Granted(t)})
	}
	return through
}
