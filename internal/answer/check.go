package answer

import (
	"context"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/check"
	"leastwise/internal/needs/marker"
	"leastwise/internal/needs/markercheck"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
	"leastwise/internal/snapshot"
)

// Check compares what subjects have with what they need.
func Check(ctx context.Context, in *Input, e Evidence) (*report.Check, error) {
	checked, err := e.check(ctx, in)
	if err != nil {
		return nil, err
	}
	problems := map[rbac.Subject][]markercheck.Problem{}
	for _, usage := range checked.Usages {
		markers, err := marker.Read(usage.Programs...)
		if err != nil {
			return nil, err
		}
		problems[usage.Subject] = markercheck.Problems(in.Authorizer, usage, markers)
	}
	document := newCheck(in.Snapshot, checked, problems)
	document.Outcome.Act = slices.ContainsFunc(document.Missing, func(m report.Missing) bool { return m.When == "" })
	// More evidence could only add to what is missing, but a grant that was not seen could meet it.
	document.Outcome.Incomplete = diag.AnyUnreadable(document.Gaps)
	if document.Outcome.Act {
		document.Outcome.Incomplete = access.Dependencies{AnyNamespace: true}.HiddenBy(in.Snapshot.Gaps)
	}
	return document, nil
}

// newCheck takes each subject's marker problems beside the result.
func newCheck(s *snapshot.Snapshot, result *check.Result, markers map[rbac.Subject][]markercheck.Problem) *report.Check {
	c := &report.Check{
		Header: newHeader(s, result.Gaps...), Missing: []report.Missing{},
		Denied: needs.Records(result.Profile.Denied), Missed: []needs.Record{}, Markers: []report.MarkerProblem{}, Logs: lists.NonNil(result.Profile.Logs),
		NotSeen: lists.NonNil(result.NotSeen),
	}
	c.Assumptions = assumptionsOf(result, func(rbac.Permission) bool { return true })
	c.Warnings = append(c.Warnings, result.Warnings...)
	var counts lists.Memo[lists.Key, [lastList + 1]int]
	for _, usage := range result.Usages {
		subject := usage.Subject
		c.Subjects = append(c.Subjects, report.CheckedSubject{Subject: subject, JudgedBy: newJudgedBy(usage), Programs: lists.NonNil(usage.Programs), Logged: len(usage.Logs) > 0,
			Installs: lists.Map(usage.Installs, func(i needs.Install) needs.Install { i.Objects = nil; return i }),
			Applier:  usage.Applier(), Needed: addCheckedPermissions(c, usage, &counts)})
		if account := s.ServiceAccount(subject); account != nil {
			c.Subjects[len(c.Subjects)-1].AccountAt = account.Position
		}
		for _, m := range usage.Missing() {
			c.Missing = append(c.Missing, report.Missing{Subject: subject, PermissionFields: m.Permission.Fields(), When: m.When, Reason: m.Reason, Unlock: m.Unlock, Denied: m.Denied,
				GrantedTo: m.GrantedTo, Evidence: lists.NonNil(m.Evidence)})
		}
		c.Missed = append(c.Missed, needs.Records(usage.Missed())...)
		for _, m := range markers[subject] {
			c.Markers = append(c.Markers, report.MarkerProblem{Subject: subject, Kind: m.Kind, Message: m.Message, Position: m.Position, Permissions: m.Permissions})
		}
	}
	return c
}

// checkedList is one of the ways in which a granted permission is reported.
type checkedList int

const (
	listNeeded checkedList = iota
	listUnused
	listUnknown
	listTooWide
	lastList = listTooWide
)

func (l checkedList) has(j check.Judged) bool {
	switch {
	case l == listTooWide:
		return !j.Narrower.IsEmpty() && !j.Implied
	case j.Status == needs.Unused:
		return l == listUnused
	case j.Permission.HasWildcard() && (j.Status == needs.Needed || !j.Narrower.IsEmpty()):
		return false // Its parts differ, and are judged one by one.
	case j.Status == needs.Unknown:
		return l == listUnknown
	default:
		return l == listNeeded
	}
}

// addCheckedPermissions takes the sizes of the lists for the areas that were judged before.
func addCheckedPermissions(c *report.Check, usage *check.Usage, known *lists.Memo[lists.Key, [lastList + 1]int]) (needed int) {
	for _, area := range usage.Areas() {
		counts := known.Get(area.Like, func() (counts [lastList + 1]int) {
			for _, j := range usage.Judgements(area) {
				for l := range lastList + 1 {
					if l.has(j) {
						counts[l]++
					}
				}
			}
			return counts
		})
		needed += counts[listNeeded]
		add := func(rows *report.Rows[report.CheckedPermission], l checkedList) {
			if counts[l] > 0 {
				*rows = append(*rows, report.Batch[report.CheckedPermission]{Subject: usage.Subject, Area: area.Scope, Like: area.Like, Count: counts[l],
					Read: func() []report.CheckedPermission { return l.rows(usage, area) },
					Bindings: func() []report.Grant {
						return lists.Map(area.Attachments, func(t access.Attachment) report.Grant { return newGrant(t.Grant(nil)) })
					}})
			}
		}
		add(&c.Unused, listUnused)
		add(&c.Unknown, listUnknown)
		add(&c.TooWide, listTooWide)
	}
	return needed
}

func (l checkedList) rows(usage *check.Usage, area access.Area) []report.CheckedPermission {
	return lists.Map(lists.Filter(usage.Judgements(area), l.has), func(j check.Judged) report.CheckedPermission {
		row := report.CheckedPermission{Subject: usage.Subject, PermissionFields: j.Permission.Fields(), Reason: j.Reason, At: j.Position,
			Implied: j.Implied, Grants: newGrants(j.Grants)}
		if l == listTooWide {
			row.Keep = j.Narrower.Slice()
		}
		return row
	})
}
