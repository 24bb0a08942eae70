package reach

import (
	"cmp"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

// IndirectPath is how a subject that is not allowed a request can get to make it.
type IndirectPath struct {
	Standing
	Steps []Step
}

var (
	mountsObject = &move{route: route.Mount, clause: "run a pod that mounts the object"}
	readsSent    = &move{route: route.Applier, clause: "read it"}
)

// Indirect returns the subjects that are not among the query's holders but can become one, gain
// the permission, or for Secrets and ConfigMaps mount the object. It is sorted by subject.
func (g *Graph) Indirect(query access.Query, holders []access.Holder) []IndirectPath {
	goals, direct := []goal{{adminVertex, emptyMove}}, make(map[rbac.Subject]bool, len(holders))
	byName := make(map[rbac.Subject]bool, len(holders))
	for _, holder := range holders {
		if direct[holder.Subject] = true; !holdsByName(holder) {
			continue
		}
		byName[holder.Subject] = true
		for _, as := range modes {
			useless := as == byImpersonation && query.Verb == "impersonate" ||
				as >= asKubelet && g.authorizer.CancelledForNodes(query.Permission())
			if v, ok := g.identities[identityKey{holder.Subject, as}]; ok && !useless {
				goals = append(goals, goal{v, emptyMove})
			}
		}
	}
	goals = append(goals, g.limitedGoals(query, byName)...)
	found := g.solve(query.Permission().Target(), append(goals, g.gainsAllowing(query)...), certainThenAssumed...)
	var paths []IndirectPath
	for _, source := range g.sources {
		if standing, ok := found.standing(source); ok && !direct[standing.Subject] && !standing.Direct {
			paths = append(paths, IndirectPath{standing, found.describeSteps(source, nil, source)})
		}
	}
	return paths
}

func (g *Graph) gainsAllowing(query access.Query) []goal {
	inScope := func(boundIn rbac.Scope) bool {
		request := query.Request
		if query.AnyScope {
			request.Namespace = boundIn.Namespace()
			if boundIn == rbac.EveryNamespace {
				request.Namespace = "default" // as good as any other
			}
		}
		request = g.authorizer.Realistic(request)
		return boundIn == rbac.ClusterWide || request.Namespace != "" && (boundIn == rbac.EveryNamespace || boundIn.Namespace() == request.Namespace)
	}
	var goals []goal
	for gained, v := range g.gains {
		if inScope(gained.boundIn) && slices.ContainsFunc(gained.role.Rules, func(rule snapshot.Rule) bool { return rule.Allows(query.Request) }) {
			goals = append(goals, goal{v, emptyMove})
		}
	}
	if query.Verb == "get" && query.Group == "" && (query.Resource == "secrets" || query.Resource == "configmaps") {
		for namespace, v := range g.podRunners {
			if inScope(rbac.InNamespace(namespace)) {
				goals = append(goals, goal{v, mountsObject})
			}
		}
	}
	for _, reader := range g.secretReaders {
		asked := query.Verb == "get" && query.Group == "" && query.Resource == "secrets"
		if asked && inScope(rbac.InNamespace(reader.namespace)) && fits(reader.name, query.Name) {
			goals = append(goals, goal{reader.vertex, readsSent})
		}
	}
	slices.SortFunc(goals, func(a, b goal) int { return cmp.Compare(a.at, b.at) })
	return goals
}
