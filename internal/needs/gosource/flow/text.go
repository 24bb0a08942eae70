package flow

import (
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/symbol"
)

// switchFor returns the one Switch of a value.
func (m *Machine) switchFor(value *symbol.Expr) *cond.Switch {
	key := value.Key()
	if m.switches[key] == nil {
		m.switches[key] = cond.NewSwitch(value)
	}
	return m.switches[key]
}

// symbolic returns the Set of a text that is described by an expression, worked out if it can be.
func (m *Machine) symbolic(value *symbol.Expr) Set {
	if value.Size() > maxSymbolSize {
		m.Spend(LongText)
		return m.unknown
	}
	texts, known := symbol.Settings{}.Texts(value)
	if !known {
		return m.single(Value{Kind: Symbol, Switch: m.switchFor(value)})
	}
	var all Set
	for _, text := range texts {
		if len(text) > maxTextLength {
			m.Spend(LongText)
			return m.unknown
		}
		all = m.Union(all, m.Constant(text))
	}
	return all
}

// Expr describes a text for a request.
func (v *Value) Expr() *symbol.Expr {
	switch v.Kind {
	case Zero, Const:
		return symbol.Constant(v.Text)
	case Symbol:
		return v.Switch.Value
	case Setting:
		return &symbol.Expr{Op: symbol.Setting}
	case Watched:
		return &symbol.Expr{Op: symbol.Watched}
	default:
		return &symbol.Expr{Op: symbol.Unknown}
	}
}

// pairs returns the union of f over every combination of members.
func (m *Machine) pairs(a, b Set, f func(x, y Member) Set) Set {
	if len(a)*len(b) > maxPairs {
		m.Spend(ManyValues)
		return m.derived(a, b)
	}
	return m.Map(a, func(x Member) Set { return m.Map(b, func(y Member) Set { return f(x, y) }) })
}

func (m *Machine) concatenate(a, b Set) Set {
	return m.pairs(a, b, func(x, y Member) Set {
		switch {
		case x.IsEmpty():
			return Set{y}
		case y.IsEmpty():
			return Set{x}
		case y.Kind == Const && y.Text == "List" && x.Kind == Const && strings.HasSuffix(x.Text, "List"):
			return Set{x} // kind += "List" reads its own result, and no kind ends in ListList.
		case isExact(x) && isExact(y):
			return m.symbolic(&symbol.Expr{Op: symbol.Call, Text: symbol.Concatenate, Of: []*symbol.Expr{x.Expr(), y.Expr()}})
		case x.Kind == Const || x.Kind == Unknown && x.Text != "" || x.Kind == Symbol && x.Prefix() != "":
			return m.single(Value{Kind: Unknown, Text: x.Prefix(), endsInSetting: x.Kind == Const && y.Kind == Setting})
		case x.Kind == Setting && y.Kind == Const && y.Text == "List":
			return Set{x}
		case x.Kind == Setting && isExact(y) || y.Kind == Setting && isExact(x):
			return m.unknown // What is assumed of the file's text does not hold for a longer one.
		default:
			return m.derived(Set{x}, Set{y})
		}
	})
}

// Prefix returns how a text is known to start.
func (v *Value) Prefix() string {
	if v.Kind == Const || v.Kind == Unknown {
		return v.Text
	}
	e := v.Expr()
	for e.Op == symbol.Call && e.Text == symbol.Concatenate {
		e = e.Of[0]
	}
	if e.Op == symbol.Text {
		return e.Text
	}
	return ""
}

// derived returns the result of a computation that is not modelled. That may be anything; it is a
// Setting if it comes from a configuration file and from nothing else that is unknown.
func (m *Machine) derived(operands ...Set) Set {
	var source Set
	for _, operand := range operands {
		for _, x := range m.Union(operand.Filter(func(x Member) bool { return x.Kind != Pointer }), m.elements(operand.Filter(isPointer))) {
			switch {
			case x.origin != noOrigin:
				source = m.from(x.origin)
			case x.Kind == Setting && source == nil:
				source = m.setting
			case x.ambient && x.Kind == Unknown:
				source = m.from(fromField)
			case x.Kind != Setting && x.Kind != Zero && !isExact(x):
				return m.unknown
			}
		}
	}
	if source == nil {
		return m.unknown
	}
	return source
}

// compute returns a result of a function that the package symbol knows, for every combination of
// its arguments. chosen are the first of them.
func (r *run) compute(site ssa.Instruction, name string, args []Set, chosen []*symbol.Expr) Set {
	if len(chosen) == len(args) {
		call := &symbol.Expr{Op: symbol.Call, Text: name, Of: chosen}
		switch {
		case call.IsList():
			return r.listOf(site, call)
		case len(chosen) == 1 && isOwnNamespace(chosen[0]) && strings.HasSuffix(name, ".TrimSpace"):
			return r.symbolic(chosen[0])
		default:
			return r.symbolic(call)
		}
	}
	return r.Map(args[len(chosen)], func(x Member) Set {
		operand := r.operand(x)
		if operand == nil {
			return r.derived(slices.Concat([]Set{{x}}, args[len(chosen)+1:])...)
		}
		return r.compute(site, name, args, append(slices.Clip(chosen), operand))
	})
}

// operand describes a text or a slice of texts exactly, or returns nil.
func (m *Machine) operand(x Member) *symbol.Expr {
	switch {
	case isExact(x), x.Kind == Zero && (x.Type == nil || isBasic(x.Type, types.IsString)):
		return x.Expr()
	case x.Kind != Pointer || m.isRewritten(x.cell):
		return nil
	case x.cell.list != nil:
		return x.cell.list.Value
	case literalLength(x.cell) == 0:
		return nil
	}
	list := &symbol.Expr{Op: symbol.List}
	for i := range literalLength(x.cell) {
		element := m.read(m.part(x.cell, entryKey(strconv.Itoa(i))))
		if len(element) != 1 || !isExact(element[0]) {
			return nil
		}
		list.Of = append(list.Of, element[0].Expr())
	}
	return list
}

// listOf returns a new slice of the texts that an expression describes.
func (r *run) listOf(site ssa.Instruction, list *symbol.Expr) Set {
	if list.Size() >= maxSymbolSize {
		r.Spend(LongText)
		return r.unknown
	}
	described := r.switchFor(list)
	return r.addressOf(r.frame.allocate(site, described, func() *cell {
		c := &cell{list: described}
		r.add(r.part(c, anyElement), r.symbolic(&symbol.Expr{Op: symbol.Each, Of: []*symbol.Expr{list}}))
		return c
	}))
}

// elementOfList returns the element at a constant position, which also holds whatever the program stores in any.
func (m *Machine) elementOfList(list *cell, position string) *cell {
	element := m.part(list, entryKey(position))
	if !element.defined {
		element.defined = true
		m.add(element, m.symbolic(&symbol.Expr{Op: symbol.Index, Text: position, Of: []*symbol.Expr{list.list.Value}}))
		m.follow(m.part(list, rewritten), element, cond.Always)
	}
	return element
}

var formatVerb = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`) })

// format works out Sprintf as far as its verbs are plain.
func (m *Machine) format(format Member, args Set) Set {
	if format.Kind != Const || strings.ContainsAny(format.Text, "[*") || strings.Contains(format.Text, "%%") {
		return m.derived(Set{format}, args)
	}
	literals, verbs := formatVerb().Split(format.Text, -1), formatVerb().FindAllString(format.Text, -1)
	text := m.Constant(literals[0])
	for i, verb := range verbs {
		arg := m.Map(args, func(list Member) Set {
			if list.cell == nil || i >= literalLength(list.cell) {
				return m.unknown
			}
			return m.Map(m.read(m.part(list.cell, entryKey(strconv.Itoa(i)))), func(x Member) Set {
				if (verb == "%s" || verb == "%v") && x.Type != nil && isBasic(x.Type, types.IsString) && types.NewMethodSet(x.Type).Len() == 0 {
					return m.retype(Set{x}, nil)
				}
				return m.derived(Set{x})
			})
		})
		text = m.concatenate(m.concatenate(text, arg), m.Constant(literals[i+1]))
	}
	return text
}
