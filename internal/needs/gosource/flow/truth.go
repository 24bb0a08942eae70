package flow

import (
	"go/types"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/symbol"
)

// Doubt returns the condition that marks what is possible but not expected. The assumption, which
// may be "", is the one that rules it out.
func (m *Machine) Doubt(assumption string) cond.Cond {
	return m.Conds.Equals(m.switchFor(&symbol.Expr{Op: symbol.Doubt, Text: assumption}), cond.True).May
}

// unexpected returns s as values that are possible but not expected.
func (m *Machine) unexpected(s Set) Set { return m.Guard(s, m.doubt) }

var (
	surely  = cond.Bounds{May: cond.Always, MayNot: cond.Never}
	perhaps = cond.Bounds{May: cond.Always, MayNot: cond.Always}
)

// boolean returns the Set of a statement's truth.
func (m *Machine) boolean(b cond.Bounds) Set {
	return m.Union(m.Guard(m.yes, b.May), m.Guard(m.no, b.MayNot))
}

// boundsOf joins the bounds of a statement about each member.
func (m *Machine) boundsOf(s Set, of func(Member) cond.Bounds) cond.Bounds {
	all := cond.Bounds{May: cond.Never, MayNot: cond.Never}
	for _, x := range s {
		b := of(x)
		all.May, all.MayNot = m.Conds.Or(all.May, m.Conds.And(x.Cond, b.May)), m.Conds.Or(all.MayNot, m.Conds.And(x.Cond, b.MayNot))
	}
	return all
}

// mayAny returns when a statement may hold of some member.
func (m *Machine) mayAny(s Set, may func(Member) cond.Cond) cond.Cond {
	when := cond.Never
	for _, x := range s {
		if when = m.Conds.Or(when, m.Conds.And(x.Cond, may(x))); when == cond.Always {
			break
		}
	}
	return when
}

// Truth returns the bounds of a boolean.
func (m *Machine) Truth(s Set) cond.Bounds {
	if len(s) == 0 {
		return perhaps
	}
	return m.boundsOf(s, func(x Member) cond.Bounds {
		switch {
		case x.Kind == Symbol:
			return m.equals(x.Switch, cond.True)
		case x.Kind == Const && x.Text == cond.True:
			return surely
		case x.Kind == Const, x.Kind == Zero:
			return surely.Not()
		default:
			return m.chosen(x)
		}
	})
}

func (m *Machine) equals(s *cond.Switch, text string) cond.Bounds {
	if text == "" && isOwnNamespace(s.Value) {
		return surely.Not()
	}
	return m.Conds.Equals(s, text)
}

func isOwnNamespace(e *symbol.Expr) bool { return e.Op == symbol.OwnNamespace }

// Unset returns the bounds of the statement that a value is "" or nil.
func (m *Machine) Unset(s Set) cond.Bounds { return m.boundsOf(s, m.isUnset) }

func (m *Machine) isUnset(x Member) cond.Bounds {
	switch {
	case x.IsEmpty():
		return surely
	case x.Kind == Symbol:
		return m.equals(x.Switch, "")
	case x.Kind == Unknown && x.Text != "", !x.IsOpaque():
		return surely.Not()
	default:
		return perhaps
	}
}

// WhereSet returns the members that are not "" or nil, as far as that can be told.
func (m *Machine) WhereSet(s Set) Set {
	return m.Map(s, func(x Member) Set { return m.Guard(Set{x}, m.isUnset(x).MayNot) })
}

// Empty returns the bounds of the statement that a text, slice or map has the length 0.
func (m *Machine) Empty(s Set) cond.Bounds {
	return m.boundsOf(s, func(x Member) cond.Bounds {
		switch {
		case x.IsOpaque() && m.isUnset(x) == perhaps:
			return m.chosen(x).Not()
		case x.Kind != Pointer:
			return m.isUnset(x)
		case x.cell.list != nil:
			return m.listIsEmpty(x.cell.list)
		case x.cell.isMap && !m.isRewritten(x.cell):
			return cond.Bounds{May: m.lacksKey(x.cell, ""), MayNot: m.Whenever(m.read(m.part(x.cell, mapKeys)))}
		default:
			return cond.Bounds{May: m.Lacks(Set{x}, func(Member) cond.Cond { return cond.Never }), MayNot: cond.Always}
		}
	})
}

func (m *Machine) listIsEmpty(list *cond.Switch) cond.Bounds {
	if list.Value.Op == symbol.Call && list.Value.Text == "strings.Split" && list.Value.Of[1].Text != "" && list.Value.Of[1].Op == symbol.Text {
		return surely.Not()
	}
	return m.Conds.Equals(list, "")
}

// Lacks returns when slices may have no element of some sort. fails says when one value of an
// element may not be of that sort.
func (m *Machine) Lacks(lists Set, fails func(Member) cond.Cond) cond.Cond {
	steps := maxAppendSteps
	return m.lacks(lists, fails, nil, &steps)
}

func (m *Machine) lacks(lists Set, fails func(Member) cond.Cond, within []*cell, steps *int) cond.Cond {
	return m.mayAny(lists, func(x Member) cond.Cond {
		c := x.cell
		*steps--
		switch {
		case slices.Contains(within, c):
			return cond.Never // A loop adds no way to lack it that the slice before the loop did not have.
		case c == nil || m.isRewritten(c):
			return cond.Always
		case len(within) > maxAppends || *steps < 0:
			m.Spend(LongList)
			return cond.Always
		}
		lacking := cond.Always
		if c.list != nil {
			lacking = m.Conds.Or(m.listIsEmpty(c.list).May, m.mayAny(m.elements(Set{x}), fails))
		}
		for _, key := range c.appended {
			if operand := m.read(m.part(c, key)); len(operand) > 0 && lacking != cond.Never {
				lacking = m.Conds.And(lacking, m.lacks(operand, fails, append(slices.Clip(within), c), steps))
			}
		}
		for i := range literalLength(c) {
			if element := m.read(m.part(c, entryKey(strconv.Itoa(i)))); len(element) > 0 {
				lacking = m.Conds.And(lacking, m.mayAny(element, fails))
			}
		}
		return lacking
	})
}

// isRewritten reports whether an element of a slice may have been replaced after it was made.
func (m *Machine) isRewritten(list *cell) bool { return len(m.read(m.part(list, rewritten))) > 0 }

// literalElements returns the elements of a slice literal in order, or nil if they are not kept apart.
func (m *Machine) literalElements(list Member) []Set {
	if list.cell == nil || literalLength(list.cell) == 0 || m.isRewritten(list.cell) {
		return nil
	}
	elements := make([]Set, literalLength(list.cell))
	for i := range elements {
		elements[i] = m.read(m.part(list.cell, entryKey(strconv.Itoa(i))))
	}
	return elements
}

// literalLength is the length of a slice literal whose elements are kept apart, or else 0.
func literalLength(c *cell) int {
	alloc, ok := c.owner.instr.(*ssa.Alloc)
	if !ok || !isSliceLiteral(alloc) {
		return 0
	}
	return int(pointee(alloc.Type()).Underlying().(*types.Array).Len())
}

func isSliceLiteral(alloc *ssa.Alloc) bool {
	array, ok := pointee(alloc.Type()).Underlying().(*types.Array)
	return ok && array.Len() <= maxConstants && (alloc.Comment == "slicelit" || alloc.Comment == "varargs")
}
