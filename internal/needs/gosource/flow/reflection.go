package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
)

// callByReflection calls functions, and the methods of values that have one of some names.
func (r *run) callByReflection(c *Call, values, names Set) {
	w := &escapeWalk{run: r, site: c.instr, timing: anyTime}
	if slices.ContainsFunc(values, func(x Member) bool { return !x.HasConcreteType() && !x.IsHandle() }) {
		for _, method := range r.opinion.RequestingMethodNames() {
			values = r.Union(values, r.unexpected(r.read(r.part(r.boxed, method))))
		}
	}
	for _, x := range values {
		switch {
		case x.Kind == Func:
			w.callBack(x.fn, x.cell, nil, x.Cond)
		case x.IsHandle() || r.isClientType(x.Type):
			r.addHazard(c.instr, c.Callee, c.Cond, Hazard{ClientGiven, Set{x}})
		case x.HasConcreteType():
			w.callInsideByName(x, r.retype(names, nil), x.Cond)
		}
	}
}

// callByName calls the exported methods that may lead to a request and have one of the names. Nil is any name.
func (w *escapeWalk) callByName(x Member, names Set, when cond.Cond) {
	for _, method := range w.opinion.RequestingMethods(x.Type) {
		isNamed := names.Contains(w.Constant(method.Name())[0])
		if !method.Exported() || !isNamed && len(names) > 0 && len(names.Filter(isConst)) == len(names) {
			continue
		}
		if fn := w.method(x.Type, method); fn != nil && isNamed {
			w.callBack(fn, nil, w.retype(w.single(*x.Value), nil), when)
		} else if fn != nil {
			w.callBack(fn, nil, w.retype(w.single(*x.Value), nil), w.Conds.And(when, w.doubt))
		}
	}
}

// callInsideByName is callByName for a value, and as something not expected for the values inside it.
func (w *escapeWalk) callInsideByName(x Member, names Set, when cond.Cond) {
	w.callByName(x, names, when)
	for _, inner := range w.inner(x) {
		w.callByName(inner, names, w.Conds.And(when, w.doubt))
	}
}

var decodingMethods = []string{"UnmarshalJSON", "UnmarshalYAML", "UnmarshalText", "UnmarshalTOML", "UnmarshalBinary", "Decode", "Set"}

// decodeInside lets a decoder call the methods of the values inside its target, or put them in interfaces.
func (r *run) decodeInside(target Member) {
	for _, inner := range r.inner(target) {
		r.noteBoxed(Set{inner}, inner.Type)
		for _, name := range decodingMethods {
			(&escapeWalk{run: r, site: r.point.instr, timing: anyTime}).callByName(inner, r.Constant(name), r.doubt)
		}
	}
}

// inner stands for the values inside x that have methods which may lead to a request.
func (m *Machine) inner(x Member) (found Set) {
	if x.HasConcreteType() {
		for _, t := range m.opinion.RequestingInside(x.Type) {
			found = m.Union(found, m.retype(m.unknown, t))
		}
	}
	return found
}

func (m *Machine) noteBoxed(s Set, t types.Type) {
	for _, method := range m.opinion.RequestingMethods(t) {
		m.add(m.part(m.boxed, method.Name()), s)
	}
}

// nameOfType returns what reflect's Name says of a value's type, or of the type that it points to.
func (m *Machine) nameOfType(x Member) Set {
	declared, isNamed := types.Unalias(pointee(x.Type)).(*types.Named)
	switch {
	case !x.HasConcreteType() || !isNamed || structOf(declared) == nil || declared.TypeArgs().Len() > 0:
		return m.unknown
	case pointee(x.Type) != x.Type:
		return m.Union(m.Constant(declared.Obj().Name()), m.unexpected(m.zero))
	default:
		return m.Constant(declared.Obj().Name())
	}
}

// typeArgument returns any value of the first type that a generic function is called with.
func (m *Machine) typeArgument(c *Call) Set {
	if call, ok := c.instr.(ssa.CallInstruction); ok {
		if fn := call.Common().StaticCallee(); fn != nil && len(fn.TypeArgs()) > 0 {
			return m.retype(m.unknown, fn.TypeArgs()[0])
		}
	}
	return m.unknown
}
