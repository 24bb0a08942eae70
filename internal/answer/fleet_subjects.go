package answer

import (
	"cmp"
	"fmt"
	"slices"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// WhoCanInFleet gives each subject one entry, with its grants in all the clusters.
func WhoCanInFleet(clusters []OfCluster[*report.WhoCan]) (*report.WhoCan, error) {
	header, read, err := fleetHeader(clusters)
	if err != nil {
		return nil, err
	}
	joined := *read[0].Answer
	joined.Header = header
	joined.Subjects = allowedInFleet(read, func(who *report.WhoCan) []report.AllowedSubject { return who.Subjects })
	joined.Limited = allowedInFleet(read, func(who *report.WhoCan) []report.AllowedSubject { return who.Limited })
	return &joined, nil
}

func allowedInFleet(read []OfCluster[*report.WhoCan], list func(*report.WhoCan) []report.AllowedSubject) []report.AllowedSubject {
	seen := rowsByKey(read, list, func(s report.AllowedSubject) (rbac.Subject, string) {
		return s.Subject, fmt.Sprint(s.Verbs, grantsState(s.Grants))
	})
	return lists.Map(slices.SortedFunc(slices.Values(seen.Keys), rbac.Subject.Compare), func(subject rbac.Subject) report.AllowedSubject {
		joined := report.AllowedSubject{Subject: subject, Grants: []report.Grant{}, Spread: spreadOf(read, seen.Items[subject]), BuiltIn: true}
		for _, s := range seen.Items[subject] {
			if joined.Steps == nil {
				joined.Steps, joined.Assumed = s.row.Steps, s.row.Assumed
			}
			joined.Via, joined.BuiltIn = cmp.Or(joined.Via, s.row.Via), joined.BuiltIn && s.row.BuiltIn
			joined.Grants, joined.Verbs = append(joined.Grants, inCluster(s.cluster, s.row.Grants)...), lists.Distinct(append(joined.Verbs, s.row.Verbs...))
		}
		return joined
	})
}

// SubjectsInFleet gives each subject one entry, with its bindings in all the clusters.
func SubjectsInFleet(clusters []OfCluster[*SubjectList]) (*SubjectList, error) {
	header, read, err := fleetHeader(clusters)
	if err != nil {
		return nil, err
	}
	grantsOf := func(row report.SubjectRow) []report.Grant {
		return lists.Map(row.Bindings, func(b report.SubjectBinding) report.Grant { return b.Grant })
	}
	seen := rowsByKey(read, func(s *SubjectList) []report.SubjectRow { return s.Subjects.Subjects },
		func(row report.SubjectRow) (rbac.Subject, string) { return row.Subject, grantsState(grantsOf(row)) })
	joined := &report.Subjects{Header: header, UnusedBindings: []report.Grant{}}
	joined.Subjects = lists.Map(slices.SortedFunc(slices.Values(seen.Keys), rbac.Subject.Compare), func(subject rbac.Subject) report.SubjectRow {
		row := report.SubjectRow{Subject: subject, Bindings: []report.SubjectBinding{}, Spread: spreadOf(read, seen.Items[subject]), BuiltIn: true}
		for _, s := range seen.Items[subject] {
			for _, grant := range inCluster(s.cluster, grantsOf(s.row)) {
				row.Bindings = append(row.Bindings, report.SubjectBinding{Grant: grant})
			}
			if worst := s.row.Worst; worst != nil && (row.Worst == nil || worst.Severity > row.Worst.Severity) {
				row.Worst = worst
			}
			row.Members, row.Groups, row.BuiltIn = union(row.Members, s.row.Members), union(row.Groups, s.row.Groups), row.BuiltIn && s.row.BuiltIn
		}
		return row
	})
	roles := rowsByKey(read, func(s *SubjectList) []report.UnboundRole { return s.UnboundRoles }, func(r report.UnboundRole) (report.Object, string) { return r.Object, "" })
	joined.UnboundRoles = lists.Map(roles.Keys, func(role report.Object) report.UnboundRole {
		return report.UnboundRole{Object: role, Spread: spreadOf(read, roles.Items[role])}
	})
	unmatched := slices.Clone(read[0].Answer.Unmatched)
	for i := range unmatched {
		if slices.ContainsFunc(read, func(c OfCluster[*SubjectList]) bool { return c.Answer.Unmatched[i] == nil }) {
			unmatched[i] = nil
		}
	}
	return &SubjectList{joined, unmatched}, nil
}

// union is nil only if both are.
func union[T comparable](a, b []T) []T {
	if a == nil {
		return b
	}
	return lists.Distinct(append(slices.Clone(a), b...))
}
