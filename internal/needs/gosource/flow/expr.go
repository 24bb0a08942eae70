package flow

import (
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/model"
)

// inheritsFrom is the attribute that holds the handles that a handle was made from.
const inheritsFrom = "@@from"

// Scope gives meaning to the names in a model's expressions.
type Scope struct {
	Call *Call
	// Client and Object are those of one request. Client stands in for the receiver too.
	Client, Object Set

	run *run
}

// Eval returns the values that an expression selects, each with its type. A nil one selects none.
func (m *Machine) Eval(e *model.Expr, scope Scope) Set {
	if e == nil {
		return nil
	}
	var operand Set
	if len(e.Operands) > 0 {
		operand = m.Eval(e.Operands[0], scope)
	}
	switch e.Op {
	case model.Text:
		return m.Constant(e.Name)
	case model.Root:
		return m.named(e.Name, scope)
	case model.Argument:
		if e.Index < len(scope.Call.Args) {
			return scope.Call.Args[e.Index]
		}
	case model.Field:
		if token.IsExported(e.Name) {
			return m.Field(operand, e.Name)
		}
		return m.Attribute(operand, e.Name)
	case model.Key:
		return m.Entry(operand, e.Name)
	case model.OfType:
		return operand.Filter(func(x Member) bool { return IsNamed(x.Type, e.Name) })
	case model.Invoke:
		return m.invoke(operand, e.Operands[1:], scope)
	case model.Union:
		return m.Union(operand, m.Eval(e.Operands[1], scope))
	case model.Otherwise:
		if len(operand.Filled()) > 0 {
			return operand
		}
		return m.Eval(e.Operands[1], scope)
	case model.Concatenate:
		return m.concatenate(operand, m.Eval(e.Operands[1], scope))
	case model.Selected:
		return m.Map(operand, m.selectedName)
	case model.Each:
		return m.Each(operand)
	case model.Keys:
		return m.Keys(operand)
	case model.NameOf:
		return m.Map(operand, func(x Member) Set { return m.identityOf(x, "Name", "name") })
	case model.SpaceOf:
		return m.Map(operand, func(x Member) Set { return m.identityOf(x, "Namespace", "namespace") })
	case model.Join:
		return m.join(operand)
	case model.Outer:
		return m.Map(operand, m.outer)
	}
	return nil
}

func (m *Machine) named(name string, scope Scope) Set {
	switch name {
	case "recv":
		return scope.Call.Recv
	case "result":
		return scope.Call.Result
	case "client":
		return scope.Client
	case "object":
		return scope.Object
	case "callee":
		return m.single(Value{Kind: Declaration, declared: scope.Call.Func})
	case "setting":
		return m.setting
	case "unknown":
		return m.unknown
	case "watched":
		return m.watched
	default:
		return nil
	}
}

// Field returns a field of each struct whose type has one of that name, which may be promoted.
func (m *Machine) Field(s Set, name string) Set {
	return m.Map(s, func(x Member) Set {
		if !x.hasConcreteType() {
			return m.get(Set{x}.Filled(), name)
		}
		found, path, _ := types.LookupFieldOrMethod(x.Type, true, nil, name)
		if _, isField := found.(*types.Var); !isField {
			return nil
		}
		selected, t := Set{x}, x.Type
		for _, index := range path {
			field := structOf(t).Field(index)
			selected, t = m.within(selected, fieldKey(field), field.Type()), field.Type()
		}
		return m.typed(selected, t)
	})
}

// within returns a part of type t. A struct is given as its own cell, so that it can be set and
// what was stored in it can be told from what it inherits.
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

// Attribute returns what models have recorded about each value under a name.
func (m *Machine) Attribute(s Set, name string) Set { return m.attribute(s, "@"+name, nil) }

func (m *Machine) attribute(s Set, key string, heirs []*cell) Set {
	return m.Map(s, func(x Member) Set {
		if x.cell == nil || slices.Contains(heirs, x.cell) {
			return nil
		}
		own := m.part(x.cell, key)
		if values := m.read(own); len(values) > 0 || own.defined || !x.cell.handle {
			return values
		}
		return m.attribute(m.read(m.part(x.cell, inheritsFrom)), key, append(heirs, x.cell))
	})
}

// Stored returns what the program itself put in a field or attribute of each struct, leaving out
// its zero value and whatever a library or the server may have put there.
func (m *Machine) Stored(s Set, name string) Set {
	seen := map[*cell]bool{}
	var gather func(x Member) Set
	gather = func(x Member) Set {
		if x.cell == nil || seen[x.cell] {
			return nil
		}
		seen[x.cell] = true
		return m.Union(m.part(x.cell, name).stored, m.Map(x.cell.values.Filter(isStruct), gather))
	}
	return m.Map(s, func(x Member) Set {
		clear(seen)
		if field, ok := lookupField(x, name); ok {
			return m.typed(gather(x), field.Type())
		}
		return gather(x)
	})
}

func lookupField(x Member, name string) (*types.Var, bool) {
	if !x.hasConcreteType() {
		return nil, false
	}
	field, ok := lookupMember(x.Type, nil, name).(*types.Var)
	return field, ok
}

func isStruct(x Member) bool { return x.Kind == Struct }

// Origins traces structs back to where some of the fields or attributes were set, so that values
// which were written together can be read together.
func (m *Machine) Origins(s Set, names ...string) Set {
	seen := map[*cell]bool{}
	var trace func(x Member) Set
	trace = func(x Member) Set {
		if x.cell == nil || slices.ContainsFunc(names, func(name string) bool { return len(m.part(x.cell, name).stored) > 0 }) {
			return Set{x}
		}
		if seen[x.cell] {
			return nil
		}
		seen[x.cell] = true
		return m.Map(x.cell.values, trace)
	}
	return m.Map(s, func(x Member) Set {
		clear(seen)
		return m.retype(trace(x), x.Type)
	})
}

// Roots traces copies of structs back to those that are copies of nothing.
func (m *Machine) Roots(s Set) Set {
	seen := map[*cell]bool{}
	var trace func(x Member) Set
	trace = func(x Member) Set {
		if x.cell == nil || !x.cell.values.Has(Struct) {
			return Set{x}
		}
		if seen[x.cell] {
			return nil
		}
		seen[x.cell] = true
		return m.Map(x.cell.values.Filled(), trace)
	}
	return m.Map(s, trace)
}

// MayBeSkipped reports whether a struct, or the field in it, is set on only one side of a branch.
func (m *Machine) MayBeSkipped(s Set, name string) bool {
	return slices.ContainsFunc(s, func(x Member) bool { return x.cell != nil && (x.cell.skippable || m.part(x.cell, name).skippable) })
}

// Each returns the elements of slices and maps.
func (m *Machine) Each(s Set) Set {
	return m.Map(s, func(x Member) Set { return m.typedElements(x, m.elements(Set{x})) })
}

// Entry returns what the program put in each map under a constant key.
func (m *Machine) Entry(s Set, key string) Set {
	return m.Map(s, func(x Member) Set { return m.typedElements(x, m.Stored(Set{x}, entryKey(key))) })
}

func (m *Machine) typedElements(container Member, elements Set) Set {
	if container.Type != nil {
		if t, ok := container.Type.Underlying().(interface{ Elem() types.Type }); ok {
			return m.typed(elements, t.Elem())
		}
	}
	return elements
}

func (m *Machine) selectedName(selector Member) Set {
	if name, ok := strings.CutPrefix(selector.Text, "metadata.name="); ok && selector.Kind == Const && !strings.Contains(name, ",") {
		return m.Constant(strings.TrimPrefix(name, "="))
	}
	return m.unknown
}

// join returns the elements of slice literals as paths.
func (m *Machine) join(lists Set) Set {
	return m.Map(lists.Filled(), func(list Member) Set {
		joined := m.Stored(Set{list}, entryKey("0"))
		if len(joined) == 0 {
			return m.unknown
		}
		for i := 1; len(m.Stored(Set{list}, entryKey(strconv.Itoa(i)))) > 0; i++ {
			joined = m.concatenate(m.concatenate(joined, m.Constant("/")), m.Stored(Set{list}, entryKey(strconv.Itoa(i))))
		}
		return joined
	})
}

// Keys returns the keys of maps.
func (m *Machine) Keys(s Set) Set { return m.get(s.Filled(), mapKeys) }

// EntriesFor returns what maps hold under the API objects that match.
func (m *Machine) EntriesFor(maps Set, match func(object Member) bool) Set {
	return m.Map(maps.Filter(isPointer), func(x Member) Set {
		var found Set
		for _, entry := range x.cell.parts {
			if len(entry.entryKey) > 0 && match(entry.entryKey[0]) {
				found = m.Union(found, m.content(entry))
			}
		}
		return m.typedElements(x, found)
	})
}

// identityOf returns an API object's name or namespace.
func (m *Machine) identityOf(object Member, field, attribute string) Set {
	if _, typed := lookupField(object, field); typed && !object.IsHandle() {
		return m.Field(Set{object}, field)
	}
	if object.cell == nil {
		if field == "Namespace" {
			field = ownNamespace
		}
		return m.partOfOpaque(object, field)
	}
	literal := m.Entry(m.Entry(m.Stored(Set{object}, "Object"), "metadata"), attribute)
	return m.Union(m.Attribute(Set{object}, attribute), literal)
}

// outer returns the API object that a TypeMeta or an ObjectMeta is part of.
func (m *Machine) outer(x Member) Set {
	switch {
	case x.outer != nil:
		return m.retype(m.unknown, x.outer)
	case x.cell != nil && isMeta(x.cell.key) && x.cell.parent.typ != nil:
		return m.retype(m.addressOf(x.cell.parent), types.NewPointer(x.cell.parent.typ))
	default:
		return Set{x}
	}
}

func isMeta(field string) bool { return field == "TypeMeta" || field == "ObjectMeta" }

// invoke calls functions for a model. Each parameter takes the first candidate that fits its type.
func (m *Machine) invoke(functions Set, candidates []*model.Expr, scope Scope) Set {
	return m.Map(functions.Filled(), func(x Member) Set {
		if x.Kind != Func || scope.run == nil {
			return Set{x}.Filter(func(x Member) bool { return x.IsHandle() })
		}
		signature := x.fn.Signature
		in := &invocation{site: scope.Call.site, signature: signature, results: make([]Set, max(1, signature.Results().Len()))}
		for param := range signature.Params().Variables() {
			in.args = append(in.args, m.argumentFor(param.Type(), candidates, scope))
		}
		scope.run.callFunction(in, x.fn, x.cell, in.args, cond.Always)
		return in.results[0]
	})
}

func (m *Machine) argumentFor(t types.Type, candidates []*model.Expr, scope Scope) Set {
	for _, candidate := range candidates {
		fitting := m.Eval(candidate, scope).Filter(func(x Member) bool {
			return x.Type != nil && types.AssignableTo(x.Type, t) || x.IsHandle() && types.IsInterface(t) && types.IsInterface(x.Type)
		})
		if len(fitting) > 0 {
			return m.as(fitting, t)
		}
	}
	return m.zero
}
