package flow

import (
	"go/types"
	"regexp"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// widen gives up on plain data that may be in very many places, such as a list of conditions that
// every reconciler rebuilds. Following it would be slow.
func (r *run) widen(s Set, v ssa.Value) Set {
	// It stays so, or a loop could go back and forth between many values and one.
	if len(r.frame.widened) == 0 || !r.frame.widened[v] {
		if !r.isTooCommon(s, v.Type()) {
			return s
		}
		if r.frame.widened == nil {
			r.frame.widened = map[ssa.Value]bool{}
		}
		r.frame.widened[v], r.unsettled = true, true
		r.Spend(ManyValues)
	}
	if !types.IsInterface(v.Type()) {
		r.giveUp(s, v.Type())
		return r.unknown
	}
	return r.Map(s, func(x Member) Set {
		if !r.isBoxedData(x) {
			return Set{x}
		}
		r.giveUp(Set{x}, x.Type)
		return r.retype(r.unknown, x.Type)
	})
}

// giveUp overwrites all that values lead to, since what is stored through them from here on would be missed.
func (m *Machine) giveUp(s Set, t types.Type) {
	m.overwriteTargets(s, m.unknown[0], true)
	for _, x := range s {
		if x.Kind == Struct && !x.cell.served && !x.cell.handle && hasPointers(t) {
			m.overwrite(x.cell, m.unknown[0], true)
		}
	}
}

// hasPointers leaves out those in a time, which nothing writes through.
func hasPointers(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return false
	case *types.Struct:
		return !IsNamed(t, "Time") && slices.ContainsFunc(slices.Collect(u.Fields()), func(field *types.Var) bool { return hasPointers(field.Type()) })
	default:
		return true
	}
}

func (m *Machine) isBoxedData(x Member) bool {
	return x.cell != nil && !x.IsHandle() && x.HasConcreteType() && m.isPlainData(x.Type)
}

// isTooCommon reports whether a variable has passed its budget. If it holds a struct of some type,
// all other variables that hold that type have too.
func (m *Machine) isTooCommon(s Set, t types.Type) bool {
	switch {
	case m.runs > thriftyAfter && s.Has(Pointer) && isTally(t):
		return true
	case len(s) <= maxPlaces:
		return len(m.commonTypes) > 0 && (s.Has(Pointer) || s.Has(Struct)) && m.commonTypes[structInside(t)] && m.isPlainData(t)
	case types.IsInterface(t):
		return len(s.Filter(m.isBoxedData)) > maxPlaces
	case isBasic(t, types.IsString) || !m.isPlainData(t):
		return false
	}
	if element := structInside(t); element != nil && !holdsRequestPart(element.Type()) {
		m.commonTypes[element] = true
	}
	return true
}

// isTally reports whether t maps keys that are not plain texts to numbers, as a list of resources does.
func isTally(t types.Type) bool {
	entries, ok := t.Underlying().(*types.Map)
	return ok && Named(entries.Key()) != nil && (isBasic(entries.Elem(), types.IsNumeric) || IsNamed(entries.Elem(), "Quantity")) && holdsOnlyData(entries.Key(), map[types.Type]bool{})
}

// structInside returns the named struct that a type is, points to or has for its elements, or nil.
func structInside(t types.Type) *types.TypeName {
	const deepest = 4
	for range deepest {
		switch u := t.Underlying().(type) {
		case interface{ Elem() types.Type }:
			t = u.Elem()
		case *types.Struct:
			return Named(t)
		default:
			return nil
		}
	}
	return nil
}

var requestPart = regexp.MustCompile(`Namespace|Kind|Verbs`)

// holdsRequestPart reports whether a struct has a field that requests are likely made from.
func holdsRequestPart(t types.Type) bool {
	return slices.ContainsFunc(slices.Collect(structOf(t).Fields()), func(field *types.Var) bool {
		return requestPart.MatchString(field.Name()) || field.Embedded() && structOf(field.Type()) != nil && requestPart.MatchString(structOf(field.Type()).String())
	})
}

// addsToWidened reports whether values are new to a variable of an interface type that has passed its budget.
func (r *run) addsToWidened(s Set, v ssa.Value) bool {
	_, added := r.grow(r.registers[r.frame.fn.registers[v]], r.widen(s, v))
	return len(added) > 0
}
