// Package report holds the result of each command as one sorted document. Its JSON is the
// contract that users script against, and every other format is a view of it.
package report

import (
	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// SchemaVersion is the version of every JSON document. Fields may be added within a version.
const SchemaVersion = 1

// Header is what every document starts with.
type Header struct {
	SchemaVersion int `json:"schemaVersion"`
	// Gaps are what could not be seen.
	Gaps []diag.Gap `json:"gaps"`
	// Warnings are oddities in the input or the question that were understood all the same.
	Warnings []diag.Warning `json:"warnings"`
}

// NewHeader returns the header of an answer about a Snapshot, which may be nil, with any further gaps.
func NewHeader(s *snapshot.Snapshot, gaps ...diag.Gap) Header {
	header := Header{SchemaVersion: SchemaVersion, Warnings: []diag.Warning{}}
	if s != nil {
		gaps = append(gaps[:len(gaps):len(gaps)], s.Gaps...)
		header.Warnings = append(header.Warnings, s.Warnings...)
	}
	header.Gaps = diag.SortGaps(gaps)
	return header
}

// Head makes every struct that embeds Header a Document.
func (h *Header) Head() *Header { return h }

// Document is the result of a command.
type Document interface{ Head() *Header }

// Grant is one reason why something is allowed.
type Grant struct {
	// Authorizer is RBAC, Node or system:masters.
	Authorizer string `json:"authorizer"`
	// Binding and Role are names. Namespace is the binding's, and absent for a ClusterRoleBinding.
	Binding     string `json:"binding,omitempty"`
	BindingKind string `json:"bindingKind,omitempty"`
	Namespace   string `json:"namespace,omitempty"`
	Role        string `json:"role,omitempty"`
	RoleKind    string `json:"roleKind,omitempty"`
	// AggregatedFrom is the ClusterRole that the rule is written in, if that is not Role.
	AggregatedFrom string     `json:"aggregatedFrom,omitempty"`
	Rule           *rbac.Rule `json:"rule,omitempty"`
	// Position is the rule's, or the binding's where the rule is not in the input.
	diag.Position
	// BindingAt is where the binding is.
	BindingAt diag.Position `json:"bindingAt,omitzero"`
	// Via is the group that the binding names, if it names one.
	Via rbac.Subject `json:"via,omitzero"`
	// Default marks a grant that every cluster has.
	Default bool `json:"default,omitempty"`
	// Reason explains a grant that does not come from RBAC.
	Reason string `json:"reason,omitempty"`
}

// NewGrant converts a grant. Its Rule, and its Role, may be nil, to speak of a binding as a whole.
func NewGrant(g access.Grant) Grant {
	if g.Binding == nil {
		return Grant{Authorizer: g.Authorizer, Reason: g.Reason, Default: true}
	}
	grant := Grant{
		Authorizer: access.ByRBAC,
		Binding:    g.Binding.Name, BindingKind: g.Binding.Kind, Namespace: g.Binding.Namespace,
		Role: g.Binding.RoleRef.Name, RoleKind: g.Binding.RoleRef.Kind,
		Position: g.Binding.Position, BindingAt: g.Binding.Position,
	}
	if g.Bound != nil && g.Bound.Subject.Kind == rbac.KindGroup {
		grant.Via = g.Bound.Subject
	}
	if g.Rule != nil {
		grant.Rule, grant.Default = &g.Rule.Rule, g.Bound != nil && g.IsDefault()
		if g.Rule.Position.File != "" {
			grant.Position = g.Rule.Position
		}
		if g.Rule.From != nil && g.Rule.From != g.Role {
			grant.AggregatedFrom = g.Rule.From.Name
		}
	}
	return grant
}

// NewGrants converts grants in order. The result is never nil.
func NewGrants(grants []access.Grant) []Grant { return Map(grants, NewGrant) }

// BindingTitle reads as "RoleBinding shop/deployers".
func (g Grant) BindingTitle() string {
	return g.BindingKind + " " + snapshot.Ref{Namespace: g.Namespace, Name: g.Binding}.String()
}

// Workload is something that runs as a subject.
type Workload struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Token says whether its pods hold an API token.
	Token bool `json:"token"`
	diag.Position
}

// NewWorkloads converts workloads in order. The result is never nil.
func NewWorkloads(s *snapshot.Snapshot, workloads []*snapshot.Workload) []Workload {
	return Map(workloads, func(w *snapshot.Workload) Workload { return NewWorkload(s, w) })
}

// NewWorkload converts a workload.
func NewWorkload(s *snapshot.Snapshot, w *snapshot.Workload) Workload {
	return Workload{w.Kind, w.Namespace, w.Name, s.MountsToken(w), w.Position}
}

// Map converts a list. The result is never nil, so that an empty list is [] in JSON.
func Map[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, element := range list {
		converted[i] = convert(element)
	}
	return converted
}

// NonNil returns the list, or an empty one for nil.
func NonNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
