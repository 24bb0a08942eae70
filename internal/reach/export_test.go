package reach

import "leastwise/internal/rbac"

// SearchForwards answers for one subject alone what the backward search answers for all at once.
func (g *Graph) SearchForwards(from rbac.Subject, certain bool) (reachesAdmin bool) {
	f := newForwardSearch(g)
	f.extend(g.sourceOf(from), limits{certain: certain}, nil)
	return f.marks[adminVertex].solved
}
