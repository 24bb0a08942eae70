package flow

import (
	"encoding/binary"
	"slices"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
)

// frame is one interpretation of a function, on behalf of one or more calls.
type frame struct {
	fn *function
	// inputs are the parameters, then the free variables. results leave out the failures, which are
	// those that come with an error that is certainly not nil.
	inputs, results, failures []Set
	// cond is when the frame is reached.
	cond cond.Cond

	cells   map[allocation]*cell
	callees map[binding]*frame
	callers []*frame
	// widened are the variables that have passed their budget.
	widened map[ssa.Value]bool
	latest

	key   string
	depth int // of the calls that it is inlined in
	// shared marks a frame that serves more than one call.
	shared                          bool
	stale, queued, active, usesCond bool
	// inCostly marks one of a costly function, or of a small one that such a function calls.
	inCostly bool
	// impatient marks a frame that no longer waits for values which have not arrived.
	impatient bool
	// adopted marks one that only the second opinion calls.
	adopted bool
	// calledBy is set for one that serves all libraries.
	calledBy *libraryCalls
}

// latest is what a frame's latest run found.
type latest struct {
	edges []edge
	calls []*Call
	kills []kill
	gates []gate
	// mixedCalls may go to a library in place of their edges.
	mixedCalls []ssa.Instruction
	// exits holds, for each block, when control goes to each of its successors.
	exits [][2]cond.Cond
	// emptyRanges holds, for the head of each range loop, when there may be nothing to range over.
	emptyRanges map[*ssa.BasicBlock]cond.Cond
	// optionLoops holds the list of options that each call is made for.
	optionLoops map[*ssa.Call]Set
	waits       bool
}

// taken returns when control goes from one block to another.
func (f *frame) taken(conds *cond.Table, from, to *ssa.BasicBlock) cond.Cond {
	when := cond.Never
	for i, next := range from.Succs {
		if next == to {
			when = conds.Or(when, f.exits[from.Index][i])
		}
	}
	return when
}

// entry returns when a block is reached, given that the frame is.
func (f *frame) entry(conds *cond.Table, block *ssa.BasicBlock) cond.Cond {
	if len(block.Preds) == 0 {
		return cond.Always
	}
	when := cond.Never
	for _, from := range block.Preds {
		when = conds.Or(when, f.taken(conds, from, block))
	}
	return when
}

// timing says when a call runs.
type timing uint8

const (
	// atOnce is an ordinary call, which has ended before the next instruction.
	atOnce timing = iota
	// afterwards is a go or defer statement: one run for each time that it is reached.
	afterwards
	// onceLater is a callback that runs at most once in a process.
	onceLater
	// anyTime is any other callback.
	anyTime
)

// edge is a call from one frame to another, perhaps by way of a library.
type edge struct {
	site   ssa.Instruction
	to     *frame
	cond   cond.Cond
	timing timing
}

// allocation names a cell that a frame makes. An instruction may make several, told apart by label.
type allocation struct {
	site  ssa.Instruction
	label any
}

// binding names a call of one function or closure from one place.
type binding struct {
	site     ssa.Instruction
	fn       *function
	free     *cell
	callback bool
}

func newFrame(fn *function) *frame {
	return &frame{
		fn: fn, cond: cond.Never, stale: true,
		inputs: make([]Set, len(fn.Params)+len(fn.FreeVars)), results: make([]Set, fn.Signature.Results().Len()),
		failures: make([]Set, fn.Signature.Results().Len()),
	}
}

// allocate returns the frame's cell for an allocation, calling create the first time.
func (f *frame) allocate(site ssa.Instruction, label any, create func() *cell) *cell {
	c := f.cells[allocation{site, label}]
	if c == nil {
		if f.cells == nil {
			f.cells = map[allocation]*cell{}
		}
		c = create()
		f.cells[allocation{site, label}] = c
	}
	return c
}

func emptyCell() *cell { return &cell{} }

// enter interprets a call, at once if that is its timing, and returns the frame with its results so far.
func (r *run) enter(b binding, args []Set, when cond.Cond, runs timing) *frame {
	inputs := slices.Clip(args)
	for i := range b.fn.FreeVars {
		inputs = append(inputs, r.read(r.part(b.free, freeKey(i))))
	}
	callee := r.frameFor(b, inputs)
	when = r.Conds.And(r.here, when)
	optional := r.carried(b, callee, when)
	for i := range min(len(inputs), len(callee.inputs)) {
		var added Set
		input := r.Guard(inputs[i], optional)
		if r.isCostly(b.fn) {
			input = r.simplified(input)
		}
		if callee.inputs[i], added = r.grow(callee.inputs[i], input); len(added) > 0 {
			r.schedule(callee)
		}
	}
	when = r.Conds.WithoutRows(when)
	r.frame.edges = append(r.frame.edges, edge{site: b.site, to: callee, cond: when, timing: runs})
	r.reach(callee, r.Conds.And(r.frame.cond, when))
	switch {
	case callee.stale && (runs != atOnce || callee.active || callee.exits != nil && r.isCostly(b.fn)):
		r.schedule(callee)
	case callee.stale:
		r.interpret(callee)
	}
	if n := len(callee.callers); len(callee.results) > 0 && (n == 0 || callee.callers[n-1] != r.frame) {
		callee.callers = append(callee.callers, r.frame)
	}
	return callee
}

// carried returns the part of a call's condition that its arguments take with them. In a frame that
// serves other calls too, what only one subcommand, feature or row of a table passes then stays so.
func (r *run) carried(b binding, callee *frame, when cond.Cond) cond.Cond {
	carried := r.Conds.Rows(when)
	if !r.Conds.HoldsByDefault(when) {
		carried = when
	}
	if callee.depth > 0 || !b.fn.mayRequest {
		return carried
	}
	whole := r.Conds.WithoutRows(r.Conds.And(r.frame.cond, when))
	if !b.callback && callee.key != lastFrame || r.Conds.HoldsByDefault(whole) {
		whole = r.Conds.Commands(whole)
	}
	r.frame.usesCond = r.frame.usesCond || whole != cond.Always
	return r.Conds.And(carried, whole)
}

func freeKey(index int) string { return "@" + string(rune('0'+index)) }

// frameFor chooses the frame that interprets a call.
func (r *run) frameFor(b binding, inputs []Set) *frame {
	fn, f := b.fn, r.frame.callees[b]
	if f != nil && !f.shared {
		// Nobody else relies on it, so it can take on arguments that have grown.
		if f.key != "" && !covers(f.inputs, inputs) {
			delete(fn.frames, f.key)
			f.key = ""
		}
		return f
	}
	if f != nil && covers(f.inputs, inputs) {
		return f
	}
	// A small function, such as ptr.To, stays exact for the callers that are.
	coarse := r.isCostly(fn) && (fn.size > smallFunction || r.isInCostly())
	if depth := r.frame.depth; !b.callback && !coarse && (fn.size <= smallFunction && depth < maxInlineDepth || isWrapper(fn.Function) && depth < maxWrapperDepth) {
		f = newFrame(fn)
		f.depth, f.inCostly = depth+1, r.isInCostly()
	} else {
		f = fn.sharedFrame(inputs, coarse, r.Machine)
	}
	if fn.callers[r.frame.fn] = true; fn.requests {
		r.frame.fn.noteRequest()
	}
	if r.frame.callees == nil {
		r.frame.callees = map[binding]*frame{}
	}
	r.frame.callees[b] = f
	return f
}

// lastFrame is the key of the frame that takes all calls past the budget.
const lastFrame = "all"

func (fn *function) sharedFrame(inputs []Set, coarse bool, m *Machine) *frame {
	key := lastFrame
	type level struct {
		limit    int
		describe func(Member) Set
	}
	levels := []level{{maxExactFrames, func(x Member) Set { return Set{x} }}, {maxCoarseFrames, m.outline}}
	if coarse {
		levels = []level{{maxCoarseFrames, m.objectType}}
	}
	for _, level := range levels {
		candidate := m.frameKey(inputs, level.describe)
		if fn.frames[candidate] != nil || fn.clones < level.limit {
			key = candidate
			break
		}
	}
	if key == lastFrame {
		m.Spend(ManyCalls)
	}
	f := fn.frames[key]
	if f == nil {
		f = newFrame(fn)
		f.key, f.shared, fn.frames[key] = key, key == lastFrame, f
		f.inCostly = coarse
		fn.clones++
		return f
	}
	f.shared = true
	return f
}

// isCostly reports whether a function that leads to no request has passed its budget.
func (m *Machine) isCostly(fn *function) bool {
	switch {
	case fn.requests:
		return false
	case m.runs < thriftyAfter:
		return fn.work > max(maxIdleWork, maxIdleRuns*fn.size)
	case fn.mayRequest || fn.isTest:
		return fn.work > fewIdleRuns*fn.size
	default:
		return fn.work > fewestIdleRuns*fn.size
	}
}

func (r *run) isInCostly() bool {
	return r.frame.inCostly || r.frame.fn.size > smallFunction && r.isCostly(r.frame.fn)
}

// noteRequest records that a function, and so each of its callers, has led to a request.
func (fn *function) noteRequest() {
	if !fn.requests {
		fn.requests = true
		for caller := range fn.callers {
			caller.noteRequest()
		}
	}
}

// withinBudget returns a condition as a frame may have it. A small test stays exact for a caller that is.
func (m *Machine) withinBudget(f *frame, when cond.Cond) cond.Cond {
	if m.isCostly(f.fn) && when != cond.Never && (!f.fn.isTest || f.depth == 0 || f.inCostly) {
		return m.Conds.Coarse(when)
	}
	return when
}

// simplified returns the places in s with coarse conditions.
func (m *Machine) simplified(s Set) Set {
	simple := slices.Clone(s)
	for i, x := range simple {
		if x.cell != nil && !x.IsHandle() && x.Kind != Func && x.Cond != cond.Always {
			simple[i].Cond = m.Conds.Coarse(x.Cond)
		}
	}
	return simple
}

func (m *Machine) frameKey(inputs []Set, describe func(Member) Set) string {
	key := []byte{0}
	for _, input := range inputs {
		for _, x := range m.Map(input, describe) {
			key = binary.AppendUvarint(key, uint64(x.id)+1)
		}
		key = append(key, 0)
	}
	return string(key)
}

// outline keeps what a request most depends on: which client, which type and which constant.
func (m *Machine) outline(x Member) Set {
	if x.IsHandle() || x.cell == nil || x.cell.list != nil {
		return Set{x}
	}
	return m.single(Value{Kind: x.Kind, Type: x.Type, fn: x.fn})
}

// objectType keeps only the kinds of objects apart.
func (m *Machine) objectType(x Member) Set {
	if !IsObject(x.Type) {
		return nil
	}
	return m.retype(m.unknown, x.Type)
}

// covers reports whether have holds every value in wanted, under whatever condition.
func covers(have, wanted []Set) bool {
	for i := range min(len(have), len(wanted)) {
		if slices.ContainsFunc(wanted[i], func(x Member) bool { return !have[i].Contains(x) }) {
			return false
		}
	}
	return true
}

// reach notes that a frame, and so all that it calls, is reached under a condition.
func (m *Machine) reach(f *frame, when cond.Cond) {
	widened := m.Conds.Or(f.cond, m.withinBudget(f, when))
	if widened == f.cond {
		return
	}
	f.cond = widened
	if f.usesCond {
		m.schedule(f)
	}
	for _, e := range f.edges {
		m.reach(e.to, m.Conds.And(widened, e.cond))
	}
}

// leave adds to a frame's result, and has its callers run again if that is new.
func (m *Machine) leave(f *frame, result *Set, s Set) {
	var added Set
	if *result, added = m.grow(*result, s); len(added) > 0 {
		for _, caller := range f.callers {
			m.schedule(caller)
		}
		f.callers = nil
	}
}
