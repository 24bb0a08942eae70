package flow

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/lists"
	"leastwise/internal/needs/gosource/cond"
)

// order says which stores come before which reads, by the calls that are known so far. Every answer
// is a may bound on "the old value is still there".
type order struct {
	*Machine
	arrivals map[*frame][]arrival
	once     map[*frame]bool
	searches map[searchKey]*search
	bySite   map[*frame]map[ssa.Instruction][]edge
}

// arrival is an edge with the frame that it comes from.
type arrival struct {
	edge
	from *frame
}

type searchKey struct {
	cell       *cell
	definition *definition
	purpose    purpose
}

type purpose uint8

const (
	forEmpty purpose = 1 << iota
	forNewestInstance
	// forOnlyInstance goes with forNewestInstance, for an allocation that is made once.
	forOnlyInstance
	forDefinitionItself
)

func newOrder(m *Machine) *order {
	o := &order{Machine: m, arrivals: map[*frame][]arrival{}, once: map[*frame]bool{m.root: true}, searches: map[searchKey]*search{},
		bySite: map[*frame]map[ssa.Instruction][]edge{}}
	for queue := []*frame{m.root}; len(queue) > 0; queue = queue[1:] {
		for _, e := range queue[0].edges {
			if o.arrivals[e.to] == nil {
				queue = append(queue, e.to)
			}
			o.arrivals[e.to] = append(o.arrivals[e.to], arrival{e, queue[0]})
		}
	}
	return o
}

func (o *order) edgesAt(f *frame) map[ssa.Instruction][]edge {
	if o.bySite[f] == nil {
		o.bySite[f] = lists.GroupBy(f.edges, func(e edge) ssa.Instruction { return e.site }).Items
	}
	return o.bySite[f]
}

// runsOnce reports whether an instruction is executed at most once in a process.
func (o *order) runsOnce(at point) bool {
	if at.frame == nil || at.frame == o.root {
		return true
	}
	once, known := o.once[at.frame]
	if !known {
		o.once[at.frame] = false // for a function that calls itself
		arrivals := o.arrivals[at.frame]
		once = len(arrivals) > 0 && (arrivals[0].timing == onceLater || o.runsOnce(point{arrivals[0].from, arrivals[0].site})) &&
			!slices.ContainsFunc(arrivals, func(a arrival) bool {
				return a.timing == anyTime || a.timing != onceLater && (a.from != arrivals[0].from || a.site != arrivals[0].site) || a.timing != arrivals[0].timing
			})
		o.once[at.frame] = once
	}
	return once && !isInLoop(at.instr.Block())
}

func isInLoop(block *ssa.BasicBlock) bool {
	seen := map[*ssa.BasicBlock]bool{}
	for queue := slices.Clone(block.Succs); len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]], queue = true, append(queue, queue[0].Succs...)
		}
	}
	return seen[block]
}

// survives returns when the value that a question is about may still be there at its read.
func (o *order) survives(q *question, empty bool) cond.Cond {
	key, read, owner := searchKey{cell: q.cell, definition: q.definition}, q.view.owner, q.cell.root().owner
	if empty {
		key.purpose = forEmpty
	}
	if q.definition != nil {
		if !o.runsOnce(owner) || !o.runsOnce(q.definition.at) {
			return cond.Always
		}
		return o.search(key).at(read)
	}
	survives := cond.Always
	if owner.frame != nil {
		survives = o.search(searchKey{cell: q.cell, purpose: key.purpose | forNewestInstance}).inAnyInstance(read)
	}
	if survives == cond.Never || !o.runsOnce(owner) {
		return survives
	}
	if owner.frame != nil {
		survives = o.Conds.And(survives, o.search(searchKey{cell: q.cell, purpose: key.purpose | forNewestInstance | forOnlyInstance}).whileNew(read))
	}
	return o.Conds.And(survives, o.search(key).at(read))
}

func (o *order) search(key searchKey) *search {
	s := o.searches[key]
	if s == nil {
		s = newSearch(o, key, o.killsFor(key))
		o.searches[key] = s
	}
	return s
}

func (o *order) killsFor(key searchKey) []kill {
	if key.purpose == forDefinitionItself {
		return []kill{{point: key.definition.at, successor: afterInstruction}}
	}
	var kills []kill
	for c := key.cell; c != nil; c = c.parent {
		if c.history == nil {
			continue
		}
		for _, killer := range c.history.killers {
			kills = append(kills, lists.Filter(killer.kills, func(k kill) bool { return k.cell == c && o.counts(k, key) })...)
		}
	}
	return kills
}

func (o *order) counts(k kill, key searchKey) bool {
	switch {
	case k.onlyEmpty && key.purpose&forEmpty == 0, !k.direct && key.purpose&(forNewestInstance|forOnlyInstance) == forNewestInstance:
		return false
	case key.definition == nil:
		return true
	default:
		// A store hides a definition only if the definition has certainly been made by then.
		return k.point != key.definition.at && o.search(searchKey{key.cell, key.definition, forDefinitionItself}).at(k.point) == cond.Never
	}
}
