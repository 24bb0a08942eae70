package infer

import (
	"leastwise/internal/lists"
	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/flow"
	"leastwise/internal/needs/gosource/model"
	"leastwise/internal/rbac"
)

var informerVerbs = []string{"list", "watch"}

// maxReaders is how many clients are looked through to find a cache.
const maxReaders = 6

// way is one way in which a client may serve a read.
type way struct {
	// cache is nil for a request to the API server.
	cache flow.Set
	when  cond.Cond
	// untraced is set if the way is possible only because the client's origin was lost.
	untraced bool
	// redirected is set for a reader of the program's own, which may ask for another object.
	redirected bool
}

// route records a request for one target, as the client's cache makes it or as the client does.
func (in *inference) route(r request, t target) {
	if r = in.where(r, t.when); r.Via == "" {
		in.direct(r, t)
		return
	}
	for _, w := range in.ways(r.scope.Client, t, r.Via) {
		taken := in.where(r, w.when)
		if w.untraced {
			taken = taken.doubted("reads through a client that could not be traced, and that may have another cache or none")
		}
		if w.redirected {
			taken.Namespace, taken.Name = nil, nil
		}
		if w.cache == nil {
			taken.Reason = "live " + r.Reason
			in.direct(taken, t)
			continue
		}
		if r.Via == model.CacheIfAny {
			taken.Reason = "cached " + r.Reason
		}
		in.cached(taken, t, w.cache)
	}
	if t.resource == rbac.Wildcard && r.Via == model.CacheIfAny {
		in.uncachedKinds(r, t)
	}
}

// uncachedKinds records how a read of an unknown kind goes for the kinds that the client does not cache.
func (in *inference) uncachedKinds(r request, unknown target) {
	exempt := in.Union(in.Attribute(r.scope.Client, "uncached"), in.Attribute(in.Made("main"), "disableFor"))
	for _, object := range present(in.Each(present(exempt))) {
		for _, t := range in.kinds.within(object, unknown) {
			in.direct(in.where(r, t.when).doubted("may read a kind that its client does not cache"), t)
		}
	}
}

func (in *inference) ways(client flow.Set, t target, via model.Route) []way {
	return in.waysWithin(client, t, via, maxReaders)
}

func (in *inference) waysWithin(client flow.Set, t target, via model.Route, depth int) []way {
	var ways []way
	for _, definer := range in.Definers(client, "cache") {
		one := flow.Set{definer}
		switch {
		case definer.IsHandle() && depth > 0:
			ways = append(ways, in.only(in.waysThrough(definer, in.Attribute(one, "cache"), in.Attribute(one, "uncached"), t, via, depth), definer.Cond)...)
		case definer.IsAbsent() && via == model.CacheIfAny:
			ways = append(ways, way{when: definer.Cond})
		default:
			if definer.IsHandle() {
				in.Spend(flow.WrappedClients)
			}
			ways = append(ways, in.only(in.untracedWays(t, via, depth), definer.Cond)...)
		}
	}
	return ways
}

func (in *inference) only(ways []way, where cond.Cond) []way {
	for i := range ways {
		ways[i].when = in.Conds.And(ways[i].when, where)
	}
	return lists.Filter(ways, func(w way) bool { return w.when != cond.Never })
}

// waysThrough follows a client to the readers that it was given.
func (in *inference) waysThrough(client flow.Member, readers, exempt flow.Set, t target, via model.Route, depth int) []way {
	var ways []way
	for _, reader := range in.Unwrapped(readers) {
		when := reader.Cond
		reader.Cond = cond.Always
		switch {
		case reader.Kind == flow.Zero && via == model.CacheIfAny:
			ways = append(ways, way{when: when})
		case reader.IsSame(client.Value):
			ways = append(ways, way{cache: flow.Set{reader}, when: when})
		default:
			live := in.bypass(client, exempt, t, via)
			ways = append(ways, in.only([]way{{when: live.May}}, when)...)
			if via == model.CacheIfAny && in.SendsRequests(reader) {
				ways = append(ways, way{when: when, untraced: true, redirected: true})
			}
			ways = append(ways, in.only(in.waysWithin(flow.Set{reader}, t, via, depth-1), in.Conds.And(when, live.MayNot))...)
		}
	}
	return ways
}

// untracedWays is for a client that was injected, or has been through a library. It is most likely
// the manager's, and may be any that the program makes.
func (in *inference) untracedWays(t target, via model.Route, depth int) []way {
	var ways []way
	for _, manager := range in.Made("main") {
		if depth <= 0 {
			break
		}
		one := flow.Set{manager}
		live := in.bypass(manager, in.Attribute(one, "disableFor"), t, via)
		ways = append(ways, in.only([]way{{when: live.May}}, cond.Always)...)
		ways = append(ways, in.only(in.waysWithin(in.Attribute(one, "cache"), t, via, min(depth-1, 1)), live.MayNot)...)
	}
	expected := len(ways) == 0
	for _, cache := range in.Made("namespaces") {
		ways = append(ways, way{cache: flow.Set{cache}, untraced: !expected})
	}
	switch {
	case via == model.CacheIfAny:
		ways = append(ways, way{untraced: len(ways) > 0})
	case len(ways) == 0:
		ways = append(ways, way{cache: in.Unknown()})
	}
	return ways
}

// bypass returns the bounds of the statement that a client with a cache reads a target from the API server.
func (in *inference) bypass(client flow.Member, exempt flow.Set, t target, via model.Route) (live cond.Bounds) {
	if via == model.Cache {
		return cond.Bounds{May: cond.Never, MayNot: cond.Always}
	}
	in.AsMade(client, func() {
		live.May = cond.Never
		for _, object := range in.Each(present(exempt)) {
			live.May = in.Conds.Or(live.May, in.kinds.matches(object, t).May)
		}
		live.MayNot = cond.Always
		if len(exempt) > 0 {
			live.MayNot = in.Lacks(exempt, func(object flow.Member) cond.Cond { return in.kinds.matches(object, t).MayNot })
		}
		cachesAll := in.isOn(in.Attribute(flow.Set{client}, "unstructured"))
		live.May = in.Conds.Or(live.May, in.Conds.And(t.unstructured.May, cachesAll.MayNot))
		live.MayNot = in.Conds.And(live.MayNot, in.Conds.Or(t.unstructured.MayNot, cachesAll.May))
	})
	return live
}

// cached records the informer that serves a request.
func (in *inference) cached(r request, t target, cache flow.Set) {
	if t.resource == rbac.Wildcard {
		t.except = in.kindsWithOwnScopes(r, t, cache)
	}
	r.scope.Client = cache
	scopes := in.cacheScopes(cache, t)
	for _, verb := range informerVerbs {
		u := r.use(verb, t, "")
		u.namespaces, u.unlock, u.indirect = scopes, r.Unlock, r.Via == model.CacheIfAny
		u.Watches = verb == "watch" && r.Via == model.Cache && in.isOwn(u.call)
		u.RuledOut = in.ruledOut(r, u, t)
		in.addScoped(r, u, t)
	}
}

func (in *inference) isOwn(call *flow.Call) bool {
	return len(call.Path) > 0 && in.Workspace.IsOwn(call.Path[len(call.Path)-1].Pos)
}

// kindsWithOwnScopes records how a cache reads each kind that it has options for, for a request
// whose kind is not known. It returns the cluster-wide permissions that are thereby accounted for.
func (in *inference) kindsWithOwnScopes(r request, unknown target, cache flow.Set) []rbac.Permission {
	var accounted []rbac.Permission
	for _, object := range in.Keys(present(in.Attribute(cache, "byObject"))) {
		for _, t := range in.kinds.within(object, unknown) {
			in.cached(in.where(r, t.when).doubted("may read a kind that its cache has options for"), t, cache)
			for _, verb := range informerVerbs {
				accounted = append(accounted, rbac.Permission{Verb: verb, Group: t.group, Resource: t.resource})
			}
		}
	}
	return rbac.NewSet(accounted...).Slice()
}

// cacheScopes returns the namespaces in which a cache lists and watches a target. "" is all of them.
func (in *inference) cacheScopes(cache flow.Set, t target) (scopes flow.Set) {
	if !cache[0].IsHandle() {
		return in.Constant("")
	}
	in.AsMade(cache[0], func() {
		byDefault := in.Attribute(cache, "namespaces")
		entries := in.EntriesFor(in.Attribute(cache, "byObject"), func(key flow.Member) cond.Bounds { return in.kinds.matches(key, t) })
		scopes = in.Map(entries, func(entry flow.Member) flow.Set { return in.entryScopes(flow.Set{entry}, byDefault) })
	})
	// A namespace that cannot be traced is most likely one, and may be all.
	return in.Map(scopes, func(x flow.Member) flow.Set {
		if x.Kind == flow.Unknown || x.Kind == flow.Watched {
			return in.Union(in.Setting(), in.Guard(in.Unknown(), in.Doubt("")))
		}
		return flow.Set{x}
	})
}

// entryScopes returns the namespaces for one kind's options, which may be Zero.
func (in *inference) entryScopes(entry, byDefault flow.Set) flow.Set {
	scopes := in.Map(in.Field(entry, "Namespaces"), func(own flow.Member) flow.Set {
		if own.Kind == flow.Zero {
			return byDefault
		}
		return in.Union(in.Keys(flow.Set{own}), in.Guard(in.Constant(""), in.Empty(flow.Set{own}).May))
	})
	// Where that is all of them, controller-runtime goes by the namespace in a field selector.
	return in.Map(scopes, func(scope flow.Member) flow.Set {
		if !scope.IsEmpty() {
			return flow.Set{scope}
		}
		overriding := in.Stored(in.Each(in.Stored(entry, "Namespaces")), "FieldSelector")
		return in.Map(in.Union(in.Field(entry, "Field"), overriding), in.SelectedNamespace)
	})
}
