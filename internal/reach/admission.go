package reach

import (
	"slices"

	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

const admissionGroup = "admissionregistration.k8s.io"

var (
	writesWebhook = &move{route: route.MutatingAdmission, clause: "use a mutating webhook to add code to a new pod that runs as {to}",
		assumption: "a pod is later created in that namespace, and the API server can connect to the webhook"}
	writesPolicy = &move{route: route.MutatingAdmission, clause: "use a mutating policy to add code to a new pod that runs as {to}",
		assumption: "a pod is later created in that namespace"}
)

func (t *abilities) addAdmission(catalog *snapshot.Catalog) {
	changing := func(resource string) ability {
		return ability{requests: requests(slices.Concat(write, create), resource+"."+admissionGroup), names: namesIgnored, clusterWide: true}
	}
	mutatesPods := func(how *move) func(*builder, vertex, scope) {
		return func(b *builder, from vertex, _ scope) { b.linkTokens(from, scope{}, how) }
	}
	webhooks := changing("mutatingwebhookconfigurations")
	webhooks.linkGains = mutatesPods(writesWebhook)
	t.register(webhooks)
	if policies, ok := catalog.Lookup(admissionGroup, "mutatingadmissionpolicies"); ok && !policies.Unserved {
		t.inTwoRequests(t.register(changing(policies.Name)), t.register(changing("mutatingadmissionpolicybindings")), &ability{linkGains: mutatesPods(writesPolicy)})
	}
}

// admission lists the checks that may refuse a request and that cannot be evaluated here.
type admission []admissionRule

type admissionRule struct {
	source                        *snapshot.Custom
	groups, resources, operations []string
}

func readAdmission(s *snapshot.Snapshot) admission {
	var rules admission
	for _, object := range snapshot.InNamespace(s.Customs, "") {
		if object.Group != admissionGroup {
			continue
		}
		for _, rule := range slices.Concat(valuesAt(object.Fields, "webhooks.rules"), valuesAt(object.Fields, "spec.matchConstraints.resourceRules")) {
			rules = append(rules, admissionRule{object, textsAt(rule, "apiGroups"), textsAt(rule, "resources"), textsAt(rule, "operations")})
		}
	}
	return rules
}

// byPolicy returns the assumption that a request makes if a ValidatingAdmissionPolicy sees it.
func (a admission) byPolicy(p rbac.Permission) string {
	return a.assumption(p, func(rule *admissionRule) bool { return rule.source.Kind == "ValidatingAdmissionPolicy" })
}

// byAnything is byPolicy for host access, which webhooks are installed to refuse too. For other
// requests they are left out: many see everything and object to none of it.
func (a admission) byAnything(verb, resource string) string {
	return a.assumption(rbac.Permission{Verb: verb, Resource: resource}, func(*admissionRule) bool { return true })
}

func (a admission) assumption(p rbac.Permission, counts func(*admissionRule) bool) string {
	for i := range a {
		if rule := &a[i]; counts(rule) && rule.sees(p) {
			return rule.source.Title() + " allows the request"
		}
	}
	return ""
}

func (r *admissionRule) sees(p rbac.Permission) bool {
	base, subresource := rbac.SplitResource(p.Resource)
	var operation string
	switch {
	case subresource == "exec" || subresource == "attach" || subresource == "proxy":
		operation = "CONNECT"
	case p.Verb == "create":
		operation = "CREATE"
	case slices.Contains(write, p.Verb):
		operation = "UPDATE"
	default:
		return false
	}
	matches := func(pattern, value string) bool { return pattern == rbac.Wildcard || pattern == value }
	lists := func(patterns []string, value string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, value) })
	}
	return lists(r.operations, operation) && lists(r.groups, p.Group) && slices.ContainsFunc(r.resources, func(pattern string) bool {
		wantedBase, wantedSubresource := rbac.SplitResource(pattern)
		return matches(wantedBase, base) && matches(wantedSubresource, subresource)
	})
}
