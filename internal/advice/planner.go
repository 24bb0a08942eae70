package advice

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"leastwise/internal/access"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/snapshot"
)

// largeGraph is the number of edges above which a graph costs too much to build again for each piece of advice. The
// changes that the graph models are then made in the graph itself.
const largeGraph = 40_000

// budget is how much work may go into the advice for one limit of cost, and in room how much advice there may be. It counts
// work, not time, so that the same input gives the same advice.
type budget struct{ searches, singles, rebuilds, room int }

func (p *planner) budgetFor(limit cost) budget {
	switch {
	case limit == costGentle && p.isLarge:
		return budget{searches: 50, singles: 20, rebuilds: 3, room: 24}
	case limit == costGentle:
		return budget{searches: 300, singles: 60, rebuilds: 40, room: 24}
	case p.isLarge:
		return budget{searches: 3, singles: 3, room: 6}
	default:
		return budget{searches: 150, singles: 30, rebuilds: 10, room: 6}
	}
}

// target indexes planner.open.
type target int

type planner struct {
	Input
	ctx      context.Context
	snapshot *snapshot.Snapshot
	isLarge  bool
	// withHostAccess has the workloads that Pod Security would refuse, by namespace.
	withHostAccess func() map[string][]*snapshot.Workload
	// open are those that are or can become cluster-admin, and covered marks those that need no more advice.
	open    []reach.Standing
	covered []bool
	base    *search
	found   []*Advice
	// closedBySingles saves searching again for a change that is offered.
	closedBySingles lists.Memo[reach.SupportID, []bool]
	// budget is what is left.
	budget
}

func newPlanner(ctx context.Context, in Input) *planner {
	p := &planner{Input: in, ctx: ctx, snapshot: in.Authorizer.Snapshot, isLarge: in.Graph.Size() > cmp.Or(in.LargeAbove, largeGraph)}
	p.withHostAccess = sync.OnceValue(func() map[string][]*snapshot.Workload { return indexHostAccess(p.snapshot) })
	p.open = slices.DeleteFunc(in.Graph.Standings(reach.ClusterAdmin), func(s reach.Standing) bool { return s.BuiltIn })
	p.covered, p.base = make([]bool, len(p.open)), p.newSearch(in.Graph, nil)
	return p
}

func (p *planner) mayGoOn() bool { return p.searches > 0 && p.room > 0 && p.ctx.Err() == nil }

// uncovered returns the targets that still need advice. That a subject which is cluster-admin would stop being it
// without its binding is no news, so those count only where the change costs little.
func (p *planner) uncovered(limit cost) []target {
	var targets []target
	for i, standing := range p.open {
		if !p.covered[i] && (!standing.Direct || limit <= costGentle) && (p.IsWanted == nil || p.IsWanted(standing.Subject)) {
			targets = append(targets, target(i))
		}
	}
	return targets
}

func (p *planner) stillUncovered(targets []target) []target {
	return lists.Filter(targets, func(t target) bool { return !p.covered[t] })
}

// planWithin adds the advice whose costliest change is between two limits: first single changes, then those that work only together.
func (p *planner) planWithin(above, limit cost) {
	p.budget = p.budgetFor(limit)
	s, targets := p.base, p.uncovered(limit)
	onlyPodSecurity := true
	if limit == costGentle && len(targets) > 0 {
		targets = s.closable(targets, func(id reach.SupportID) bool {
			allowed := s.isWithin(id, limit)
			onlyPodSecurity = onlyPodSecurity && (!allowed || s.isPodSecurity(id))
			return allowed
		})
	}
	if len(targets) == 0 {
		return
	}
	popularity := s.popularity(s.supports.Now(), targets)
	order, first := s.byValue(popularity), len(p.found)
	singles := lists.Filter(slices.Collect(maps.Keys(popularity)), func(id reach.SupportID) bool {
		return s.isWithin(id, limit) && s.cost(id) > above && !s.isGentlePodSecurity(id)
	})
	if len(singles) == 0 && above > 0 {
		return
	}
	slices.SortFunc(singles, order)
	p.offerSingles(singles[:min(len(singles), p.singles)], targets)
	if limit == costGentle && p.mayGoOn() {
		closable := p.stillUncovered(targets)
		if !onlyPodSecurity {
			closable = s.closable(closable, s.isGentlePodSecurity)
		}
		p.offer(s.withPodSecurity(nil, closable, order), targets, limit, false)
	}
	slices.SortStableFunc(p.found[first:], func(a, b *Advice) int { return compareValue(len(a.Closes), a.cost, len(b.Closes), b.cost) })

	slices.SortStableFunc(targets, func(a, b target) int { return cmp.Compare(p.urgency(b), p.urgency(a)) })
	for _, t := range targets {
		// A target that there was no room for must not get harsher advice than it needs.
		if p.covered[t] = p.covered[t] || !p.mayGoOn() && limit == costGentle; p.covered[t] || !p.mayGoOn() {
			continue
		}
		chosen := s.cutOne(t, limit, order)
		together := len(chosen) > 1
		if slices.ContainsFunc(chosen, s.isPodSecurity) {
			closable := s.closable(p.stillUncovered(targets), func(id reach.SupportID) bool { return s.isGentlePodSecurity(id) || slices.Contains(chosen, id) })
			chosen = s.withPodSecurity(chosen, closable, order)
		}
		p.offer(chosen, append([]target{t}, p.stillUncovered(targets)...), limit, together)
	}
}

// offerSingles offers first the changes that close most for their cost.
func (p *planner) offerSingles(ids []reach.SupportID, targets []target) {
	closes := map[reach.SupportID][]target{}
	counts := map[reach.SupportID]int{}
	for _, id := range ids {
		closed := p.closedInGraph([]reach.SupportID{id})
		closes[id] = lists.Filter(targets, func(t target) bool { return closed[t] })
		if counts[id] = len(closes[id]); counts[id] == len(targets) {
			break
		}
	}
	slices.SortFunc(ids, p.base.byValue(counts))
	for _, id := range ids {
		// One place is left for Pod Security, and one for changes that work together.
		if closed := p.stillUncovered(closes[id]); len(closed) > 0 && p.room > 2 {
			p.offer([]reach.SupportID{id}, closed, p.base.cost(id), false)
		}
	}
}

// urgency puts people before accounts, and nodes last.
func (p *planner) urgency(t target) int {
	switch subject := p.open[t].Subject; {
	case subject.IsPeople():
		return 2
	case subject.IsKubelet():
		return 0
	default:
		return 1
	}
}

// offer makes the changes, and keeps them as advice if they close one of the targets that no other advice does.
func (p *planner) offer(ids []reach.SupportID, targets []target, limit cost, together bool) {
	if len(ids) == 0 || p.ctx.Err() != nil {
		return
	}
	supports := p.base.named(ids)
	var found trial
	if p.isLarge && !slices.ContainsFunc(supports, func(s reach.Support) bool { return !s.Kind.IsModelled() }) {
		found = trial{changes: p.changesFor(supports), closed: p.closedInGraph(ids)}
	} else if found = p.tryOnSnapshot(supports); found.graph != nil && !p.closesNew(found, targets) {
		// The change left a path that the old graph did not show, such as one from the permissions that an account keeps.
		next := p.newSearch(found.graph, supports)
		if more := next.cutOne(targets[0], max(limit, costGentle), next.byValue(nil)); more != nil {
			supports, together = append(supports, next.named(more)...), true
			found = p.tryOnSnapshot(supports)
		}
	}
	if !p.closesNew(found, targets) {
		return
	}
	advice := &Advice{Changes: found.changes, Together: together && len(found.changes) > 1}
	for t, closed := range found.closed {
		if closed {
			p.covered[t], advice.Closes = true, append(advice.Closes, p.open[t].Subject)
		}
	}
	for _, id := range ids {
		advice.cost = max(advice.cost, p.base.cost(id))
	}
	for _, support := range supports[len(ids):] {
		advice.cost = max(advice.cost, p.costOf(support))
	}
	p.found, p.room = append(p.found, advice), p.room-1
}

// trial is the result of making some changes. The zero trial closes nobody.
type trial struct {
	changes []*Change
	// closed is as long as planner.open.
	closed []bool
	graph  *reach.Graph
}

func (p *planner) closesNew(found trial, targets []target) bool {
	return found.closed != nil && slices.ContainsFunc(targets, func(t target) bool { return found.closed[t] && !p.covered[t] })
}

func (p *planner) closedInGraph(ids []reach.SupportID) []bool {
	search := func() []bool {
		outcome := p.base.without(ids)
		return lists.Map(p.base.sources, func(from reach.Source) bool { return !outcome.IsOpen(from) })
	}
	if len(ids) > 1 {
		return search()
	}
	return p.closedBySingles.Get(ids[0], search)
}

// overlap reports whether two changes edit one object, so that the commands of the first might spoil those of the second.
func overlap(changes []*Change) bool {
	editors := map[*snapshot.Meta]*Change{}
	for _, change := range changes {
		for _, edit := range change.Edits {
			if earlier := editors[edit.Object]; earlier != nil && earlier != change {
				return true
			}
			editors[edit.Object] = change
		}
	}
	return false
}

func (p *planner) tryOnSnapshot(supports []reach.Support) trial {
	if p.rebuilds--; p.rebuilds < 0 {
		return trial{}
	}
	changes := p.changesFor(supports)
	if overlap(changes) {
		return trial{}
	}
	objects, moved := p.snapshot.Input(), map[rbac.Subject]bool{}
	for _, change := range changes {
		change.apply(objects)
		moved[change.replaces], moved[change.replacement] = true, true
	}
	// A subject that loses its last binding may still have a path through its groups.
	asked := make(map[rbac.Subject][]string, len(p.open))
	for _, standing := range p.open {
		asked[standing.Subject] = nil
	}
	graph := p.NewGraph(access.New(snapshot.New(objects, snapshot.Options{}), p.Authorizer.Options), asked)
	for _, standing := range graph.Standings(reach.ClusterAdmin) {
		if _, before := p.Graph.Standing(standing.Subject, reach.ClusterAdmin); !before && !moved[standing.Subject] && p.Authorizer.Knows(standing.Subject) {
			return trial{} // Advice never opens a path.
		}
	}
	return trial{changes, lists.Map(p.open, func(standing reach.Standing) bool {
		_, still := graph.Standing(standing.Subject, reach.ClusterAdmin)
		return !still && !moved[standing.Subject]
	}), graph}
}
