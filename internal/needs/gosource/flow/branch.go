package flow

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
)

func (r *run) branch(instr *ssa.If) {
	block, outcome := instr.Block(), r.testedValue(instr.Cond)
	if len(outcome) == 0 && r.stall() {
		return
	}
	truth := r.Truth(outcome)
	when := [2]cond.Cond{truth.May, truth.MayNot}
	if over := ranged(block); over != nil {
		when[0] = r.Conds.And(when[0], r.enterRange(block, r.value(over)))
	}
	if block.Comment == "for.loop" || strings.HasPrefix(block.Comment, "rangeint") || block.Succs[0].Comment == "rangeint.body" {
		when[0] = r.inside(when[0]) // A number of workers, say, is seldom 0.
	}
	r.noteTestedVariable(instr)
	for i, next := range block.Succs {
		fatal := r.frame.fn.deadEnds[next.Index]
		if when[i] == cond.Never || when[1-i] == cond.Always && when[i] == cond.Always || !fatal && !r.frame.fn.returnsFailure(next) {
			continue
		}
		// What the program fails without is there, unless it is only the last of several cases.
		if !strings.HasSuffix(block.Comment, "switch.next") {
			when[1-i] = r.inside(when[1-i])
		}
		if when[i] != cond.Always {
			r.require(when[i])
		}
		// What follows a fatal check, or an error that is passed on, is no optional feature.
		outcome, _ := tested(block)
		if (fatal || outcome != nil && isError(outcome.Type())) && when[1-i] != cond.Never && (when[i] != cond.Always || r.Conds.Export(when[1-i]).IsExpected()) {
			when[1-i] = cond.Always
		}
	}
	r.noteGates(instr, when)
	for i := range when {
		r.leaveBlock(block, i, when[i])
	}
}

// enterRange notes when a loop may have no round, and returns when it may have one.
func (r *run) enterRange(head *ssa.BasicBlock, over Set) cond.Cond {
	r.noteOptionLoop(head, over)
	if len(over) == 0 {
		return cond.Always
	}
	empty := r.Empty(over)
	if r.frame.emptyRanges == nil {
		r.frame.emptyRanges = map[*ssa.BasicBlock]cond.Cond{}
	}
	r.frame.emptyRanges[head] = empty.May
	if empty.MayNot == cond.Never && !isVariadic(ranged(head)) {
		return r.doubt // Its elements may have been lost, so the second opinion should see the body.
	}
	return empty.MayNot
}

func isVariadic(v ssa.Value) bool {
	fn := v.Parent()
	return fn != nil && fn.Signature.Variadic() && v == fn.Params[len(fn.Params)-1]
}

// noteTestedVariable lets `if c.Namespace == "" { c.Namespace = ... }` show that the field is not empty afterwards.
func (r *run) noteTestedVariable(branch *ssa.If) {
	v, whenSet := tested(branch.Block())
	load, ok := v.(*ssa.UnOp)
	if !ok || load.Op != token.MUL || load.Block() != branch.Block() || !isTestedForBeingSet(load, branch) {
		return
	}
	if c := onlyTarget(r.value(load.X)); c != nil && !c.root().served && len(c.values) > 1 {
		r.addKill(kill{point: r.point, cell: c, successor: whenSet, onlyEmpty: true}, load.X)
	}
}

// isTestedForBeingSet leaves out a test of a length, which may also be 0 for a value that is not nil.
func isTestedForBeingSet(v ssa.Value, branch *ssa.If) bool {
	comparison, ok := branch.Cond.(*ssa.BinOp)
	return isBasic(v.Type(), types.IsString) || ok && (comparison.X == v || comparison.Y == v) && hidesOlderValues(v.Type())
}

// require notes the switches that seem to be required, given that the program fails when failing holds.
func (r *run) require(failing cond.Cond) {
	if !r.Conds.HoldsByDefault(r.Conds.And(r.frame.cond, r.here)) {
		return
	}
	for _, term := range r.Conds.Terms(failing) {
		if len(term) == 1 && term[0].IsEmpty() {
			term[0].Switch.Value.Required = true
		}
	}
}

func (r *run) merge(phi *ssa.Phi) Set {
	block := phi.Block()
	merged := r.valueGiven(phi, nil)
	for i, from := range block.Preds {
		when := r.frame.taken(r.Conds, from, block)
		if when == cond.Never {
			continue
		}
		var added Set
		if merged, added = r.grow(merged, r.Guard(r.valueGiven(phi.Edges[i], r.frame.fn.factsAfter(from, block)), when)); len(added) > 0 {
			r.unsettled = r.unsettled || !r.frame.widened[phi] || types.IsInterface(phi.Type()) && r.addsToWidened(added, phi)
		}
	}
	return merged
}

// ret keeps the results that come with an error apart, for callers that test it.
func (r *run) ret(instr *ssa.Return) {
	f, failed := r.frame, r.frame.fn.returnsFailure(instr.Block())
	if f.calledBy != nil {
		r.returnToLibraries(instr)
		return
	}
	for i, result := range instr.Results {
		all := r.Guard(r.value(result), r.here)
		outcome, setOnSuccess := outcomeOf(result)
		switch {
		case failed && i == len(instr.Results)-1:
			r.leave(f, &f.failures[i], r.Guard(r.single(Value{Kind: Unknown, failure: true}), r.here))
		case failed:
			if load, ok := result.(*ssa.UnOp); ok && slices.Contains(r.trusted, load.X) {
				all = r.Union(all, r.unknown)
			}
			r.leave(f, &f.failures[i], all)
		case outcome != nil && !setOnSuccess && outcome == instr.Results[len(instr.Results)-1]:
			r.leave(f, &f.results[i], r.Guard(r.onSuccess(result), r.here))
			r.leave(f, &f.failures[i], all)
		default:
			r.leave(f, &f.results[i], all)
		}
	}
}

// storedValue leaves out a call's results on failure if the error is tested next, and a failure
// ends the process, or the function whose variable gets the result.
func (r *run) storedValue(store *ssa.Store) Set {
	outcome, setOnSuccess := outcomeOf(store.Val)
	block := store.Block()
	index, isTested := failurePath(block, outcome, setOnSuccess)
	if outcome == nil || !isTested || hasCallAfter(store) {
		return r.value(store.Val)
	}
	failure := block.Succs[index]
	_, isOwn := store.Addr.(*ssa.Alloc)
	if !r.onlyLogs(failure) || !r.frame.fn.deadEnds[failure.Index] && (!isOwn || r.frame.fn.Recover != nil || !r.frame.fn.returnsFailure(failure)) {
		return r.value(store.Val)
	}
	r.trusted = append(r.trusted, store.Addr)
	return r.onSuccess(store.Val)
}

func hasCallAfter(instr ssa.Instruction) bool {
	rest := instr.Block().Instrs
	return slices.ContainsFunc(rest[slices.Index(rest, instr):], func(next ssa.Instruction) bool {
		_, isCall := next.(ssa.CallInstruction)
		return isCall
	})
}

// onlyLogs reports whether every call in a block is to a library function that keeps nothing.
func (m *Machine) onlyLogs(block *ssa.BasicBlock) bool {
	return !slices.ContainsFunc(block.Instrs, func(instr ssa.Instruction) bool {
		call, ok := instr.(ssa.CallInstruction)
		if !ok {
			return false
		}
		if common := call.Common(); common.IsInvoke() {
			return common.Method.Name() != "Error" && !m.callee(common.Method, false).isIdle()
		} else if static := common.StaticCallee(); static != nil {
			return !m.libraryFor(static).isIdle()
		}
		_, builtin := call.Common().Value.(*ssa.Builtin)
		return !builtin
	})
}
