package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/lists"
	"leastwise/internal/needs/gosource/cond"
)

// This file is for the program's own types that implement a client's interface. A model says what a
// library asks of a client, and such a type may then send other requests.

func (m *Machine) hasOwnMethod(t types.Type, name string) bool {
	method, ok := lookupMember(t, nil, name).(*types.Func)
	return ok && m.isRead(method.Pkg())
}

// SendsRequests reports whether a value has methods of the program's that may send requests.
func (m *Machine) SendsRequests(x Member) bool {
	return x.HasConcreteType() && !x.IsHandle() && len(m.opinion.RequestingMethods(x.Type)) > 0
}

// wrapped returns the program's clients that a call's result may pass its requests on to.
func (r *run) wrapped(c *Call) Set {
	var found Set
	for i, arg := range c.Args {
		if t := c.signature.Results().At(0).Type(); r.isClientType(t) && types.Identical(t, c.argTypes[i]) {
			found = r.Union(found, r.unexpected(arg.Filter(r.SendsRequests)))
		}
	}
	return found
}

// callWrappers lets the program's clients among a call's arguments see the call's objects.
func (r *run) callWrappers(c *Call) {
	var objects Set
	for _, arg := range c.Args {
		objects = r.Union(objects, arg.Filter(func(x Member) bool { return IsObject(x.Type) || IsNamed(x.Type, "Object") }))
	}
	for i, arg := range c.Args {
		for _, x := range arg {
			if len(objects) > 0 && r.isClientType(c.argTypes[i]) {
				(&escapeWalk{run: r, site: c.instr, timing: anyTime}).callWrapper(x, c.argTypes[i], objects, x.Cond)
			}
		}
	}
}

// callWrapper calls the methods that a value has for a client's interface, as something not expected.
func (w *escapeWalk) callWrapper(x Member, client types.Type, objects Set, when cond.Cond) {
	if !w.SendsRequests(x) {
		return
	}
	for _, method := range w.opinion.RequestingMethods(x.Type) {
		fn := w.method(x.Type, method)
		if fn == nil || w.function(fn).library != nil || lookupMember(client, method.Pkg(), method.Name()) == nil {
			continue
		}
		args := lists.Map(fn.Params, func(param *ssa.Parameter) Set {
			if t := param.Type(); types.IsInterface(t) && lookupMember(t, nil, "GetObjectKind") != nil || IsApplyConfiguration(t) {
				return objects.Filter(func(object Member) bool { return object.Type == nil || w.fitsType(object.Type, t) })
			}
			return w.unknown
		})
		args[0] = w.retype(w.single(*x.Value), nil)
		if !slices.ContainsFunc(args, func(arg Set) bool { return len(arg) == 0 }) {
			w.enter(binding{site: w.site, fn: w.function(fn), callback: true}, args, w.Conds.And(when, w.doubt), anyTime)
		}
	}
}

// Unwrapped replaces each struct of the program's that only embeds a client with that client.
func (m *Machine) Unwrapped(clients Set) Set {
	return m.Map(clients, func(x Member) Set {
		fields := structOf(x.Type)
		if fields == nil || x.cell == nil || x.IsHandle() || !m.declaresRead(x.Type) || m.SendsRequests(x) {
			return Set{x}
		}
		embedded := lists.Filter(slices.Collect(fields.Fields()), func(field *types.Var) bool { return field.Embedded() && m.isClientType(field.Type()) })
		if len(embedded) != 1 {
			return Set{x}
		}
		return m.typed(m.get(Set{x}, fieldKey(embedded[0])), embedded[0].Type())
	})
}
