package reach

import (
	"cmp"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

var (
	binds                = &move{route: route.Bind, clause: "bind {object} to itself and so gain {to}"}
	joinsBinding         = &move{route: route.Bind, clause: "add itself to {object} and so gain {to}"}
	widensOwnRole        = &move{route: route.Escalate, clause: "write any rule into {object}, which is bound to {partner}, and so gain {to}"}
	widensAnyRole        = &move{route: route.Escalate, clause: "write any rule into a ClusterRole that it is bound to, and so gain {to}"}
	writesAggregatedRole = &move{route: route.Escalate, clause: "write a role that aggregates into {object}, which is bound to {partner}, and so gain {to}"}
	bindsWrittenRole     = &move{route: route.Escalate, clause: "write any rule into a {object}, bind that role to itself and so gain {to}"}
	joinsAndWidens       = &move{route: route.Escalate, clause: "add itself to {object}, write any rule into that binding's role and so gain {to}"}
)

// gain is a role that a step has bound.
type gain struct {
	role    *snapshot.Role
	boundIn rbac.Scope
}

// anyRule is the role that escalate can write.
var anyRule = &snapshot.Role{Rules: []snapshot.Rule{{Rule: rbac.Rule{
	Verbs: []string{rbac.Wildcard}, APIGroups: []string{rbac.Wildcard}, Resources: []string{rbac.Wildcard}}}}}

func (g gain) String() string {
	what := "every permission"
	if g.role != anyRule {
		what = g.role.Title()
	}
	return what + " " + g.boundIn.String()
}

// gained returns the vertex of a role that has been bound. It can be bound to any identity, so
// each of its abilities is shareable.
func (b *builder) gained(role *snapshot.Role, boundIn rbac.Scope) vertex {
	if b.adminRoles[role] != nil {
		role = anyRule
	}
	key := gain{role, boundIn}
	if key == (gain{anyRule, rbac.ClusterWide}) {
		return adminVertex
	}
	if v, ok := b.gains[key]; ok {
		return v
	}
	grant := access.Grant{Authorizer: route.ByGain, Reason: key.String()}
	v := b.addVertex(vertexInfo{kind: gainedRole, label: grant.Reason})
	b.gains[key] = v
	owned := b.capabilitiesOf(boundRole{role: role, boundIn: boundIn,
		grant: func(*snapshot.Rule) access.Grant { return grant },
		allowing: func(request rbac.Request) []access.Grant {
			if b.authorizer.RoleSet(role).Contains(request.Permission()) {
				return []access.Grant{grant}
			}
			return nil
		}})
	if role == anyRule {
		// There is nothing more to bind or write where everything is granted.
		owned = slices.DeleteFunc(owned, func(h ownCapability) bool { return h.requests[0].Group == rbac.APIGroup })
	}
	for _, h := range b.combine(owned, nil) {
		b.link(v, b.capability(h.ability, h.scope), h.how)
		if h.shareable != nil {
			b.link(v, b.capability(h.shareable, h.scope), h.how)
		}
	}
	return v
}

// roleWriting holds the abilities to write roles of one kind despite escalation prevention.
type roleWriting struct {
	kind string
	// rewrite changes a role that exists; author makes one that does not.
	create, rewrite, author *ability
}

func (t *abilities) addRoles() {
	roles, clusterRoles := t.addRoleWriting(snapshot.KindRole, "roles"), t.addRoleWriting(snapshot.KindClusterRole, "clusterroles")
	writeBinding := t.register(ability{requests: requests(write, "rolebindings."+rbac.APIGroup)})
	writeClusterBinding := t.register(ability{requests: requests(write, "clusterrolebindings."+rbac.APIGroup), clusterWide: true})
	t.addBinding(binder{clusterRoles, true}, "clusterroles", t.createClusterRoleBinding, writeClusterBinding)
	t.addBinding(binder{clusterRoles, false}, "clusterroles", t.createRoleBinding, writeBinding)
	t.addBinding(binder{roles, false}, "roles", t.createRoleBinding, writeBinding)
}

func (t *abilities) addRoleWriting(kind, resource string) roleWriting {
	clusterWide := kind == snapshot.KindClusterRole
	onRoles := func(names naming, verbs ...string) *ability {
		return t.register(ability{requests: requests(verbs, resource+"."+rbac.APIGroup), names: names, clusterWide: clusterWide})
	}
	w := roleWriting{kind: kind, create: onRoles(namesLimitRole, "create")}
	w.rewrite = &ability{decisive: clusterWide, linkGains: func(b *builder, from vertex, within scope) { w.widenBound(b, from, within, true) }}
	w.author = &ability{linkGains: func(b *builder, from vertex, within scope) { w.widenBound(b, from, within, false) }}
	t.inOneRequest(onRoles(namesLimitRole, "escalate"), onRoles(namesLimitRole, write...), w.rewrite)
	// A POST has no name when escalate is checked.
	t.inOneRequest(onRoles(namesNotAllowed, "escalate"), w.create, w.author)
	t.inTwoRequests(w.author, onRoles(namesLimitRole, "delete", "deletecollection"), w.rewrite)
	t.inTwoRequests(w.rewrite, w.create, w.author)
	return w
}

// widenBound joins the ability to write a role with being bound to it. existing says whether the
// ability is for roles that exist, or for names that are free.
func (w roleWriting) widenBound(b *builder, from vertex, covered scope, existing bool) {
	isCluster := w.kind == snapshot.KindClusterRole
	if isCluster && existing && covered.role == "" {
		// The permission itself comes from a ClusterRole that is bound cluster-wide.
		b.link(from, adminVertex, widensAnyRole)
		return
	}
	// Any ClusterRole that it can write may take the labels that aggregate it into another.
	aggregates := isCluster && (covered.role == "" || existing == (b.snapshot.Role(snapshot.Ref{Name: covered.role}) != nil))
	for _, binding := range within(b.snapshot.Bindings, covered.namespace, snapshot.InNamespace) {
		if binding.RoleRef.Kind != w.kind {
			continue
		}
		how, role := widensOwnRole, b.snapshot.RoleOf(binding)
		if !fits(covered.role, binding.RoleRef.Name) || existing != (role != nil) {
			if !aggregates || role == nil || len(role.Aggregation) == 0 {
				continue
			}
			how = writesAggregatedRole
		}
		how = how.about(binding.RoleTitle()).relyingOn(binding)
		for _, bound := range binding.Subjects {
			for _, holder := range b.verticesOf(bound.Subject) {
				b.join(from, holder, b.gained(anyRule, binding.Scope()), how)
			}
		}
	}
}

// verticesOf returns the vertices that get what is bound to a subject.
func (b *builder) verticesOf(subject rbac.Subject) []vertex {
	if subject.Kind == rbac.KindNode {
		return []vertex{b.identity(subject, asKubelet)}
	}
	holders := slices.Compact([]vertex{b.identity(subject, withCredential), b.impersonated(subject)})
	if subject == kubelets || subject == rbac.Group(rbac.GroupAuthenticated) {
		holders = append(holders, b.identity(subject, asKubelet))
	}
	return holders
}

// binder is one kind of binding to one kind of role.
type binder struct {
	roleWriting
	clusterWide bool
}

func (t *abilities) addBinding(x binder, roleResource string, createBinding, writeBinding *ability) {
	bind := t.register(ability{requests: requests([]string{"bind"}, roleResource+"."+rbac.APIGroup), names: namesLimitRole, clusterWide: x.clusterWide})
	attach := t.inOneRequest(bind, createBinding, &ability{linkGains: x.bindRoles})
	t.inOneRequest(bind, writeBinding, &ability{linkGains: func(b *builder, from vertex, within scope) {
		for _, binding := range x.bindings(b, within) {
			b.link(from, b.gained(b.snapshot.RoleOf(binding), binding.Scope()), joinsBinding.about(binding.Title()).relyingOn(binding))
		}
	}})

	// Whoever can rewrite a role needs no bind: anyone may bind it while it is empty.
	attachRewritten := t.inTwoRequests(x.rewrite, createBinding, &ability{linkGains: func(b *builder, from vertex, within scope) {
		x.eachRole(b, within, func(_ *snapshot.Role, place rbac.Scope) bool {
			b.link(from, b.gained(anyRule, place), bindsWrittenRole.about(x.kind))
			return x.kind == snapshot.KindRole
		})
	}})
	t.inTwoRequests(x.rewrite, writeBinding, &ability{linkGains: func(b *builder, from vertex, within scope) {
		for _, binding := range x.bindings(b, within) {
			b.link(from, b.gained(anyRule, binding.Scope()), joinsAndWidens.about(binding.Title()).relyingOn(binding))
		}
	}})
	attachAuthored := &ability{linkGains: func(b *builder, from vertex, within scope) {
		if within.role == "" || b.snapshot.Role(x.roleRef(within.namespace, within.role)) == nil {
			b.link(from, b.gained(anyRule, x.place(within)), bindsWrittenRole.about(x.kind))
		}
	}}
	t.inTwoRequests(x.author, attach, attachAuthored)
	t.inTwoRequests(attachRewritten, x.create, attachAuthored)
}

func (x binder) roleRef(namespace, name string) snapshot.Ref {
	if x.kind == snapshot.KindClusterRole {
		namespace = ""
	}
	return snapshot.Ref{Namespace: namespace, Name: name}
}

// place is where a new binding in the scope takes effect.
func (x binder) place(within scope) rbac.Scope {
	switch {
	case x.clusterWide:
		return rbac.ClusterWide
	case within.namespace == "":
		return rbac.EveryNamespace
	default:
		return rbac.InNamespace(within.namespace)
	}
}

// eachRole visits the roles that a scope covers, with where each could be bound, while visit returns true.
func (x binder) eachRole(b *builder, covered scope, visit func(role *snapshot.Role, place rbac.Scope) bool) {
	roles := snapshot.InNamespace(b.snapshot.Roles, "")
	if x.kind == snapshot.KindRole {
		roles = within(b.snapshot.Roles, covered.namespace, snapshot.InNamespace)
	}
	for _, role := range roles {
		place := cmp.Or(rbac.InNamespace(role.Namespace), x.place(covered))
		if role.Kind == x.kind && fits(covered.role, role.Name) && !visit(role, place) {
			return
		}
	}
}

func (x binder) bindRoles(b *builder, from vertex, within scope) {
	// With a choice of ClusterRoles, only the one that allows everything matters.
	if best := (snapshot.Ref{Name: clusterAdminName}); x.kind == snapshot.KindClusterRole && within.role == "" && b.adminRoles[b.snapshot.Role(best)] != nil {
		within.role = best.Name
	}
	x.eachRole(b, within, func(role *snapshot.Role, place rbac.Scope) bool {
		b.link(from, b.gained(role, place), binds.about(role.Title()))
		return true
	})
}

// bindings returns the covered bindings whose roles exist. A binding's roleRef cannot change.
func (x binder) bindings(b *builder, covered scope) []*snapshot.Binding {
	all := within(b.snapshot.Bindings, covered.namespace, snapshot.InNamespace)
	var found []*snapshot.Binding
	for _, binding := range all {
		if (binding.Namespace == "") == x.clusterWide && binding.RoleRef.Kind == x.kind && fits(covered.name, binding.Name) &&
			fits(covered.role, binding.RoleRef.Name) && b.snapshot.RoleOf(binding) != nil {
			found = append(found, binding)
		}
	}
	return found
}
