package report

import (
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Check is the result of check.
type Check struct {
	Header
	Subjects []Checked `json:"subjects"`
	// Missing is needed and not granted. Unused and Unknown are granted with no need known.
	Missing []Missing `json:"missing"`
	Unused  []Judged  `json:"unused"`
	Unknown []Judged  `json:"unknown"`
	// TooWide are grants of which only a part must be kept.
	TooWide []Judged `json:"tooWide"`
	// Denied are the requests that a log shows were refused, whether or not they still would be.
	Denied []needs.Record `json:"denied"`
	// Missed are logged requests that the source analysis did not foresee.
	Missed  []needs.Record  `json:"missed"`
	Markers []MarkerProblem `json:"markers"`
	Logs    []needs.Log     `json:"logs"`
}

// Checked is a subject, with the evidence about it.
type Checked struct {
	Subject  rbac.Subject    `json:"subject"`
	Programs []needs.Program `json:"programs"`
	// Logged says whether a log has requests of its.
	Logged bool `json:"logged"`
	// Applier is set where it applies manifests of any kind, so that a broad role is by design.
	Applier bool `json:"applier"`
	// Needed counts the granted permissions that are needed, as Unused and Unknown are counted.
	Needed int `json:"needed"`
}

// Missing is a permission that a subject needs and lacks.
type Missing struct {
	Subject rbac.Subject `json:"subject"`
	rbac.PermissionFields
	When     string           `json:"when,omitempty"`
	Reason   string           `json:"reason"`
	Unlock   string           `json:"unlock,omitempty"`
	Denied   bool             `json:"denied,omitempty"`
	Evidence []needs.Evidence `json:"evidence"`
}

// Judged is a granted permission with the reason for its verdict.
type Judged struct {
	Subject rbac.Subject `json:"subject"`
	rbac.PermissionFields
	Reason string `json:"reason"`
	// At is the call or gap behind the reason.
	At diag.Position `json:"at,omitzero"`
	// Implied marks one of the permissions that a wildcard stands for.
	Implied bool `json:"implied,omitempty"`
	// Keep is the part to keep of a grant that is too wide.
	Keep   []rbac.Permission `json:"keep,omitempty"`
	Grants []Grant           `json:"grants"`
}

// MarkerProblem is a kubebuilder marker that is wrong or lacking.
type MarkerProblem struct {
	Subject rbac.Subject `json:"subject"`
	Kind    string       `json:"kind"`
	Message string       `json:"message"`
	diag.Position
	Permissions []rbac.Permission `json:"permissions,omitempty"`
}

// NewCheck takes each subject's marker problems beside the result.
func NewCheck(s *snapshot.Snapshot, result *check.Result, markers map[rbac.Subject][]check.MarkerProblem) *Check {
	c := &Check{
		Header: NewHeader(s, result.Gaps...), Missing: []Missing{}, Unused: []Judged{}, Unknown: []Judged{}, TooWide: []Judged{},
		Denied: needs.Records(result.Profile.Denied), Missed: []needs.Record{}, Markers: []MarkerProblem{}, Logs: NonNil(result.Profile.Logs),
	}
	c.Warnings = append(c.Warnings, result.Warnings...)
	for _, usage := range result.Usages {
		subject := usage.Subject
		c.Subjects = append(c.Subjects, Checked{Subject: subject, Programs: NonNil(usage.Programs), Logged: len(usage.Logs) > 0,
			Applier: usage.Applier(), Needed: c.addJudgements(usage)})
		for _, m := range usage.Missing() {
			c.Missing = append(c.Missing, Missing{subject, m.Permission.Fields(), m.When, m.Reason, m.Unlock, m.Denied, NonNil(m.Evidence)})
		}
		c.Missed = append(c.Missed, needs.Records(usage.Missed())...)
		for _, m := range markers[subject] {
			c.Markers = append(c.Markers, MarkerProblem{subject, m.Kind, m.Message, m.Position, m.Permissions})
		}
	}
	return c
}

func (c *Check) addJudgements(usage *check.Usage) (needed int) {
	for _, j := range usage.Judgements() {
		judged := Judged{Subject: usage.Subject, PermissionFields: j.Permission.Fields(), Reason: j.Reason, At: j.Position,
			Implied: j.Implied, Grants: NewGrants(j.Grants)}
		switch {
		case j.Status == check.Unused:
			c.Unused = append(c.Unused, judged)
		case j.Permission.HasWildcard() && (j.Status == check.Needed || !j.Narrower.IsEmpty()):
			// Its parts differ, and are judged one by one.
		case j.Status == check.Unknown:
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

// Fails reports whether a need that hangs on no condition is not granted.
func (c *Check) Fails() bool {
	return slices.ContainsFunc(c.Missing, func(m Missing) bool { return m.When == "" })
}
