package answer

import (
	"context"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/access/compare"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/report"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
)

// Diff compares the input with another authorizer, for the named subjects or, given none, for all.
func Diff(ctx context.Context, in *Input, after *access.Authorizer, named []string) (*report.Diff, error) {
	before := in.Authorizer
	var asked question
	subjects, err := asked.subjectsOnEitherSide(named, before, after)
	if err != nil {
		return nil, err
	}
	changes, err := compare.Access(ctx, before, after, subjects...)
	if err != nil {
		return nil, err
	}
	diff := newDiff(before.Snapshot, after.Snapshot, changes, newPathChanges(in.graph(before, nil).AdminPaths(), in.graph(after, nil).AdminPaths(), subjects...))
	diff.Warnings = append(diff.Warnings, asked.warnings...)
	diff.Outcome.Act = !changes.IsEmpty()
	diff.Outcome.Incomplete = changes.IsEmpty() && access.Dependencies{AnyNamespace: true}.HiddenBy(diff.Gaps)
	return diff, nil
}

func (q *question) subjectsOnEitherSide(texts []string, before, after *access.Authorizer) ([]rbac.Subject, error) {
	var subjects []rbac.Subject
	for _, text := range texts {
		subject, err := rbac.ParseSubject(text)
		if err != nil || !before.Knows(subject) {
			if subject, err = q.subject(after, text); err != nil {
				return nil, err
			}
		}
		subjects = append(subjects, subject)
	}
	return subjects, nil
}

func changeRows(all []compare.Changes) report.Rows[report.Change] {
	var rows report.Rows[report.Change]
	for _, changes := range all {
		likes := changes.Likes()
		for _, area := range changes.Permissions.Areas() {
			rows = append(rows, report.Batch[report.Change]{Subject: changes.Subject, Area: area, Like: likes[area], Count: changes.Permissions.At(area).Len(),
				Read: func() []report.Change { return lists.Map(changes.In(area), newChange) }})
		}
	}
	return rows
}

// listedChanges is changeRows for JSON alone. A large group can have many members in many namespaces, so a batch
// takes several areas.
func listedChanges(all []compare.Changes) report.Rows[report.Change] {
	const areasPerBatch = 64
	var rows report.Rows[report.Change]
	for _, changes := range all {
		for part := range changes.Permissions.Chunks(areasPerBatch) {
			rows = append(rows, report.Batch[report.Change]{Subject: changes.Subject, Count: part.Len(), Read: func() []report.Change {
				return lists.Map(slices.Concat(lists.Map(part.Areas(), changes.In)...), newChange)
			}})
		}
	}
	return rows
}

func newChange(c compare.Change) report.Change {
	change := report.Change{Subject: c.Subject, PermissionFields: c.Permission.Fields(), Grants: newGrants(c.Grants), Common: lists.NonNil(c.Common.Slice())}
	if len(c.Via) > 0 {
		change.Via = c.Via[0]
	}
	return change
}

// newPathChanges compares two sides, for some subjects or, given none, for all.
func newPathChanges(before, after reach.AdminPaths, subjects ...rbac.Subject) report.PathChanges {
	chosen := func(paths []reach.Path) []report.Path {
		paths = slices.DeleteFunc(paths, func(path reach.Path) bool { return len(subjects) > 0 && !slices.Contains(subjects, path.From) })
		return lists.Map(paths, newPath)
	}
	return report.PathChanges{PathsOpened: chosen(after.NotIn(before)), PathsClosed: chosen(before.NotIn(after))}
}

// newDiff reports a comparison of two Snapshots, with the gaps and warnings of both.
func newDiff(before, after *snapshot.Snapshot, result compare.Result, paths report.PathChanges) *report.Diff {
	gaps := slices.Concat(before.Gaps, risk.UnknownRoles(before, nil), risk.UnknownRoles(after, nil))
	diff := &report.Diff{Header: newHeader(after, gaps...), Gained: listedChanges(result.Gained), Lost: listedChanges(result.Lost), PathChanges: paths}
	gained, members := compare.ApartFromGroups(result.Gained)
	lost, moreMembers := compare.ApartFromGroups(result.Lost)
	for group, more := range moreMembers {
		members[group] = slices.Compact(slices.SortedFunc(slices.Values(append(members[group], more...)), rbac.Subject.Compare))
	}
	diff.OwnGained, diff.OwnLost, diff.Members = changeRows(gained), changeRows(lost), members
	for _, warning := range before.Warnings {
		if !slices.Contains(diff.Warnings, warning) {
			diff.Warnings = append(diff.Warnings, warning)
		}
	}
	return diff
}
