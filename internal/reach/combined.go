package reach

import "math"

// solveCombined solves the identities that reach a goal only by combining the permissions of several.
//
// That depends on the source, so it needs a search forwards. To keep the cost near linear, sources
// are first added to one shared search: while all of them together reach no goal, none does alone.
// Only a source with which the shared search reaches a goal is searched by itself.
func (s *solution) solveCombined(l limits) {
	candidates, relevant := s.nearJoints(l)
	shared, alone := s.takeSearch(), s.takeSearch()
	shared.relevant, alone.relevant = relevant, relevant
	defer func() {
		s.searches.Put(shared)
		s.searches.Put(alone)
	}()
	deadEnd, largest := make([]bool, len(s.vertices)), 0
	for _, v := range candidates {
		if s.vertices[v].kind == waypoint || s.solved(v) || deadEnd[v] || l.within != nil && !l.within.solved(v) {
			continue
		}
		before := len(shared.reached)
		if exit, _ := shared.extend(v, l, s.marks); exit == noVertex {
			continue
		}
		shared.rollBack(before)
		alone.rollBack(0)
		if exit, length := alone.extend(v, l, s.marks); exit != noVertex {
			s.branchingPaths[v] = branchingPath{alone.edgesTo(exit), exit}
			var waiting frontier
			waiting.push(length, arrival{v, noEdge})
			s.spread(&waiting, l)
			continue
		}
		for _, reached := range alone.reached {
			deadEnd[reached] = true
		}
		// Later sources are likeliest to lead into the largest region, so that is the one to share.
		if len(alone.reached) > largest {
			largest, shared, alone = len(alone.reached), alone, shared
		}
	}
}

// nearJoints returns the unsolved vertices that would be solved if one tail of a joint were
// enough: as a list with the nearest first, and as a set. No other can be part of a branchingPath.
func (s *solution) nearJoints(l limits) (found []vertex, seen []bool) {
	seen = make([]bool, len(s.vertices))
	addTails := func(id edgeID) {
		e := &s.edges[id]
		if s.solved(e.from) || s.solved(e.with) || !l.passes(id, e) {
			return
		}
		for _, v := range [...]vertex{e.from, e.with} {
			if v != noVertex && !seen[v] {
				seen[v] = true
				found = append(found, v)
			}
		}
	}
	for _, id := range s.joints {
		if s.solved(s.edges[id].to) {
			addTails(id)
		}
	}
	for i := 0; i < len(found); i++ { //nolint:intrange // It grows meanwhile.
		for _, id := range s.in.of(found[i]) {
			addTails(id)
		}
	}
	return found, seen
}

// forwardSearch collects what some sources reach, joints included.
type forwardSearch struct {
	*Graph
	// marks hold each reached vertex's distance, and in next the edge that reached it.
	marks   []mark
	reached []vertex
	// relevant, unless nil, holds the only unsolved vertices worth reaching.
	relevant []bool
}

func newForwardSearch(g *Graph) *forwardSearch {
	return &forwardSearch{Graph: g, marks: make([]mark, len(g.vertices))}
}

func (g *Graph) takeSearch() *forwardSearch {
	f, _ := g.searches.Get().(*forwardSearch)
	f.rollBack(0)
	f.relevant = nil
	return f
}

// rollBack forgets all but the first vertices reached.
func (f *forwardSearch) rollBack(keep int) {
	for _, v := range f.reached[keep:] {
		f.marks[v] = mark{}
	}
	f.reached = f.reached[:keep]
}

// extend adds what start reaches. It does not go past the vertices that are solved in ends, which
// may be nil, and returns the one that gives the shortest path, with that path's length.
func (f *forwardSearch) extend(start vertex, l limits, ends []mark) (exit vertex, best int32) {
	best = math.MaxInt32
	var waiting frontier
	waiting.push(0, arrival{start, noEdge})
	for length, a := range waiting.all {
		if length >= best {
			break
		}
		if f.marks[a.at].solved {
			continue
		}
		f.marks[a.at] = mark{next: a.by, length: length, solved: true}
		f.reached = append(f.reached, a.at)
		if ends == nil || !ends[a.at].solved {
			f.expand(a.at, l, ends, &waiting)
		} else if total := length + ends[a.at].length; total < best {
			exit, best = a.at, total
		}
	}
	return exit, best
}

func (f *forwardSearch) expand(v vertex, l limits, ends []mark, waiting *frontier) {
	for _, id := range f.out.of(v) {
		e := &f.edges[id]
		if f.relevant != nil && !f.relevant[e.to] && !ends[e.to].solved {
			continue
		}
		from, with := f.marks[e.from], f.marks[e.with]
		if from.solved && (e.with == noVertex || with.solved) && !f.marks[e.to].solved && l.passes(id, e) {
			waiting.push(from.length+with.length+e.length(), arrival{e.to, id})
		}
	}
}

// edgesTo returns the edges that reached a vertex, each after those that it needs.
func (f *forwardSearch) edgesTo(end vertex) []edgeID {
	var edges []edgeID
	seen := map[vertex]bool{noVertex: true}
	var visit func(vertex)
	visit = func(v vertex) {
		if id := f.marks[v].next; !seen[v] && id != noEdge {
			seen[v] = true
			visit(f.edges[id].from)
			visit(f.edges[id].with)
			edges = append(edges, id)
		}
	}
	visit(end)
	return edges
}
