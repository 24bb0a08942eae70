package risk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// checkDeadRules reports the parts of a role that no request can match. When in doubt it reports
// nothing: a group or a custom resource that the input does not define may still exist.
func (a *auditor) checkDeadRules(role *snapshot.Role, bindings []*snapshot.Binding) *Finding {
	namespacedOnly := role.Namespace != "" || len(bindings) > 0 && !a.aggregated[role] &&
		!slices.ContainsFunc(bindings, func(b *snapshot.Binding) bool { return b.Namespace == "" })
	rule := ruleFor(deadRule)
	finding := Finding{Rule: rule, Severity: rule.Severity}
	var dead []rbac.Permission
	for i := range role.Written {
		written := &role.Written[i]
		if written.Default {
			continue
		}
		faults := a.faultsOf(role, written, namespacedOnly)
		if len(faults) == 0 {
			continue
		}
		for _, fault := range faults {
			finding.Details = append(finding.Details, diag.Warning{Message: fault, Position: written.Position})
		}
		dead = append(dead, written.Permissions(rbac.InNamespace(role.Namespace))...)
		if len(bindings) > 0 {
			finding.Grants = append(finding.Grants, access.Attachment{Binding: bindings[0], Role: role}.Grant(written))
		}
	}
	if len(finding.Details) == 0 {
		return nil
	}
	finding.summarise(role)
	finding.Permissions = rbac.NewSet(dead...)
	return new(finding)
}

// summarise makes the first of the details stand for a finding about a role.
func (f *Finding) summarise(role *snapshot.Role) {
	first := f.Details[0]
	f.Cause, f.Position, f.Message = role.Title(), cmp.Or(first.Position, role.Position), first.Message
	if more := len(f.Details) - 1; more > 0 {
		f.Message += fmt.Sprintf(" (and %d more)", more)
	}
}

// IsDeadConfiguration reports whether the finding is about something that grants nothing.
func (f *Finding) IsDeadConfiguration() bool {
	return slices.Contains([]string{missingRole, missingSubject, deadBinding, deadRule, crossedGroups}, f.Rule.ID)
}

func (a *auditor) faultsOf(role *snapshot.Role, rule *snapshot.Rule, namespacedOnly bool) []string {
	if len(role.Aggregation) > 0 {
		// A cluster writes the aggregated rules here; each is checked in the role that it came from.
		if a.authorizer.RoleSet(role).ContainsAll(rbac.NewSet(rule.Permissions(rbac.ClusterWide)...)) {
			return nil
		}
		return []string{"the aggregationRule overwrites the rules that are written in this role"}
	}
	faults := a.verbFaults(rule)
	switch {
	case len(rule.Verbs) == 0:
		faults = append(faults, "a rule has no verbs")
	case len(rule.NonResourceURLs) > 0 && namespacedOnly:
		faults = append(faults, "only a ClusterRoleBinding can grant nonResourceURLs")
	case len(rule.NonResourceURLs) == 0 && len(rule.Resources) == 0:
		faults = append(faults, "a rule has no resources")
	case len(rule.NonResourceURLs) == 0 && len(rule.APIGroups) == 0:
		return append(faults, `a rule has no apiGroups; the core group is ""`)
	}
	for _, resource := range rule.Resources {
		if isNoResource(rule, resource) {
			continue
		}
		if fault := a.resourceFault(rule.APIGroups, resource); fault != "" {
			faults = append(faults, fault)
		} else if namespacedOnly && a.inertInNamespace(rule, resource) {
			faults = append(faults, resource+" are cluster-scoped, so only a ClusterRoleBinding can grant access to them")
		}
	}
	return append(faults, a.nameFaults(role, rule)...)
}

// isNoResource reports whether the server checks the rule's verbs with something else in the place
// of the resource: an audience, a signer, or the API groups that a webhook's token is for.
func isNoResource(rule *snapshot.Rule, resource string) bool {
	checks := func(verb, group string) bool {
		return rule.AllowsSomeName(rbac.Request{Verb: verb, Group: group, Resource: resource})
	}
	// With every verb, a rule is more likely meant for a resource, unless no resource could have the name.
	meant := func(verb string) bool { return slices.Contains(rule.Verbs, verb) || strings.Contains(resource, ":") }
	if resource != rbac.Wildcard && strings.Contains(resource, rbac.Wildcard) {
		return false
	}
	return checks(rbac.VerbTokenAudience, "") && meant(rbac.VerbTokenAudience) ||
		checks(rbac.VerbPodCertificateSigner, "certificates.k8s.io") && strings.Contains(resource, ":") ||
		checks("attest", "authentication.k8s.io") && resource == "admissionReviewAPIGroups"
}

// isUnrecorded reports whether the input is for a version whose new names cannot be known.
func (a *auditor) isUnrecorded() bool { return a.snapshot.Version > snapshot.NewestVersion }

// isURLVerb also accepts impersonate-on:MODE:VERB, which constrained impersonation checks on the URL.
func isURLVerb(verb string) bool {
	if strings.HasPrefix(verb, "impersonate-on:") {
		verb = verb[strings.LastIndex(verb, ":")+1:]
	}
	return verb == rbac.Wildcard || slices.Contains(rbac.URLVerbs, verb)
}

// verbFaults accepts any verb on a custom resource, whose controller may check its own, unless it
// is a standard verb in the wrong case.
func (a *auditor) verbFaults(rule *snapshot.Rule) []string {
	var faults []string
	for _, verb := range rule.Verbs {
		lower := strings.ToLower(verb)
		switch {
		case len(rule.NonResourceURLs) > 0:
			if !slices.ContainsFunc(rule.Verbs, isURLVerb) {
				faults = append(faults, fmt.Sprintf("the verb for a URL must be an HTTP method in lower case, such as get, not %q", verb))
			}
		case verb == rbac.Wildcard, slices.Contains(rbac.StandardVerbs, verb), slices.Contains(rbac.SpecialVerbs, verb), strings.Contains(verb, ":"):
		case slices.Contains(rbac.StandardVerbs, lower), slices.Contains(rbac.SpecialVerbs, lower):
			faults = append(faults, fmt.Sprintf("verbs are lower case: %q should be %q", verb, lower))
		case !slices.ContainsFunc(rule.APIGroups, func(group string) bool { return !a.snapshot.Catalog.IsBuiltInGroup(group) }):
			if near := diag.Closest(verb, slices.Values(rbac.StandardVerbs)); near != "" || !a.isUnrecorded() {
				faults = append(faults, fmt.Sprintf("Kubernetes has no verb %q%s", verb, suggest(near)))
			}
		}
	}
	return faults
}

func suggest(near string) string {
	if near == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", near)
}

func (a *auditor) nameFaults(role *snapshot.Role, rule *snapshot.Rule) []string {
	if len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, "") {
		return nil
	}
	var faults []string
	for _, name := range rule.ResourceNames {
		// A signer's "domain/*" is matched by the approver itself.
		if strings.Contains(name, rbac.Wildcard) && !slices.Contains(rule.Resources, "signers") && !asksForLiteralStar(rule, name) {
			faults = append(faults, fmt.Sprintf("resourceNames do not support wildcards, so %q is a literal name", name))
		}
	}
	if slices.ContainsFunc(rule.Verbs, func(verb string) bool { return rbac.NamingOf(verb, false) == rbac.NeverNamed }) {
		faults = append(faults, "a deletecollection request has no name, so it never matches resourceNames")
	}
	if slices.ContainsFunc(rule.Permissions(rbac.ClusterWide), func(p rbac.Permission) bool { return a.createsOnlyByPost(role, p) }) {
		faults = append(faults, "create never matches resourceNames here: it has a name only in an apply or a PUT, and this role allows neither")
	}
	return faults
}

// asksForLiteralStar reports whether the server itself asks about the name "*": in constrained
// impersonation, and for a webhook's token.
func asksForLiteralStar(rule *snapshot.Rule, name string) bool {
	return name == rbac.Wildcard && (slices.Contains(rule.Resources, "admissionReviewAPIGroups") ||
		slices.Contains(rule.Verbs, "impersonate:associated-node") || slices.Contains(rule.Verbs, "impersonate:user-info"))
}

func (a *auditor) createsOnlyByPost(role *snapshot.Role, p rbac.Permission) bool {
	if p.Naming() != rbac.NamedByApply || !a.snapshot.Catalog.IsBuiltInGroup(p.Group) {
		return false
	}
	return !slices.ContainsFunc([]string{"update", "patch"}, func(verb string) bool {
		p.Verb = verb
		return a.authorizer.RoleSet(role).Overlaps(p)
	})
}

func (a *auditor) inertInNamespace(rule *snapshot.Rule, resource string) bool {
	for _, group := range rule.APIGroups {
		for _, verb := range rule.Verbs {
			if !a.snapshot.Catalog.Inert(rbac.Permission{Verb: verb, Group: group, Resource: resource, Scope: rbac.RunTimeNamespace}) {
				_, known := a.snapshot.Catalog.Lookup(group, resource)
				if known || group == rbac.Wildcard || !a.snapshot.Catalog.IsBuiltInGroup(group) {
					return false
				}
			}
		}
	}
	return slices.ContainsFunc(rule.APIGroups, func(group string) bool { return a.snapshot.Catalog.ClusterScoped(group, resource) })
}

// resourceFault says why the resource exists in none of the groups, or returns "". One group is
// enough, since a rule often lists several groups for several resources.
func (a *auditor) resourceFault(groups []string, resource string) string {
	base, subresource := rbac.SplitResource(resource)
	switch lower := strings.ToLower(resource); {
	case resource == "userextras/*": // Constrained impersonation asks about this name.
	case strings.Contains(subresource, rbac.Wildcard), base != rbac.Wildcard && strings.Contains(base, rbac.Wildcard):
		return fmt.Sprintf(`%q is a literal name: the only wildcards are "*" and "*/subresource"`, resource)
	case resource == "podsecuritypolicies":
		return "podsecuritypolicies were removed in Kubernetes 1.25"
	case resource != lower && base != "userextras":
		if called := a.snapshot.Catalog.Called(base); len(called) > 0 {
			lower = called[0].Name + lower[len(base):]
		}
		return fmt.Sprintf("resources are lower case: %q should be %q", resource, lower)
	}
	var first string
	for _, group := range groups {
		fault := a.groupFault(group, resource)
		if fault == "" {
			return ""
		}
		first = cmp.Or(first, fault)
	}
	return first
}

func (a *auditor) groupFault(group, resource string) string {
	catalog := a.snapshot.Catalog
	base, _ := rbac.SplitResource(resource)
	if _, known := catalog.Lookup(group, resource); known || group == rbac.Wildcard || base == "userextras" {
		return ""
	}
	if _, known := catalog.Lookup(group, base); known {
		return a.subresourceFault(group, resource)
	}
	// A CRD's group always has a dot and never a slash.
	fullyKnown := catalog.IsBuiltInGroup(group) || !catalog.HasGroup(group) && (!strings.Contains(group, ".") || strings.Contains(group, "/"))
	for _, other := range catalog.Called(base) {
		switch {
		case other.Group == group:
			return fmt.Sprintf("resources are plural: %q should be %q", base, other.Name)
		case other.Name == base && (fullyKnown || !catalog.HasGroup(group) && diag.Closest(group, slices.Values([]string{other.Group})) != ""):
			return fmt.Sprintf("%s are in the API group %q, not %q", base, other.Group, group)
		case other.Name == base && catalog.HasGroup(group) && !catalog.IsBuiltInGroup(other.Group):
			return fmt.Sprintf("the input defines %s in the API group %q, and none in %q", base, other.Group, group)
		}
	}
	switch {
	case !fullyKnown, base == rbac.Wildcard && catalog.HasGroup(group):
		return ""
	case a.isUnrecorded() && catalog.HasGroup(group) && catalog.Resolve(base).Suggestion == "":
		return ""
	case !catalog.HasGroup(group):
		return fmt.Sprintf("Kubernetes %s has no API group %q", a.snapshot.Version, group)
	default:
		return fmt.Sprintf("Kubernetes %s has no resource %q in the API group %q%s", a.snapshot.Version, base, group, suggest(catalog.Resolve(base).Suggestion))
	}
}

// subresourceFault reports only a likely typo on a built-in resource, because programs such as
// kube-rbac-proxy authorize against subresources of their own.
func (a *auditor) subresourceFault(group, resource string) string {
	if !a.snapshot.Catalog.IsBuiltInGroup(group) {
		return ""
	}
	target := rbac.Permission{Group: group, Resource: resource}.Target()
	if near := a.snapshot.Catalog.Resolve(target).Suggestion; near != "" {
		return fmt.Sprintf("there is no %s%s", target, suggest(near))
	}
	return ""
}
