package flow

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
)

// This file is for `for _, option := range options { option(&settings) }`, in which every option is
// called. So one that sets a field hides that field's default.

// noteOptionLoop looks at the head of a range loop.
func (r *run) noteOptionLoop(head *ssa.BasicBlock, over Set) {
	body := head.Succs[0]
	i := slices.IndexFunc(body.Instrs, func(instr ssa.Instruction) bool { _, isCall := instr.(*ssa.Call); return isCall })
	if i < 0 || len(over) == 0 || len(body.Preds) != 1 {
		return
	}
	call := body.Instrs[i].(*ssa.Call)
	isRead := func(instr ssa.Instruction) bool {
		switch instr.(type) {
		case *ssa.UnOp, ssa.CallInstruction:
			return true
		}
		return false
	}
	goesOn := func(next *ssa.BasicBlock) bool { return next == head }
	isPlain := len(body.Succs) == 1 && goesOn(body.Succs[0]) || slices.ContainsFunc(body.Succs, goesOn) && r.stopsOnFailure(r.frame.fn, call)
	if !isPlain || !isElementOf(call.Call.Value, head) || slices.ContainsFunc(body.Instrs[i+1:], isRead) {
		return
	}
	if r.frame.optionLoops == nil {
		r.frame.optionLoops = map[*ssa.Call]Set{}
	}
	r.frame.optionLoops[call] = over
}

// isElementOf reports whether v is the element of this round of a loop over a slice.
func isElementOf(v ssa.Value, head *ssa.BasicBlock) bool {
	load, ok := v.(*ssa.UnOp)
	if !ok {
		return false
	}
	address, ok := load.X.(*ssa.IndexAddr)
	if !ok || address.X != ranged(head) {
		return false
	}
	comparison, ok := head.Instrs[len(head.Instrs)-1].(*ssa.If).Cond.(*ssa.BinOp)
	return ok && address.Index == comparison.X
}

// throughOptions returns when all of a loop's options may return with no kill passed.
func (s *search) throughOptions(f *frame, call *ssa.Call, options Set) cond.Cond {
	return s.Lacks(options, func(x Member) cond.Cond {
		b := binding{site: call}
		if call.Call.IsInvoke() {
			b.fn = s.functions[s.method(x.Type, call.Call.Method)]
		} else {
			b.fn, b.free = s.functions[x.fn], x.cell
		}
		if callee := f.callees[b]; callee != nil {
			return s.through(passage{callee, s.stopsOnFailure(f.fn, call)})
		}
		return cond.Always
	})
}
