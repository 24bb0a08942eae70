package infer

import (
	"maps"
	"slices"
	"strings"

	"leastwise/internal/needs"
	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/flow"
	"leastwise/internal/rbac"
)

// maxNames is how many names one call may have before its need is for every name.
const maxNames = 8

// choice is a name or subresource that a request may have, and when.
type choice struct {
	text string
	when cond.Cond
}

// place is a scope that a request may have, and when.
type place struct {
	rbac.Scope
	when cond.Cond
}

var (
	clusterWide = []place{{rbac.ClusterWide, cond.Always}}
	anyName     = []choice{{"", cond.Always}}
)

// scopes returns the scopes that a request takes, given the values of its namespace. An empty one
// means every namespace for a collection; for one object, it is a value that the call never gets.
func (in *inference) scopes(t target, namespaces flow.Set, collection bool) []place {
	filled := namespaces.Filled()
	if t.clusterScoped || len(filled) == 0 {
		return clusterWide
	}
	var choices []place
	for _, x := range filled {
		if x.Text == "default" && slices.ContainsFunc(filled, isReadInPod) {
			continue // the fallback for running outside a pod
		}
		if !collection && len(filled) < len(namespaces) && !in.Conds.HoldsByDefault(in.Whenever(filled)) {
			x.Cond = cond.Always
		}
		choices = append(choices, place{namespaceOf(x), x.Cond})
	}
	if !collection {
		return choices
	}
	wide := in.Conds.Not(in.Whenever(filled))
	for _, x := range namespaces {
		if x.Kind == flow.Const && x.Text == "" {
			wide = in.Conds.Or(wide, x.Cond)
		} else if mayMeanEverywhere(x.Switch) {
			wide = in.Conds.Or(wide, in.Conds.And(x.Cond, in.Conds.Is(x.Switch, cond.Unset)))
		}
	}
	return append(choices, place{rbac.ClusterWide, wide})
}

func isReadInPod(x flow.Member) bool {
	return x.Kind == flow.Setting && (x.Switch == nil && x.Text == "" || x.Switch != nil && x.Switch.Kind == needs.OnEnvironment)
}

// mayMeanEverywhere recognises the convention that an empty WATCH_NAMESPACE is every namespace.
// Other variables that are used without a test are taken to be set.
func mayMeanEverywhere(s *cond.Switch) bool {
	return s != nil && s.Kind == needs.OnEnvironment && strings.Contains(s.Name, "WATCH")
}

func namespaceOf(x flow.Member) rbac.Scope {
	switch x.Kind {
	case flow.Const:
		return rbac.InNamespace(x.Text)
	case flow.Setting:
		return rbac.RunTimeNamespace
	case flow.Watched:
		return rbac.WatchedNamespaces
	default:
		return rbac.ClusterWide
	}
}

// names returns the resourceNames that a request takes. "" is every name.
func (in *inference) names(values flow.Set) []choice {
	filled := values.Filled()
	open := in.Whenever(filled.Filter(func(x flow.Member) bool { return x.Kind != flow.Const }))
	if len(filled) > maxNames || in.Conds.HoldsByDefault(open) {
		return anyName
	}
	choices := []choice{{"", in.Conds.Or(open, in.Conds.Not(in.Whenever(filled)))}}
	for _, x := range filled {
		if x.Kind == flow.Const {
			choices = append(choices, choice{x.Text, x.Cond})
		}
	}
	return choices
}

// resolveWatched gives each request about a watched object the scope of the program's watches.
func (in *inference) resolveWatched() {
	anyKind := in.watchedScopes()
	uses := in.uses
	in.uses = nil
	for _, u := range uses {
		if u.Scope != rbac.WatchedNamespaces {
			in.add(u)
			continue
		}
		scopes := anyKind
		// An object is read before it is updated, so it is somewhere that its kind is read.
		if u.Verb == "update" && !u.indirect && u.doubt == nil && u.outside == nil {
			if read := in.readScopes(uses, u); len(read) > 0 {
				scopes = read
			}
		}
		for _, namespace := range slices.SortedFunc(maps.Keys(scopes), rbac.Scope.Compare) {
			scoped := u
			scoped.Scope, scoped.when = namespace, in.Conds.And(u.when, scopes[namespace])
			in.add(scoped)
		}
	}
}

// readScopes returns where objects of a use's kind come from, if that is always some namespaces.
func (in *inference) readScopes(uses []use, of use) map[rbac.Scope]cond.Cond {
	scopes := map[rbac.Scope]cond.Cond{}
	for _, u := range uses {
		ofKind := u.Group == of.Group && u.Resource == of.BaseResource() || u.Resource == rbac.Wildcard
		if !ofKind || u.Verb == "update" || u.Verb == "delete" || u.Verb == "deletecollection" {
			continue
		}
		if u.Scope == rbac.ClusterWide || u.Scope == rbac.WatchedNamespaces {
			return nil
		}
		in.widenScope(scopes, u)
	}
	return scopes
}

func (in *inference) widenScope(scopes map[rbac.Scope]cond.Cond, u use) {
	when, seen := scopes[u.Scope]
	if !seen {
		when = cond.Never
	}
	scopes[u.Scope] = in.Conds.Or(when, u.when)
}

// watchedScopes returns where the objects that the program works on can be, and when. That is
// everywhere, unless its own code watches something and it confines all that it lists and watches.
func (in *inference) watchedScopes() map[rbac.Scope]cond.Cond {
	scopes, watching := map[rbac.Scope]cond.Cond{rbac.ClusterWide: cond.Never}, cond.Never
	for _, u := range in.uses {
		path := u.call.Path
		ownWatch := u.Verb == "watch" && !u.indirect && len(path) > 0 && in.Workspace.IsOwn(path[len(path)-1].Pos)
		// What a cluster-scoped object leads to may be in any namespace, if the program reconciles it.
		if u.Verb != "list" && u.Verb != "watch" || u.Scope == rbac.WatchedNamespaces || !u.namespaced && !ownWatch {
			continue
		}
		if in.widenScope(scopes, u); ownWatch {
			watching = in.Conds.Or(watching, u.when)
		}
	}
	wide := in.Conds.Or(scopes[rbac.ClusterWide], in.Conds.Not(watching))
	for namespace, when := range scopes {
		scopes[namespace] = in.Conds.And(when, in.Conds.Not(wide))
	}
	scopes[rbac.ClusterWide] = wide
	return scopes
}
