package reach

import (
	"fmt"

	"leastwise/internal/diag"
)

// Gaps returns what files leave open about paths to the target: the accounts that they bind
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
			gaps = append(gaps, diag.Gap{
				Kind: "undefined-account", Position: attachments[0].Bound.Position,
				Message: fmt.Sprintf("%s is bound but not defined, so it is taken not to exist; if it does, more subjects reach %s", account, to),
				Remedy:  "add its ServiceAccount to the input, or use --live",
			})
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
