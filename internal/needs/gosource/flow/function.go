package flow

import (
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// smallFunction is the most instructions that a function may have to be interpreted afresh at every call.
const smallFunction = 30

// function is what the interpreter works out about a function once.
type function struct {
	*ssa.Function
	// library is set where a model or the default for libraries stands in for the body.
	library *Callee

	// blocks are in reverse postorder.
	blocks    []*ssa.BasicBlock
	stretches []stretch
	loops     bool
	// isTest is set if its one result is a boolean or an error.
	isTest bool
	// recovers is set if a deferred call may stop a panic.
	recovers bool
	size     int
	// registers numbers the values, and initial holds those of constants and globals.
	registers map[ssa.Value]int
	initial   []Set
	allocs    map[ssa.Value]initTree
	// initialisers are the stores that give a new variable its first value.
	initialisers map[*ssa.Store]bool
	// facts, deadEnds and ran are by block. tested holds the values that some fact is about.
	facts         []*fact
	deadEnds, ran []bool
	tested        map[ssa.Value]bool
	// compared holds the texts that some branch compares with a constant.
	compared map[ssa.Value]bool

	// frames are the interpretations that callers can share, by their arguments.
	frames       map[string]*frame
	forLibraries *frame
	clones       int
	// work counts the instructions that all its runs have taken.
	work    int
	callers map[*function]bool
	// mayRequest is the second opinion, and requests is set once it has been seen to lead to one.
	mayRequest, requests, adopted bool
}

func (m *Machine) function(fn *ssa.Function) *function {
	f := m.functions[fn]
	if f != nil {
		return f
	}
	f = &function{Function: fn, library: m.libraryFor(fn), callers: map[*function]bool{}, mayRequest: m.opinion.MayRequest(fn)}
	m.functions[fn] = f
	if f.library == nil && fn.Blocks != nil {
		m.prepare(f)
	}
	return f
}

// libraryFor returns the callee that stands in for a function's body, or nil.
func (m *Machine) libraryFor(fn *ssa.Function) *Callee {
	if declared, ok := fn.Object().(*types.Func); ok && !isWrapper(fn) {
		if callee := m.callee(declared, fn.Blocks != nil); fn.Blocks == nil || callee.Model != nil {
			return callee
		}
	}
	return nil
}

// isWrapper reports whether fn only passes a call on to a method.
func isWrapper(fn *ssa.Function) bool {
	return fn.Synthetic != "" && fn.Blocks != nil && fn.Syntax() == nil && fn.Origin() == nil && fn.Object() != nil
}

func (m *Machine) prepare(f *function) {
	f.registers, f.allocs, f.frames = map[ssa.Value]int{}, map[ssa.Value]initTree{}, map[string]*frame{}
	number := func(v ssa.Value) {
		if _, ok := f.registers[v]; !ok && v != nil {
			f.registers[v] = len(f.initial)
			f.initial = append(f.initial, m.fixedValue(v))
		}
	}
	for _, param := range f.Params {
		number(param)
	}
	for _, free := range f.FreeVars {
		number(free)
	}
	f.recovers = f.Recover != nil && m.mayRecover(f.Function)
	results := f.Signature.Results()
	f.isTest = results.Len() == 1 && (isError(results.At(0).Type()) || isBasic(results.At(0).Type(), types.IsBoolean))
	f.orderBlocks()
	m.findFacts(f)
	f.initialisers, f.ran = map[*ssa.Store]bool{}, make([]bool, len(f.Blocks))
	var operands []*ssa.Value
	for _, block := range f.blocks {
		f.size += len(block.Instrs)
		f.findInitialised(block.Instrs)
		for _, instr := range block.Instrs {
			if v, ok := instr.(ssa.Value); ok {
				number(v)
			}
			operands = instr.Operands(operands[:0])
			for _, operand := range operands {
				number(*operand)
				if call, isCall := instr.(ssa.CallInstruction); !isCall || operand != &call.Common().Value {
					m.noteFunctionValue(*operand, instr)
				}
			}
		}
	}
}

func (fn *function) orderBlocks() {
	const entered, left = 1, 2
	state := make([]int, len(fn.Blocks))
	var visit func(*ssa.BasicBlock)
	visit = func(block *ssa.BasicBlock) {
		state[block.Index] = entered
		for _, next := range slices.Backward(block.Succs) {
			fn.loops = fn.loops || state[next.Index] == entered
			if state[next.Index] == 0 {
				visit(next)
			}
		}
		state[block.Index] = left
		fn.blocks = append(fn.blocks, block)
	}
	visit(fn.Blocks[0])
	if fn.recovers {
		visit(fn.Recover)
		fn.blocks = append(fn.blocks[len(fn.blocks)-1:], fn.blocks[:len(fn.blocks)-1]...)
	}
	slices.Reverse(fn.blocks)
	fn.findStretches()
}

// stretch is a part of a function's blocks. No later block leads back into it.
type stretch struct {
	blocks []*ssa.BasicBlock
	loops  bool
}

func (fn *function) findStretches() {
	if !fn.loops {
		fn.stretches = []stretch{{blocks: fn.blocks}}
		return
	}
	position := slices.Repeat([]int{-1}, len(fn.Blocks))
	for i, block := range fn.blocks {
		position[block.Index] = i
	}
	start, lastInLoop := 0, -1
	for i, block := range fn.blocks {
		for _, from := range block.Preds {
			lastInLoop = max(lastInLoop, position[from.Index])
		}
		if lastInLoop <= i {
			fn.stretches = append(fn.stretches, stretch{fn.blocks[start : i+1], lastInLoop == i})
			start = i + 1
		}
	}
}

func (m *Machine) fixedValue(v ssa.Value) Set {
	switch v := v.(type) {
	case *ssa.Global:
		return m.global(v)
	case *ssa.Function:
		return m.single(Value{Kind: Func, fn: v})
	case *ssa.Const:
		switch {
		case v.Value == nil:
			return m.zero
		case v.Value.Kind() == constant.String:
			if strings.Contains(constant.StringVal(v.Value), "ownerReferences") {
				m.add(m.owned, m.unknown)
			}
			return m.Constant(constant.StringVal(v.Value))
		case isBasic(v.Type(), types.IsBoolean|types.IsInteger):
			return m.Constant(v.Value.ExactString())
		default:
			return m.unknown
		}
	}
	return nil
}

// initTree says which parts of a variable are set before it is used. A nil subtree is a part that
// is set whole.
type initTree map[string]initTree

// findInitialised records the stores to new variables that come before any other use of them.
func (fn *function) findInitialised(block []ssa.Instruction) {
	fresh := map[ssa.Value]bool{}
	var operands []*ssa.Value
	for _, instr := range block {
		operands = instr.Operands(operands[:0])
		switch instr := instr.(type) {
		case *ssa.Alloc:
			fresh[instr] = true
		case *ssa.FieldAddr, *ssa.IndexAddr:
			continue
		case *ssa.Store:
			root, path := pathTo(instr.Addr)
			if tree, seen := fn.allocs[root]; fresh[root] && seen && tree.has(path) {
				delete(fresh, root) // It replaces a value.
			}
			if fresh[root] {
				markInitialised(fn.allocs, root, path)
			}
			_, isGlobal := root.(*ssa.Global)
			if fresh[root] || isGlobal && fn.Synthetic == packageInitialiser || isLiteral(root) {
				fn.initialisers[instr] = true
			}
			operands = append(operands[:0], &instr.Val)
		}
		for _, operand := range operands {
			root, _ := pathTo(*operand)
			delete(fresh, root)
		}
	}
}

const packageInitialiser = "package initializer"

// isLiteral reports whether v is the memory of a slice literal, which only the literal stores to directly.
func isLiteral(v ssa.Value) bool {
	alloc, ok := v.(*ssa.Alloc)
	return ok && isSliceLiteral(alloc)
}

func initialisedGlobals(initialiser *ssa.Function) map[ssa.Value]initTree {
	found := map[ssa.Value]initTree{}
	for _, block := range initialiser.Blocks {
		for _, instr := range block.Instrs {
			if store, ok := instr.(*ssa.Store); ok {
				root, path := pathTo(store.Addr)
				markInitialised(found, root, path)
			}
		}
	}
	return found
}

func markInitialised(found map[ssa.Value]initTree, root ssa.Value, path []string) {
	tree, seen := found[root]
	found[root] = tree.with(path, seen)
}

// has reports whether the part at the end of a path, or something in it, is set already.
func (t initTree) has(path []string) bool {
	if t == nil || len(path) == 0 {
		return true
	}
	within, set := t[path[0]]
	return set && within.has(path[1:])
}

func (t initTree) with(path []string, exists bool) initTree {
	if len(path) == 0 || exists && t == nil {
		return nil
	}
	if t == nil {
		t = initTree{}
	}
	within, seen := t[path[0]]
	t[path[0]] = within.with(path[1:], seen)
	return t
}

// pathTo splits an address into a variable and the keys that lead into it.
func pathTo(address ssa.Value) (root ssa.Value, path []string) {
	switch a := address.(type) {
	case *ssa.FieldAddr:
		root, path = pathTo(a.X)
		return root, append(path, fieldKey(fieldOf(a)))
	case *ssa.IndexAddr:
		if key := elementKey(a); key != anyElement {
			root, path = pathTo(a.X)
			return root, append(path, key)
		}
	}
	return address, nil
}

func fieldOf(address *ssa.FieldAddr) *types.Var {
	return structOf(address.X.Type()).Field(address.Field)
}

// elementKey keeps the elements of a literal apart, so that the fields of each stay together.
func elementKey(a *ssa.IndexAddr) string {
	index, fixed := a.Index.(*ssa.Const)
	if array, ok := a.X.(*ssa.Alloc); ok && fixed && isSliceLiteral(array) {
		return entryKey(index.Value.ExactString())
	}
	return anyElement
}

func entryKey(constant string) string { return "[=" + constant }
