package narrow

import (
	"slices"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Offer is a built-in role that grants all that a subject must keep of a binding, and nothing that it lacks today.
type Offer struct {
	Subject rbac.Subject
	// Replaces is the binding that the subject would leave.
	Replaces *snapshot.Binding
	Role     *snapshot.Role
	// Bindings are the new ones: one for the cluster, or one for each namespace.
	Bindings []*snapshot.Meta
}

// offerBuiltInRoles is for people only. A program's role should follow its code.
func (sp *subjectPlanner) offerBuiltInRoles() {
	if !sp.subject.IsPeople() || len(sp.options.Only) > 0 {
		return
	}
	held, public := sp.authorizer.Unconditional(sp.subject.User()), sp.publicPermissions()
	for _, sb := range sp.subjectBindings {
		granted := sp.authorizer.Granted(sb.attachment)
		needed := sp.authorizer.WithoutInert(granted.Intersect(sp.keep)).Difference(public)
		if !sb.loses || needed.IsEmpty() {
			continue
		}
		scopes := needed.Areas()
		if len(scopes) > maxNamespaces || slices.Contains(scopes, rbac.ClusterWide) || slices.Contains(scopes, rbac.NonResource) {
			scopes = []rbac.Scope{rbac.ClusterWide}
		}
		for _, name := range snapshot.UserFacingRoles() {
			role := sp.snapshot.Role(snapshot.Ref{Name: name})
			if role == nil || !role.BuiltIn {
				continue
			}
			offered := sp.authorizer.WithoutInert(rbac.Union(lists.Map(scopes, sp.authorizer.RoleSet(role).In)...))
			if offered.ContainsAll(needed) && held.ContainsAll(offered) && !offered.ContainsAll(granted) {
				sp.plan.Offers = append(sp.plan.Offers, Offer{sp.subject, sb.binding, role, lists.Map(scopes, bindingIn)})
				break
			}
		}
	}
}

// publicPermissions returns what Kubernetes gives to everyone who has signed in.
func (p *planner) publicPermissions() rbac.Set {
	return rbac.Union(lists.Map(p.authorizer.AttachedTo(rbac.Group(rbac.GroupAuthenticated)), p.authorizer.GrantedByDefault)...)
}

func bindingIn(scope rbac.Scope) *snapshot.Meta {
	if scope == rbac.ClusterWide {
		return &snapshot.Meta{Kind: snapshot.KindClusterRoleBinding}
	}
	return &snapshot.Meta{Kind: snapshot.KindRoleBinding, Namespace: scope.Namespace()}
}

// nameOffers comes last, so that an offer changes no name in the plan.
func (p *planner) nameOffers() {
	for _, offer := range p.plan.Offers {
		for _, binding := range offer.Bindings {
			binding.Name = p.freeName(binding, []string{slug(offer.Subject.Name) + "-" + offer.Role.Name})
		}
	}
}
