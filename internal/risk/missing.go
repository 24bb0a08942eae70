package risk

import (
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// UnknownRoles returns a gap for each binding whose role the files lack, since it may grant
// anything. If counts is not nil, it picks the bindings that matter to the question.
func UnknownRoles(s *snapshot.Snapshot, counts func(*snapshot.Binding) bool) []diag.Gap {
	if s.Cluster != nil {
		return nil
	}
	var gaps []diag.Gap
	for _, binding := range s.Bindings {
		if lacksRole(s, binding) && (counts == nil || counts(binding)) {
			gaps = append(gaps, diag.GapUnknownRole.New(binding.Position,
				"Leastwise cannot tell what %s grants, because %s is not in the input", binding.Title(), binding.RoleTitle()))
		}
	}
	return gaps
}

// lacksRole leaves out Kubernetes' own bindings, and roles that could not be listed.
func lacksRole(s *snapshot.Snapshot, binding *snapshot.Binding) bool {
	return s.RoleOf(binding) == nil && !s.Unlisted(strings.ToLower(binding.RoleRef.Kind)+"s", binding.RoleKey().Namespace) &&
		slices.ContainsFunc(binding.Subjects, func(bound snapshot.BoundSubject) bool { return !bound.Default })
}

// checkMissingRole reports a binding whose role is absent. Only in a cluster does that mean that
// it grants nothing.
func (a *auditor) checkMissingRole(binding *snapshot.Binding) *Finding {
	finding := aboutBinding(ruleFor(missingRole), access.Attachment{Binding: binding})
	finding.Message = binding.RoleTitle() + " does not exist"
	if a.snapshot.Cluster == nil {
		finding.Message = binding.RoleTitle() + " is not in the input, and might not be in the cluster"
	}
	if near := a.nearRole(binding); near != nil {
		finding.Message += "; there is a " + near.Title()
	}
	return finding
}

// nearRole returns the role that a binding most likely meant: the other kind, or a near name.
func (a *auditor) nearRole(binding *snapshot.Binding) *snapshot.Role {
	key := binding.RoleKey()
	for _, namespace := range []string{"", binding.Namespace} {
		if role := a.snapshot.Role(snapshot.Ref{Namespace: namespace, Name: key.Name}); role != nil {
			return role
		}
	}
	key.Name = diag.Closest(key.Name, func(yield func(string) bool) {
		for _, role := range snapshot.InNamespace(a.snapshot.Roles, key.Namespace) {
			if !yield(role.Name) {
				return
			}
		}
	})
	return a.snapshot.Role(key)
}

// checkDeadBindings reports the RoleBindings to a ClusterRole that has nothing to grant in a namespace.
func (a *auditor) checkDeadBindings(role *snapshot.Role, bindings []*snapshot.Binding) []*Finding {
	var findings []*Finding
	for _, binding := range bindings {
		if role.Namespace != "" || binding.Namespace == "" || len(role.Rules) == 0 {
			continue
		}
		attachment := access.Attachment{Binding: binding, Role: role}
		if !slices.ContainsFunc(role.Rules, func(rule snapshot.Rule) bool { return len(a.authorizer.Effective(attachment.Grant(&rule))) > 0 }) {
			finding := aboutBinding(ruleFor(deadBinding), attachment)
			finding.Message = role.Title() + " has only cluster-scoped rules, which a RoleBinding does not grant"
			findings = append(findings, finding)
		}
	}
	return findings
}

// checkMissingSubject reports a bound account that is absent. Users and groups are never defined.
func (a *auditor) checkMissingSubject(attachment access.Attachment) *Finding {
	subject := attachment.Bound.Subject
	if subject.Kind != rbac.KindServiceAccount || attachment.Bound.Default || a.snapshot.ServiceAccount(subject) != nil ||
		a.snapshot.Unlisted("serviceaccounts", subject.Namespace) || subject.Name == snapshot.DefaultAccount && a.snapshot.Cluster == nil {
		return nil
	}
	var neighbours []string
	for _, account := range a.snapshot.ServiceAccountsIn(subject.Namespace) {
		if !account.Implied {
			neighbours = append(neighbours, account.Name)
		}
	}
	near := rbac.ServiceAccount(subject.Namespace, diag.Closest(subject.Name, slices.Values(neighbours)))
	if elsewhere := a.accountNamespaces()[subject.Name]; len(elsewhere) == 1 {
		near = rbac.ServiceAccount(elsewhere[0], subject.Name)
	}

	finding := aboutBinding(ruleFor(missingSubject), attachment)
	switch {
	case a.snapshot.Cluster != nil:
		finding.Message = subject.String() + " does not exist"
	case near.Name == "" && len(neighbours) == 0:
		finding.Severity, finding.Message = diag.Info, subject.String()+" is not in the input; another installation might define it"
	default:
		finding.Message = subject.String() + " is not in the input, and might not be in the cluster"
	}
	if near.Name != "" {
		finding.Message += "; there is " + near.String()
	}
	return finding
}
