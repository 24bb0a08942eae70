package reach

import (
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// GrantReach is what a subject can reach through one grant.
type GrantReach struct {
	// Admin is set where the grant is cluster-admin or a step towards it, AdminAssumed where that
	// depends on an assumption.
	Admin, AdminAssumed bool
	// Beyond is set where it gives a node or another namespace's identity, BeyondAssumed likewise.
	Beyond, BeyondAssumed bool
	// Path is the path to cluster-admin that starts with this grant.
	Path Path
}

// GrantReach returns what the subject can reach through a grant. A grant without a rule means
// all of the binding's rules. A path that only returns to the subject does not count.
func (g *Graph) GrantReach(subject rbac.Subject, grant access.Grant) GrantReach {
	return g.GrantReachWith(subject, grant, rbac.Set{})
}

// GrantReachWith counts only some of the grant's permissions, unless only is empty.
func (g *Graph) GrantReachWith(subject rbac.Subject, grant access.Grant, only rbac.Set) GrantReach {
	var reached GrantReach
	pathStarts := g.pathStarts(subject, grant, only)
	if len(pathStarts) == 0 {
		return reached
	}
	home := subject.Namespace
	if home == "" && grant.Binding != nil {
		home = grant.Binding.Namespace
	}
	toAdmin := g.solutionFor(ClusterAdmin)
	for i, l := range certainThenAssumed {
		if !reached.Admin {
			if steps, ok := toAdmin.startingWith(subject, pathStarts, l); ok {
				reached.Admin, reached.AdminAssumed, reached.Path = true, !l.certain, Path{subject, ClusterAdmin, steps}
			}
		}
		if !reached.Beyond && slices.ContainsFunc(pathStarts, func(pathStart []edgeID) bool {
			e := g.lastOf(pathStart)
			return l.admit(e) && g.summaries()[i][e.to].goesBeyond(home)
		}) {
			reached.Beyond, reached.BeyondAssumed = true, !l.certain
		}
	}
	return reached
}

func (g *Graph) lastOf(edges []edgeID) *edge { return &g.edges[edges[len(edges)-1]] }

// grantKey is an identity and a binding of its own, which is nil for the other authorizers.
type grantKey struct {
	holder  vertex
	binding *snapshot.Binding
}

// grantIndex finds the edges that use a grant without walking all of an identity's.
type grantIndex struct {
	edges  map[grantKey][]edgeID
	groups adjacency
}

func (g *Graph) indexGrants() grantIndex {
	index := grantIndex{edges: map[grantKey][]edgeID{}}
	for id := range g.edges {
		e := &g.edges[id]
		for _, used := range e.uses {
			key := grantKey{e.from, used.grant.Binding}
			index.edges[key] = append(index.edges[key], edgeID(id))
		}
	}
	index.groups = newAdjacency(len(g.vertices), len(g.edges), func(id edgeID) (ends [2]vertex) {
		if e := &g.edges[id]; e.move == emptyMove && g.vertices[e.from].kind == identity {
			ends[0] = e.from
		}
		return ends
	})
	return index
}

// pathStarts returns the edge lists from the subject, through its groups, up to an edge that uses the grant.
func (g *Graph) pathStarts(subject rbac.Subject, grant access.Grant, only rbac.Set) [][]edgeID {
	takesGrant := func(r usedGrant) bool {
		return r.grant.Binding == grant.Binding && (grant.Rule == nil || grant.Rule == r.grant.Rule) &&
			(only.IsEmpty() || r.isGrantedBy(only))
	}
	var found [][]edgeID
	index, seen := g.grants(), make([]vertex, 0, 8)
	var visit func(v vertex, before []edgeID)
	visit = func(v vertex, before []edgeID) {
		seen = append(seen, v)
		for _, id := range index.edges[grantKey{v, grant.Binding}] {
			if slices.ContainsFunc(g.edges[id].uses, takesGrant) {
				found = append(found, append(slices.Clip(before), id))
			}
		}
		for _, id := range index.groups.of(v) {
			if group := g.edges[id].to; !slices.Contains(seen, group) {
				visit(group, append(slices.Clip(before), id))
			}
		}
	}
	visit(g.sourceOf(subject), nil)
	return found
}

// isGrantedBy reports whether one of the permissions gives the ability.
func (r usedGrant) isGrantedBy(permissions rbac.Set) bool {
	return slices.ContainsFunc(r.ability.requests, func(request rbac.Request) bool {
		request.Name = r.permission.Name
		return permissions.Overlaps(request.Permission())
	})
}

func (s *solution) startingWith(subject rbac.Subject, pathStarts [][]edgeID, l limits) ([]Step, bool) {
	source := s.sourceOf(subject)
	if !s.reachesGoal(source, l) {
		return nil, false
	}
	own, _ := s.pathEdges(source)
	if slices.ContainsFunc(pathStarts, func(pathStart []edgeID) bool { return slices.Contains(own, pathStart[len(pathStart)-1]) }) {
		return s.describeSteps(source, nil, source), true
	}
	pathStarts = slices.DeleteFunc(slices.Clone(pathStarts), func(pathStart []edgeID) bool {
		return !l.admit(s.lastOf(pathStart)) || !s.reachesGoal(s.lastOf(pathStart).to, l)
	})
	slices.SortStableFunc(pathStarts, func(a, b []edgeID) int {
		return int(s.marks[s.lastOf(a).to].length - s.marks[s.lastOf(b).to].length)
	})
	seen := map[vertex]bool{}
	for i := 0; i < len(pathStarts); i++ {
		at := s.lastOf(pathStarts[i]).to
		if seen[at] || s.vertices[at].subject == subject {
			continue
		}
		seen[at] = true
		if !s.passesThrough(at, subject) {
			return s.describeSteps(source, pathStarts[i], at), true
		}
		for _, id := range s.out.of(at) {
			if e := &s.edges[id]; e.with == noVertex && l.admit(e) && s.reachesGoal(e.to, l) && !seen[e.to] {
				pathStarts = append(pathStarts, append(slices.Clip(pathStarts[i]), id))
			}
		}
	}
	return nil, false
}

func (s *solution) reachesGoal(v vertex, l limits) bool {
	return s.solved(v) && (!l.certain || !s.marks[v].assumed)
}

func (s *solution) passesThrough(v vertex, subject rbac.Subject) bool {
	for ; v != noVertex; _, v = s.hop(v) {
		if s.vertices[v].subject == subject {
			return true
		}
	}
	return false
}

// reachSummary sums up the first identities that a vertex leads to.
type reachSummary struct {
	// namespace is set if all are service accounts of that namespace. Otherwise wide is set.
	namespace string
	wide      bool
}

func (h reachSummary) goesBeyond(home string) bool {
	return h.wide || h.namespace != "" && h.namespace != home
}

func (h reachSummary) with(other reachSummary) reachSummary {
	switch {
	case h == other || other == reachSummary{}:
		return h
	case h == reachSummary{}:
		return other
	default:
		return reachSummary{wide: true}
	}
}

func summaryOf(subject rbac.Subject) reachSummary {
	namespace, isAccountGroup := strings.CutPrefix(subject.Name, rbac.GroupServiceAccounts)
	switch {
	case subject.Kind == rbac.KindServiceAccount:
		return reachSummary{namespace: subject.Namespace}
	case subject.Kind == rbac.KindGroup && isAccountGroup:
		return reachSummary{namespace: strings.TrimPrefix(namespace, ":")}
	default:
		return reachSummary{wide: true}
	}
}

func (g *Graph) summarizeReach(l limits) []reachSummary {
	summaries := make([]reachSummary, len(g.vertices))
	summaries[adminVertex].wide = true
	changed := []vertex{adminVertex}
	for v := range g.vertices {
		if g.vertices[v].kind == identity {
			summaries[v] = summaryOf(g.vertices[v].subject)
			changed = append(changed, vertex(v))
		}
	}
	for i := 0; i < len(changed); i++ {
		for _, id := range g.in.of(changed[i]) {
			e := &g.edges[id]
			if e.with != noVertex || g.vertices[e.from].kind == identity || !l.admit(e) {
				continue
			}
			if wider := summaries[e.from].with(summaries[e.to]); wider != summaries[e.from] {
				summaries[e.from] = wider
				changed = append(changed, e.from)
			}
		}
	}
	return summaries
}
