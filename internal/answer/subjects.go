package answer

import (
	"context"
	"maps"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
)

// SubjectsQuestion asks who has access.
type SubjectsQuestion struct {
	// Patterns choose subjects. None chooses all.
	Patterns []string
	// DormantAfter is the number of days without a request after which a subject is dormant.
	DormantAfter int
	Options      risk.Options
}

// SubjectList is the answer to a SubjectsQuestion.
type SubjectList struct {
	*report.Subjects
	// Unmatched has an error for each pattern that fits nobody. It is a failure unless another cluster has a match.
	Unmatched []error
}

// Subjects lists everyone with access, for a review.
func Subjects(ctx context.Context, in *Input, q SubjectsQuestion) (*SubjectList, error) {
	subjects, unmatched := in.matching(q.Patterns...)
	list := &report.Subjects{Subjects: []report.SubjectRow{}, UnusedBindings: []report.Grant{}, UnboundRoles: []report.UnboundRole{}}
	for _, subject := range subjects {
		// Someone who is asked about by name is listed even without access.
		if row, hasAccess := newSubjectRow(in.Authorizer, subject); hasAccess || slices.Contains(q.Patterns, subject.String()) {
			list.Subjects = append(list.Subjects, row)
		}
	}
	var gaps []diag.Gap
	if log := in.people.log; log != nil {
		addActivity(list, in.Authorizer, log, q.DormantAfter)
		gaps = log.Limits()
	}
	found, err := risk.Audit(ctx, in.Authorizer, AuditQuestion{Options: q.Options}.graphOf(in), q.Options)
	if err != nil {
		return nil, err
	}
	addWorst(list.Subjects, in.Snapshot, found.Findings)
	list.Header = newHeader(in.Snapshot, append(gaps, found.Gaps...)...)
	list.Warnings = append(list.Warnings, found.Warnings...)
	// A binding that was not read could name any role.
	if len(q.Patterns) == 0 && !(access.Dependencies{AnyNamespace: true}).HiddenBy(in.Snapshot.Gaps) {
		list.UnboundRoles = unboundRoles(in.Snapshot)
	}
	var cited []rbac.Subject
	for _, row := range list.Subjects {
		cited = append(append(cited, row.Subject), row.Members...)
	}
	in.citeMembers(&list.Header, cited...)
	list.Outcome.Incomplete = diag.AnyUnreadable(list.Gaps)
	return &SubjectList{list, unmatched}, nil
}

func isAdded(t access.Attachment) bool { return !t.Bound.Default }

func newSubjectRow(a *access.Authorizer, subject rbac.Subject) (row report.SubjectRow, hasAccess bool) {
	own := a.AttachedTo(subject)
	row = report.SubjectRow{Subject: subject, Bindings: lists.Map(own, func(t access.Attachment) report.SubjectBinding {
		grant := newGrant(t.Grant(nil))
		grant.Via, grant.Default = rbac.Subject{}, t.Bound.Default
		return report.SubjectBinding{Grant: grant}
	})}
	given := slices.ContainsFunc(own, isAdded)
	if subject.Kind == rbac.KindGroup {
		if row.Members = []rbac.Subject{}; !subject.IsEveryone() {
			row.Members = lists.NonNil(a.Members(subject.Name))
			given = given || slices.ContainsFunc(row.Members, rbac.Subject.IsPeople) && subject.Name != rbac.GroupUnauthenticated
		}
	} else {
		row.Groups = lists.Map(a.Snapshot.MembershipsAtSignIn(subject), func(m snapshot.Member) string { return m.Group })
		for _, group := range lists.Map(subject.User().Groups, rbac.Group) {
			if !group.IsEveryone() && slices.ContainsFunc(a.AttachedTo(group), isAdded) && !slices.Contains(row.Groups, group.Name) {
				row.Groups = append(row.Groups, group.Name)
			}
		}
		given = given || slices.ContainsFunc(row.Groups, func(group string) bool { return len(a.AttachedTo(rbac.Group(group))) > 0 })
	}
	row.BuiltIn = len(own) > 0 && !given
	return row, given || row.BuiltIn
}

// addWorst prefers, of equally severe findings, an open one and then the subject's own.
func addWorst(rows []report.SubjectRow, s *snapshot.Snapshot, findings []*risk.Finding) {
	masters := rbac.Group(rbac.GroupMasters)
	// No binding makes these cluster-admin, so audit has no finding.
	worst := map[rbac.Subject]*report.WorstFinding{masters: {Rule: risk.ClusterAdmin, Severity: diag.Critical, Cause: masters.String()}}
	isWorse := func(a, b *report.WorstFinding) bool {
		return a != nil && (b == nil || a.Severity > b.Severity || a.Severity == b.Severity && b.Accepted && !a.Accepted)
	}
	for _, f := range findings {
		if found := (&report.WorstFinding{Rule: f.Rule.ID, Severity: f.Severity, Cause: f.Cause, Accepted: f.Status == diag.Accepted}); isWorse(found, worst[f.Subject]) {
			worst[f.Subject] = found
		}
	}
	for i := range rows {
		row := &rows[i]
		row.Worst = worst[row.Subject]
		if principal := s.PrincipalBehind(row.Subject.Username()); !principal.IsZero() && isWorse(worst[principal], row.Worst) {
			row.Worst = worst[principal]
		}
		for _, group := range lists.Map(row.Groups, rbac.Group) {
			if isWorse(worst[group], row.Worst) {
				row.Worst = new(*worst[group])
				row.Worst.Via = group
			}
		}
	}
}

func unboundRoles(s *snapshot.Snapshot) []report.UnboundRole {
	bound := lists.SetOf(lists.Map(s.Bindings, s.RoleOf))
	inUse := map[*snapshot.Role]bool{}
	for _, role := range s.Roles {
		if bound[role] || role.BuiltIn || role.Implied {
			inUse[role] = true
			maps.Copy(inUse, lists.SetOf(role.Sources))
		}
	}
	return lists.Map(lists.Filter(s.Roles, func(role *snapshot.Role) bool { return !inUse[role] }), func(role *snapshot.Role) report.UnboundRole {
		return report.UnboundRole{Object: newObject(&role.Meta), Position: role.Position}
	})
}
