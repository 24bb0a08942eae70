package opinion

import (
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/lists"
)

// MayRequest reports whether running a function may lead to a request.
func (g *Graph) MayRequest(fn *ssa.Function) bool {
	return g.nodes[fn] != nil && g.nodes[fn].mayRequest
}

// RequestingMethods returns the methods of a type that may lead to a request.
func (g *Graph) RequestingMethods(t types.Type) []*types.Func {
	var found []*types.Func
	if b, known := g.boxed.At(t).(*box); known {
		for _, m := range b.methods {
			if g.MayRequest(m.fn) {
				found = append(found, m.selection.Obj().(*types.Func))
			}
		}
	}
	return found
}

// OnlyNames reports whether an instruction only gives a function another name, as in
// `var CreateOrUpdate = controllerutil.CreateOrUpdate`.
func OnlyNames(instr ssa.Instruction) bool { return namedBy(instr) != nil }

func namedBy(instr ssa.Instruction) *ssa.Global {
	if store, ok := instr.(*ssa.Store); ok {
		global, _ := store.Addr.(*ssa.Global)
		return global
	}
	return nil
}

// Unfollowed returns the functions that may lead to a request and that the interpreter has not
// entered, although code which it did run may call them. A block that the interpreter ruled out in a
// function that it entered is the only thing taken on its word.
func (g *Graph) Unfollowed(hasRun func(*ssa.BasicBlock) (ran, entered bool)) []*ssa.Function {
	ran := func(block *ssa.BasicBlock) bool {
		yes, _ := hasRun(block)
		return yes
	}
	reached := map[*ssa.Function]bool{}
	for _, methods := range g.methods {
		for _, m := range methods {
			if slices.ContainsFunc(m.blocks, ran) && (m.byLibrary || slices.ContainsFunc(m.invoked, ran)) {
				reached[m.fn] = true
			}
		}
	}
	isLive := func(mention ssa.Instruction) bool {
		name := namedBy(mention)
		return ran(mention.Block()) && (name == nil || slices.ContainsFunc(g.loads[name], ran))
	}
	var lost []*ssa.Function
	for _, fn := range g.order {
		if _, entered := hasRun(fn.Blocks[0]); !entered && g.MayRequest(fn) && (reached[fn] || slices.ContainsFunc(g.nodes[fn].mentions, isLive)) {
			lost = append(lost, fn)
		}
	}
	return lost
}

// RequestingMethodNames returns the names of all methods that may lead to a request, sorted.
func (g *Graph) RequestingMethodNames() []string {
	return lists.Filter(slices.Sorted(maps.Keys(g.methods)), func(name string) bool {
		return slices.ContainsFunc(g.methods[name], func(m *method) bool { return g.MayRequest(m.fn) })
	})
}
