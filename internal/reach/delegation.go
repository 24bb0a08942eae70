package reach

import (
	"slices"
	"strings"

	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// heldAbility is an ability that a controller has, through one request and one binding.
type heldAbility struct {
	capability
	request rbac.Request
	by      *snapshot.Binding
}

func (b *builder) heldBy(x *Applier) []heldAbility {
	held, found := b.held[x.Subject]
	if found {
		return held
	}
	for _, grant := range b.authorizer.Grants(x.Subject.User()) {
		for _, able := range b.known.candidates(&grant.Rule.Rule) {
			for _, request := range able.requests {
				if !allows(&grant.Rule.Rule, request) {
					continue
				}
				for _, m := range namedMatches(able, grant.Rule, request) {
					within, ok := b.scopeOf(&m, grant.Binding.Scope())
					if ok && (m.permission.Name == "" || request.Naming() != rbac.NamedByApply) {
						held = append(held, heldAbility{capability{able, within}, request, grant.Binding})
					}
				}
			}
		}
	}
	b.held[x.Subject] = held
	return held
}

// delegate links to what a controller's own permissions gain within a scope, as far as it uses them for others.
func (b *builder) delegate(from vertex, x *Applier, covered scope, uses func(heldAbility) bool, how *move) {
	var owned []ownCapability
	var only *snapshot.Binding
	for _, h := range b.heldBy(x) {
		both, overlaps := covered.intersect(h.scope)
		if !overlaps || !uses(h) || !b.hasTargets(h.ability, both) {
			continue
		}
		gained := capability{h.ability, h.narrow(both)}
		if n := len(owned); n > 0 && owned[n-1].capability == gained && owned[n-1].how.relies == h.by {
			continue
		}
		if len(owned) == 0 {
			only = h.by
		} else if only != h.by {
			only = nil
		}
		owned = append(owned, ownCapability{gained, how.relyingOn(h.by)})
	}
	for i, c := range b.combine(owned, nil) {
		if i >= len(owned) {
			c.how = how.relyingOn(only)
		}
		b.link(from, b.capability(c.ability, c.scope), c.how)
	}
}

// sending selects the abilities that one request gives.
func sending(verb, resource string) func(heldAbility) bool {
	request := requests([]string{verb}, resource)[0]
	return func(h heldAbility) bool { return h.request == request && (verb == "get" || !h.readsReply()) }
}

// readsReply reports whether the ability is one to read. A write gives that only to whoever sees the reply.
func (a *ability) readsReply() bool {
	return slices.ContainsFunc(a.requests, func(r rbac.Request) bool { return r.Verb == "list" })
}

// appliesManifest reports whether applying a manifest can use the ability.
func (h heldAbility) appliesManifest() bool {
	verb := h.request.Verb
	return (verb == "create" || verb == "escalate" || slices.Contains(write, verb)) && !strings.Contains(h.request.Resource, "/") && !h.readsReply()
}

var bindsOwnRoles = &move{clause: "make {object} bind its own roles to the author"}

// createObjectsIn links to what is gained by making a controller apply manifests in the namespaces of a
// scope. permitted says which resources the manifests may have. how is about the controller.
func (b *builder) createObjectsIn(from vertex, x *Applier, covered scope, permitted func(rbac.Request) bool, how *move) {
	b.delegate(from, x, covered, func(h heldAbility) bool {
		return h.appliesManifest() && !h.clusterWide && !b.snapshot.Catalog.ClusterScoped(h.request.Group, h.request.Resource) && permitted(h.request)
	}, how)
	// Anyone who may create a binding may bind what it has itself.
	for _, h := range b.heldBy(x) {
		if both, overlaps := covered.intersect(h.scope); overlaps && h.ability == b.known.createRoleBinding && permitted(h.request) {
			bound := b.addVertex(vertexInfo{})
			b.link(from, bound, bindsOwnRoles.about(how.object).assuming(how.assumption).relyingOn(h.by))
			b.delegate(bound, x, both, func(h heldAbility) bool { return !h.clusterWide }, &move{})
		}
	}
}

var impersonateAccount = rbac.Request{Verb: "impersonate", Resource: "serviceaccounts"}

// whereAllowed visits each part of a scope in which the applier may make a request, with the binding that says so.
func (b *builder) whereAllowed(x *Applier, request rbac.Request, covered scope, visit func(within scope, by *snapshot.Binding)) {
	for _, grant := range b.authorizer.Grants(x.Subject.User()) {
		both, overlaps := covered.intersect(scope{namespace: grant.Binding.Namespace})
		if !overlaps || !grant.Rule.AllowsSomeName(request) {
			continue
		}
		if len(grant.Rule.ResourceNames) == 0 {
			visit(both, grant.Binding)
		}
		for _, name := range grant.Rule.ResourceNames {
			if request.Naming() != rbac.NamedByApply && fits(both.name, name) {
				visit(scope{namespace: both.namespace, name: name}, grant.Binding)
			}
		}
	}
}
