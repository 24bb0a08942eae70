package reach

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// Gaps returns what is unknown about everyone's paths to the target.
func (g *Graph) Gaps(to Target) []diag.Gap {
	found := g.solutionFor(to)
	var authors []rbac.User
	for i, subject := range g.subjects {
		if !found.solved(g.sources[i]) && slices.ContainsFunc(g.authorizer.AttachedTo(subject), func(a access.Attachment) bool { return !a.IsBuiltIn() }) {
			authors = append(authors, g.snapshot.User(subject))
		}
	}
	return diag.SortGaps(append(g.undefinedAccounts(to), g.unknownControllerGaps(authors, found)...))
}

// GapsFrom is like Gaps, for one subject and the identities that it can become.
func (g *Graph) GapsFrom(from rbac.Subject, to Target) []diag.Gap {
	found := g.solutionFor(to)
	var authors []rbac.User
	if !found.solved(g.sourceOf(from)) {
		authors = append(authors, g.snapshot.User(from, g.extraGroups[from]...))
		for _, reached := range g.Reach(from) {
			authors = append(authors, reached.Subject.User())
		}
	}
	return diag.SortGaps(append(g.undefinedAccounts(to), g.unknownControllerGaps(authors, found)...))
}

// undefinedAccounts returns a gap for each account that the files bind without defining, and that
// would give someone a path if it existed.
func (g *Graph) undefinedAccounts(to Target) []diag.Gap {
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
	return gaps
}

// wouldOpen reports whether an identity that has no path leads to the vertex.
func (s *solution) wouldOpen(v vertex) bool {
	queue, seen := []vertex{v}, map[vertex]bool{}
	for i := 0; i < len(queue); i++ {
		if s.vertices[queue[i]].kind == identity && s.vertices[queue[i]].label == "" {
			return true
		}
		for _, id := range s.in.of(queue[i]) {
			if e := &s.edges[id]; s.opens(id, limits{}) && !seen[e.from] {
				seen[e.from] = true
				queue = append(queue, e.from)
			}
		}
	}
	return false
}
