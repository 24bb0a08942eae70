package reach

import (
	"leastwise/internal/diag"
)

// Gaps returns what the files leave unknown about paths to the target: the accounts that they bind
// without defining, and that would give someone a path if they existed.
func (g *Graph) Gaps(to Target) []diag.Gap {
	if g.snapshot.Cluster != nil {
		return nil
	}
	var gaps []diag.Gap
	found := g.solutionFor(to)
	for account, stop := range g.absent {
		attachments := g.authorizer.AttachedTo(account)
		if len(attachments) > 0 && found.solved(g.sourceOf(account)) && found.wouldOpen(stop) {
			gaps = append(gaps, diag.GapUndefinedAccount.New(attachments[0].Bound.Position,
				"%s is bound but not defined, so Leastwise assumes that it does not exist; if it exists, more subjects have a path to %s", account, to))
		}
	}
	return diag.SortGaps(gaps)
}

// wouldOpen reports whether an identity that has no path leads to the vertex.
func (s *solution) wouldOpen(v vertex) bool {
	queue, seen := []vertex{v}, map[vertex]bool{}
	for i := 0; i < len(queue); i++ {
		if s.vertices[queue[i]].kind == identity && s.vertices[queue[i]].label == "" {
			return true
		}
		for _, id := range s.in.of(queue[i]) {
			if e := &s.edges[id]; s.opens(e, limits{}) && !seen[e.from] {
				seen[e.from] = true
				queue = append(queue, e.from)
			}
		}
	}
	return false
}
