package answer

import (
	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
)

// newHeader returns the header of an answer about a Snapshot, which may be nil, with any extra gaps.
func newHeader(s *snapshot.Snapshot, gaps ...diag.Gap) report.Header {
	header := report.Header{SchemaVersion: report.SchemaVersion, Warnings: []diag.Warning{}}
	if s != nil {
		gaps = append(gaps[:len(gaps):len(gaps)], s.Gaps...)
		header.Warnings = append(header.Warnings, s.Warnings...)
	}
	header.Gaps = diag.SortGaps(gaps)
	return header
}

// newGrant converts a grant. Its Rule, and its Role, may be nil, to speak of a binding as a whole.
func newGrant(g access.Grant) report.Grant {
	if g.Binding == nil {
		return report.Grant{Authorizer: g.Authorizer, Reason: g.Reason, OfOneNode: g.OfOneNode, Default: true}
	}
	grant := report.Grant{
		Authorizer: g.Binding.Authorizer(),
		Binding:    g.Binding.Name, BindingKind: g.Binding.Kind, Namespace: g.Binding.Namespace,
		Role: g.Binding.RoleRef.Name, RoleKind: g.Binding.RoleRef.Kind,
		Position: g.Binding.Position, BindingAt: g.Binding.Position,
	}
	if g.Bound != nil && g.Bound.Subject.Kind == rbac.KindGroup {
		grant.Via = g.Bound.Subject
	}
	if g.Bound != nil {
		grant.SignsInAs = g.Bound.SignsInAs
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

// newGrants converts grants in order. The result is never nil.
func newGrants(grants []access.Grant) []report.Grant { return lists.Map(grants, newGrant) }

// newWorkloads converts workloads in order. The result is never nil.
func newWorkloads(s *snapshot.Snapshot, workloads []*snapshot.Workload) []report.Workload {
	return lists.Map(workloads, func(w *snapshot.Workload) report.Workload { return newWorkload(s, w) })
}

// newWorkload converts a workload.
func newWorkload(s *snapshot.Snapshot, w *snapshot.Workload) report.Workload {
	return report.Workload{Kind: w.Kind, Namespace: w.Namespace, Name: w.Name, Token: s.MountsToken(w), Position: w.Position}
}

// newModel describes an authorizer.
func newModel(a *access.Authorizer) report.AssumedServer {
	model := report.AssumedServer{KubeVersion: a.Snapshot.Version.String(), Authorizers: []string{rbac.ByNode, rbac.ByRBAC}, NodeRestriction: !a.Options.NoNodeRestriction}
	if a.Options.NoNodeAuthorizer {
		model.Authorizers = []string{rbac.ByRBAC}
	}
	if cloud := a.Snapshot.Cloud; cloud != nil {
		model.Authorizers = append(model.Authorizers, cloud.Authorizer)
	}
	return model
}

// headerAbout adds a gap for each of the user's bindings whose role the files lack.
func headerAbout(a *access.Authorizer, user rbac.User) report.Header {
	own := lists.SetOf(lists.Map(a.Attachments(user), func(t access.Attachment) *snapshot.Binding { return t.Binding }))
	return newHeader(a.Snapshot, risk.UnknownRoles(a.Snapshot, func(binding *snapshot.Binding) bool { return own[binding] })...)
}

func newLimits(limits []access.Limit) []report.AdmissionLimit {
	return lists.Map(limits, func(limit access.Limit) report.AdmissionLimit { return report.AdmissionLimit(limit) })
}
