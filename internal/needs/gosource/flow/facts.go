package flow

import (
	"cmp"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/model"
)

// fact is what a branch has shown of a value: that it is set, or that it is nil, "", false or of
// the length 0. Facts form lists, the newest first.
type fact struct {
	value ssa.Value
	set   bool
	older *fact
	depth int
}

func (f *fact) says(v ssa.Value, set bool) bool {
	for ; f != nil; f = f.older {
		if f.value == v && f.set == set {
			return true
		}
	}
	return false
}

func (f *fact) length() int {
	if f == nil {
		return 0
	}
	return f.depth
}

// commonFacts returns those that two lists share.
func commonFacts(a, b *fact) *fact {
	for a != b {
		if a.length() < b.length() {
			a, b = b, a
		}
		a = a.older
	}
	return a
}

// tested returns the value whose being set a block's branch tests, and the successor for which it is set.
func tested(block *ssa.BasicBlock) (v ssa.Value, whenSet int) {
	branch, ok := block.Instrs[len(block.Instrs)-1].(*ssa.If)
	if !ok || block.Succs[0] == block.Succs[1] {
		return nil, 0
	}
	comparison, ok := branch.Cond.(*ssa.BinOp)
	if !ok {
		return branch.Cond, 0
	}
	v, set := emptinessTest(comparison)
	if set {
		return v, 0
	}
	return v, 1
}

// emptinessTest returns the value that a comparison tests for nil, "" or the length 0, and whether
// the comparison is true where that value is set.
func emptinessTest(comparison *ssa.BinOp) (v ssa.Value, set bool) {
	v, other, op := comparison.X, comparison.Y, comparison.Op
	if _, fixed := v.(*ssa.Const); fixed {
		v, other, op = other, v, cmp.Or(mirrored[op], op)
	}
	bound, fixed := other.(*ssa.Const)
	if !fixed {
		return nil, false
	}
	text := "nil"
	if bound.Value != nil {
		text = bound.Value.ExactString()
	}
	if measured := lengthOf(v); measured != nil {
		if set, ok := lengthTests[op.String()+text]; ok {
			return measured, set
		}
	} else if (bound.IsNil() || text == `""`) && (op == token.EQL || op == token.NEQ) {
		return v, op == token.NEQ
	}
	return nil, false
}

var (
	mirrored    = map[token.Token]token.Token{token.LSS: token.GTR, token.GTR: token.LSS, token.LEQ: token.GEQ, token.GEQ: token.LEQ}
	lengthTests = map[string]bool{"==0": false, "<=0": false, "<1": false, "!=0": true, ">0": true, ">=1": true}
)

// lengthOf returns x for len(x), unless that is an array or a channel.
func lengthOf(v ssa.Value) ssa.Value {
	call, ok := v.(*ssa.Call)
	if !ok {
		return nil
	}
	if builtin, ok := call.Call.Value.(*ssa.Builtin); !ok || builtin.Name() != "len" {
		return nil
	}
	switch call.Call.Args[0].Type().Underlying().(type) {
	case *types.Basic, *types.Slice, *types.Map:
		return call.Call.Args[0]
	default:
		return nil
	}
}

// findFacts works out what is known at the start of each block.
func (m *Machine) findFacts(f *function) {
	f.facts, f.deadEnds, f.tested = make([]*fact, len(f.Blocks)), make([]bool, len(f.Blocks)), map[ssa.Value]bool{}
	done := make([]bool, len(f.Blocks))
	for _, block := range f.blocks {
		var known *fact
		first := true
		for _, from := range block.Preds {
			switch {
			case block.Dominates(from), done[from.Index] && f.deadEnds[from.Index]:
			case !done[from.Index]:
				known, first = nil, false
			case first:
				known, first = f.factsAfter(from, block), false
			default:
				known = commonFacts(known, f.factsAfter(from, block))
			}
		}
		f.facts[block.Index], f.deadEnds[block.Index], done[block.Index] = known, m.exits(block), true
		if v, _ := tested(block); v != nil {
			f.tested[v] = true
		}
		if v, _, _ := comparedText(block); v != nil {
			if f.compared == nil {
				f.compared = map[ssa.Value]bool{}
			}
			f.compared[v] = true
		}
	}
}

// factsAfter returns what is known when control goes from one block to another.
func (fn *function) factsAfter(from, to *ssa.BasicBlock) *fact {
	older := fn.facts[from.Index]
	v, whenSet := tested(from)
	if v == nil {
		return older
	}
	return &fact{value: v, set: from.Succs[whenSet] == to, older: older, depth: older.length() + 1}
}

// outcomeOf returns the error or the "ok" that comes with a value, and whether that is set on success.
func outcomeOf(v ssa.Value) (outcome ssa.Value, setOnSuccess bool) {
	part, ok := v.(*ssa.Extract)
	if !ok {
		return nil, false
	}
	tuple := part.Tuple.Type().(*types.Tuple)
	last := tuple.Len() - 1
	for _, use := range *part.Tuple.Referrers() {
		if other, ok := use.(*ssa.Extract); ok && other.Index == last && other != part {
			return other, !isError(other.Type())
		}
	}
	return nil, false
}

// failurePath returns where control goes if the block's branch finds that the outcome is a failure.
func failurePath(block *ssa.BasicBlock, outcome ssa.Value, setOnSuccess bool) (index int, found bool) {
	v, whenSet := tested(block)
	if setOnSuccess {
		whenSet = 1 - whenSet
	}
	return whenSet, v != nil && v == outcome
}

// returnsFailure reports whether a block ends by returning an error that is certainly not nil.
func (fn *function) returnsFailure(block *ssa.BasicBlock) bool {
	ret, ok := block.Instrs[len(block.Instrs)-1].(*ssa.Return)
	if !ok || len(ret.Results) == 0 {
		return false
	}
	switch last := ret.Results[len(ret.Results)-1]; {
	case !isError(last.Type()):
		return false
	case fn.facts[block.Index].says(last, true), fn.facts[block.Index].says(beforeConversion(last), true):
		return true
	default:
		_, made := last.(*ssa.MakeInterface)
		call, called := last.(*ssa.Call)
		return made || called && makesError(call) || isSentinel(last)
	}
}

func makesError(call *ssa.Call) bool {
	return call.Call.StaticCallee() != nil && slices.Contains([]string{"errors.New", "fmt.Errorf"}, call.Call.StaticCallee().String())
}

// isSentinel reports whether v is read from a package-level variable that starts as a new error.
func isSentinel(v ssa.Value) bool {
	load, ok := v.(*ssa.UnOp)
	if !ok {
		return false
	}
	global, ok := load.X.(*ssa.Global)
	return ok && hasInstruction(global.Pkg.Func("init"), func(instr ssa.Instruction) bool {
		store, ok := instr.(*ssa.Store)
		if !ok || store.Addr != global {
			return false
		}
		call, ok := store.Val.(*ssa.Call)
		return ok && makesError(call)
	})
}

func beforeConversion(v ssa.Value) ssa.Value {
	if converted, ok := v.(*ssa.ChangeInterface); ok {
		return converted.X
	}
	return v
}

// exits reports whether a block ends the process or panics.
func (m *Machine) exits(block *ssa.BasicBlock) bool {
	return slices.ContainsFunc(block.Instrs, func(instr ssa.Instruction) bool {
		call, ok := instr.(*ssa.Call)
		if !ok || call.Call.StaticCallee() == nil {
			_, panics := instr.(*ssa.Panic)
			return panics
		}
		library := m.libraryFor(call.Call.StaticCallee())
		return library != nil && library.Model != nil && library.Model.Does == model.Exit
	})
}

// ranged returns the slice or map that a block is the head of a range loop over, or nil.
func ranged(block *ssa.BasicBlock) ssa.Value {
	branch, ok := block.Instrs[len(block.Instrs)-1].(*ssa.If)
	if !ok {
		return nil
	}
	if comparison, ok := branch.Cond.(*ssa.BinOp); ok && block.Comment == "rangeindex.loop" {
		return lengthOf(comparison.Y)
	}
	if next, ok := block.Instrs[slices.IndexFunc(block.Instrs, isNotPhi)].(*ssa.Next); ok && !next.IsString {
		return next.Iter.(*ssa.Range).X
	}
	return nil
}

func isNotPhi(instr ssa.Instruction) bool {
	_, isPhi := instr.(*ssa.Phi)
	return !isPhi
}

// mayRecover reports whether something that a function defers may call recover.
func (m *Machine) mayRecover(fn *ssa.Function) bool {
	return hasInstruction(fn, func(instr ssa.Instruction) bool {
		deferred, ok := instr.(*ssa.Defer)
		if !ok {
			return false
		}
		callee := deferred.Call.StaticCallee()
		switch {
		case deferred.Call.IsInvoke():
			return m.isRead(deferred.Call.Method.Pkg())
		case callee == nil:
			return !IsNamed(deferred.Call.Value.Type(), "CancelFunc")
		case callee.Blocks == nil:
			return m.Workspace.PackageOf(callee.Object().Pkg()).Module.Path != ""
		}
		return hasInstruction(callee, func(inner ssa.Instruction) bool {
			call, ok := inner.(*ssa.Call)
			return ok && call.Call.Value.Name() == "recover"
		})
	})
}

func hasInstruction(fn *ssa.Function, wanted func(ssa.Instruction) bool) bool {
	return slices.ContainsFunc(fn.Blocks, func(block *ssa.BasicBlock) bool { return slices.ContainsFunc(block.Instrs, wanted) })
}
