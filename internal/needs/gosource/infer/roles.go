package infer

import (
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/assume"
	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/flow"
	"leastwise/internal/rbac"
)

// This file is for what the API server demands of whoever writes a role or a binding: every
// permission that it grants, or else escalate or bind.

func (in *inference) writesRole(r request, write use) {
	role := in.body(r)
	escalate := write.about(rbac.Permission{Verb: "escalate", Group: rbac.APIGroup, Resource: write.Resource})
	escalate.ClusterScoped = write.ClusterScoped
	in.addAs(r.scope.Client, escalate.doubted(diag.GapGrantsPermissions, "writes a role, which takes escalate unless it has all that the role grants"))

	kind := map[string]string{"roles": "Role", "clusterroles": "ClusterRole"}[write.Resource]
	rules := in.Origins(in.Each(in.Stored(role, "Rules"))).Filled()
	if slices.ContainsFunc(role, func(x flow.Member) bool { return !flow.IsNamed(x.Type, kind) }) || len(in.Stored(role, "AggregationRule").Filter(isKnown)) > 0 {
		rules = in.Union(rules, in.Unknown())
	}
	allExact := true
	for _, rule := range rules {
		permissions, exact := in.granted(flow.Set{rule})
		allExact = allExact && exact
		for _, p := range permissions {
			u := in.passedOn(write, p, escalate.Permission())
			u.when, u.reason, u.names = in.Conds.And(write.when, rule.Cond), "granted by a role that it writes", in.Constant(p.Name)
			if !exact {
				u = u.doubted(diag.GapGrantsPermissions, "writes a role whose rules are known only at run time, and must have all that it grants")
				u.when = in.Conds.And(u.when, in.Doubt(assume.WrittenRoles))
			}
			in.addAs(r.scope.Client, u)
		}
	}
	if names := in.Field(role, "Name").Filled(); allExact && len(names) == 1 && isConst(names[0]) {
		in.writtenRoles[needs.BoundRole{Kind: kind, Name: names[0].Text}] = true
	}
}

func isKnown(x flow.Member) bool { return !x.IsOpaque() }

// passedOn returns the use of a permission that a write grants to others.
func (in *inference) passedOn(write use, p, instead rbac.Permission) use {
	u := write.about(p)
	// A Role's rules count in its namespace, whatever their kind.
	u.Instead, u.Unsent = &instead, true
	u.ClusterScoped = write.ClusterScoped
	return u
}

// granted returns what a rule grants, with wildcards for the parts that are not known.
func (in *inference) granted(rule flow.Set) (permissions []rbac.Permission, exact bool) {
	texts := func(field string) (all []string, known bool) {
		values := in.Each(present(in.Field(rule, field))).Filter(func(x flow.Member) bool { return x.Kind != flow.Zero || field == "APIGroups" })
		return lists.Map(values, func(x flow.Member) string { return x.Text }), !slices.ContainsFunc(values, func(x flow.Member) bool { return !isConst(x) && !isZero(x) })
	}
	exact = true
	words := func(field string) []string {
		all, known := texts(field)
		if !known {
			all, exact = []string{rbac.Wildcard}, false
		}
		return all
	}
	written := rbac.Rule{Verbs: words("Verbs"), APIGroups: words("APIGroups"), Resources: words("Resources"), NonResourceURLs: words("NonResourceURLs")}
	if names, known := texts("ResourceNames"); known && in.Empty(in.Field(rule, "ResourceNames")).May == cond.Never {
		written.ResourceNames = names
	}
	return written.Permissions(rbac.ClusterWide), exact
}

func (in *inference) writesBinding(r request, write use) {
	binding := in.body(r)
	ref := in.Field(binding, "RoleRef")
	kinds, names := in.Stored(ref, "Kind"), in.Stored(ref, "Name")
	if slices.ContainsFunc(binding, func(x flow.Member) bool { return !strings.HasSuffix(flow.TypeName(x.Type), "RoleBinding") }) || len(kinds) == 0 || len(names) == 0 {
		kinds, names = in.Union(kinds, in.Unknown()), in.Union(names, in.Unknown())
	}
	write = write.doubted(diag.GapGrantsPermissions, "writes a binding, which takes bind unless it has all that the bound role grants")
	for _, kind := range []string{"Role", "ClusterRole"} {
		if kind == "Role" && write.ClusterScoped || !slices.ContainsFunc(kinds, func(x flow.Member) bool { return !isConst(x) || x.Text == kind }) {
			continue
		}
		bind := write.about(rbac.Permission{Verb: "bind", Group: rbac.APIGroup, Resource: strings.ToLower(kind) + "s"})
		bind.names, bind.ClusterScoped = in.names(names, rbac.AlwaysNamed), write.ClusterScoped
		in.addAs(r.scope.Client, bind)
		for _, name := range names {
			for p := range rbac.Everything().All() {
				u := in.passedOn(write, p, bind.Permission())
				if u.when = in.Conds.And(u.when, name.Cond); isConst(name) {
					u.Binds = &needs.BoundRole{Kind: kind, Name: name.Text}
				} else {
					u.when = in.Conds.And(u.when, in.Doubt(assume.WrittenRoles))
				}
				in.addAs(r.scope.Client, u)
			}
		}
	}
}
