package flow

import (
	"fmt"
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

// certainStores returns the parts of its one parameter that a function sets before it can return.
func certainStores(fn *ssa.Function) [][]string {
	if len(fn.Blocks) == 0 || len(fn.Params) != 1 {
		return nil
	}
	var paths [][]string
	for _, instr := range fn.Blocks[0].Instrs {
		if store, ok := instr.(*ssa.Store); ok {
			if root, path := pathTo(store.Addr); root == fn.Params[0] && len(path) > 0 {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// mayRead reports whether code may read the part at the end of a path, or one in it, through a pointer.
func mayRead(pointer ssa.Value, path []string) bool {
	return slices.ContainsFunc(*pointer.Referrers(), func(use ssa.Instruction) bool {
		switch use := use.(type) {
		case *ssa.FieldAddr:
			return (len(path) == 0 || fieldKey(fieldOf(use)) == path[0]) && mayRead(use, path[min(1, len(path)):])
		case *ssa.Store:
			return use.Val == pointer
		default:
			return true
		}
	})
}

// applied returns the struct that a library makes from a list of options.
func (m *Machine) applied(list Member, scope Scope) Set {
	options := m.elements(Set{list}).Filled()
	if len(options) == 0 {
		return m.zero
	}
	if scope.run == nil || slices.ContainsFunc(options, func(x Member) bool { return x.Kind != Func || x.fn.Signature.Params().Len() != 1 }) {
		return m.Union(m.zero, m.unknown)
	}
	set, t := initTree{}, options[0].fn.Signature.Params().At(0).Type()
	for _, option := range options {
		isOther := func(x Member) cond.Cond {
			if x.fn == option.fn {
				return cond.Never
			}
			return cond.Always
		}
		if m.Lacks(Set{list}, isOther) == cond.Never {
			for _, path := range certainStores(option.fn) {
				if !slices.ContainsFunc(options, func(x Member) bool { return len(x.fn.Params) != 1 || mayRead(x.fn.Params[0], path) }) {
					set = set.with(path, true)
				}
			}
		}
	}
	settings := scope.run.frame.allocate(scope.Call.instr, fmt.Sprint(list.id, set), func() *cell { return &cell{initialised: set, composite: true} })
	for _, option := range options {
		in := newInvocation(scope.Call.instr, option.fn.Signature, atOnce)
		scope.run.callFunction(&in, option.fn, option.cell, []Set{m.addressOf(settings)}, option.Cond)
	}
	scope.run.frame.mixedCalls = append(scope.run.frame.mixedCalls, scope.Call.instr)
	return m.retype(m.copyOf(settings), pointee(t))
}
