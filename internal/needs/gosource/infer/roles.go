package infer

import (
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/needs/gosource/flow"
	"leastwise/internal/rbac"
)

// passedOn records what the API server demands of whoever writes a role or a binding: every
// permission that it grants, or else escalate or bind.
func (in *inference) passedOn(r request, write use) {
	if write.Group != rbac.APIGroup || write.doubt != nil || !slices.Contains([]string{"create", "update", "patch"}, write.Verb) {
		return
	}
	body := r.scope.Object
	if r.Body != nil {
		body = in.Eval(r.Body, r.scope)
	}
	write.indirect = true
	switch write.Resource {
	case "roles", "clusterroles":
		in.writesRole(r, write, body)
	case "rolebindings", "clusterrolebindings":
		in.writesBinding(r, write, body)
	}
}

func (in *inference) writesRole(r request, write use, role flow.Set) {
	escalate := write
	escalate.Verb = "escalate"
	escalate.doubt = &doubt{kind: diag.GapGrantsPermissions, message: "writes a role, which takes escalate unless it holds all that the role grants"}
	in.addAs(r.scope.Client, escalate)

	rules := in.Origins(in.Each(in.Stored(role, "Rules")), "Verbs", "Resources", "NonResourceURLs").Filled()
	if len(rules) == 0 {
		rules = in.Unknown()
	}
	instead := &rbac.Permission{Verb: escalate.Verb, Group: rbac.APIGroup, Resource: write.Resource}
	for _, rule := range rules {
		permissions, exact := in.granted(flow.Set{rule}, write.Scope)
		for _, p := range permissions {
			u := write
			u.Permission, u.when, u.reason, u.instead = p, in.Conds.And(write.when, rule.Cond), "granted by a role that it writes", instead
			if !exact {
				u.doubt = &doubt{kind: diag.GapGrantsPermissions, message: "writes a role whose rules are known only at run time, and must hold all that it grants"}
			}
			if in.kinds.byResource(p.Group, p.BaseResource()).clusterScoped {
				u.Scope = rbac.ClusterWide
			}
			in.addAs(r.scope.Client, u)
		}
	}
}

// granted returns what a rule grants, with wildcards for the parts that are not known.
func (in *inference) granted(rule flow.Set, scope rbac.Scope) (permissions []rbac.Permission, exact bool) {
	texts := func(field string) (all []string, known bool) {
		for _, x := range in.Each(in.Field(rule, field)) {
			if x.Kind == flow.Const {
				all = append(all, x.Text)
			} else if x.Kind != flow.Zero {
				return nil, false
			}
		}
		return all, true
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
	written.ResourceNames, _ = texts("ResourceNames")
	return written.Permissions(scope), exact
}

func (in *inference) writesBinding(r request, write use, binding flow.Set) {
	ref := in.Field(binding, "RoleRef")
	kinds := in.Stored(ref, "Kind")
	u := write
	u.doubt = &doubt{kind: diag.GapGrantsPermissions, message: "writes a binding, which takes bind unless it holds all that the bound role grants"}
	u.Verb, u.Resource = "bind", "clusterroles"
	if len(kinds) > 0 && !slices.ContainsFunc(kinds, func(x flow.Member) bool { return x.Text != "Role" }) {
		u.Resource = "roles"
	}
	for _, name := range in.names(in.Stored(ref, "Name")) {
		named := u
		named.Name, named.when = name.text, in.Conds.And(u.when, name.when)
		in.addAs(r.scope.Client, named)
	}
	u.unlessWrites, u.Permission = u.Resource, rbac.AllResources
	u.Scope = write.Scope
	in.addAs(r.scope.Client, u)
}

// dropBindingsOfOwnRoles removes the doubt about what a bound role grants, where the program
// writes roles of that sort itself.
func (in *inference) dropBindingsOfOwnRoles() {
	written := map[string]bool{}
	for _, u := range in.uses {
		if u.Verb == "escalate" {
			written[u.Resource] = true
		}
	}
	in.uses = slices.DeleteFunc(in.uses, func(u use) bool { return written[u.unlessWrites] })
}
