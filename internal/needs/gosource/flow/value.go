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
	// Symbol is a text or a boolean that the workload decides. Switch says how.
	Symbol
	// Unknown may be anything: it is the top of the lattice. Text is how it starts.
	Unknown
	// Setting may be anything too, and comes from a configuration file. Text is the name of its field.
	Setting
	// Watched may be anything too, and is the namespace of an object that a library gave to the program.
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

// Value stands for some run-time values.
type Value struct {
	Kind   Kind
	Text   string
	Switch *cond.Switch
	// Global names the library variable that an Unknown was read from.
	Global string
	// Type is the dynamic type of a value in an interface. Where that is an interface type itself,
	// it is the most that is known.
	Type types.Type

	cell     *cell
	fn       *ssa.Function
	declared *types.Func
	// outer is the type of the API object that an unknown TypeMeta or ObjectMeta is part of.
	outer types.Type
	// reader is the client that fetched the object, of the type in outer, whose namespace a Watched is.
	reader *cell
	// ambient marks an Unknown that the server or a library may have put somewhere, unasked by the program.
	ambient bool
	origin  origin
	// failure marks an Unknown that is an error, and not nil.
	failure bool
	// forwarded marks an Unknown that is the object of a request which a model reports already.
	forwarded bool
	// endsInSetting marks an Unknown that is its Text and then a Setting.
	endsInSetting bool
	// absent marks the Zero that a model's expression gives for a field or attribute that is not there.
	absent bool
}

// IsHandle reports whether v is something that a library returned and that a model describes.
func (v *Value) IsHandle() bool { return v.cell != nil && v.cell.handle }

// IsEmpty reports whether v is a zero value or the empty string.
func (v *Value) IsEmpty() bool { return v.Kind == Zero || v.Kind == Const && v.Text == "" }

// IsOpaque reports whether v may be anything.
func (v *Value) IsOpaque() bool { return v.Kind == Unknown || v.Kind == Setting || v.Kind == Watched }

// IsAmbient reports whether v only stands for what the server or a library may have put somewhere.
func (v *Value) IsAmbient() bool { return v.ambient }

// IsForwarded reports whether v is an object that a library passes through a client of the program's.
func (v *Value) IsForwarded() bool { return v.forwarded && !v.HasConcreteType() }

// HasConcreteType reports whether v's dynamic type is known.
func (v *Value) HasConcreteType() bool { return v.Type != nil && !types.IsInterface(v.Type) }

// Member is a value that something may have, and when.
type Member struct {
	*Value
	Cond cond.Cond
	id   uint32
}

// Set is all the values that something may have. It is sorted and never changed in place.
// The empty Set means that no value has arrived yet. If that is still so at the end, every reader
// takes it for Unknown.
type Set []Member

// Filter returns the members that keep accepts.
func (s Set) Filter(keep func(Member) bool) Set {
	dropped := slices.IndexFunc(s, func(x Member) bool { return !keep(x) })
	if dropped < 0 {
		return s
	}
	kept := s[:dropped:dropped]
	for _, x := range s[dropped+1:] {
		if keep(x) {
			kept = append(kept, x)
		}
	}
	return kept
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

// Name returns a constant's text, or the full name of a function.
func (v *Value) Name() string {
	if v.Kind == Func {
		return v.fn.String()
	}
	return v.Text
}

// Declared returns the library function that a model's "callee" stands for.
func (v *Value) Declared() *types.Func { return v.declared }

// Unknown returns the Set of a value that may be anything.
func (m *Machine) Unknown() Set { return m.unknown }

// Watched returns the Set of a namespace that a library gave to the program.
func (m *Machine) Watched() Set { return m.watched }

// Setting returns the Set of a value from a configuration file.
func (m *Machine) Setting() Set { return m.setting }

// Constant returns the Set of one string, boolean or integer.
func (m *Machine) Constant(text string) Set { return m.single(Value{Kind: Const, Text: text}) }

// Guard returns the members of s as they are where c holds.
func (m *Machine) Guard(s Set, c cond.Cond) Set {
	if c == cond.Always || !slices.ContainsFunc(s, func(x Member) bool { return m.Conds.And(x.Cond, c) != x.Cond }) {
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
	if len(s) == 1 {
		if only := m.Guard(f(Member{Value: s[0].Value, id: s[0].id}), s[0].Cond); len(only) > 0 {
			return only
		}
		return nil
	}
	start := len(m.gathered)
	for _, x := range s {
		when := x.Cond
		x.Cond = cond.Always
		for _, y := range f(x) {
			if y.Cond = m.Conds.And(y.Cond, when); y.Cond != cond.Never {
				m.gathered = append(m.gathered, y)
			}
		}
	}
	all := append(Set(nil), m.normalise(m.gathered[start:])...)
	m.gathered = m.gathered[:start]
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
	if len(a) > maxConstants && slices.ContainsFunc(added, isExact) && len(a.Filter(isExact)) > maxConstants {
		m.Spend(ManyValues)
		return m.grow(a, m.Union(added.Filter(func(x Member) bool { return !isExact(x) }), m.unknown))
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

// isExact reports whether x is one text for any one workload.
func isExact(x Member) bool { return x.Kind == Const || x.Kind == Symbol }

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

// IsSame reports whether two values are the same handle or place, whatever their types.
func (v *Value) IsSame(other *Value) bool { return v.cell != nil && v.cell == other.cell }

// IsAbsent reports whether x stands for a field or an attribute that is not there.
func (x Member) IsAbsent() bool { return x.absent }

// IsBoolean reports whether x is known to be true or false.
func IsBoolean(x Member) bool {
	return x.Type != nil && isBasic(x.Type, types.IsBoolean) || x.Kind == Const && (x.Text == cond.True || x.Text == cond.False)
}
