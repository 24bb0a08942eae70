package flow

import (
	"go/types"
	"slices"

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
			w.callFieldsByName(x, r.retype(names, nil), x.Cond, nil)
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
func (w *escapeWalk) callFieldsByName(x Member, names Set, when cond.Cond, around []types.Type) {
	w.callByName(x, names, when)
	for _, field := range opinion.StructFields(x.Type) {
		if t := w.canonical(opinion.PointerTo(field.Type())); w.mayHoldRequests(t) && !slices.Contains(around, t) {
			for _, inner := range w.structIn(x, field) {
				w.callFieldsByName(inner, names, w.Conds.And(when, w.doubt), append(slices.Clip(around), t))
			}
		}
	}
}

// boxFields notes that reflection may put the structs in a struct's fields in interfaces.
func (m *Machine) boxFields(x Member, around []types.Type) {
	if !x.HasConcreteType() {
		return
	}
	for _, field := range opinion.StructFields(x.Type) {
		if t := m.canonical(opinion.PointerTo(field.Type())); m.mayHoldRequests(t) && !slices.Contains(around, t) {
			for _, inner := range m.structIn(x, field) {
				m.noteBoxed(Set{inner}, t)
				m.boxFields(inner, append(slices.Clip(around), t))
			}
		}
	}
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
		m.holdsRequests[t] = true // for a type that refers to itself
		holds = len(m.opinion.RequestingMethods(t)) > 0 || slices.ContainsFunc(opinion.StructFields(t), func(field *types.Var) bool {
			return m.mayHoldRequests(m.canonical(opinion.PointerTo(field.Type())))
		})
		m.holdsRequests[t] = holds
	}
	return holds
}
