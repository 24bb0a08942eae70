package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/opinion"
)

// This file is for calls whose callee the interpreter has lost track of, or never found.

// roleOf tells the second opinion what a function is, from the models alone.
func (m *Machine) roleOf(declared *types.Func, hasBody bool) opinion.Role {
	switch callee := m.callee(declared, hasBody); {
	case callee.makesRequests(), callee.Model == nil && callee.Package.Modelled && !hasBody && m.takesClient(declared.Signature()):
		return opinion.Requests
	case hasBody && callee.Model == nil:
		return opinion.Read
	default:
		return opinion.Library
	}
}

func (m *Machine) closuresLike(signature *types.Signature) *cell {
	key := m.canonical(types.NewSignatureType(nil, nil, nil, signature.Params(), signature.Results(), signature.Variadic()))
	if m.closures[key] == nil {
		m.closures[key] = &cell{}
	}
	return m.closures[key]
}

// noteClosure records a function value that may lead to a request, and returns it.
func (m *Machine) noteClosure(function Set) Set {
	if fn := function[0].fn; m.opinion.MayRequest(fn) {
		m.add(m.closuresLike(fn.Signature), function)
	}
	return function
}

func (m *Machine) noteFunctionValue(operand ssa.Value, user ssa.Instruction) {
	if fn, ok := operand.(*ssa.Function); ok && len(fn.FreeVars) == 0 && !opinion.OnlyNames(user) {
		m.noteClosure(m.fixedValue(fn))
	}
}

// takesData reports whether a call can tell its callee anything but a context.
func takesData(signature *types.Signature) bool {
	return slices.ContainsFunc(slices.Collect(signature.Params().Variables()), func(param *types.Var) bool { return !isContext(param.Type()) })
}

// lostReceivers returns what an unknown value of an interface type may be, of the program's own values.
func (m *Machine) lostReceivers(static types.Type, method *types.Func) Set {
	if !m.isRead(method.Pkg()) || inMachinery(method) {
		return nil
	}
	wanted := m.canonical(static)
	boxed := m.read(m.part(m.boxed, method.Name())).Filter(func(x Member) bool { return m.fitsType(x.Type, wanted) })
	return m.Union(m.handedBack(static), m.unexpected(boxed))
}

// hasRun reports whether the interpreter has been in a block, and whether it has been in its function.
func (m *Machine) hasRun(block *ssa.BasicBlock) (ran, entered bool) {
	f := m.functions[block.Parent()]
	if f == nil || f.ran == nil {
		return false, false
	}
	return f.ran[block.Index], f.ran[0]
}

// adopt interprets the functions that only the second opinion can reach, with arguments that may be
// anything. It reports whether there were any.
func (m *Machine) adopt() bool {
	for _, lost := range m.opinion.Unfollowed(m.hasRun) {
		fn := m.function(lost)
		if fn.library != nil || fn.adopted {
			continue
		}
		fn.adopted = true
		f := newFrame(fn)
		f.cond, f.adopted = m.doubt, true
		m.root.edges = append(m.root.edges, edge{to: f, cond: m.doubt, timing: anyTime})
		m.schedule(f)
	}
	return m.hasWork()
}

// readAdoptedInputs gives an adopted frame the receivers and free variables that the program has
// made so far, and Unknown for the rest.
func (m *Machine) readAdoptedInputs(f *frame) {
	fn, known := f.fn, make([]Set, len(f.inputs))
	if receiver := fn.Signature.Recv(); receiver != nil {
		boxed := m.read(m.part(m.boxed, fn.Object().Name()))
		known[0] = m.retype(boxed.Filter(func(x Member) bool { return x.Type == m.canonical(receiver.Type()) }), nil)
	}
	for _, closure := range m.read(m.closuresLike(fn.Signature)) {
		for i := 0; closure.fn == fn.Function && i < len(fn.FreeVars); i++ {
			known[len(fn.Params)+i] = m.Union(known[len(fn.Params)+i], m.read(m.part(closure.cell, freeKey(i))))
		}
	}
	for i, s := range known {
		if len(s) == 0 {
			s = m.unknown
		}
		f.inputs[i] = m.Union(f.inputs[i], m.unexpected(s))
	}
}
