package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/opinion"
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
			w.callFieldsByName(x, r.retype(names, nil), x.Cond)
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

// callFieldsByName is callByName for a struct, and as something not expected for the structs in its fields.
func (w *escapeWalk) callFieldsByName(x Member, names Set, when cond.Cond) {
	w.callByName(x, names, when)
	for _, inner := range w.innerStructs(x) {
		w.callByName(inner, names, w.Conds.And(when, w.doubt))
	}
}

// boxFields notes that reflection may put the structs in a struct's fields in interfaces.
func (m *Machine) boxFields(x Member) {
	for _, inner := range m.innerStructs(x) {
		m.noteBoxed(Set{inner}, inner.Type)
	}
}

// innerStructs returns pointers to the structs that reflection finds in a struct's fields, however
// deep, as far as those lead to requests.
func (m *Machine) innerStructs(x Member) (found Set) {
	if !x.HasConcreteType() {
		return nil
	}
	for queue := (Set{x}); len(queue) > 0; queue = queue[1:] {
		for _, field := range opinion.StructFields(queue[0].Type) {
			if m.mayHoldRequests(m.canonical(opinion.PointerTo(field.Type()))) {
				var added Set
				found, added = m.grow(found, m.structIn(queue[0], field))
				queue = append(queue, added...)
			}
		}
	}
	return found
}

func (m *Machine) noteBoxed(s Set, t types.Type) {
	for _, method := range m.opinion.RequestingMethods(t) {
		m.add(m.part(m.boxed, method.Name()), s)
	}
}

// structIn returns pointers to the struct in a field. A library may fill a pointer that is nil.
func (m *Machine) structIn(x Member, field *types.Var) Set {
	found := m.at(m.single(*x.Value), fieldKey(field))
	if _, isPointer := field.Type().Underlying().(*types.Pointer); isPointer || len(found) == 0 {
		found = m.Union(m.load(found).Filled(), m.unknown)
	}
	return m.retype(found, opinion.PointerTo(field.Type()))
}

// mayHoldRequests reports whether a struct, or one in its fields, has a method that may lead to a request.
func (m *Machine) mayHoldRequests(t types.Type) bool {
	holds, known := m.holdsRequests[t]
	if !known {
		reached := []types.Type{t}
		for i := 0; i < len(reached) && !holds; i++ {
			holds = len(m.opinion.RequestingMethods(reached[i])) > 0
			for _, field := range opinion.StructFields(reached[i]) {
				if inner := m.canonical(opinion.PointerTo(field.Type())); !slices.Contains(reached, inner) {
					reached = append(reached, inner)
				}
			}
		}
		m.holdsRequests[t] = holds
	}
	return holds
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
