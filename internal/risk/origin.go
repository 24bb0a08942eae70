package risk

import (
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/origin"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// markOrigins says of each finding whether an add-on or the provider came with it. Those of one subject and cause come together.
func markOrigins(findings []*Finding, s *snapshot.Snapshot, origins *origin.Index) {
	var previous *Finding
	var ofCause origin.Origin
	for _, f := range findings {
		if previous == nil || f.Cause != previous.Cause || f.Subject != previous.Subject {
			ofCause = originOfCause(f, s, origins)
		}
		if previous, f.Origin = f, ofCause; ofCause.Kind != diag.Own && isOwnersDoing(f, s, origins) {
			f.Origin.Kind = diag.Own
		}
	}
}

func originOfCause(f *Finding, s *snapshot.Snapshot, origins *origin.Index) origin.Origin {
	if len(f.Grants) > 0 && f.Grants[0].Binding != nil && strings.HasPrefix(f.Cause, f.Grants[0].Binding.Kind+" ") {
		return origins.OfGrant(f.Grants[0].Binding, f.Subject)
	}
	// Someone chose to have an object applied as cluster-admin, whatever its labels say.
	object := s.Titled(f.Cause)
	if object == nil || f.IsAppliedAsAdmin() {
		return origin.Origin{Kind: diag.Own}
	}
	found := origins.OfObject(object, f.Subject)
	if !snapshot.IsRBACKind(object.Kind) || len(f.Grants) == 0 {
		return found
	}
	// A role without labels is of the install that binds it. A provider binds Kubernetes' roles too, which are not its own.
	bound := origins.OfGrant(f.Grants[0].Binding, rbac.Subject{})
	if isProviders := bound.Kind == diag.Provider; isProviders && !object.BuiltIn || !isProviders && found.Install == "" {
		return bound
	}
	return found
}

// isOwnersDoing reports whether a finding about an add-on's binding comes from something that was added to the add-on,
// or is about a provider's binding that gives too much to kubelets or to everyone.
func isOwnersDoing(f *Finding, s *snapshot.Snapshot, origins *origin.Index) bool {
	// Publishing one object to everyone, as kubeadm does with cluster-info, grants nothing too much.
	if f.Origin.Kind == diag.Provider && origin.IsBroad(f.Subject) {
		return f.Severity >= diag.Medium || slices.ContainsFunc(f.Permissions.Slice(), func(p rbac.Permission) bool { return !readsOneObject(p) })
	}
	if f.Rule.ID == staticToken {
		return slices.ContainsFunc(snapshot.InNamespace(s.TokenSecrets, f.Subject.Namespace), func(secret *snapshot.TokenSecret) bool {
			return secret.ServiceAccount == f.Subject.Name && origins.OfObject(&secret.Meta, f.Subject).Install != f.Origin.Install
		})
	}
	return slices.ContainsFunc(f.Grants, func(grant access.Grant) bool { return grant.Rule != nil && origin.AddsTo(grant.Rule.From, grant.Role) })
}
