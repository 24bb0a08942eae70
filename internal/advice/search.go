package advice

import (
	"cmp"
	"slices"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
)

// The most changes in one piece of advice, apart from those of Pod Security, and the most rounds in which they are chosen.
const (
	mostChanges = 6
	mostRounds  = 24
)

// search chooses supports to take out of one graph.
type search struct {
	*planner
	supports *reach.Supports
	// targets are the planner's, with their sources in this graph.
	sources []reach.Source
	costs   []cost
	// applied are gone already, as far as that is possible.
	applied []reach.Support
	// latest are the supports of the latest search, which is often asked for again.
	latest        []reach.SupportID
	latestOutcome reach.Outcome
}

func (p *planner) newSearch(g *reach.Graph, applied []reach.Support) *search {
	s := &search{planner: p, applied: applied, supports: g.Supports(func(subject rbac.Subject, permission rbac.Permission) bool {
		usage := p.Evidence.For(subject)
		return usage != nil && !usage.Keep.Contains(permission)
	}, !p.isLarge)}
	s.sources = lists.Map(p.open, func(standing reach.Standing) reach.Source { return s.supports.Source(standing.Subject) })
	return s
}

func (s *search) cost(id reach.SupportID) cost {
	for len(s.costs) <= int(id) {
		s.costs = append(s.costs, 0)
	}
	if s.costs[id] == 0 {
		if s.costs[id] = s.costOf(s.supports.All[id]); slices.Contains(s.applied, s.supports.All[id]) {
			s.costs[id] = impossible
		}
	}
	return s.costs[id]
}

// isWithin saves working out the cost of most memberships, which are the commonest supports by far.
func (s *search) isWithin(id reach.SupportID, limit cost) bool {
	if support := &s.supports.All[id]; support.Kind == reach.Membership && limit <= costGentle && !s.isGone(support.Subject) {
		return false
	}
	return s.cost(id) <= limit
}

func (s *search) isGentlePodSecurity(id reach.SupportID) bool {
	return s.isPodSecurity(id) && s.cost(id) <= costGentle
}

func (s *search) isPodSecurity(id reach.SupportID) bool {
	return s.supports.All[id].Kind == reach.PrivilegedPods
}

func (s *search) named(ids []reach.SupportID) []reach.Support {
	return lists.Map(ids, func(id reach.SupportID) reach.Support { return s.supports.All[id] })
}

func (s *search) without(ids []reach.SupportID) reach.Outcome {
	if len(ids) == 0 {
		return s.supports.Now()
	}
	if !slices.Equal(ids, s.latest) {
		s.searches--
		s.latest, s.latestOutcome = ids, s.supports.Without(ids)
	}
	return s.latestOutcome
}

// closable returns the targets that have no path without all the allowed supports.
func (s *search) closable(targets []target, allowed func(reach.SupportID) bool) []target {
	s.searches--
	return s.closed(s.supports.AtBest(allowed), targets)
}

func (s *search) closed(outcome reach.Outcome, targets []target) []target {
	return lists.Filter(targets, func(t target) bool { return !outcome.IsOpen(s.sources[t]) })
}

// popularity counts, for each support, the targets whose shortest path rests on it.
func (s *search) popularity(outcome reach.Outcome, targets []target) map[reach.SupportID]int {
	counts := map[reach.SupportID]int{}
	var ofPath []reach.SupportID
	for _, t := range targets {
		if ofPath = ofPath[:0]; !outcome.IsOpen(s.sources[t]) {
			continue
		}
		outcome.EachSupport(s.sources[t], func(id reach.SupportID) {
			if !slices.Contains(ofPath, id) {
				ofPath = append(ofPath, id)
				counts[id]++
			}
		})
	}
	return counts
}

// byValue puts first the supports that most paths rest on for their cost.
func (s *search) byValue(popularity map[reach.SupportID]int) func(a, b reach.SupportID) int {
	return func(a, b reach.SupportID) int {
		return cmp.Or(compareValue(max(popularity[a], 1), s.cost(a), max(popularity[b], 1), s.cost(b)), cmp.Compare(a, b))
	}
}

// cut adds allowed supports to the chosen ones until the targets have no path: in each round, the best one of each path
// that is left. It returns them with the targets that they close.
func (s *search) cut(chosen []reach.SupportID, targets []target, allowed func(reach.SupportID) bool, order func(a, b reach.SupportID) int) ([]reach.SupportID, []target) {
	chosen, outcome := slices.Clip(chosen), s.without(chosen)
	taken := lists.SetOf(chosen)
	for round := 0; round < mostRounds && s.mayGoOn(); round++ {
		before := len(chosen)
		for _, t := range targets {
			if best, found := s.best(outcome, t, allowed, order); found && !taken[best] {
				taken[best], chosen = true, append(chosen, best)
			}
		}
		if len(chosen) == before {
			break
		}
		outcome = s.without(chosen)
	}
	return chosen, s.closed(outcome, targets)
}

func (s *search) best(outcome reach.Outcome, t target, allowed func(reach.SupportID) bool, order func(a, b reach.SupportID) int) (best reach.SupportID, found bool) {
	if outcome.IsOpen(s.sources[t]) {
		outcome.EachSupport(s.sources[t], func(id reach.SupportID) {
			if allowed(id) && (!found || order(id, best) < 0) {
				best, found = id, true
			}
		})
	}
	return best, found
}

// prune drops the supports that the targets are closed without, the costliest first. It leaves a long list as it is.
func (s *search) prune(chosen []reach.SupportID, targets []target) []reach.SupportID {
	if len(chosen) > 2*mostChanges {
		return chosen
	}
	for _, id := range slices.SortedStableFunc(slices.Values(chosen), func(a, b reach.SupportID) int { return cmp.Compare(s.cost(b), s.cost(a)) }) {
		rest := lists.Filter(chosen, func(other reach.SupportID) bool { return other != id })
		if len(rest) > 0 && len(s.closed(s.without(rest), targets)) == len(targets) {
			chosen = rest
		}
	}
	return chosen
}

// cutOne returns few supports, within the limit, without which the target has no path. It returns nil if it finds none.
func (s *search) cutOne(t target, limit cost, order func(a, b reach.SupportID) int) []reach.SupportID {
	chosen, closed := s.cut(nil, []target{t}, func(id reach.SupportID) bool { return s.isWithin(id, limit) }, order)
	if len(closed) == 0 {
		return nil
	}
	chosen = s.prune(chosen, closed)
	if len(slices.DeleteFunc(slices.Clone(chosen), s.isPodSecurity)) > mostChanges {
		return nil
	}
	return chosen
}

// withPodSecurity adds to the chosen supports the namespaces in which Pod Security must be enforced to close the targets.
// Teams differ in their namespaces only, so this makes one piece of advice for all of them.
func (s *search) withPodSecurity(chosen []reach.SupportID, targets []target, order func(a, b reach.SupportID) int) []reach.SupportID {
	if len(targets) == 0 {
		return chosen
	}
	sources := lists.Map(targets, func(t target) reach.Source { return s.sources[t] })
	more, closed := s.cut(slices.Concat(chosen, s.without(chosen).FirstOnEveryPath(sources, s.isGentlePodSecurity)), targets, s.isGentlePodSecurity, order)
	if len(closed) == 0 {
		return chosen
	}
	return s.prune(more, closed)
}
