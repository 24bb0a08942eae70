package report

import (
	"slices"

	"leastwise/internal/access/compare"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
)

// Diff is the result of "diff".
type Diff struct {
	Header
	Old    string   `json:"old"`
	New    string   `json:"new"`
	Gained []Change `json:"gained"`
	Lost   []Change `json:"lost"`
	PathChanges
}

// Change is a permission that a subject has on one side only.
type Change struct {
	Subject rbac.Subject `json:"subject"`
	rbac.PermissionFields
	// Via is a group that it comes through, where no grant names the subject itself.
	Via rbac.Subject `json:"via,omitzero"`
	// Grants give it on the side that has it.
	Grants []Grant `json:"grants"`
	// Common is the part of it that the subject has on both sides.
	Common []rbac.Permission `json:"common"`
}

func newChange(c compare.Change) Change {
	change := Change{Subject: c.Subject, PermissionFields: c.Permission.Fields(), Grants: NewGrants(c.Grants), Common: NonNil(c.Common.Slice())}
	if len(c.Via) > 0 {
		change.Via = c.Via[0]
	}
	return change
}

// PathChanges are the ways to cluster-admin that a change opens and closes, one for each subject.
type PathChanges struct {
	PathsOpened []Path `json:"pathsOpened"`
	PathsClosed []Path `json:"pathsClosed"`
}

// NewPathChanges compares two graphs, for some subjects or, given none, for all.
func NewPathChanges(before, after *reach.Graph, subjects ...rbac.Subject) PathChanges {
	chosen := func(paths []reach.Path) []Path {
		paths = slices.DeleteFunc(paths, func(path reach.Path) bool { return len(subjects) > 0 && !slices.Contains(subjects, path.From) })
		return Map(paths, NewPath)
	}
	return PathChanges{chosen(reach.PathsOnlyIn(after, before)), chosen(reach.PathsOnlyIn(before, after))}
}

// NewDiff reports a comparison of two Snapshots, with the gaps and warnings of both.
func NewDiff(before, after *snapshot.Snapshot, result compare.Result, paths PathChanges) *Diff {
	gaps := slices.Concat(before.Gaps, risk.UnknownRoles(before, nil), risk.UnknownRoles(after, nil))
	diff := &Diff{Header: NewHeader(after, gaps...), Gained: Map(result.Gained, newChange), Lost: Map(result.Lost, newChange), PathChanges: paths}
	for _, warning := range before.Warnings {
		if !slices.Contains(diff.Warnings, warning) {
			diff.Warnings = append(diff.Warnings, warning)
		}
	}
	return diff
}
