package reach

import (
	"slices"
	"sync"

	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

// limits leave edges out of a search.
type limits struct {
	certain bool
	without *snapshot.Binding
	// cut, unless it is nil, reports whether an edge is left out.
	cut func(edgeID) bool
	// within, unless it is nil, has solved all the identities that are asked about.
	within *solution
}

// certainThenAssumed lists the search rounds, so that paths without an assumption are preferred.
var certainThenAssumed = []limits{{certain: true}, {}}

// passes is admit for the searches that can have a cut.
func (l limits) passes(id edgeID, e *edge) bool { return l.admit(e) && (l.cut == nil || !l.cut(id)) }

func (l limits) admit(e *edge) bool {
	admitted := !l.certain || e.assumption == ""
	if l.without != nil {
		e.eachBinding(func(binding *snapshot.Binding) { admitted = admitted && binding != l.without })
	}
	return admitted
}

// goal is a vertex at which a search has arrived, or from which one last move arrives.
type goal struct {
	at   vertex
	last *move
}

// solution says of every vertex whether it leads to a goal, and how.
type solution struct {
	*Graph
	target string
	goals  map[vertex]*move
	marks  []mark
	// branchingPaths are the paths that combine the permissions of several identities.
	branchingPaths map[vertex]branchingPath
}

// mark is a vertex's place in a solution.
type mark struct {
	// next is the first edge of its path; a goal and a branchingPath have none.
	next            edgeID
	length          int32
	solved, assumed bool
}

// branchingPath is a part of a path that branches: its edges in an order in which they can be taken,
// and the solved vertex at which they end.
type branchingPath struct {
	edges []edgeID
	exit  vertex
}

// arrival is a vertex waiting in a search, with the edge that found it.
type arrival struct {
	at vertex
	by edgeID
}

// frontier hands out arrivals by length, and those of one length in the order of their coming.
type frontier [][]arrival

func (f *frontier) push(length int32, a arrival) {
	for len(*f) <= int(length) {
		*f = append(*f, nil)
	}
	(*f)[length] = append((*f)[length], a)
}

// all also yields what is pushed meanwhile, which must be no shorter than the current arrival.
func (f *frontier) all(yield func(int32, arrival) bool) {
	for length := int32(0); int(length) < len(*f); length++ {
		for i := 0; i < len((*f)[length]); i++ { //nolint:intrange // It grows meanwhile.
			if !yield(length, (*f)[length][i]) {
				return
			}
		}
	}
}

func (g *Graph) solutionFor(to Target) *solution {
	cached, ok := g.solutions.Load(to)
	if !ok {
		cached, _ = g.solutions.LoadOrStore(to, sync.OnceValue(func() *solution { return g.solve(to.String(), g.goalsOf(to), certainThenAssumed...) }))
	}
	once, _ := cached.(func() *solution)
	return once()
}

var actsAsAnyone = &move{route: route.AsAdmin, clause: "use cluster-admin permissions to impersonate {to}"}

func (g *Graph) goalsOf(to Target) []goal {
	if to == ClusterAdmin {
		return []goal{{adminVertex, emptyMove}}
	}
	goals := []goal{{adminVertex, actsAsAnyone}}
	for _, as := range modes {
		if v, ok := g.identities[identityKey{to.Subject, as}]; ok {
			goals = append(goals, goal{v, emptyMove})
		}
	}
	return goals
}

// solve searches backwards from the goals, once for each of the limits. A later round leaves alone
// what an earlier one has solved.
func (g *Graph) solve(target string, goals []goal, rounds ...limits) *solution {
	s := &solution{Graph: g, target: target, goals: map[vertex]*move{}, marks: make([]mark, len(g.vertices)), branchingPaths: map[vertex]branchingPath{}}
	var waiting frontier
	for _, end := range goals {
		s.goals[end.at] = end.last
		waiting.push(end.last.length(), arrival{end.at, noEdge})
	}
	for round, l := range rounds {
		if round > 0 {
			waiting = s.border(l)
		}
		s.spread(&waiting, l)
		s.solveCombined(l)
	}
	return s
}

// border returns the unsolved vertices that are one edge from a solved one.
func (s *solution) border(l limits) frontier {
	var waiting frontier
	for id := range s.edges {
		if e := &s.edges[id]; s.solved(e.to) && s.opens(edgeID(id), l) {
			waiting.push(s.marks[e.to].length+e.length(), arrival{e.from, edgeID(id)})
		}
	}
	return waiting
}

func (s *solution) solved(v vertex) bool { return s.marks[v].solved }

// opens reports whether a plain edge would solve its tail.
func (s *solution) opens(id edgeID, l limits) bool {
	e := &s.edges[id]
	return e.with == noVertex && !s.solved(e.from) && l.passes(id, e)
}

func (s *solution) spread(waiting *frontier, l limits) {
	for length, a := range waiting.all {
		if s.solved(a.at) {
			continue
		}
		s.marks[a.at] = mark{next: a.by, length: length, solved: true, assumed: !l.certain}
		for _, id := range s.in.of(a.at) {
			if e := &s.edges[id]; s.opens(id, l) {
				waiting.push(length+e.length(), arrival{e.from, id})
			}
		}
	}
}

// hop returns the first edges of a solved vertex's path and where they end, or noVertex at a goal.
func (s *solution) hop(v vertex) ([]edgeID, vertex) {
	if next := s.marks[v].next; next != noEdge {
		return []edgeID{next}, s.edges[next].to
	}
	return s.branchingPaths[v].edges, s.branchingPaths[v].exit
}

// pathEdges returns the edges from a solved vertex to a goal, and that goal.
func (s *solution) pathEdges(v vertex) (edges []edgeID, end vertex) {
	for v != noVertex {
		var more []edgeID
		end = v
		more, v = s.hop(v)
		edges = append(edges, more...)
	}
	return edges, end
}

// standing takes the source of a subject.
func (s *solution) standing(source vertex) (Standing, bool) {
	if !s.solved(source) {
		return Standing{}, false
	}
	subject := s.vertices[source].subject
	edges, end := s.pathEdges(source)
	moves := slices.ContainsFunc(edges, func(id edgeID) bool { return s.edges[id].route != "" && s.edges[id].route != route.Held })
	via, together := s.throughGroups(source)
	return Standing{
		Subject: subject, Via: via, Together: together,
		Direct:  !moves && s.goals[end].route == "",
		Assumed: s.marks[source].assumed,
		BuiltIn: s.isBuiltIn(subject, edges),
	}, true
}

// isBuiltIn reports whether the subject is one that Kubernetes binds by default, has been given
// nothing that leads anywhere, and starts its path with a default grant.
func (g *Graph) isBuiltIn(subject rbac.Subject, pathEdges []edgeID) bool {
	if subject == masters {
		return true
	}
	isDefault := false
	for _, attachment := range g.authorizer.AttachedTo(subject) {
		isDefault = isDefault || attachment.Bound.Default
	}
	if !isDefault {
		return false
	}
	added := func(id edgeID) bool {
		return slices.ContainsFunc(g.edges[id].uses, func(r usedGrant) bool { return !r.grant.IsDefault() })
	}
	// What a group was given is reported for the group.
	addedToSubject := func(id edgeID) bool {
		return slices.ContainsFunc(g.edges[id].uses, func(r usedGrant) bool { return !r.grant.IsDefault() && r.grant.Bound.Subject == subject })
	}
	first := slices.IndexFunc(pathEdges, func(id edgeID) bool { return g.edges[id].move != emptyMove })
	return first >= 0 && len(g.edges[pathEdges[first]].uses) > 0 && !added(pathEdges[first]) &&
		!slices.ContainsFunc(g.out.of(g.sourceOf(subject)), addedToSubject)
}
