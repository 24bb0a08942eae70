package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
)

// invocation is a call being interpreted, which may go to several functions.
type invocation struct {
	site      ssa.Instruction
	signature *types.Signature
	// args leave out the receiver of a call through an interface.
	args    []Set
	results []Set
	putOff  bool
}

func (r *run) call(site ssa.CallInstruction) []Set {
	common := site.Common()
	_, immediate := site.(*ssa.Call)
	in := &invocation{site: site, signature: common.Signature(), args: make([]Set, len(common.Args)), putOff: !immediate}
	in.results = make([]Set, in.signature.Results().Len())
	for i, arg := range common.Args {
		in.args[i] = r.value(arg)
	}
	if builtin, ok := common.Value.(*ssa.Builtin); ok {
		return []Set{r.builtin(site, builtin.Name(), in.args)}
	}
	if common.IsInvoke() {
		r.dispatch(in, r.value(common.Value), common.Value.Type(), common.Method)
	} else {
		r.callValues(in, r.value(common.Value))
	}
	return in.results
}

func (r *run) callValues(in *invocation, functions Set) {
	for _, x := range functions {
		switch x.Kind {
		case Zero:
		case Func:
			r.callFunction(in, x.fn, x.cell, in.args, x.Cond)
		default:
			r.callLibrary(in, &Callee{}, Set{x}, nil, in.signature, in.args, x.Cond)
		}
	}
}

// callFunction calls fn, whose receiver, if it has one, is the first of args.
func (r *run) callFunction(in *invocation, fn *ssa.Function, free *cell, args []Set, when cond.Cond) {
	if fn.Synthetic == "package initializer" {
		return // each is started in its turn
	}
	switch f, receiver := r.function(fn), fn.Signature.Recv(); {
	case f.library != nil && receiver != nil:
		r.callLibrary(in, f.library, args[0], receiver.Type(), fn.Signature, args[1:], when)
	case f.library != nil:
		r.callLibrary(in, f.library, nil, nil, fn.Signature, args, when)
	case fn.Blocks != nil:
		r.collect(in, r.enter(binding{site: in.site, fn: f, free: free}, args, when, in.putOff), when)
	}
}

func (r *run) collect(in *invocation, results []Set, when cond.Cond) {
	for i := range min(len(results), len(in.results)) {
		in.results[i] = r.Union(in.results[i], r.Guard(results[i], when))
	}
}

// dispatch calls a method of an interface on each dynamic type among the receivers.
func (r *run) dispatch(in *invocation, receivers Set, static types.Type, method *types.Func) {
	receivers = receivers.Filter(func(x Member) bool { return x.Kind != Zero || x.Type != nil })
	if len(receivers) == 0 {
		// Something that cannot be followed, such as reflection, may have put a client here.
		if callee := r.callee(method, false); callee.Model != nil && (callee.Model.Requests != nil || callee.Model.New != nil) {
			r.callLibrary(in, callee, nil, static, in.signature, in.args, cond.Always)
		}
		return
	}
	isOpaque := func(x Member) bool { return x.Kind == Unknown && !x.hasConcreteType() }
	if r.isRead(method.Pkg()) && !inMachinery(method) && slices.ContainsFunc(receivers, isOpaque) {
		receivers = r.Union(receivers, r.handedBack(static))
	}
	for len(receivers) > 0 {
		dynamic := receivers[0].Type
		alike := receivers.Filter(func(x Member) bool { return x.Type == dynamic })
		receivers = receivers.Filter(func(x Member) bool { return x.Type != dynamic })
		when := r.Whenever(alike)
		if fn := r.method(dynamic, method); fn != nil {
			r.callFunction(in, fn, nil, append([]Set{r.retype(alike, nil)}, in.args...), when)
			continue
		}
		// The interface that the library returned says more than one that the program declares.
		declared := method
		if dynamic != nil {
			if found, ok := lookupMember(dynamic, method.Pkg(), method.Name()).(*types.Func); ok {
				declared = found
			}
		}
		r.callLibrary(in, r.callee(declared, false), alike, static, in.signature, in.args, when)
	}
}

// Whenever returns the condition under which s has any value.
func (m *Machine) Whenever(s Set) cond.Cond {
	when := cond.Never
	for _, x := range s {
		when = m.Conds.Or(when, x.Cond)
	}
	return when
}

func lookupMember(t types.Type, from *types.Package, name string) types.Object {
	found, _, _ := types.LookupFieldOrMethod(t, true, from, name)
	return found
}

type methodKey struct {
	receiver types.Type
	method   *types.Func
}

// method returns a concrete type's implementation of a method, or nil.
func (m *Machine) method(receiver types.Type, method *types.Func) *ssa.Function {
	if receiver == nil || types.IsInterface(receiver) {
		return nil
	}
	fn, known := m.methods[methodKey{receiver, method}]
	if !known {
		if selection, ok := types.LookupSelection(receiver, false, method.Pkg(), method.Name()); ok && selection.Kind() == types.MethodVal {
			fn = m.Workspace.SSA.MethodValue(&selection)
		}
		m.methods[methodKey{receiver, method}] = fn
	}
	return fn
}
