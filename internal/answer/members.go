package answer

import (
	"context"
	"fmt"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/load/members"
	"leastwise/internal/needs"
	"leastwise/internal/needs/activity"
	"leastwise/internal/needs/evidence"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/report"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
)

// MemberFiles are the files that say who is in which group, with the prefixes that the API server adds to their names.
type MemberFiles struct {
	Files                   []*members.File
	UserPrefix, GroupPrefix string
}

// people is what is known of membership besides the input's own objects.
type people struct {
	files MemberFiles
	// Resolved has the log's members after those of the files.
	members.Resolved
	// log is the one whose groups count in every answer. evidence is any log that was read; it shows how names are spelled.
	log, evidence *activity.Log
	// without is the Snapshot before those were added.
	without *snapshot.Snapshot
}

// AddMembers makes the files count in every answer. Call it after Index.
func (in *Input) AddMembers(files MemberFiles) error {
	in.people.files = files
	return in.resolveMembers()
}

// LearnMembers reads audit logs and saved needs, so that the groups in them count in every answer.
func (in *Input) LearnMembers(ctx context.Context, sources evidence.Sources) error {
	if !sources.Given() {
		return nil
	}
	progress, stop := in.Process.Progress()
	defer stop()
	profile, err := sources.Read(ctx, evidence.Options{Stdin: in.Process.Stdin, Progress: progress})
	if err != nil {
		return err
	}
	if len(profile.Logs) == 0 {
		return errNoLog(sources.Saved[0])
	}
	return in.learn(profile, nil)
}

func errNoLog(file string) error {
	return diag.Errorf(diag.Position{File: file}, "these needs come from no audit log, so they do not show who made requests").
		WithRemedy("give --audit-log, or needs that were saved from one")
}

// learn gives the members to base too, unless that is nil, so that they are not part of a change.
func (in *Input) learn(profile needs.Profile, base *Input) error {
	in.people.log = activity.New(profile)
	in.people.evidence = in.people.log
	if err := in.resolveMembers(); err != nil || base == nil {
		return err
	}
	base.people.Resolved = in.people.Resolved
	base.Authorizer = base.withMembers(base.people.without)
	return nil
}

// learnNames reads the files again with the names in the logs. It takes no membership from the logs.
func (in *Input) learnNames(profile needs.Profile) error {
	in.people.evidence = activity.New(profile)
	return in.resolveMembers()
}

// resolveMembers starts again from the files, because the names in a log can show which of a file's columns is meant.
func (in *Input) resolveMembers() (err error) {
	p := &in.people
	if len(p.files.Files) == 0 && p.log == nil {
		return nil
	}
	var logged []snapshot.Member
	cluster := members.Cluster{UserPrefix: p.files.UserPrefix, GroupPrefix: p.files.GroupPrefix}
	ofCloud := lists.Map(p.without.CloudBindings, func(granted snapshot.CloudBinding) *snapshot.Binding { return granted.Binding })
	for _, binding := range slices.Concat(p.without.Bindings, ofCloud) {
		cluster.Known = append(cluster.Known, lists.Map(binding.Subjects, func(bound snapshot.BoundSubject) rbac.Subject { return bound.Subject })...)
	}
	if p.evidence != nil {
		logged, cluster.Known = p.evidence.Members(), append(cluster.Known, p.evidence.Profile.Subjects()...)
	}
	for _, m := range slices.Concat(p.without.Members, logged) {
		cluster.Known = append(cluster.Known, m.Subject, rbac.Group(m.Group))
	}
	if p.Resolved, err = members.Resolve(p.files.Files, cluster); err != nil {
		return err
	}
	if p.log != nil {
		p.Members = append(p.Members, logged...)
	}
	in.Authorizer = in.withMembers(p.without)
	return nil
}

func (in *Input) withMembers(s *snapshot.Snapshot) *access.Authorizer {
	if len(in.people.Members)+len(in.people.Warnings) > 0 {
		s = s.WithMembers(in.people.Members, in.people.Warnings)
	}
	if log := in.people.log; log != nil {
		s = s.WithAuthorizers(log.OtherAuthorizers)
	}
	return access.New(s, in.Server)
}

// citeMembers adds to a header the memberships of the subjects, and what could not be read of the log that gave some.
func (in *Input) citeMembers(header *report.Header, subjects ...rbac.Subject) {
	for _, subject := range rbac.SortedSubjects(subjects) {
		for _, m := range in.Snapshot.MembershipsAtSignIn(subject) {
			header.Memberships = append(header.Memberships, report.Membership(m))
		}
	}
	if log := in.people.log; log != nil {
		header.Gaps = diag.SortGaps(append(lists.Filter(log.Gaps(), func(gap diag.Gap) bool { return gap.Unreadable }), header.Gaps...))
	}
}

// auditedSubjects returns those that an audit is about, with the members of the groups among them.
func auditedSubjects(in *Input, found *risk.Result) []rbac.Subject {
	if len(in.Snapshot.Members) == 0 {
		return nil
	}
	subjects := lists.Distinct(slices.Concat(
		lists.Map(found.Findings, func(f *risk.Finding) rbac.Subject { return f.Subject }),
		lists.Map(found.Standings, func(s reach.Standing) rbac.Subject { return s.Subject })))
	for _, subject := range subjects {
		if subject.Kind == rbac.KindGroup && !subject.IsEveryone() {
			subjects = append(subjects, in.Members(subject.Name)...)
		}
	}
	return subjects
}

// hasAllGroups reports whether something states every group of the subject. Kubernetes alone gives groups to all but users.
func (in *Input) hasAllGroups(subject rbac.Subject) bool {
	return subject.Kind != rbac.KindUser || in.people.Listed[subject] || !in.Snapshot.PrincipalBehind(subject.Username()).IsZero() ||
		slices.ContainsFunc(in.Snapshot.Principals, func(p snapshot.Principal) bool { return p.Subject() == subject })
}

// unknownGroups returns a note for a user who may be in groups that nothing shows, unless the question gave its groups.
func (in *Input) unknownGroups(subject rbac.Subject, text string, given []string) []string {
	if !subject.IsPeople() || text == Me {
		return nil
	}
	if principals := in.possiblePrincipals(subject); len(principals) > 0 {
		return []string{fmt.Sprintf("The name %s is ambiguous: %s can sign in with it, and may have more permissions. Ask about the ARN",
			subject, words.Few(lists.Map(principals, rbac.Subject.String), 5))}
	}
	if len(given) > 0 || in.hasAllGroups(subject) {
		return nil
	}
	note := "The groups of %s are unknown, and one of them might allow more; give --members, --audit-log or --group"
	switch memberships := in.Snapshot.Memberships(subject); {
	case len(memberships) > 0 || in.people.evidence.ShowsGroupsOf(subject):
		note = "Leastwise may know only some of the groups of %s; the others are unknown, and one of them might allow more. List the user with --members"
	case len(in.people.files.Files) > 0:
		note = "The groups of %s are unknown, because no members file has that name, and one of them might allow more"
	}
	return []string{fmt.Sprintf(note, subject)}
}

// possiblePrincipals returns the AWS identities that may be behind a user name, if the name does not tell which.
func (in *Input) possiblePrincipals(subject rbac.Subject) []rbac.Subject {
	if !in.Snapshot.PrincipalBehind(subject.Username()).IsZero() {
		return nil
	}
	return in.Snapshot.PrincipalsBehind(subject.Username())
}
