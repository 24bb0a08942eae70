package flow

import (
	"cmp"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
)

// Kind says what is known of a Value.
type Kind uint8

// The kinds of value.
const (
	// Zero is the zero value of any type.
	Zero Kind = iota
	// Const is the string, boolean or integer in Text.
	Const
	// Unknown may be anything. Text is how it starts, or the library variable that it came from.
	Unknown
	// Setting is fixed when the program starts, by a flag, the environment or a file.
	Setting
	// Watched is the namespace of some object that the program was handed by the API server.
	Watched
	// Pointer is a pointer, slice, map or channel, whose target is a cell.
	Pointer
	// Struct is a copy of the struct or array in a cell.
	Struct
	// Func is a function, with its free variables in a cell.
	Func
	// Declaration is the library function that a model describes.
	Declaration
)

const (
	// maxConstants is how many constants a Set holds before it takes Unknown for the rest.
	maxConstants = 100
	// maxPlaces is how many pointers to plain data a variable holds before it becomes Unknown.
	maxPlaces = 48
)

// Value stands for some run-time values.
type Value struct {
	Kind Kind
	Text string
	// Switch is the flag or environment variable that a Setting comes from, if that is known.
	Switch *cond.Switch
	// Type is the dynamic type of a value in an interface. Where that is an interface type itself,
	// it is the most that is known.
	Type types.Type

	cell     *cell
	fn       *ssa.Function
	declared *types.Func
	// outer is the type of the API object that an unknown TypeMeta or ObjectMeta is part of.
	outer types.Type
}

// IsHandle reports whether v is something that a library returned and that a model describes.
func (v *Value) IsHandle() bool { return v.cell != nil && v.cell.handle }

// IsEmpty reports whether v is a zero value or the empty string.
func (v *Value) IsEmpty() bool { return v.Kind == Zero || v.Kind == Const && v.Text == "" }

// hasConcreteType reports whether v's dynamic type is known.
func (v *Value) hasConcreteType() bool { return v.Type != nil && !types.IsInterface(v.Type) }

// Member is a value that something may have, and when.
type Member struct {
	*Value
	Cond cond.Cond
	id   uint32
}

// Set is all the values that something may have. It is sorted and never changed in place.
// The empty Set means that no value has been seen to arrive.
type Set []Member

// Filter returns the members that keep accepts.
func (s Set) Filter(keep func(Member) bool) Set {
	if !slices.ContainsFunc(s, func(x Member) bool { return !keep(x) }) {
		return s
	}
	return slices.DeleteFunc(slices.Clone(s), func(x Member) bool { return !keep(x) })
}

// Filled returns the members that are not empty.
func (s Set) Filled() Set { return s.Filter(func(x Member) bool { return !x.IsEmpty() }) }

// Has reports whether any member is of the kind.
func (s Set) Has(kind Kind) bool {
	return slices.ContainsFunc(s, func(x Member) bool { return x.Kind == kind })
}

// Contains reports whether s has x's value, under whatever condition.
func (s Set) Contains(x Member) bool {
	return slices.ContainsFunc(s, func(have Member) bool { return have.id == x.id })
}

// single returns the Set of just v, so that equal values share an identity.
func (m *Machine) single(v Value) Set {
	s, ok := m.values[v]
	if !ok {
		kept := v
		s = Set{{Value: &kept, id: uint32(len(m.values))}}
		m.values[v] = s
	}
	return s
}

// SharesCell reports whether any member points to what x does.
func (s Set) SharesCell(x Member) bool {
	return slices.ContainsFunc(s, func(have Member) bool { return have.cell == x.cell })
}

// Declared returns the library function that a model's "callee" stands for.
func (v *Value) Declared() *types.Func { return v.declared }

// Unknown returns the Set of a value that may be anything.
func (m *Machine) Unknown() Set { return m.unknown }

// Setting returns the Set of a value that is fixed when the program starts.
func (m *Machine) Setting() Set { return m.setting }

// Constant returns the Set of one string, boolean or integer.
func (m *Machine) Constant(text string) Set { return m.single(Value{Kind: Const, Text: text}) }

// boolean returns the Set that is true under one condition and false under another.
func (m *Machine) boolean(whenTrue, whenFalse cond.Cond) Set {
	return m.Union(m.Guard(m.yes, whenTrue), m.Guard(m.no, whenFalse))
}

// Truth returns when a boolean may be true, and when it may be false.
func (m *Machine) Truth(s Set) (whenTrue, whenFalse cond.Cond) {
	if len(s) == 0 {
		return cond.Always, cond.Always
	}
	whenTrue, whenFalse = cond.Never, cond.Never
	for _, x := range s {
		isTrue := x.Kind == Const && x.Text == cond.True
		if isTrue || x.Kind != Const && x.Kind != Zero {
			whenTrue = m.Conds.Or(whenTrue, x.Cond)
		}
		if !isTrue {
			whenFalse = m.Conds.Or(whenFalse, x.Cond)
		}
	}
	return whenTrue, whenFalse
}

// Guard returns the members of s as they are where c holds.
func (m *Machine) Guard(s Set, c cond.Cond) Set {
	if c == cond.Always {
		return s
	}
	guarded := make(Set, 0, len(s))
	for _, x := range s {
		if x.Cond = m.Conds.And(x.Cond, c); x.Cond != cond.Never {
			guarded = append(guarded, x)
		}
	}
	return guarded
}

// Map returns the union of f's results, each under its member's condition.
func (m *Machine) Map(s Set, f func(Member) Set) Set {
	var all Set
	pieces := 0
	for _, x := range s {
		when := x.Cond
		x.Cond = cond.Always
		piece := m.Guard(f(x), when)
		switch {
		case len(piece) == 0:
			continue
		case pieces == 0:
			all = piece
		case pieces == 1:
			all = append(append(make(Set, 0, len(all)+len(piece)+len(s)), all...), piece...)
		default:
			all = append(all, piece...)
		}
		pieces++
	}
	if pieces > 1 {
		all = m.normalise(all)
	}
	return all
}

// normalise makes a Set of members in any order, in place.
func (m *Machine) normalise(members Set) Set {
	m.slots = slices.Grow(m.slots, len(m.values)-len(m.slots))[:len(m.values)]
	s := members[:0]
	for _, x := range members {
		// A slot left from an earlier call is harmless: it counts only if it leads back to x.
		if i := int(m.slots[x.id]); i < len(s) && s[i].id == x.id {
			s[i].Cond = m.Conds.Or(s[i].Cond, x.Cond)
		} else {
			m.slots[x.id], s = uint32(len(s)), append(s, x)
		}
	}
	slices.SortFunc(s, func(a, b Member) int { return cmp.Compare(a.id, b.id) })
	if len(s) < cap(s)/2 {
		return slices.Clone(s)
	}
	return s
}

// Union returns the members of both.
func (m *Machine) Union(a, b Set) Set {
	grown, _ := m.grow(a, b)
	return grown
}

// grow returns the members of both, and those of them that a lacked or had under a narrower condition.
func (m *Machine) grow(a, b Set) (grown, added Set) {
	if len(a) == 0 {
		return b, b
	}
	i := 0
	for _, x := range b {
		for i < len(a) && a[i].id < x.id {
			i++
		}
		if i < len(a) && a[i].id == x.id {
			if x.Cond = m.Conds.Or(a[i].Cond, x.Cond); x.Cond == a[i].Cond {
				continue
			}
		}
		added = append(added, x)
	}
	if len(added) == 0 {
		return a, nil
	}
	if len(a) > maxConstants && added.Has(Const) && len(a.Filter(isConst)) > maxConstants {
		return m.grow(a, m.Union(added.Filter(func(x Member) bool { return !isConst(x) }), m.unknown))
	}
	grown = make(Set, 0, len(a)+len(added))
	for _, x := range added {
		for len(a) > 0 && a[0].id <= x.id {
			if a[0].id < x.id {
				grown = append(grown, a[0])
			}
			a = a[1:]
		}
		grown = append(grown, x)
	}
	return append(grown, a...), added
}

func isConst(x Member) bool { return x.Kind == Const }

// retype returns s with another dynamic type, or with none.
func (m *Machine) retype(s Set, t types.Type) Set {
	t = m.canonical(t)
	if !slices.ContainsFunc(s, func(x Member) bool { return x.Type != t }) {
		return s
	}
	return m.Map(s, func(x Member) Set {
		v := *x.Value
		v.Type = t
		return m.single(v)
	})
}

// typed returns s, which has the static type t, with each member saying as much as is known of its type.
func (m *Machine) typed(s Set, t types.Type) Set {
	if !types.IsInterface(t) {
		return m.retype(s, t)
	}
	lacksType := func(x Member) bool { return x.Type == nil && x.Kind != Zero }
	if isAny(t) || !slices.ContainsFunc(s, lacksType) {
		return s
	}
	return m.Union(m.retype(s.Filter(lacksType), t), s.Filter(func(x Member) bool { return !lacksType(x) }))
}

// as returns s as a variable of static type t holds it: only interfaces carry a dynamic type.
func (m *Machine) as(s Set, t types.Type) Set {
	if types.IsInterface(t) {
		return m.typed(s, t)
	}
	return m.retype(s, nil)
}

// canonical returns one representative of all the types that are identical to t.
func (m *Machine) canonical(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	found, ok := m.seenTypes[t]
	if !ok {
		if found, ok = m.uniqueTypes.At(t).(types.Type); !ok {
			found = types.Unalias(t)
			m.uniqueTypes.Set(t, found)
		}
		m.seenTypes[t] = found
	}
	return found
}
