package reach

import (
	"cmp"
	"slices"

	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// ChokePoint is a binding without which some subjects have no path to cluster-admin.
type ChokePoint struct {
	Binding *snapshot.Binding
	// Closes lists those subjects, sorted, leaving out Kubernetes' own.
	Closes []rbac.Subject
}

// triesPerChokePoint bounds the searches spent on bindings whose subjects turn out to have a path
// that combines several identities, which the estimate does not see.
const triesPerChokePoint = 4

// ChokePoints returns at most limit bindings, those that close most first. Each was verified by
// searching again without it. Kubernetes' unchanged default bindings are left out, and so are
// those that affect only direct cluster-admins.
func (g *Graph) ChokePoints(limit int) []ChokePoint {
	x := newEstimator(g.solutionFor(ClusterAdmin))
	var found []ChokePoint
	for i, candidate := range x.candidates() {
		if i >= limit*triesPerChokePoint || len(found) >= limit && len(found[limit-1].Closes) >= candidate.atMost {
			break
		}
		without := g.solve(clusterAdminName, g.goalsOf(ClusterAdmin), limits{without: candidate.binding})
		point, closesAPath := ChokePoint{Binding: candidate.binding}, false
		for _, source := range g.sources {
			if without.solved(source) {
				continue
			}
			if standing, counts := x.standings[source]; counts {
				point.Closes = append(point.Closes, standing.Subject)
				closesAPath = closesAPath || !standing.Direct
			}
		}
		if closesAPath {
			found = append(found, point)
			slices.SortStableFunc(found, func(a, b ChokePoint) int { return cmp.Compare(len(b.Closes), len(a.Closes)) })
		}
	}
	return found[:min(limit, len(found))]
}

// candidate is a binding with an upper bound on the subjects that it closes.
type candidate struct {
	binding *snapshot.Binding
	atMost  int
}

// estimator bounds every binding's effect cheaply. Only the vertices whose path uses a binding
// can be affected by its removal, so only those are searched again.
type estimator struct {
	*solution
	standings map[vertex]Standing
	// followers lists under each vertex those whose path continues to it.
	followers adjacency
	cutOff    []bool
}

func newEstimator(s *solution) *estimator {
	x := &estimator{solution: s, standings: map[vertex]Standing{}, cutOff: make([]bool, len(s.vertices))}
	for _, source := range s.sources {
		if standing, ok := s.standing(source); ok && !standing.BuiltIn {
			x.standings[source] = standing
		}
	}
	x.followers = newAdjacency(len(s.vertices), len(s.vertices), func(v edgeID) (ends [2]vertex) {
		if s.solved(vertex(v)) {
			_, ends[0] = s.hop(vertex(v))
		}
		return ends
	})
	return x
}

func (x *estimator) candidates() []candidate {
	dependents := map[*snapshot.Binding][]vertex{}
	for v := range vertex(len(x.vertices)) {
		if !x.solved(v) {
			continue
		}
		edges, _ := x.hop(v)
		for _, id := range edges {
			x.edges[id].eachBinding(func(binding *snapshot.Binding) { dependents[binding] = append(dependents[binding], v) })
		}
	}
	var candidates []candidate
	for _, binding := range x.snapshot.Bindings {
		if len(dependents[binding]) == 0 || !slices.ContainsFunc(binding.Subjects, func(bound snapshot.BoundSubject) bool { return !bound.Default }) {
			continue
		}
		if lost := x.lostWithout(binding, dependents[binding]); lost > 0 {
			candidates = append(candidates, candidate{binding, lost})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.atMost, a.atMost) })
	return candidates
}

// lostWithout counts the subjects left with no path of plain edges, or returns 0 if all of them are direct.
func (x *estimator) lostWithout(binding *snapshot.Binding, dependents []vertex) int {
	affected := x.cut(dependents)
	x.reconnect(affected, limits{without: binding})
	lost, indirect := 0, false
	for _, v := range affected {
		if standing, counts := x.standings[v]; counts && x.cutOff[v] {
			lost++
			indirect = indirect || !standing.Direct
		}
		x.cutOff[v] = false
	}
	if !indirect {
		return 0
	}
	return lost
}

func (x *estimator) cut(dependents []vertex) []vertex {
	var affected []vertex
	add := func(v vertex) {
		if !x.cutOff[v] {
			x.cutOff[v] = true
			affected = append(affected, v)
		}
	}
	for _, v := range dependents {
		add(v)
	}
	for i := 0; i < len(affected); i++ { //nolint:intrange // It grows meanwhile.
		for _, follower := range x.followers.of(affected[i]) {
			add(vertex(follower))
		}
	}
	return affected
}

func (x *estimator) reconnect(affected []vertex, l limits) {
	var saved []vertex
	try := func(id edgeID) {
		if e := &x.edges[id]; x.cutOff[e.from] && e.with == noVertex && x.solved(e.to) && !x.cutOff[e.to] && l.admit(e) {
			x.cutOff[e.from] = false
			saved = append(saved, e.from)
		}
	}
	for _, v := range affected {
		for _, id := range x.out.of(v) {
			try(id)
		}
	}
	for i := 0; i < len(saved); i++ { //nolint:intrange // It grows meanwhile.
		for _, id := range x.in.of(saved[i]) {
			try(id)
		}
	}
}
