package flow

import (
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/lists"
	"leastwise/internal/needs/gosource/cond"
)

// search follows control flow to find when no kill of some set has been passed.
type search struct {
	*order
	key   searchKey
	kills map[*frame][]kill
	// writers are the frames that have a kill, or that wait for a call which has one.
	writers map[*frame]bool
	// starts holds, for each block of a writer, when the block is entered with no kill passed in that frame.
	starts  map[*frame][]cond.Cond
	passed  map[passage]cond.Cond
	entries map[*frame]cond.Cond
}

func newSearch(o *order, key searchKey, kills []kill) *search {
	s := &search{order: o, key: key, kills: lists.GroupBy(kills, func(k kill) *frame { return k.frame }).Items,
		writers: map[*frame]bool{}, starts: map[*frame][]cond.Cond{}, passed: map[passage]cond.Cond{}, entries: map[*frame]cond.Cond{}}
	queue := lists.Map(kills, func(k kill) *frame { return k.frame })
	for ; len(queue) > 0 && len(s.writers) < maxCallers; queue = queue[1:] {
		if s.writers[queue[0]] {
			continue
		}
		s.writers[queue[0]] = true
		for _, a := range o.arrivals[queue[0]] {
			if a.timing == atOnce && key.purpose&forNewestInstance == 0 {
				queue = append(queue, a.from)
			}
		}
	}
	if len(queue) > 0 {
		s.spendAt(ManyCallers, kills[0].point)
	}
	return s
}

// at returns when a point may be reached with no kill passed since the process started.
func (s *search) at(p point) cond.Cond {
	within := s.before(p)
	if within == cond.Never {
		return cond.Never
	}
	return s.Conds.And(within, s.entry(p.frame))
}

// entry is at for the start of a frame. What is written stays written, so a callback counts from
// where it is handed over.
func (s *search) entry(f *frame) cond.Cond {
	if known, ok := s.entries[f]; ok {
		return known
	}
	type way struct {
		from, to *frame
		when     cond.Cond
	}
	var ways []way
	found := map[*frame]cond.Cond{f: cond.Never}
	for queue := []*frame{f}; len(queue) > 0; queue = queue[1:] {
		if len(found) > maxCallers {
			s.spendAt(ManyCallers, s.key.cell.root().owner)
			s.entries[f] = cond.Always
			return cond.Always
		}
		for _, a := range s.arrivals[queue[0]] {
			when := s.beforeCall(a)
			if when == cond.Never {
				continue
			}
			ways = append(ways, way{a.from, queue[0], when})
			if _, seen := found[a.from]; seen {
				continue
			}
			if known, ok := s.entries[a.from]; ok {
				found[a.from] = known
			} else if a.from == s.root {
				found[a.from] = cond.Always
			} else {
				found[a.from], queue = cond.Never, append(queue, a.from)
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for _, w := range slices.Backward(ways) {
			if wider := s.Conds.Or(found[w.to], s.Conds.And(found[w.from], w.when)); wider != found[w.to] {
				found[w.to], changed = wider, true
			}
		}
	}
	maps.Copy(s.entries, found)
	return found[f]
}

// beforeCall is before for an edge. The root calls the package initialisers and main, in order.
func (s *search) beforeCall(a arrival) cond.Cond {
	if a.from != s.root {
		return s.before(point{a.from, a.site})
	}
	when := cond.Always
	for _, e := range s.root.edges {
		if e.to == a.to || a.timing != atOnce {
			break
		}
		when = s.Conds.And(when, s.through(passage{frame: e.to}))
	}
	return when
}

// before returns when a point may be reached with no kill passed since its frame started.
func (s *search) before(p point) cond.Cond {
	if !s.writers[p.frame] || p.frame.exits == nil {
		return cond.Always
	}
	block := p.instr.Block()
	return s.along(p.frame, block, s.startsOf(p.frame)[block.Index], p.instr)
}

// passage is a call of a frame. With succeeds, what follows its failure does not matter.
type passage struct {
	frame    *frame
	succeeds bool
}

// through returns when a frame may return with no kill passed.
func (s *search) through(p passage) cond.Cond {
	f := p.frame
	if !s.writers[f] || f.exits == nil || f.fn.recovers {
		return cond.Always
	}
	when, known := s.passed[p]
	if !known {
		s.passed[p], when = cond.Always, cond.Never // for a function that calls itself
		for _, block := range f.fn.blocks {
			switch ret, returns := block.Instrs[len(block.Instrs)-1].(*ssa.Return); {
			case !returns || f.fn.deadEnds[block.Index] || !f.fn.ran[block.Index]:
			case !f.fn.returnsFailure(block):
				when = s.Conds.Or(when, s.before(point{f, ret}))
			case !p.succeeds:
				when = cond.Always // Its own calls were taken to succeed.
			}
		}
		s.passed[p] = when
	}
	return when
}

// along takes a state from the start of a block to just before one of its instructions.
func (s *search) along(f *frame, block *ssa.BasicBlock, state cond.Cond, until ssa.Instruction) cond.Cond {
	var owner point
	if s.key.purpose&forNewestInstance != 0 {
		owner = s.key.cell.root().owner
	}
	for _, instr := range block.Instrs {
		call, isCall := instr.(*ssa.Call)
		switch {
		case instr == until:
			return state
		case instr == owner.instr:
			state = cond.Always
		case state == cond.Never:
		case slices.ContainsFunc(s.kills[f], func(k kill) bool { return k.instr == instr && k.successor == afterInstruction }):
			state = cond.Never
		case isCall && owner.instr == nil:
			state = s.Conds.And(state, s.throughCall(f, call))
		}
	}
	return state
}

func (s *search) throughCall(f *frame, call *ssa.Call) cond.Cond {
	if options, ok := f.optionLoops[call]; ok {
		return s.throughOptions(f, call, options)
	}
	when, called := cond.Never, false
	for _, e := range s.edgesAt(f)[call] {
		if e.timing == atOnce {
			when, called = s.Conds.Or(when, s.through(passage{e.to, s.stopsOnFailure(f.fn, call)})), true
		}
	}
	if !called || slices.Contains(f.mixedCalls, ssa.Instruction(call)) {
		return cond.Always
	}
	return when
}

// stopsOnFailure reports whether a call's error is tested next, and leads only to a message and
// then to the end of the process or to another error.
func (m *Machine) stopsOnFailure(fn *function, call *ssa.Call) bool {
	outcome, whenSet := tested(call.Block())
	if part, ok := outcome.(*ssa.Extract); outcome == nil || !isError(outcome.Type()) || outcome != call && (!ok || part.Tuple != call) {
		return false
	}
	rest := call.Block().Instrs
	failure := call.Block().Succs[whenSet]
	return !hasCallAfter(rest[slices.Index(rest, ssa.Instruction(call))+1]) && len(failure.Preds) == 1 && m.onlyLogs(failure) &&
		(fn.deadEnds[failure.Index] || fn.returnsFailure(failure))
}

func (s *search) startsOf(f *frame) []cond.Cond {
	if starts := s.starts[f]; starts != nil {
		return starts
	}
	blocks := len(f.fn.Blocks)
	s.starts[f] = slices.Repeat([]cond.Cond{cond.Always}, blocks) // for a function that calls itself
	starts, ends := slices.Repeat([]cond.Cond{cond.Never}, blocks), slices.Repeat([]cond.Cond{cond.Never}, blocks)
	for changed := true; changed; changed = changed && f.fn.loops {
		changed = false
		for _, block := range f.fn.blocks {
			start := starts[block.Index]
			if len(block.Preds) == 0 && s.key.purpose&forNewestInstance == 0 || block == f.fn.Recover {
				start = cond.Always
			}
			for _, from := range block.Preds {
				start = s.Conds.Or(start, s.across(f, from, block, ends))
			}
			end := s.Conds.Or(ends[block.Index], s.along(f, block, start, nil))
			changed = changed || start != starts[block.Index] || end != ends[block.Index]
			starts[block.Index], ends[block.Index] = start, end
		}
	}
	s.starts[f] = starts
	return starts
}

// across takes the state at the end of one block to another.
func (s *search) across(f *frame, from, to *ssa.BasicBlock, ends []cond.Cond) cond.Cond {
	state := ends[from.Index]
	if mayBeEmpty, isRange := f.emptyRanges[from]; isRange && to == from.Succs[1] {
		// A loop is left without a round only if there is nothing to range over.
		state = cond.Never
		for _, earlier := range from.Preds {
			if from.Dominates(earlier) {
				state = s.Conds.Or(state, s.Conds.And(ends[earlier.Index], f.taken(s.Conds, earlier, from)))
			} else {
				state = s.Conds.Or(state, s.Conds.And(s.Conds.And(ends[earlier.Index], f.taken(s.Conds, earlier, from)), mayBeEmpty))
			}
		}
	}
	if slices.ContainsFunc(s.kills[f], func(k kill) bool {
		return k.successor != afterInstruction && k.instr.Block() == from && from.Succs[k.successor] == to
	}) {
		return cond.Never
	}
	return s.Conds.And(state, f.taken(s.Conds, from, to))
}

// inAnyInstance is at for an allocation that may be made many times. Code other than its own frame's
// can read an instance only after a pointer to it has been let out.
func (s *search) inAnyInstance(read point) cond.Cond {
	owner := s.key.cell.root().owner
	allocated, ok := owner.instr.(ssa.Value)
	if !ok || !s.writers[owner.frame] {
		return cond.Always
	}
	when := cond.Never
	if read.frame == owner.frame {
		when = s.before(read)
		if load, ok := read.instr.(*ssa.UnOp); ok && allocatedBy(load.X) == owner.instr {
			return when
		}
	}
	for _, use := range leaks(allocated) {
		// A client that fetches into an object does not keep it.
		if !slices.ContainsFunc(s.kills[owner.frame], func(k kill) bool { return k.instr == use && k.successor != afterInstruction }) {
			when = s.Conds.Or(when, s.before(point{owner.frame, use}))
		}
	}
	return when
}

// whileNew returns when other code may run between an allocation and a kill in the same frame.
func (s *search) whileNew(read point) cond.Cond {
	owner := s.key.cell.root().owner
	switch {
	case !s.writers[owner.frame] || owner.frame.fn.Recover != nil:
		return cond.Always
	case read.frame == owner.frame:
		return s.before(read)
	}
	when := cond.Never
	for _, block := range owner.frame.fn.blocks {
		for _, instr := range block.Instrs {
			switch instr.(type) {
			case ssa.CallInstruction, *ssa.Return, *ssa.Send, *ssa.Select:
				when = s.Conds.Or(when, s.before(point{owner.frame, instr}))
			}
		}
	}
	return when
}

// leaks returns the instructions that use a pointer for more than a load or a store.
func leaks(pointer ssa.Value) []ssa.Instruction {
	var found []ssa.Instruction
	for _, use := range *pointer.Referrers() {
		switch use := use.(type) {
		case *ssa.FieldAddr, *ssa.MakeInterface, *ssa.ChangeType, *ssa.Extract:
			if !isError(use.(ssa.Value).Type()) {
				found = append(found, leaks(use.(ssa.Value))...)
			}
			continue
		case *ssa.UnOp, *ssa.BinOp, *ssa.Lookup, *ssa.Range, *ssa.DebugRef:
			continue
		case *ssa.Store:
			if use.Val != pointer {
				continue
			}
		case *ssa.MapUpdate:
			if use.Key != pointer && use.Value != pointer {
				continue
			}
		}
		found = append(found, use)
	}
	return found
}
