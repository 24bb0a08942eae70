package answer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/denial"
	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
	"leastwise/internal/snapshot"
)

var kindOfResource = map[string]string{
	"roles": snapshot.KindRole, "clusterroles": snapshot.KindClusterRole,
	"rolebindings": snapshot.KindRoleBinding, "clusterrolebindings": snapshot.KindClusterRoleBinding,
}

// explainEscalation grants what the writer lacks. Escalate or bind would be fewer rules, but more power.
func (e *explainer) explainEscalation(refused *denial.Escalation) {
	subject := rbac.FromUsername(refused.User.Name)
	user := e.user(subject)
	namespace, guess := e.namespaceOf(refused, subject)
	explained := report.Escalation{Subject: subject, Writes: "a role or binding", Position: refused.Position, Count: refused.Count, Missing: []rbac.Permission{}, Notes: []string{}}
	if refused.Resource != "" {
		explained.Writes = kindOfResource[refused.Resource] + " " + snapshot.Ref{Namespace: namespace, Name: refused.Name}.String()
	}
	if guess != "" {
		e.why.Warnings = append(e.why.Warnings, diag.Warnf(refused.Position, "%s; if that is wrong, give the namespace with -n", guess))
	}
	exempt := e.isExempt(user, refused, namespace)
	for _, p := range permissionsIn(refused.Rules, rbac.InNamespace(namespace)) {
		grants := e.in.Authorize(user, p.Request()).Grants
		request := report.DeniedRequest{
			Subject: subject, PermissionFields: p.Fields(), Position: refused.Position, Count: refused.Count, Writes: explained.Writes,
			// The check reads only RBAC, so what the Node authorizer or a cloud allows does not count.
			Grants:        lists.NonNil(lists.Filter(newGrants(grants), func(g report.Grant) bool { return g.Authorizer == rbac.ByRBAC || g.Authorizer == rbac.ByMasters })),
			SimilarGrants: []report.SimilarGrant{}, Limits: []report.AdmissionLimit{}, Notes: []string{},
		}
		request.Allowed = exempt || len(request.Grants) > 0
		if !request.Allowed {
			request.Reason = "the subject must have this permission to write " + explained.Writes
			explained.Missing = append(explained.Missing, p)
		}
		e.why.Requests = append(e.why.Requests, request)
	}
	explained.Allowed = len(explained.Missing) == 0
	if !explained.Allowed {
		e.noteDenied(user, rbac.Request{Namespace: namespace})
		if refused.User.Name != "" {
			e.wanted[subject] = append(e.wanted[subject], explained.Missing...)
		}
		explained.Notes = e.notesOnEscalation(refused, explained.Missing)
	}
	e.why.Escalations = append(e.why.Escalations, explained)
}

// permissionsIn keeps the URLs: a RoleBinding grants none, but its writer must have them.
func permissionsIn(rules []rbac.Rule, scope rbac.Scope) []rbac.Permission {
	var permissions []rbac.Permission
	for i := range rules {
		for _, p := range rules[i].Permissions(rbac.ClusterWide) {
			if p.URL == "" {
				p.Scope = scope
			}
			permissions = append(permissions, p)
		}
	}
	return rbac.NewSet(permissions...).Slice()
}

// namespaceOf returns where the role or binding is. If that is a guess, it says what was assumed.
func (e *explainer) namespaceOf(refused *denial.Escalation, subject rbac.Subject) (namespace, guess string) {
	if strings.HasPrefix(refused.Resource, "cluster") {
		return "", ""
	}
	if namespace = cmp.Or(refused.Namespace, e.Namespace); namespace != "" {
		return namespace, ""
	}
	if refused.Resource == "" {
		return "", "the message lacks its start, which names the object, so Leastwise assumes a ClusterRole"
	}
	// The server checks this only after it has authorized the write.
	mayWrite := func(namespace string) bool {
		return slices.ContainsFunc([]string{"create", "update", "patch"}, func(verb string) bool {
			return e.in.Allowed(e.user(subject), rbac.Request{Verb: verb, Group: rbac.APIGroup, Resource: refused.Resource, Namespace: namespace, Name: refused.Name})
		})
	}
	all := lists.Map(e.in.Snapshot.Namespaces, func(n *snapshot.Namespace) string { return n.Name })
	writable := lists.Filter(all, mayWrite)
	if len(writable) == 1 {
		return writable[0], ""
	}
	if len(writable) == 0 {
		writable = all
	}
	defined := lists.Filter(writable, func(namespace string) bool {
		ref := snapshot.Ref{Namespace: namespace, Name: refused.Name}
		return refused.Resource == "roles" && e.in.Snapshot.Role(ref) != nil || refused.Resource != "roles" && e.in.Snapshot.Binding(ref) != nil
	})
	namespace = cmp.Or(subject.Namespace, e.in.contextNamespace(), "default")
	if len(defined) > 0 {
		writable = defined
	}
	if len(writable) < len(all) && !slices.Contains(writable, namespace) {
		namespace = writable[0]
	}
	return namespace, fmt.Sprintf("the message does not say where %s %s is, so Leastwise assumes namespace %s", kindOfResource[refused.Resource], refused.Name, namespace)
}

// isExempt reports whether the server would skip the check now.
func (e *explainer) isExempt(user rbac.User, refused *denial.Escalation, namespace string) bool {
	request := rbac.Request{Verb: "escalate", Group: rbac.APIGroup, Resource: refused.Resource, Namespace: namespace}
	if !strings.HasSuffix(refused.Resource, "bindings") {
		return refused.Resource != "" && e.in.Allowed(user, request)
	}
	request.Verb, request.Resource = "bind", "clusterroles"
	if binding := e.in.Snapshot.Binding(snapshot.Ref{Namespace: namespace, Name: refused.Name}); binding != nil {
		request.Resource, request.Name = strings.ToLower(binding.RoleRef.Kind)+"s", binding.RoleRef.Name
		return e.in.Allowed(user, request)
	}
	onRoles := request
	onRoles.Resource = "roles"
	return e.in.Allowed(user, request) && (namespace == "" || e.in.Allowed(user, onRoles))
}

func (e *explainer) notesOnEscalation(refused *denial.Escalation, missing []rbac.Permission) []string {
	catalog := e.in.Snapshot.Catalog
	var notes, unreal []string
	for _, p := range missing {
		if _, exists := catalog.Lookup(p.Group, p.BaseResource()); p.URL == "" && !p.HasWildcard() && !exists && catalog.IsBuiltInGroup(p.Group) {
			unreal = append(unreal, fmt.Sprintf("%s in the API group %q", p.BaseResource(), p.Group))
		}
	}
	if unreal = slices.Compact(unreal); len(unreal) > 0 {
		notes = append(notes, "Kubernetes has no "+words.Few(unreal, 3)+"; write one rule for each API group in the role, and no grant is needed for these")
	}
	if strings.HasSuffix(refused.Resource, "bindings") {
		return append(notes, "the verb bind on the bound role would also work, but the subject could then bind that role to itself")
	}
	return append(notes, "the verb escalate would also work, but the subject could then put any permission in a role")
}
