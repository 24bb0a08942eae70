package risk

import (
	"fmt"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// checkCrossedGroups reports the rules of a Role that a namespace's admin could write, if only they did not
// pair each API group with the resources of the others. Elsewhere such pairs do no harm: whoever writes a
// ClusterRole, or a rule beyond admin, needs more than admin anyway.
func (a *auditor) checkCrossedGroups(role *snapshot.Role, bindings []*snapshot.Binding) *Finding {
	mayCross := func(rule snapshot.Rule) bool { return !rule.Default && len(rule.APIGroups) > 1 }
	if role.Namespace == "" || !slices.ContainsFunc(role.Written, mayCross) {
		return nil
	}
	admin := a.snapshot.Role(snapshot.Ref{Name: "admin"})
	if admin == nil {
		return nil
	}
	rule := ruleFor(crossedGroups)
	finding := &Finding{Rule: rule, Severity: rule.Severity}
	var all []rbac.Permission
	for i := range role.Written {
		written := &role.Written[i]
		if !mayCross(*written) {
			continue
		}
		crossed := a.crossedPairs(written, rbac.InNamespace(role.Namespace), a.authorizer.RoleSet(admin))
		if len(crossed) == 0 {
			continue
		}
		var pairs []string
		for _, p := range crossed {
			pairs = append(pairs, fmt.Sprintf("%s in %q", p.Resource, p.Group))
		}
		finding.Details = append(finding.Details, diag.Warnf(written.Position,
			"a rule names pairs of API group and resource that do not exist (%s), so the server refuses this Role to a namespace admin", words.Few(slices.Compact(pairs), 3)))
		all = append(all, crossed...)
		if len(bindings) > 0 {
			finding.Grants = append(finding.Grants, access.Attachment{Binding: bindings[0], Role: role}.Grant(written))
		}
	}
	if len(all) == 0 {
		return nil
	}
	finding.summarise(role)
	finding.Permissions = rbac.NewSet(all...)
	return finding
}

// crossedPairs returns what admin lacks of the rule, if all of that is resources of one of the rule's groups
// in another, where they cannot exist.
func (a *auditor) crossedPairs(rule *snapshot.Rule, scope rbac.Scope, admin rbac.Set) []rbac.Permission {
	catalog := a.snapshot.Catalog
	crossed := slices.DeleteFunc(rule.Permissions(scope), admin.Contains)
	for _, p := range crossed {
		existsIn := func(group string) bool {
			_, exists := catalog.Lookup(group, p.BaseResource())
			return exists
		}
		if existsIn(p.Group) || !catalog.HasGroup(p.Group) || !slices.ContainsFunc(rule.APIGroups, existsIn) {
			return nil
		}
	}
	return crossed
}
