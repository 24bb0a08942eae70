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
		Header: newHeader(s, result.Gaps...), Missing: []report.Missing{}, Unused: []report.CheckedPermission{}, Unknown: []report.CheckedPermission{}, TooWide: []report.CheckedPermission{},
		Denied: needs.Records(result.Profile.Denied), Missed: []needs.Record{}, Markers: []report.MarkerProblem{}, Logs: lists.NonNil(result.Profile.Logs),
	}
	c.Assumptions = assumptionsOf(result, func(rbac.Permission) bool { return true })
	c.Warnings = append(c.Warnings, result.Warnings...)
	for _, usage := range result.Usages {
		subject := usage.Subject
		c.Subjects = append(c.Subjects, report.CheckedSubject{Subject: subject, Programs: lists.NonNil(usage.Programs), Logged: len(usage.Logs) > 0,
			Installs: lists.Map(usage.Installs, func(i needs.Install) needs.Install { i.Objects = nil; return i }),
			Applier:  usage.Applier(), Needed: addCheckedPermissions(c, usage)})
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

func addCheckedPermissions(c *report.Check, usage *check.Usage) (needed int) {
	for _, j := range usage.Judgements() {
		judged := report.CheckedPermission{Subject: usage.Subject, PermissionFields: j.Permission.Fields(), Reason: j.Reason, At: j.Position,
			Implied: j.Implied, Grants: newGrants(j.Grants)}
		switch {
		case j.Status == needs.Unused:
			c.Unused = append(c.Unused, judged)
		case j.Permission.HasWildcard() && (j.Status == needs.Needed || !j.Narrower.IsEmpty()):
			// Its parts differ, and are judged one by one.
		case j.Status == needs.Unknown:
			c.Unknown = append(c.Unknown, judged)
		default:
			needed++
		}
		if !j.Narrower.IsEmpty() && !j.Implied {
			judged.Keep = j.Narrower.Slice()
			c.TooWide = append(c.TooWide, judged)
		}
	}
	return needed
}
