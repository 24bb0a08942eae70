package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/model"
)

// Call is a call that the program makes to a library. Every value in it carries its type.
type Call struct {
	*Callee
	// Cond is when the call is made.
	Cond cond.Cond
	Recv Set
	// Args leave out a leading context.
	Args []Set
	// Result is the value that the model makes or returns, if it does.
	Result Set
	// Path leads from main or an initialiser to the call.
	Path []Step

	// Gates are the tests on that path, by the place that decides them.
	Gates map[string]Gate
	// Hazard is set, in place of a callee's model, for something else that may lead to requests.
	Hazard *Hazard

	point
	signature *types.Signature
	argTypes  []types.Type
}

func (r *run) callLibrary(in *invocation, callee *Callee, recv Set, recvType types.Type, signature *types.Signature, args []Set, when cond.Cond) {
	c := &Call{Callee: callee, Cond: r.Conds.And(r.here, when), Recv: recv, point: point{r.frame, in.site}, signature: signature}
	results := make([]Set, signature.Results().Len())
	if call, ok := in.site.(*ssa.Call); ok && call.Call.StaticCallee() == nil {
		r.frame.mixedCalls = append(r.frame.mixedCalls, call)
	}
	if callee.isIdle() {
		r.callIdle(c, args)
		r.collect(in, r.withDefaults(c, results), when)
		return
	}
	if recvType != nil {
		c.Recv = r.typed(recv, recvType)
	}
	for i, arg := range args[:min(len(args), signature.Params().Len())] {
		if t := signature.Params().At(i).Type(); i > 0 || !isContext(t) {
			c.Args, c.argTypes = append(c.Args, r.typed(arg, t)), append(c.argTypes, t)
		}
	}
	if callee.Model == nil {
		r.assumeWorst(c, recvType)
	} else {
		r.applyModel(c, results)
	}
	if callee.makesRequests() {
		r.frame.calls = append(r.frame.calls, c)
		r.frame.fn.noteRequest()
	}
	r.collect(in, r.withDefaults(c, results), when)
}

// callIdle interprets a call that keeps nothing, such as one to a logger.
func (r *run) callIdle(c *Call, args []Set) {
	for _, arg := range args {
		if arg.Has(Func) {
			r.escape(c.instr, c.Callee, arg.Filter(func(x Member) bool { return x.Kind == Func }), nil)
		}
	}
	c.Recv = nil
	if _, immediate := c.instr.(*ssa.Call); immediate && c.Model.Does == model.Exit && c.Cond == r.here {
		r.here = cond.Never
	}
}

// assumeWorst interprets a call that has no model: it may keep, call and overwrite all it is given.
func (r *run) assumeWorst(c *Call, recvType types.Type) {
	defer func(here cond.Cond) { r.here = here }(r.here)
	r.here = c.Cond
	if recvType != nil {
		r.escape(c.instr, c.Callee, c.Recv.Filter(func(x Member) bool { return !x.IsHandle() }), nil)
		r.overwriteArgument(c.Recv, recvType)
	}
	for i, arg := range c.Args {
		r.escape(c.instr, c.Callee, arg, c.argTypes[i])
		r.overwriteArgument(arg, c.argTypes[i])
	}
	r.noteHazards(c)
}

func (r *run) overwriteArgument(arg Set, static types.Type) {
	list, isList := static.Underlying().(*types.Slice)
	switch {
	case isList && types.IsInterface(list.Elem()):
		r.overwriteArgument(r.elements(arg), list.Elem())
	case types.IsInterface(static) && !isAny(static) && !IsNamed(static, "Object") && !IsNamed(static, "ObjectList"):
		// Through any other interface, a library only calls the methods of the program's own types.
		r.lendAll(arg.Filter(func(x Member) bool { return !r.declaresRead(x.Type) }))
	default:
		r.lendAll(r.retype(arg, nil))
	}
}

// withDefaults fills in the results that no model gave. A client that comes from a client, as
// CoreV1() does, has the same handle.
func (r *run) withDefaults(c *Call, results []Set) []Set {
	for i, result := range results {
		t := c.signature.Results().At(i).Type()
		switch {
		case result != nil:
			results[i] = r.as(r.Map(result, r.presentOrUnknown), t)
		case r.discovers(c):
			results[i] = r.from(fromDiscovery)
		case c.isIdle():
			results[i] = r.unknown
		case mayBeClient(t) && !r.declaresRead(t):
			results[i] = r.as(r.retype(r.handlesOrUnknown(c), nil), t)
		default:
			results[i] = r.fromLibrary(t)
		}
	}
	return results
}

func mayBeClient(t types.Type) bool {
	if types.IsInterface(t) {
		return !isAny(t) && !isError(t) && !isContext(t) && !IsNamed(t, "Object")
	}
	_, isPointer := t.Underlying().(*types.Pointer)
	return isPointer && structOf(t) != nil && !IsObject(t)
}

func (m *Machine) presentOrUnknown(x Member) Set {
	if x.absent {
		return m.unknown
	}
	return Set{x}
}

// origins returns the receiver, or else the first argument, that is or may be a client. What is not a
// handle among them is Unknown.
func (r *run) origins(c *Call) Set {
	for i, s := range append([]Set{c.Recv}, c.Args...) {
		s = s.Filled()
		isHandle := func(x Member) bool { return x.Kind == Pointer && x.IsHandle() }
		if slices.ContainsFunc(s, isHandle) || len(s) > 0 && (i == 0 || r.isClientType(c.argTypes[i-1])) {
			return r.Map(s, func(x Member) Set {
				if isHandle(x) {
					return Set{x}
				}
				return r.unknown
			})
		}
	}
	return nil
}

func (r *run) handlesOrUnknown(c *Call) Set {
	if origins := r.origins(c); len(origins) > 0 {
		return origins
	}
	return r.unknown
}
