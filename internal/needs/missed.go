package needs

import (
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

// Missed returns the logged requests, allowed or denied, that the analysis of their subject's
// source did not foresee, either as a need or within a gap. Discovery and the like, which
// Kubernetes allows everyone, are left out.
func (p Profile) Missed() []Need {
	foreseen := map[rbac.Subject][]rbac.Permission{}
	for _, program := range p.Programs {
		foreseen[program.Subject] = nil
	}
	for _, n := range p.Needs {
		if _, analysed := foreseen[n.Subject]; n.Program != "" || n.Applied && analysed {
			foreseen[n.Subject] = append(foreseen[n.Subject], n.Permission)
		}
	}
	for _, gap := range lists.Filter(p.Gaps, func(gap diag.Gap) bool { return gap.Program != "" }) {
		foreseen[gap.Subject] = append(foreseen[gap.Subject], gap.Concerns...)
	}
	return MergeNeeds(lists.Filter(slices.Concat(p.Needs, p.Denied), func(n Need) bool {
		permissions, analysed := foreseen[n.Subject]
		return analysed && n.IsLogged() && !IsPublic(n.Permission) &&
			slices.ContainsFunc(n.Requests(), func(request rbac.Permission) bool { return !foresees(permissions, request) })
	}))
}

func foresees(permissions []rbac.Permission, request rbac.Permission) bool {
	return slices.ContainsFunc(permissions, func(p rbac.Permission) bool {
		if p.Scope == rbac.RunTimeNamespace && request.Scope != rbac.ClusterWide {
			p.Scope = request.Scope
		}
		return p.Covers(request)
	})
}

// IsPublic reports whether p is discovery, a health check or a self review, which client libraries
// do unasked and Kubernetes allows every authenticated user. It serves where no RBAC is at hand.
func IsPublic(p rbac.Permission) bool {
	return slices.ContainsFunc(publicRules, func(rule rbac.Rule) bool { return rule.Allows(p.Request()) })
}

var publicRules = []rbac.Rule{
	{Verbs: []string{"get"}, NonResourceURLs: []string{
		"/api", "/api/*", "/apis", "/apis/*", "/healthz", "/livez", "/readyz", "/openapi", "/openapi/*", "/version", "/version/"}},
	{Verbs: []string{"create"}, APIGroups: []string{"authorization.k8s.io"}, Resources: []string{"selfsubjectaccessreviews", "selfsubjectrulesreviews"}},
	{Verbs: []string{"create"}, APIGroups: []string{"authentication.k8s.io"}, Resources: []string{"selfsubjectreviews"}},
}
