// Package check compares the permissions that subjects have with those that they need. It is the
// one place that decides that a permission is unused.
package check

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/workload"
	"leastwise/internal/rbac"
)

// Options say whom to check and how far to trust the evidence.
type Options struct {
	// Subjects are whom to check. Without any, that is each account that runs an analysed program,
	// each subject that applies manifests, and each logged subject that the input defines or binds.
	Subjects []rbac.Subject
	// Groups adds to that default each group of people that the input binds and that has a member in a log.
	Groups bool
	// Keep and Drop are Unloggable permissions that stay, and that may go, whoever has them.
	Keep, Drop rbac.Set
	// TrustLog lets a log alone show that a permission is unused.
	TrustLog bool
	// Assume holds the IDs of the assumptions that the user accepts.
	Assume []string
	// Unasked are subjects whose installs are no reason to check them.
	Unasked []rbac.Subject
}

// Result holds a Usage for each subject checked.
type Result struct {
	// Usages are sorted by subject, and there is at least one.
	Usages []*Usage
	// NotSeen are the users and groups that the input binds, and that no log has a request from. It is empty if subjects were chosen.
	NotSeen []rbac.Subject
	// Gaps are those of the evidence that matter here, with what was assumed. The Snapshot's own are not among them.
	Gaps     []diag.Gap
	Warnings []diag.Warning
	// Profile is the evidence about these subjects, with programs matched to accounts, conditions
	// settled and run-time namespaces filled in.
	Profile needs.Profile
	// Logs have every logged subject, checked or not.
	Logs []needs.Log
}

// Run matches the evidence to subjects and weighs their grants against it. It fails rather than
// guess which account runs a program, or judge a subject that it has no evidence about.
func Run(a *access.Authorizer, evidence needs.Profile, options Options) (*Result, error) {
	evidence, warnings, err := workload.Bind(a.Snapshot, evidence, WithAccounts(a, evidence, options.Subjects))
	if err != nil {
		return nil, err
	}
	result, people := &Result{Warnings: warnings, Logs: evidence.Logs}, newRoster(a, evidence)
	subjects, err := result.choose(people, evidence, &options)
	if err != nil {
		return nil, err
	}
	concerned := lists.Filter(people.withMembers(subjects), people.isSeen)
	settled := evidence.Only(concerned...)
	parts := settled.BySubject(concerned)
	settled.Needs = nil
	shown := slices.Clone(settled.Gaps)
	settled.Gaps = slices.Clone(settled.Gaps)
	roles, usages := newRoleReader(a), map[rbac.Subject]*Usage{}
	for i, subject := range concerned {
		if !isGroup(subject) {
			usages[subject] = newUsage(roles, subject, parts[i], options, membership{})
		}
	}
	for i, subject := range concerned {
		if isGroup(subject) {
			usages[subject] = people.newGroupUsage(roles, subject, parts[i], evidence, options, usages)
		}
		usage := usages[subject]
		settled.Needs = append(settled.Needs, usage.Needs...)
		shown = append(append(shown, usage.assumed...), lists.Filter(usage.evidence.Gaps, usage.isWorthShowing)...)
		shown = append(shown, usage.otherAuthorizerGaps()...)
		settled.Gaps = append(append(settled.Gaps, usage.assumed...), usage.evidence.Gaps...)
	}
	result.Usages = lists.Map(subjects, func(subject rbac.Subject) *Usage { return usages[subject] })
	result.Profile = needs.Merge(settled)
	result.Gaps = diag.SortGaps(slices.Concat(shown, result.Profile.Limits()))
	return result, nil
}

// choose returns whom to check, sorted. It leaves in the options those that a fix with them would change.
func (r *Result) choose(people *roster, evidence needs.Profile, options *Options) ([]rbac.Subject, error) {
	if options.Subjects = rbac.SortedSubjects(options.Subjects); len(options.Subjects) > 0 {
		for _, group := range lists.Filter(options.Subjects, isGroup) {
			if err := people.require(group); err != nil {
				return nil, err
			}
		}
		return options.Subjects, evidence.RequireSubjects(lists.Filter(options.Subjects, func(s rbac.Subject) bool { return !isGroup(s) }))
	}
	subjects, skipped, err := ofInterest(people.authorizer, evidence, options.Unasked)
	options.Subjects, r.Warnings = subjects, append(r.Warnings, skipped...)
	if err != nil || len(evidence.Logs) == 0 {
		return subjects, err
	}
	var groups, unsure []rbac.Subject
	for _, bound := range people.boundPeople() {
		switch seen := people.isSeen(bound); {
		case !seen && isGroup(bound) && len(people.ungrouped.Users) > 0:
			unsure = append(unsure, bound)
		case !seen && people.showsSilence(bound):
			r.NotSeen = append(r.NotSeen, bound)
		case seen && isGroup(bound) && options.Groups:
			groups = append(groups, bound)
		}
	}
	if len(unsure) > 0 {
		r.Warnings = append(r.Warnings, diag.Warnf(diag.Position{},
			"left out %s: the log does not show the groups of %s (say who is in which group with --members)", subjectNames(unsure), people.ungroupedNames()))
	}
	return rbac.SortedSubjects(subjects, groups), nil
}

// For returns the subject's Usage, or nil if it was not checked. A nil Result has none.
func (r *Result) For(subject rbac.Subject) *Usage {
	if r == nil {
		return nil
	}
	i, found := slices.BinarySearchFunc(r.Usages, subject, func(u *Usage, s rbac.Subject) int { return u.Subject.Compare(s) })
	if !found {
		return nil
	}
	return r.Usages[i]
}

// ofInterest leaves out the control plane, administrators and other installs, which fill a real log.
func ofInterest(a *access.Authorizer, evidence needs.Profile, unasked []rbac.Subject) ([]rbac.Subject, []diag.Warning, error) {
	var chosen []rbac.Subject
	var others []string
	evidence.Installs = lists.Filter(evidence.Installs, func(i needs.Install) bool { return !slices.Contains(unasked, i.Subject) })
	subjects := evidence.Subjects()
	parts := evidence.BySubject(subjects)
	for i, subject := range subjects {
		applies := slices.ContainsFunc(evidence.Installs, func(i needs.Install) bool { return i.Subject == subject })
		analysed := slices.ContainsFunc(evidence.Programs, func(p needs.Program) bool { return p.Subject == subject })
		if analysed || applies || isInstalled(a, subject, a.Snapshot.User(subject, parts[i].GroupsOf(subject)...)) {
			chosen = append(chosen, subject)
		} else {
			others = append(others, subject.String())
		}
	}
	switch {
	case len(chosen) == 0:
		return nil, nil, diag.Errorf(diag.Position{}, "the audit log has no event for any subject that the input defines or binds").
			WithRemedy("it has events for %s; choose one with --subject, or check --install-namespace", words.Few(others, 6))
	case len(others) > 0:
		return chosen, []diag.Warning{diag.Warnf(diag.Position{},
			"left out %s: in the log, but given no role by the input (choose with --subject)", words.Few(others, 3))}, nil
	}
	return chosen, nil, nil
}

func isInstalled(a *access.Authorizer, subject rbac.Subject, user rbac.User) bool {
	if user.InGroup(rbac.GroupMasters) {
		return false
	}
	if subject.Kind == rbac.KindServiceAccount {
		account := a.Snapshot.ServiceAccount(subject)
		if account != nil && !account.Implied && !account.BuiltIn || len(a.Snapshot.WorkloadsAs(subject)) > 0 {
			return true
		}
	}
	return slices.ContainsFunc(a.Attachments(user), func(attachment access.Attachment) bool {
		bound := attachment.Bound.Subject
		return !attachment.Bound.Default && !bound.IsEveryone() && bound != rbac.Group(rbac.GroupNodes)
	})
}
