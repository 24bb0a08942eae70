package flow

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/lists"
	"leastwise/internal/needs/gosource/cond"
)

// This file reads what is known of values, for models and for the package infer.

// inheritsFrom is the attribute that holds the handles that a handle was made from.
const inheritsFrom = "@@from"

// Look makes reads see memory as it is at a call.
func (m *Machine) Look(at *Call) { m.point = at.point }

// AsMade runs read with memory as it was when a handle was made.
func (m *Machine) AsMade(handle Member, read func()) {
	before := m.point
	m.point = point{}
	if handle.IsHandle() {
		m.point = handle.cell.owner
	}
	read()
	m.point = before
}

// Field returns a field of each struct, which may be promoted. It is absent for a type that lacks it.
func (m *Machine) Field(s Set, name string) Set {
	return m.Map(s, func(x Member) Set {
		if x.absent {
			return m.absent
		}
		if !x.HasConcreteType() {
			return m.get(Set{x}, name)
		}
		found, path, _ := types.LookupFieldOrMethod(x.Type, true, nil, name)
		if _, isField := found.(*types.Var); !isField {
			return m.absent
		}
		selected, t := Set{x}, x.Type
		for _, index := range path {
			field := structOf(t).Field(index)
			selected, t = m.within(selected, fieldKey(field), field.Type()), field.Type()
		}
		return m.typed(selected, t)
	})
}

// within returns a part of type t. A struct is given as its own cell, so that models can set it.
func (m *Machine) within(s Set, key string, t types.Type) Set {
	if _, isStruct := t.Underlying().(*types.Struct); !isStruct {
		return m.get(s, key)
	}
	return m.Map(s, func(x Member) Set {
		if x.cell == nil {
			return m.partOfOpaque(x, key)
		}
		return m.copyOf(m.part(x.cell, key))
	})
}

// Attribute returns what models have recorded about each value under a name. One that a model sets
// after the value was made may also be absent, and that of an unknown value may be anything,
// unless no value has it.
func (m *Machine) Attribute(s Set, name string) Set { return m.attribute(s, "@"+name, nil) }

func (m *Machine) attribute(s Set, key string, heirs []*cell) Set {
	return m.Map(s, func(x Member) Set {
		switch {
		case x.IsOpaque() && !x.ambient:
			return m.Union(m.absent, m.read(m.part(m.attributes, key)))
		case x.cell == nil:
			return m.absent
		case slices.Contains(heirs, x.cell):
			return nil
		}
		own := m.part(x.cell, key)
		if own.defined {
			return m.read(own)
		}
		inherited := m.absent
		if x.cell.handle {
			if origins := m.read(m.part(x.cell, inheritsFrom)); len(origins) > 0 {
				inherited = m.attribute(origins, key, append(slices.Clip(heirs), x.cell))
			}
		}
		if set := m.read(own); len(set) > 0 && m.Conds.HoldsByDefault(m.Whenever(set)) {
			inherited = m.unexpected(inherited)
		}
		return m.Union(m.read(own), inherited)
	})
}

// Definers returns the handles that give each value an attribute: itself, or those that it was made
// from. It is Unknown where that was lost, and absent where there is none.
func (m *Machine) Definers(s Set, name string) Set { return m.definers(s, "@"+name, nil) }

func (m *Machine) definers(s Set, key string, heirs []*cell) Set {
	return m.Map(s, func(x Member) Set {
		switch {
		case x.Kind == Zero, x.ambient:
			return m.absent
		case !x.IsHandle():
			return m.unknown
		case slices.Contains(heirs, x.cell):
			return nil
		case m.part(x.cell, key).defined:
			return Set{x}
		}
		if origins := m.part(x.cell, inheritsFrom).values; len(origins) > 0 {
			return m.definers(origins, key, append(slices.Clip(heirs), x.cell))
		}
		return m.absent
	})
}

// Made returns the handles that define the attribute "namespaces" or "main".
func (m *Machine) Made(attribute string) Set { return m.made[attribute] }

// ConstantResults returns what a value's method returns, if that is always a constant text.
func (m *Machine) ConstantResults(x Member, method string) (texts []string, known bool) {
	if !x.HasConcreteType() {
		return nil, false
	}
	declared, ok := lookupMember(x.Type, nil, method).(*types.Func)
	if !ok || m.Workspace.SSA.FuncValue(declared) == nil {
		return nil, false
	}
	isComputed := hasInstruction(m.Workspace.SSA.FuncValue(declared), func(instr ssa.Instruction) bool {
		ret, ok := instr.(*ssa.Return)
		if !ok || len(ret.Results) == 0 {
			return false
		}
		result := m.fixedValue(ret.Results[0]).Filter(isConst)
		texts = append(texts, lists.Map(result, func(x Member) string { return x.Text })...)
		return len(result) == 0
	})
	return texts, !isComputed && len(texts) > 0
}

// Stored returns what the program or a library put in a field of each struct. It leaves out the
// zero value, and what the server may add to an API object.
func (m *Machine) Stored(s Set, name string) Set { return m.Field(s, name).Filter(isStored) }

func isStored(x Member) bool { return x.Kind != Zero && !x.ambient }

func lookupField(x Member, name string) (*types.Var, bool) {
	if !x.HasConcreteType() {
		return nil, false
	}
	field, ok := lookupMember(x.Type, nil, name).(*types.Var)
	return field, ok
}

func isStruct(x Member) bool { return x.Kind == Struct }

// Origins traces structs back through plain copies, so that fields which were written together can
// be read together.
func (m *Machine) Origins(s Set) Set {
	return m.traceCopies(s, func(c *cell) bool { return !c.composite })
}

// Roots traces structs back through all copies, to those that are copies of nothing.
func (m *Machine) Roots(s Set) Set {
	return m.traceCopies(s, func(c *cell) bool {
		return c.values.Has(Struct) || c.viewOf != nil || !c.handle && c.values.Has(Unknown)
	})
}

func (m *Machine) traceCopies(s Set, isCopy func(*cell) bool) Set {
	var trace func(x Member, through []*cell) Set
	trace = func(x Member, through []*cell) Set {
		switch {
		case x.cell == nil || x.IsHandle() || !isCopy(x.cell) || len(through) > maxAppends:
			return Set{x}
		case slices.Contains(through, x.cell):
			return nil
		case x.cell.viewOf != nil:
			return trace(m.copyOf(x.cell.viewOf)[0], append(slices.Clip(through), x.cell))
		}
		return m.Map(x.cell.values, func(source Member) Set { return trace(source, append(slices.Clip(through), x.cell)) })
	}
	return m.Map(s, func(x Member) Set { return m.retype(trace(x, nil), x.Type) })
}

// Each returns the elements of slices and maps.
func (m *Machine) Each(s Set) Set {
	return m.Map(s, func(x Member) Set { return m.typedElements(x, m.elements(Set{x})) })
}

// Keys returns the keys of maps.
func (m *Machine) Keys(s Set) Set { return m.get(s.Filled(), mapKeys) }

// Entry returns what each map may hold under a constant key.
func (m *Machine) Entry(s Set, key string) Set {
	return m.Map(s.Filter(isStored), func(x Member) Set {
		found := m.get(Set{x}, entryKey(key))
		if x.cell != nil && slices.ContainsFunc(m.Keys(Set{x}), func(key Member) bool { return key.Kind != Const }) {
			found = m.Union(found, m.unexpected(m.get(Set{x}, unkeyed)))
		}
		return m.typedElements(x, found)
	})
}

func (m *Machine) typedElements(container Member, elements Set) Set {
	if container.Type != nil {
		if t, ok := container.Type.Underlying().(interface{ Elem() types.Type }); ok {
			return m.typed(elements, t.Elem())
		}
	}
	return elements
}

// EntriesFor returns what maps may hold under the API objects of one kind, and Zero where they may
// hold nothing. isOfKind gives the bounds of that for a key.
func (m *Machine) EntriesFor(maps Set, isOfKind func(key Member) cond.Bounds) Set {
	return m.Map(maps, func(x Member) Set {
		if x.Kind != Pointer {
			return m.Union(m.zero, m.elements(Set{x}))
		}
		found, missing := m.read(m.part(x.cell, unkeyed)), cond.Always
		for _, entry := range x.cell.parts {
			if len(entry.entryKey) == 0 {
				continue
			}
			matches := isOfKind(entry.entryKey[0])
			found = m.Union(found, m.Guard(m.content(entry), matches.May))
			if matches.MayNot == cond.Never && x.cell.isMap {
				missing = m.Conds.And(missing, m.lacksKey(x.cell, entry.key))
			}
		}
		return m.Union(m.typedElements(x, found), m.Guard(m.zero, missing))
	})
}

// identityOf returns an API object's name or namespace.
func (m *Machine) identityOf(object Member, field, attribute string) Set {
	if _, typed := lookupField(object, field); typed && !object.IsHandle() && !IsApplyConfiguration(object.Type) {
		return m.Field(Set{object}, field)
	}
	if object.cell == nil {
		if field == "Namespace" {
			field = ownNamespace
		}
		return m.partOfOpaque(object, field)
	}
	if !object.IsHandle() && !object.cell.served && !IsNamed(object.Type, "Unstructured") {
		return m.unknown
	}
	content := m.Union(m.Stored(Set{object}, "Object"), m.Attribute(Set{object}, "content").Filter(isStored))
	named := m.Union(m.Attribute(Set{object}, attribute).Filter(isStored), m.Entry(m.Entry(content, "metadata"), attribute).Filter(isStored))
	named = m.Union(named, m.Attribute(content.Filter(func(x Member) bool { return x.IsHandle() }), attribute).Filter(isStored))
	return m.Union(m.Union(m.retype(named, nil), m.Renamed(attribute)), m.zero)
}

// IsApplyConfiguration reports whether t is one of the generated types for server-side apply.
func IsApplyConfiguration(t types.Type) bool {
	return Named(t) != nil && strings.HasSuffix(Named(t).Name(), "ApplyConfiguration")
}

// outer returns the API object that a TypeMeta or an ObjectMeta is part of, or the handle around a struct.
func (m *Machine) outer(x Member) Set {
	switch {
	case x.outer != nil && x.Kind == Unknown:
		return m.retype(m.unknown, x.outer)
	case x.cell != nil && x.cell.parent != nil && x.cell.parent.handle:
		return m.addressOf(x.cell.parent)
	case x.cell != nil && isMeta(x.cell.key) && x.cell.parent.typ != nil:
		return m.retype(m.addressOf(x.cell.parent), types.NewPointer(x.cell.parent.typ))
	default:
		return Set{x}
	}
}

func isMeta(field string) bool { return field == "TypeMeta" || field == "ObjectMeta" }

// Dereference replaces each pointer to a boolean with that boolean.
func (m *Machine) Dereference(s Set) Set {
	return m.Map(s, func(x Member) Set {
		if x.Kind == Pointer && x.HasConcreteType() && isBasic(pointee(x.Type), types.IsBoolean) {
			return m.retype(m.load(Set{x}), pointee(x.Type))
		}
		return Set{x}
	})
}
