package infer

import (
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/flow"
	"leastwise/internal/needs/gosource/model"
	"leastwise/internal/rbac"
)

var informerVerbs = []string{"list", "watch"}

// route records a request for one target, as the client's cache makes it or as the client does.
func (in *inference) route(r request, t target) {
	if r.when = in.Conds.And(r.when, t.when); r.Via == "" {
		in.direct(r, t)
		return
	}
	client, exempt := r.scope.Client, in.Attribute(r.scope.Client, "uncached")
	traced := len(in.Attribute(client, "config")) > 0 || len(in.Attribute(client, "cache")) > 0
	if !traced {
		// It was injected, or has been through a library. It is most likely the manager's.
		client, exempt = in.managers, in.Attribute(in.managers, "disableFor")
	}
	caches := in.Attribute(client, "cache").Filled()
	if len(caches) == 0 && (r.Via == model.Cache || !traced) {
		caches = in.Unknown()
	}
	if r.Via == model.Cache {
		in.cached(r, t, caches)
		return
	}
	live := cond.Always
	if len(caches) > 0 {
		live = in.bypass(client, exempt, t)
	}
	if traced && caches.SharesCell(client[0]) {
		live = cond.Never // it is the cache itself
	}
	cached := r
	cached.when, cached.Reason = in.Conds.And(r.when, in.Conds.Not(live)), "cached "+r.Reason
	in.cached(cached, t, caches)
	if !traced {
		cached.Maybe = "reads through a client that could not be traced, and that may have no cache"
		in.direct(cached, t)
	}
	r.when, r.Reason = in.Conds.And(r.when, live), "live "+r.Reason
	if t.resource == rbac.Wildcard && len(caches) == 1 && r.when != cond.Never {
		// Confining a kind says where the program uses it, so that is taken to hold here too.
		r.except = in.confinedKinds(r, caches, r.Verbs)
	}
	in.direct(r, t)
}

// bypass returns when a client with a cache reads a target from the API server all the same.
func (in *inference) bypass(client, exempt flow.Set, t target) cond.Cond {
	live := in.Whenever(exempt.Filter(func(x flow.Member) bool { return in.kinds.matches(x, t) }))
	if t.unstructured {
		cached := in.Attribute(client, "unstructured").Filter(func(x flow.Member) bool { return x.Text == cond.True })
		live = in.Conds.Or(live, in.Conds.Not(in.Whenever(cached)))
	}
	return live
}

// cached records the informer that serves a request.
func (in *inference) cached(r request, t target, caches flow.Set) {
	for _, cache := range caches {
		one := flow.Set{cache}
		scopes, certain := in.cacheScopes(one, t)
		if t.resource == rbac.Wildcard {
			r.except = in.confinedKinds(r, one, informerVerbs)
		}
		for _, verb := range informerVerbs {
			u := r.use(verb, t, "")
			u.when, u.unlock, u.indirect = in.Conds.And(u.when, cache.Cond), r.Unlock, r.Via == model.CacheIfAny
			for _, scope := range scopes {
				scoped := u
				scoped.Scope, scoped.when = scope.Scope, in.Conds.And(u.when, scope.when)
				in.addAs(one, scoped)
			}
			if !certain && u.doubt == nil {
				u.doubt = &doubt{kind: diag.GapUnknownScope, message: "the namespaces of its cache could not be worked out, and may be all of them"}
				in.addAs(one, u)
			}
		}
	}
}

// cacheScopes returns where a cache lists and watches a target. Namespaces that cannot be traced
// count as one known at run time, and make the answer uncertain.
func (in *inference) cacheScopes(cache flow.Set, t target) (scopes []place, certain bool) {
	entries := in.EntriesFor(in.Attribute(cache, "byObject"), func(x flow.Member) bool { return in.kinds.matches(x, t) })
	own := in.Keys(in.Field(entries, "Namespaces")).Filter(func(x flow.Member) bool { return x.Kind != flow.Zero })
	if len(own) == 0 {
		own = in.Map(in.Field(entries, "Field"), in.selectedNamespace)
	}
	byDefault := in.Guard(in.Attribute(cache, "namespaces"), in.Conds.Not(in.Whenever(own)))
	certain = true
	namespaces := in.Map(in.Union(own, byDefault), func(x flow.Member) flow.Set {
		if x.Kind != flow.Unknown && x.Kind != flow.Watched {
			return flow.Set{x}
		}
		certain = t.clusterScoped
		return in.Setting()
	})
	return in.scopes(t, namespaces, true), certain
}

// selectedNamespace returns the namespace that a field selector asks for. controller-runtime then
// lists and watches only there.
func (in *inference) selectedNamespace(selector flow.Member) flow.Set {
	rest, ok := strings.CutPrefix(selector.Text, "metadata.namespace=")
	switch {
	case !ok:
		return nil
	case selector.Kind == flow.Const:
		namespace, _, _ := strings.Cut(strings.TrimPrefix(rest, "="), ",")
		return in.Constant(namespace).Filled()
	default:
		return in.Setting()
	}
}

// confinedKinds records how a cache would read each kind that it confines, for a request whose kind
// is not known. It returns the cluster-wide permissions that the request therefore does not take.
func (in *inference) confinedKinds(r request, cache flow.Set, verbs []string) []rbac.Permission {
	var never []rbac.Permission
	r.Maybe, r.except = "may read a kind that its cache confines", nil
	for _, object := range in.Keys(in.Attribute(cache, "byObject")) {
		for _, t := range in.kinds.of(object) {
			scopes, certain := in.cacheScopes(cache, t)
			if !certain || slices.ContainsFunc(scopes, func(scope place) bool { return scope.Scope == rbac.ClusterWide && scope.when != cond.Never }) || t.resource == rbac.Wildcard {
				continue
			}
			in.cached(r, t, cache)
			for _, verb := range verbs {
				never = append(never, rbac.Permission{Verb: verb, Group: t.group, Resource: t.resource})
			}
		}
	}
	return never
}
