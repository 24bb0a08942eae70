package report

import (
	"time"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// Subjects is the result of "subjects".
type Subjects struct {
	Header
	Subjects []SubjectRow `json:"subjects"`
	// Log is present if an audit log was read.
	Log *LogCoverage `json:"log,omitempty"`
	// UnusedBindings are the bindings that no logged request of any of their subjects could have used.
	UnusedBindings []Grant `json:"unusedBindings"`
	// UnboundRoles are the roles that no binding in the input names, directly or by aggregation. With a pattern, the list is empty.
	UnboundRoles []UnboundRole `json:"unboundRoles"`
}

// SubjectRow is one subject with access.
type SubjectRow struct {
	Subject rbac.Subject `json:"subject"`
	// Bindings are the bindings that name the subject itself.
	Bindings []SubjectBinding `json:"bindings"`
	// Members are the known members of a group. A group that everyone is in lists none.
	Members []rbac.Subject `json:"members,omitzero"`
	// Groups are the groups of any other subject: those of its memberships, and those from Kubernetes that were given a role.
	Groups []string `json:"groups,omitzero"`
	// Worst is the most severe finding about the subject or one of its groups.
	Worst *WorstFinding `json:"worstFinding,omitempty"`
	// Activity is present with a log. It is active, dormant, or unknown if the log cannot tell.
	Activity Activity `json:"activity,omitempty"`
	// Seen is true if the log has a request of the subject or, for a group, of a member. LastSeen is the time of the last one.
	// Denied requests count.
	Seen     bool      `json:"seen,omitempty"`
	LastSeen time.Time `json:"lastSeen,omitzero"`
	// MaybeImpersonated is true if someone else may have made those requests in the name of this user.
	MaybeImpersonated bool `json:"maybeImpersonated,omitempty"`
	// BuiltIn is true for a subject that has only Kubernetes' default bindings, and no listed members.
	BuiltIn bool `json:"builtIn,omitempty"`
	// Spread is present if there are several clusters.
	Spread
}

// Activity says whether a subject or a binding is in use.
type Activity string

// The values of Activity. Dormant is for subjects, and Unused for bindings.
const (
	Active          Activity = "active"
	Dormant         Activity = "dormant"
	Unused          Activity = "unused"
	UnknownActivity Activity = "unknown"
)

// SubjectBinding is a binding as it applies to one subject.
type SubjectBinding struct {
	Grant
	// Activity is present with a log. It is active if the binding allows a logged request of this subject, unused if
	// it allows none, or unknown if the log cannot tell.
	Activity Activity `json:"activity,omitempty"`
}

// WorstFinding names a finding of "audit".
type WorstFinding struct {
	Rule     string        `json:"rule"`
	Severity diag.Severity `json:"severity"`
	Cause    string        `json:"cause"`
	// Via is present if the finding is about this group of the subject.
	Via      rbac.Subject `json:"via,omitzero"`
	Accepted bool         `json:"accepted,omitempty"`
}

// LogWindow has the times of the first and the last request in the audit logs.
type LogWindow struct {
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
}

// LogCoverage says what the audit logs can tell about who is dormant.
type LogCoverage struct {
	LogWindow
	// DormantAfterDays is the number of days at the end of the log in which a dormant subject has no request.
	DormantAfterDays int `json:"dormantAfterDays"`
	// CannotTell has the reasons why no subject is called dormant and no binding unused. It is empty if the log can tell.
	CannotTell []string `json:"cannotTell"`
}

// UnboundRole is a role that nothing binds.
type UnboundRole struct {
	Object
	diag.Position
	// Spread is present if there are several clusters.
	Spread
}
