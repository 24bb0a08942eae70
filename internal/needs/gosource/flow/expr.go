package flow

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"leastwise/internal/needs/assume"
	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/model"
	"leastwise/internal/needs/symbol"
)

// Scope gives meaning to the names in a model's expressions.
type Scope struct {
	Call *Call
	// Client and Object are those of one request. Client stands in for the receiver too.
	Client, Object Set

	// item is the element that some() is looking at.
	item Set
	run  *run
}

// Eval returns the values that an expression selects, each with its type. A nil one selects none.
// What may not be there, such as a field that a version lacks, is Zero and not left out.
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
		return m.absent
	case model.Field:
		if token.IsExported(e.Name) {
			return m.Field(operand, e.Name)
		}
		return m.Attribute(operand, e.Name)
	case model.Key:
		return m.Entry(operand, e.Name)
	case model.OfType:
		return m.Map(operand, func(x Member) Set { return m.ofType(x, e.Name) })
	case model.Invoke:
		return m.invoke(operand, e.Operands[1:], scope)
	case model.Union:
		return m.either(operand, m.Eval(e.Operands[1], scope))
	case model.Otherwise:
		return m.otherwise(operand, func() Set { return m.Eval(e.Operands[1], scope) })
	case model.Some:
		return m.some(operand, e.Operands[1], scope)
	case model.With:
		return m.with(operand, e, scope)
	case model.Kept:
		return m.Union(m.get(operand, kept), m.zero)
	case model.Target:
		return m.load(operand)
	case model.Equal:
		return m.boolean(m.boundsOf(operand, func(x Member) cond.Bounds { return m.isText(x, e.Name) }))
	case model.Tweaked:
		return m.Map(operand, func(tweak Member) Set { return m.tweakedSelector(tweak, scope) })
	case model.TypeName:
		return m.Map(operand, m.nameOfType)
	case model.Applied:
		return m.Map(operand, func(options Member) Set { return m.applied(options, scope) })
	case model.Concatenate:
		return m.concatenate(operand, m.Eval(e.Operands[1], scope))
	case model.Selected:
		return m.Map(operand, m.selectedName)
	case model.Each:
		return m.orZero(m.Each(operand), operand)
	case model.Keys:
		return m.orZero(m.Keys(operand), operand)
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
	case "typeArgument":
		return m.typeArgument(scope.Call)
	case "item":
		return scope.item
	case "ownNamespace":
		return m.ownNamespace()
	case "setting":
		return m.setting
	case "discovered":
		return m.from(fromDiscovery)
	case "configured":
		return m.from(fromConfiguration)
	case "field":
		return m.from(fromField)
	case "unknown":
		return m.unknown
	case "watched":
		return m.watched
	default:
		return m.absent
	}
}

func isPresent(x Member) bool { return !x.absent }

// either is absent only where both are.
func (m *Machine) either(a, b Set) Set {
	isAbsent := func(x Member) bool { return x.absent }
	neither := m.Conds.And(m.Whenever(a.Filter(isAbsent)), m.Whenever(b.Filter(isAbsent)))
	return m.Union(m.Union(a.Filter(isPresent), b.Filter(isPresent)), m.Guard(m.absent, neither))
}

// otherwise takes the fallback wherever the first may be empty. An opaque value is not expected to be.
func (m *Machine) otherwise(first Set, fallback func() Set) Set {
	unset := m.mayAny(first, func(x Member) cond.Cond {
		if x.IsOpaque() {
			return m.Conds.And(m.isUnset(x).May, m.doubtAbout(x))
		}
		return m.isUnset(x).May
	})
	if unset == cond.Never {
		return first
	}
	second := fallback()
	if len(second) > 0 && len(second.Filled()) == 0 {
		// A value that turns out to be empty is as good as the fallback.
		isZero := func(x Member) bool { return x.Kind == Zero }
		return m.Union(first.Filter(func(x Member) bool { return !isZero(x) }), m.Guard(second, m.Whenever(first.Filter(isZero))))
	}
	return m.Union(m.WhereSet(first), m.Guard(second, unset))
}

// doubtAbout returns the doubt under which an opaque value is not what it is expected to be.
func (m *Machine) doubtAbout(x Member) cond.Cond {
	switch x.Kind {
	case Setting:
		return m.Doubt(assume.ConfigFile)
	case Watched:
		return m.Doubt(assume.WatchedNamespaces)
	default:
		return m.doubt
	}
}

// orZero adds Zero to the content of containers, where they may be empty.
func (m *Machine) orZero(content, containers Set) Set {
	return m.Union(content, m.Map(containers, func(x Member) Set {
		if x.absent {
			return m.absent
		}
		return m.Guard(m.zero, m.Empty(Set{x}).May)
	}))
}

func (m *Machine) ofType(x Member, name string) Set {
	switch {
	case IsNamed(x.Type, name) && x.Kind == Zero && isBasic(x.Type, types.IsString):
		return m.Constant("")
	case IsNamed(x.Type, name):
		return Set{x}
	case x.IsOpaque() && !x.HasConcreteType():
		return m.Union(m.absent, m.unexpected(m.unknown))
	default:
		return m.absent
	}
}

// some selects from each element of lists of options, and is Zero where none may give anything.
func (m *Machine) some(options Set, selector *model.Expr, scope Scope) Set {
	selectFrom := func(x Member) Set {
		if x.HasConcreteType() && m.declaresRead(x.Type) && types.NewMethodSet(x.Type).Len() > 0 && !inMachinery(Named(x.Type)) {
			return m.Union(m.absent, m.unexpected(m.unknown)) // an option of the program's own
		}
		scope.item = m.single(*x.Value)
		return m.Eval(selector, scope)
	}
	givesNothing := func(x Member) cond.Cond {
		return m.Whenever(selectFrom(x).Filter(func(selected Member) bool { return selected.Kind == Zero }))
	}
	selected := m.Map(m.Each(options), selectFrom).Filter(func(x Member) bool { return x.Kind != Zero })
	return m.Union(selected, m.Guard(m.zero, m.Lacks(options, givesNothing)))
}

// with returns copies of structs, or of what pointers point to, in which one field has other values.
func (m *Machine) with(originals Set, e *model.Expr, scope Scope) Set {
	name := e.Operands[1].Name
	return m.Map(originals, func(x Member) Set {
		field, ok := lookupField(x, name)
		if !ok {
			return Set{x}
		}
		copied := scope.Call.frame.allocate(scope.Call.instr, e, func() *cell { return &cell{owner: scope.Call.point, variable: true} })
		replaced := m.part(copied, fieldKey(field))
		replaced.defined = true
		m.initialise(replaced, m.as(m.Eval(e.Operands[2], scope), field.Type()))
		if _, isPointer := pointerTo(x, nil); isPointer {
			m.add(copied, m.Union(m.load(Set{x}), m.retype(Set{x}.Filter(func(x Member) bool { return x.Kind == Zero }), nil)))
			return m.retype(m.addressOf(copied), x.Type)
		}
		m.add(copied, m.retype(Set{x}, nil))
		return m.retype(m.copyOf(copied), x.Type)
	})
}

func (m *Machine) isText(x Member, text string) cond.Bounds {
	switch {
	case x.Kind == Symbol:
		return m.equals(x.Switch, text)
	case x.IsOpaque():
		return m.chosen(x).Not()
	case x.Text == text:
		return surely
	default:
		return surely.Not()
	}
}

// tweakedSelector returns the field selector that a function gives to list options.
func (m *Machine) tweakedSelector(tweak Member, scope Scope) Set {
	const field = "FieldSelector"
	if tweak.Kind != Func || scope.run == nil || len(tweak.fn.Params) != 1 {
		return m.zero
	}
	options := scope.run.frame.allocate(scope.Call.instr, tweak.fn, emptyCell)
	in := newInvocation(scope.Call.instr, tweak.fn.Signature, atOnce)
	scope.run.callFunction(&in, tweak.fn, tweak.cell, []Set{m.addressOf(options)}, cond.Always)
	if slices.ContainsFunc(certainStores(tweak.fn), func(path []string) bool { return slices.Equal(path, []string{field}) }) {
		return m.read(m.part(options, field))
	}
	return m.Union(m.read(m.part(options, field)), m.zero)
}

// selectedName returns the one name that a field selector asks for.
func (m *Machine) selectedName(selector Member) Set {
	if name, ok := strings.CutPrefix(selector.Text, "metadata.name="); ok && selector.Kind == Const && !strings.ContainsAny(name, `,\`) {
		return m.Constant(strings.TrimPrefix(name, "="))
	}
	if selector.Kind == Symbol && selector.Prefix() == "metadata.name=" && selector.Expr().Of[0].Op == symbol.Text {
		return m.symbolic(selector.Expr().Of[1])
	}
	if selector.Kind == Const || selector.Kind == Zero {
		return m.zero
	}
	return m.unknown
}

// SelectedNamespace returns the one namespace that a field selector asks for, or "".
func (m *Machine) SelectedNamespace(selector Member) Set {
	const key = "metadata.namespace="
	rest, selects := strings.CutPrefix(selector.Prefix(), key)
	switch e := selector.Expr(); {
	case selects && selector.Kind == Const:
		namespace, _, _ := strings.Cut(strings.TrimPrefix(rest, "="), ",")
		return m.Constant(namespace)
	case selects && rest == "" && selector.Kind == Symbol:
		return m.symbolic(&symbol.Expr{Op: symbol.Call, Text: "strings.TrimPrefix", Of: []*symbol.Expr{e, symbol.Constant(key)}})
	case selects && selector.endsInSetting:
		return m.setting
	case selects:
		return m.unknown
	default:
		return m.Constant("")
	}
}

// join returns the elements of slice literals as paths.
func (m *Machine) join(lists Set) Set {
	return m.Map(lists, func(list Member) Set {
		if list.Kind == Zero {
			return m.zero
		}
		elements := m.literalElements(list)
		if elements == nil {
			return m.unknown
		}
		joined := elements[0]
		for _, element := range elements[1:] {
			joined = m.concatenate(m.concatenate(joined, m.Constant("/")), element)
		}
		return joined
	})
}

// invoke calls functions for a model. Each parameter takes the first candidate that fits its type.
func (m *Machine) invoke(functions Set, candidates []*model.Expr, scope Scope) Set {
	return m.Map(functions, func(x Member) Set {
		switch {
		case x.Kind == Zero, x.IsHandle():
			return Set{x}
		case x.Kind != Func || scope.run == nil:
			return m.Union(m.zero, m.unexpected(m.unknown))
		}
		signature := x.fn.Signature
		in := newInvocation(scope.Call.instr, signature, atOnce)
		scope.run.frame.mixedCalls = append(scope.run.frame.mixedCalls, scope.Call.instr)
		for param := range signature.Params().Variables() {
			in.args = append(in.args, m.argumentFor(param.Type(), candidates, scope))
		}
		scope.run.callFunction(&in, x.fn, x.cell, in.args, cond.Always)
		if len(in.successes) == 0 {
			return m.zero
		}
		return in.successes[0]
	})
}

func (m *Machine) argumentFor(t types.Type, candidates []*model.Expr, scope Scope) Set {
	for _, candidate := range candidates {
		fitting := m.Eval(candidate, scope).Filter(func(x Member) bool {
			return isAny(t) || x.Type != nil && types.AssignableTo(x.Type, t) || x.IsHandle() && types.IsInterface(t) && types.IsInterface(x.Type)
		})
		if len(fitting) > 0 {
			return m.as(fitting, t)
		}
	}
	if len(candidates) == 0 {
		return m.unknown
	}
	return m.zero
}
