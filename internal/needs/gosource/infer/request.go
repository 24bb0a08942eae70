package infer

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/flow"
	"leastwise/internal/needs/gosource/model"
	"leastwise/internal/rbac"
)

// request is one of a call's modelled requests, made by one client.
type request struct {
	model.Request
	scope flow.Scope
	when  cond.Cond
	// severalKinds marks an object that may be of more than one kind.
	severalKinds bool
	// except is as in diag.Gap.
	except []rbac.Permission
}

func (in *inference) modelled(call *flow.Call, modelled *model.Request) {
	if !modelled.Include(call.Package.Module.Version) {
		return
	}
	clients := call.Recv
	if modelled.Client != nil {
		clients = in.Eval(modelled.Client, flow.Scope{Call: call})
	}
	if clients = clients.Filled(); len(clients) == 0 {
		clients = in.Unknown()
	}
	for _, client := range clients {
		one := *call
		if modelled.Client == nil && len(call.Recv) > 0 {
			one.Recv = flow.Set{client}
		}
		r := request{Request: *modelled, scope: flow.Scope{Call: &one, Client: flow.Set{client}}}
		r.Reason = cmp.Or(r.Reason, call.Func.Name())
		switch r.when = in.Conds.And(in.Conds.And(call.Cond, client.Cond), in.applicable(r)); {
		case r.when == cond.Never:
		case r.URL != nil:
			in.urls(r)
		default:
			in.resources(r)
		}
	}
}

// applicable returns when a request's if, unless and where let it be made.
func (in *inference) applicable(r request) cond.Cond {
	when := cond.Always
	if r.If != nil {
		when = in.Whenever(in.Eval(r.If, r.scope).Filled().Filter(func(x flow.Member) bool { return x.Text != cond.False }))
	}
	if r.Unless != nil {
		certain := in.Eval(r.Unless, r.scope).Filled().Filter(func(x flow.Member) bool { return x.Kind == flow.Const || x.Kind == flow.Pointer })
		when = in.Conds.And(when, in.Conds.Not(in.Whenever(certain)))
	}
	if r.Where != nil {
		matching := in.Eval(r.Where, r.scope).Filter(func(x flow.Member) bool { return x.Kind == flow.Const && model.Matches(r.Is, x.Text) })
		when = in.Conds.And(when, in.Whenever(matching))
	}
	return when
}

func (in *inference) resources(r request) {
	if r.Object == nil {
		for _, t := range in.kinds.named(in.Eval(r.Group, r.scope), in.Eval(r.Resource, r.scope)) {
			in.route(r, t)
		}
		return
	}
	objects := in.Eval(r.Object, r.scope).Filter(func(x flow.Member) bool { return x.Kind != flow.Zero || x.Type != nil })
	if len(objects) == 0 {
		objects = in.Unknown()
	}
	for _, object := range objects {
		r.scope.Object = flow.Set{object}
		targets := in.kinds.of(object)
		r.severalKinds = len(targets) > 1
		for _, t := range targets {
			in.route(r, t)
		}
	}
}

// direct records a request that goes straight to the API server.
func (in *inference) direct(r request, t target) {
	if r.when == cond.Never {
		return
	}
	names, namespaces := in.names(in.Eval(r.Name, r.scope)), in.Eval(r.Namespace, r.scope)
	for _, subresource := range in.subresources(r) {
		for _, verb := range in.verbs(r, subresource.text) {
			for _, scope := range in.scopes(t, namespaces, rbac.NamingOf(verb, false).IsCollection()) {
				u := r.use(verb, t, subresource.text)
				u.Scope, u.when = scope.Scope, in.Conds.And(in.Conds.And(u.when, subresource.when), scope.when)
				in.addNamed(r, u, names)
				in.passedOn(r, u)
			}
		}
	}
}

func (in *inference) addNamed(r request, u use, names []choice) {
	if u.Naming().NeedsAnyName() || u.doubt != nil {
		names = anyName
	}
	for _, name := range names {
		named := u
		named.Name, named.when = name.text, in.Conds.And(u.when, name.when)
		if r.severalKinds && name.text != "" {
			// Which name goes with which kind is not known, so a grant for any name will do.
			named.instead = &rbac.Permission{Verb: u.Verb, Group: u.Group, Resource: u.Resource}
		}
		in.addAs(r.scope.Client, named)
	}
}

func (r request) use(verb string, t target, subresource string) use {
	u := use{
		Permission: rbac.Permission{Verb: verb, Group: t.group, Resource: t.resource},
		when:       r.when, outside: r.When, call: r.scope.Call, reason: r.Reason, namespaced: !t.clusterScoped, except: r.except,
	}
	if r.Via == "" {
		u.unlock = r.Unlock
	}
	switch {
	case r.Maybe != "":
		u.doubt = &doubt{kind: diag.GapPossibleRequest, message: r.Maybe}
	case t.group == rbac.Wildcard || t.resource == rbac.Wildcard || subresource == rbac.Wildcard:
		u.doubt = &doubt{kind: diag.GapUnknownKind}
	}
	if subresource == rbac.Wildcard {
		u.Resource = rbac.Wildcard // RBAC has no wildcard for the subresources of one resource
	} else if subresource != "" {
		u.Resource += "/" + subresource
	}
	return u
}

func (in *inference) subresources(r request) []choice {
	var choices []choice
	for _, x := range in.Eval(r.Subresource, r.scope) {
		if first, _, cut := strings.Cut(x.Text, "/"); cut || x.Kind == flow.Const || x.Kind == flow.Zero {
			choices = append(choices, choice{first, x.Cond})
		} else {
			choices = append(choices, choice{rbac.Wildcard, x.Cond})
		}
	}
	if len(choices) == 0 {
		return []choice{{"", cond.Always}}
	}
	return choices
}

func (in *inference) verbs(r request, subresource string) []string {
	if r.VerbsOf != nil {
		var verbs []string
		for _, method := range in.methods(r) {
			verbs = append(verbs, verbOf(method, len(in.Eval(r.Name, r.scope).Filled()) > 0))
		}
		return verbs
	}
	applies := slices.ContainsFunc(in.Eval(r.Applies, r.scope), func(x flow.Member) bool { return strings.Contains(strings.ToLower(x.Text), "apply") })
	if applies && subresource == "" {
		return append(slices.Clip(r.Verbs), "create")
	}
	return r.Verbs
}

// methods returns a request's HTTP methods, in lower case.
func (in *inference) methods(r request) []string {
	var methods []string
	for _, x := range in.Eval(r.VerbsOf, r.scope) {
		if x.Kind != flow.Const {
			return []string{"get", "post", "put", "patch", "delete"}
		}
		methods = append(methods, strings.ToLower(x.Text))
	}
	return methods
}

// verbOf returns the verb that the API server takes an HTTP method for.
func verbOf(method string, named bool) string {
	switch {
	case method == "post":
		return "create"
	case method == "put":
		return "update"
	case method == "delete" && !named:
		return "deletecollection"
	case (method == "get" || method == "head") && !named:
		return "list"
	case method == "head":
		return "get"
	default:
		return method
	}
}
