package applied

import (
	"cmp"
	"fmt"
	"slices"

	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// The server lets a subject write a role if it holds all that the role grants, or has escalate. For a
// binding it is the same with bind. Holding is the first choice, because escalate lets the subject grant
// itself anything.

const dryRunFirst condition = "a dry run comes before the first apply, as in Flux"

func (r *resolver) addGrantChecks() {
	// One aggregating ClusterRole takes escalate on all, and then holding the others' rules is needless.
	escalates := r.install.Tool != needs.KustomizeController && slices.ContainsFunc(r.objects, func(o *object) bool { return r.aggregates(o) && len(o.when) == 0 })
	for _, o := range r.objects {
		switch {
		case r.aggregates(o):
			r.needToCreate(o, o.because(o.Title()+" has an aggregationRule, which counts as every permission"), "escalate")
		case isRole(o.InstalledObject) && o.isWritten():
			r.addRole(o, escalates && o.Kind == snapshot.KindClusterRole && (!r.known || r.holds(o.unnamed("escalate")) || !r.holds(o.named("escalate"))))
		case o.Binds != nil:
			r.addBinding(o)
		}
	}
}

// aggregates includes a role that replaces one with an aggregationRule.
func (r *resolver) aggregates(o *object) bool {
	if !o.is(rbac.APIGroup, snapshot.KindClusterRole) || !o.isWritten() {
		return false
	}
	old := r.snapshot.Role(snapshot.Ref{Name: o.Name})
	return o.Aggregates || old != nil && len(old.Aggregation) > 0
}

func (r *resolver) addRole(o *object, escalates bool) {
	granted := permissionsOf(o.Rules, o.target.Scope)
	if escalates || r.holds(o.named("escalate")) && !r.canKeepHolding(granted) {
		r.needToCreate(o, o.because("writes "+o.Title()+" without holding what it grants"), "escalate")
		return
	}
	r.needToHold(o.because("must hold what "+o.Title()+" grants, or have escalate"), granted)
}

func (r *resolver) addBinding(o *object) {
	scope, title := o.target.Scope, o.Binds.Kind+" "+o.Binds.Name
	bind := rbac.Permission{Verb: "bind", Group: rbac.APIGroup, Resource: "clusterroles", Scope: scope, Name: o.Binds.Name}
	ref := snapshot.Ref{Name: o.Binds.Name}
	if o.Binds.Kind == snapshot.KindRole {
		bind.Resource, ref.Namespace = "roles", o.namespace()
	}
	own := r.find(rbac.APIGroup, o.Binds.Kind, ref)
	existing := r.snapshot.Role(ref)
	var rules []rbac.Rule
	switch {
	case own != nil && !r.aggregates(own):
		rules = own.Rules
	case existing != nil:
		rules = rulesOf(existing)
	}
	if own != nil && own.target.Name == "" {
		bind.Name = ""
	}
	granted := permissionsOf(rules, scope)
	isNew := own != nil && (existing == nil || !existing.Live && !existing.BuiltIn)
	isOpen := own != nil && r.aggregates(own) || own == nil && (existing == nil || len(existing.Aggregation) > 0)
	switch {
	case isNew && !r.createdBefore(own, o):
		r.need(o.because(fmt.Sprintf("%s does not exist yet when %s is first %s", title, o.Title(), r.firstWrite())), bind)
	case isOpen:
		r.bindOpenRole(o, bind, existing != nil, granted)
	// A RoleBinding grants no URL, but the server wants them held, and only a ClusterRoleBinding shows that.
	case r.holds(bind) && !r.canKeepHolding(granted), scope != rbac.ClusterWide && slices.ContainsFunc(rules, hasURLs) && (r.holds(bind) || !r.holds(granted...)):
		r.need(o.because(o.Title()+" binds "+title), bind)
	default:
		r.needToHold(o.because(fmt.Sprintf("must hold what %s grants, or have bind on %s", o.Title(), title)), granted)
		if scope != rbac.ClusterWide {
			r.keepURLs(o, rules)
		}
		if isNew && r.install.Tool == needs.Kubectl && own.Kind == snapshot.KindRole {
			r.need(o.because(title+" does not exist yet when "+o.Title()+" is tried").only(dryRunFirst), bind)
		}
	}
}

// bindOpenRole is for a role that may grant more than is known: an aggregated one, or one that is not in
// the input. Only bind is sure to be enough.
func (r *resolver) bindOpenRole(o *object, bind rbac.Permission, inInput bool, known []rbac.Permission) {
	title := o.Binds.Kind + " " + o.Binds.Name
	why := o.because(o.Title() + " binds " + title)
	if !r.known || r.holds(bind) || inInput && !r.holds(known...) {
		r.need(why, bind)
		return
	}
	if inInput {
		r.needToHold(o.because(fmt.Sprintf("must hold what %s grants, or have bind on %s", o.Title(), title)), known)
	} else {
		r.need(why.only(condition("it does not hold all that "+title+" grants")), bind)
	}
	r.keep("it binds "+title+" without bind, so it must hold whatever that role grants in the cluster", o.Position, everythingIn(o.target.Scope)...)
}

func (r *resolver) firstWrite() string {
	if r.install.Tool == needs.KustomizeController {
		return "tried in a dry run"
	}
	return "created"
}

// canKeepHolding reports whether the subject holds the permissions, in a way that fix can narrow. It
// cannot narrow a Role to a rule that allows no request.
func (r *resolver) canKeepHolding(permissions []rbac.Permission) bool {
	return r.holds(permissions...) && !slices.ContainsFunc(permissions, r.snapshot.Catalog.Inert)
}

func (r *resolver) needToHold(why cause, permissions []rbac.Permission) {
	r.need(why, permissions...)
	for _, p := range lists.Filter(permissions, r.snapshot.Catalog.Inert) {
		const reason = "it must hold a rule on a cluster-scoped resource in order to write that rule into a namespace"
		if everywhere := p.In(rbac.ClusterWide); r.holds(everywhere) {
			r.keep(reason, why.at, everywhere)
		} else if r.holds(p) {
			r.keep(reason, why.at, everythingIn(p.Scope)...)
		}
	}
}

// keepURLs is for a subject that holds a ClusterRole's other rules. It may hold the URLs through a
// RoleBinding, which a Role could not replace.
func (r *resolver) keepURLs(o *object, rules []rbac.Rule) {
	if withURLs := lists.Filter(rules, hasURLs); len(withURLs) > 0 {
		r.keep("it binds a ClusterRole with URLs without bind, so it must hold those URLs too", o.Position,
			slices.Concat(everythingIn(o.target.Scope), permissionsOf(withURLs, rbac.ClusterWide))...)
	}
}

// find returns the last definition of an object, which is the one that counts.
func (r *resolver) find(group, kind string, ref snapshot.Ref) *object {
	for _, o := range slices.Backward(r.objects) {
		if o.is(group, kind) && o.isWritten() && o.Name == ref.Name && o.namespace() == ref.Namespace {
			return o
		}
	}
	return nil
}

// createdBefore reports whether a first install has created a role or a policy when it gets to its binding.
func (r *resolver) createdBefore(bound, binding *object) bool {
	switch {
	case r.install.Tool == needs.KustomizeController:
		return r.stage(bound) < r.stage(binding)
	case r.install.Tool == needs.Kubectl:
		return bound.order < binding.order || bound.Sorted && binding.Sorted
	case bound.Hook == nil:
		return binding.Hook == nil || !slices.Contains(binding.Hook.Events, "pre-install") && !slices.Contains(binding.Hook.Events, "post-delete")
	case binding.Hook == nil:
		return false
	}
	// Hooks run by weight, then by name, and then by kind. A hook may be deleted after its event.
	inEveryEvent := !slices.ContainsFunc(binding.Hook.Events, func(event string) bool { return !slices.Contains(bound.Hook.Events, event) })
	return inEveryEvent && cmp.Or(cmp.Compare(bound.Hook.Weight, binding.Hook.Weight), cmp.Compare(bound.Name, binding.Name)) <= 0
}

func hasURLs(rule rbac.Rule) bool { return len(rule.NonResourceURLs) > 0 }

func rulesOf(role *snapshot.Role) []rbac.Rule {
	return lists.Map(role.Rules, func(rule snapshot.Rule) rbac.Rule { return rule.Rule })
}

func permissionsOf(rules []rbac.Rule, scope rbac.Scope) []rbac.Permission {
	var permissions []rbac.Permission
	for i := range rules {
		permissions = append(permissions, rules[i].Permissions(scope)...)
	}
	return permissions
}
