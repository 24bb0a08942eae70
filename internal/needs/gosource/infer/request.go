package infer

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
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
	doubt *needs.Doubt
	// severalKinds marks an object that may be of more than one kind.
	severalKinds bool
}

// where returns r as it is where a condition holds too.
func (in *inference) where(r request, c cond.Cond) request {
	r.when = in.Conds.And(r.when, c)
	return r
}

func (r request) doubted(message string) request {
	if r.doubt == nil {
		r.doubt = &needs.Doubt{Kind: diag.GapPossibleRequest, Message: message}
	}
	return r
}

func (in *inference) modelled(call *flow.Call, modelled *model.Request) {
	if !modelled.Include(call.Package.Module.Version) {
		return
	}
	clients := call.Recv
	if modelled.Client != nil {
		clients = in.Unwrapped(in.Eval(modelled.Client, flow.Scope{Call: call}))
	}
	// A nil pointer with a type may still be called.
	if clients = clients.Filled(); len(clients) == 0 {
		clients = in.Unknown()
	}
	for _, client := range clients {
		one, when := *call, client.Cond
		client.Cond = cond.Always
		if modelled.Client == nil && len(call.Recv) > 0 {
			one.Recv = flow.Set{client}
		}
		r := request{Request: *modelled, scope: flow.Scope{Call: &one, Client: flow.Set{client}}, when: call.Cond}
		r.Reason = cmp.Or(r.Reason, call.Func.Name())
		if r.Maybe != "" {
			r = r.doubted(r.Maybe)
		}
		switch r = in.where(in.where(r, when), in.applicable(r)); {
		case r.when == cond.Never:
		case r.URL != nil:
			in.urls(r)
		default:
			in.resources(r)
		}
	}
}

// applicable returns when a request's if, unless and where may let it be made.
func (in *inference) applicable(r request) cond.Cond {
	when := cond.Always
	if r.If != nil {
		when = in.isOn(in.Eval(r.If, r.scope)).May
	}
	if r.Unless != nil {
		when = in.Conds.And(when, in.isOn(in.Eval(r.Unless, r.scope)).MayNot)
	}
	if r.Assumption != "" {
		when = in.Conds.And(when, in.Doubt(r.Assumption))
	}
	if r.Where == nil {
		return when
	}
	return in.Conds.And(when, in.Whenever(in.Map(in.Eval(r.Where, r.scope), func(x flow.Member) flow.Set {
		switch known := x.Kind == flow.Const || x.Kind == flow.Zero || x.Kind == flow.Func; {
		case r.IsNot != nil && known && model.Matches(r.IsNot, x.Name()), r.IsNot == nil && known && !model.Matches(r.Is, x.Name()):
			return nil
		case r.IsNot != nil || known:
			return flow.Set{x}
		case r.Maybe != "":
			return nil // A model that only suspects the request has another for values that are not known.
		default:
			return in.Guard(flow.Set{x}, in.Doubt(""))
		}
	})))
}

// isOn returns the bounds of the statement that a value is true or, if it is no boolean, set.
func (in *inference) isOn(s flow.Set) cond.Bounds {
	if len(s) == 0 {
		return cond.Bounds{May: unexpected(in.Machine, cond.Always), MayNot: cond.Always}
	}
	on := cond.Bounds{May: cond.Never, MayNot: cond.Never}
	for _, x := range in.Dereference(s) {
		one := flow.Set{x}
		b := in.Unset(one).Not()
		if flow.IsBoolean(x) {
			b = in.Truth(one)
		}
		if x.IsAmbient() {
			b.May = cond.Never
		}
		on = cond.Bounds{May: in.Conds.Or(on.May, b.May), MayNot: in.Conds.Or(on.MayNot, b.MayNot)}
	}
	return on
}

func (in *inference) resources(r request) {
	if r.Object == nil {
		for _, t := range in.kinds.named(in.groups(r), in.Eval(r.Resource, r.scope)) {
			in.route(r, t)
		}
		return
	}
	// A nil pointer to an object still has a kind.
	objects := in.Eval(r.Object, r.scope).Filter(func(x flow.Member) bool { return x.Kind != flow.Zero || x.HasConcreteType() && !isDescriptor(x.Type) })
	if len(objects) == 0 {
		objects = in.Unknown()
	}
	for _, object := range objects.Filter(func(x flow.Member) bool { return !x.IsForwarded() }) {
		targets := in.kinds.of(object)
		object.Cond = cond.Always
		r.scope.Object, r.severalKinds = flow.Set{object}, len(targets) > 1
		for _, t := range targets {
			in.route(r, t)
		}
	}
}

// groups returns a request's API groups, which a path before the resource replaces.
func (in *inference) groups(r request) flow.Set {
	groups := in.Eval(r.Group, r.scope)
	if r.Group == nil || r.Group.Op != model.Text {
		// A configuration that the program has not given a group makes no client.
		groups = in.Map(groups, func(x flow.Member) flow.Set {
			switch {
			case x.IsAmbient():
				return nil
			case x.IsAbsent():
				return in.Unknown()
			default:
				return flow.Set{x}
			}
		})
	}
	if r.Prefix == nil {
		return groups
	}
	return in.Map(in.Eval(r.Prefix, r.scope), func(prefix flow.Member) flow.Set {
		segments := strings.Split(strings.Trim(prefix.Prefix(), "/"), "/")
		group, rest, isAPI := splitAPIPath(segments)
		switch {
		case prefix.Kind == flow.Zero && len(groups) > 0:
			return groups
		case isAPI && len(rest) == 0:
			return in.Constant(group)
		default:
			return in.Unknown()
		}
	})
}

// direct records a request that goes straight to the API server.
func (in *inference) direct(r request, t target) {
	if r.when == cond.Never {
		return
	}
	names, namespaces := in.Eval(r.Name, r.scope), in.namespaces(r, t)
	for _, subresource := range in.subresources(r) {
		for _, verb := range in.verbs(r, names) {
			u := r.use(verb.text, t, subresource.text)
			u.when = in.Conds.And(u.when, in.Conds.And(subresource.when, verb.when))
			naming := rbac.NamingOf(u.Verb, subresource.text != "")
			if u.namespaces = namespaces; !naming.IsCollection() {
				u.namespaces, r.Mapped = ofOneObject(namespaces), r.Mapped || len(namespaces.Filled()) < len(namespaces)
			}
			if !naming.NeedsAnyName() {
				u.names = in.names(names, naming)
			}
			if r.severalKinds && len(u.names) > 0 && in.Conds.Rows(t.when) == cond.Always {
				// Which name goes with which kind is not known, so a grant for any name will do.
				u.Instead = &rbac.Permission{Verb: u.Verb, Group: u.Group, Resource: u.Resource}
			}
			if subresource.text == "status" && u.Outside == nil && in.mayLeaveStatus(r, u, t) {
				u.Outside = &needs.Condition{Kind: needs.OnOther, Name: "it changes the status of such an object"}
			}
			u.RuledOut, u.Watches = in.ruledOut(r, u, t), u.Verb == "watch" && in.isOwn(u.call)
			in.addScoped(r, u, t)
			in.followUps(r, u, t)
		}
	}
}

func (r request) use(verb string, t target, subresource string) use {
	u := use{
		Request: needs.Request{Verb: verb, Group: t.group, Resource: t.resource, ClusterScoped: t.scope == clusterScoped,
			GuessedPlural: t.guessedPlural, Reach: t.reach(), Outside: r.When, Doubt: r.doubt},
		when: r.when, call: r.scope.Call, reason: r.Reason, onlyIdentity: r.OnlyIdentity,
	}
	u.onManifest = r.Object != nil && (r.Object.Op == model.Root && r.Object.Name == "unknown" || r.Object.Op == model.Field ||
		slices.ContainsFunc(r.scope.Object, isUnstructured))
	if verb == rbac.Wildcard {
		u.CustomUnder = nil // It is no request for one kind.
	}
	if r.Via == "" {
		u.unlock = r.Unlock
	}
	if t.group == rbac.Wildcard || t.resource == rbac.Wildcard || subresource == rbac.Wildcard {
		u = u.doubted(diag.GapUnknownKind, "")
	}
	if subresource == rbac.Wildcard {
		u.Resource = rbac.Wildcard // RBAC has no wildcard for the subresources of one resource
	} else if subresource != "" {
		u.Resource += "/" + subresource
	}
	return u
}

// choice is a verb or subresource that a request may have, and when.
type choice struct {
	text string
	when cond.Cond
}

func (in *inference) subresources(r request) []choice {
	choices := lists.Map(in.Eval(r.Subresource, r.scope), func(x flow.Member) choice {
		if first, _, cut := strings.Cut(strings.TrimPrefix(x.Prefix(), "/"), "/"); cut || x.Kind == flow.Const || x.Kind == flow.Zero {
			return choice{first, x.Cond}
		}
		return choice{rbac.Wildcard, x.Cond}
	})
	if len(choices) == 0 {
		return []choice{{"", cond.Always}}
	}
	return choices
}

func (in *inference) verbs(r request, names flow.Set) []choice {
	if r.VerbsOf == nil {
		return lists.Map(r.Verbs, func(verb string) choice { return choice{verb, cond.Always} })
	}
	// Request.Name refuses an empty name, so only a request that lacks the call has none.
	named, unnamed := in.Whenever(names.Filter(func(x flow.Member) bool { return !x.IsAbsent() })), in.Whenever(names.Filter(flow.Member.IsAbsent))
	if len(names) == 0 {
		unnamed = cond.Always
	}
	var verbs []choice
	for _, method := range in.methods(r) {
		plain := unnamed
		if method == "get" {
			watches := in.watches(r)
			verbs = append(verbs, choice{"watch", in.Conds.And(unnamed, watches)})
			if watches == cond.Always {
				plain = unexpected(in.Machine, unnamed)
			}
		}
		verbs = append(verbs, choice{verbOf(method, true), named}, choice{verbOf(method, false), plain})
	}
	return verbs
}

// watches returns when a request's parameters may make it a watch.
func (in *inference) watches(r request) cond.Cond {
	return in.Whenever(in.Map(present(in.Eval(r.Watch, r.scope)), func(x flow.Member) flow.Set {
		switch {
		case x.Kind != flow.Const:
			return in.Guard(flow.Set{x}, in.Doubt(""))
		case x.Text == "watch" || x.Text == cond.True:
			return flow.Set{x}
		default:
			return nil
		}
	}))
}

// methods returns a request's HTTP methods, in lower case.
func (in *inference) methods(r request) []string {
	given := in.Eval(r.VerbsOf, r.scope)
	if len(given) == 0 || len(given.Filter(isConst)) < len(given) {
		return []string{"get", "post", "put", "patch", "delete"}
	}
	return lists.Map(given, func(x flow.Member) string { return cmp.Or(strings.ToLower(x.Text), "get") })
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
