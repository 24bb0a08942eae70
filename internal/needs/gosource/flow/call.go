package flow

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/lists"
	"leastwise/internal/needs/gosource/cond"
)

// invocation is a call being interpreted, which may go to several functions.
type invocation struct {
	site      ssa.Instruction
	signature *types.Signature
	// args leave out the receiver of a call through an interface.
	args []Set
	// successes are the results without those that come only with an error.
	results, successes []Set
	timing             timing
}

func newInvocation(site ssa.Instruction, signature *types.Signature, runs timing) invocation {
	count := signature.Results().Len()
	both := make([]Set, 2*count)
	return invocation{site: site, signature: signature, results: both[:count:count], successes: both[count:], timing: runs}
}

func (r *run) call(site ssa.CallInstruction) invocation {
	common := site.Common()
	in := newInvocation(site, common.Signature(), afterwards)
	if _, immediate := site.(*ssa.Call); immediate {
		in.timing = atOnce
	}
	in.args = lists.Map(common.Args, r.value)
	if builtin, ok := common.Value.(*ssa.Builtin); ok {
		in.results = []Set{r.builtin(site, builtin.Name(), in.args)}
		return in
	}
	if common.IsInvoke() {
		r.dispatch(&in, r.value(common.Value), common.Value.Type(), common.Method)
	} else {
		r.callValues(&in, r.value(common.Value))
	}
	return in
}

func (r *run) callValues(in *invocation, functions Set) {
	if len(functions) == 0 && !r.stall() {
		functions = r.unexpected(r.unknown)
	}
	if lost := functions.Filter(func(x Member) bool { return x.IsOpaque() }); len(lost) > 0 && takesData(in.signature) {
		functions = r.Union(functions, r.unexpected(r.read(r.closuresLike(in.signature))))
	}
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
	if fn.Synthetic == packageInitialiser {
		return // each is started in its turn
	}
	switch f, receiver := r.function(fn), fn.Signature.Recv(); {
	case f.library != nil && receiver != nil:
		r.callLibrary(in, f.library, args[0], receiver.Type(), fn.Signature, args[1:], when)
	case f.library != nil:
		r.callLibrary(in, f.library, nil, nil, fn.Signature, args, when)
	case fn.Blocks != nil:
		callee := r.enter(binding{site: in.site, fn: f, free: free}, args, when, in.timing)
		if r.isCostly(f) {
			r.Spend(ManyCalls)
		}
		r.collect(in, callee.results, when)
		for i := range min(len(callee.failures), len(in.results)) {
			failed := r.Guard(callee.failures[i], when)
			if !isError(fn.Signature.Results().At(i).Type()) && !excusesSomeErrors(in.site) {
				failed = r.unexpected(failed) // Most callers do not use what comes with an error.
			}
			in.results[i] = r.Union(in.results[i], failed)
		}
	}
}

// excusesSomeErrors reports whether a call's error goes to a function such as IsNotFound.
func excusesSomeErrors(site ssa.Instruction) bool {
	call, ok := site.(*ssa.Call)
	return ok && slices.ContainsFunc(*call.Referrers(), func(use ssa.Instruction) bool {
		part, ok := use.(*ssa.Extract)
		return ok && isError(part.Type()) && slices.ContainsFunc(*part.Referrers(), func(use ssa.Instruction) bool {
			test, ok := use.(*ssa.Call)
			if !ok || test.Call.StaticCallee() == nil {
				return false
			}
			name := test.Call.StaticCallee().Name()
			return strings.HasPrefix(name, "Is") || strings.HasPrefix(name, "Ignore")
		})
	})
}

func (r *run) collect(in *invocation, results []Set, when cond.Cond) {
	for i := range min(len(results), len(in.results)) {
		result := r.Guard(results[i], when)
		in.results[i], in.successes[i] = r.Union(in.results[i], result), r.Union(in.successes[i], result)
	}
}

// dispatch calls a method of an interface on each dynamic type among the receivers.
func (r *run) dispatch(in *invocation, receivers Set, static types.Type, method *types.Func) {
	receivers = receivers.Filter(func(x Member) bool { return x.Kind != Zero || x.Type != nil })
	if len(receivers) == 0 {
		if r.stall() {
			return
		}
		// Something that cannot be followed, such as reflection, may have put a value here.
		receivers = r.unexpected(r.unknown)
		if r.callee(method, false).makesRequests() {
			receivers = r.unknown
		}
	}
	if slices.ContainsFunc(receivers, func(x Member) bool { return x.IsOpaque() && !x.HasConcreteType() }) {
		receivers = r.Union(receivers, r.lostReceivers(static, method))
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
	return m.mayAny(s, func(Member) cond.Cond { return cond.Always })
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
