package infer

import (
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/gosource/flow"
	"leastwise/internal/needs/gosource/model"
	"leastwise/internal/rbac"
)

// maxNames is how many names one call may have before it counts as a request for every name.
const maxNames = 24

// namespaces returns the values that a request's namespace may have.
func (in *inference) namespaces(r request, t target) flow.Set {
	if r.Namespace == nil || t.scope == clusterScoped {
		return nil
	}
	namespaces := in.Map(in.UnlessDecoded(in.Eval(r.Namespace, r.scope)), in.fetchedFrom)
	if len(namespaces) == 0 {
		namespaces = in.Unknown()
	}
	if r.IfNoNamespace == "" {
		return namespaces
	}
	missing := in.Unset(namespaces.Filter(func(x flow.Member) bool { return x.Kind != flow.Symbol })).May
	if len(namespaces.Filled()) > 0 {
		missing = unexpected(in.Machine, missing)
	}
	for _, object := range in.Eval(r.Body, r.scope) {
		if targets := in.kinds.of(object); !slices.ContainsFunc(targets, func(t target) bool { return t.scope != clusterScoped }) {
			missing = in.Conds.Or(missing, object.Cond)
			if len(in.Eval(r.Body, r.scope)) == 1 {
				namespaces = namespaces.Filter(isExact)
			}
		}
	}
	return in.Union(namespaces.Filled(), in.Guard(in.Constant(r.IfNoNamespace), missing))
}

// fetchedFrom replaces the namespace of an object that a cache served with the cache's namespaces.
func (in *inference) fetchedFrom(namespace flow.Member) flow.Set {
	client, object := in.Reader(namespace)
	if client == nil {
		return flow.Set{namespace}
	}
	found, known := in.fetched[namespace.Value]
	if known {
		return found
	}
	for _, t := range in.kinds.of(object[0]) {
		for _, w := range in.ways(client, t, model.CacheIfAny) {
			scopes := in.Watched()
			if w.cache != nil && t.scope == namespaced {
				scopes = in.Map(in.cacheScopes(w.cache, t), func(x flow.Member) flow.Set {
					if x.IsEmpty() {
						return in.Watched()
					}
					return flow.Set{x}
				})
			}
			found = in.Union(found, in.Guard(scopes, w.when))
		}
	}
	in.fetched[namespace.Value] = found
	return found
}

// ofOneObject leaves out the empty namespace, with which a client refuses to send a request for one
// object of a kind that has namespaces.
func ofOneObject(namespaces flow.Set) flow.Set {
	if filled := namespaces.Filled(); len(filled) > 0 {
		return filled
	}
	return namespaces
}

// names returns the values of a request's name, or nil for every name.
func (in *inference) names(values flow.Set, naming rbac.Naming) flow.Set {
	if !naming.IsCollection() {
		values = values.Filled()
	}
	if len(values.Filter(isExact)) > maxNames {
		in.Spend(flow.ManyNames)
		return nil
	}
	return values
}

// addScoped records a use, and that it may be cluster-wide if its kind turns out to have no namespaces.
func (in *inference) addScoped(r request, u use, t target) {
	in.addAs(r.scope.Client, u)
	if t.scope != unknownScope || !r.Mapped && r.Via == "" || len(u.namespaces.Filled()) == 0 {
		return
	}
	u.Doubt = &needs.Doubt{Kind: diag.GapUnknownScope, Message: "its kind may have no namespaces, and no CRD in the input says so"}
	u.namespaces, u.Only, u.Watches = nil, diag.ClusterScopedResources, false
	in.addAs(r.scope.Client, u)
}
