package flow

import "go/types"

// This file is for what libraries were given, and so may hand back.

// givenAs holds the values of one type among those.
type givenAs struct {
	typ types.Type
	// boxed has them as an interface does. plain has them without their type, and Unknown too.
	boxed, plain *cell
}

// remember notes the values that may carry the program's code or a client.
func (m *Machine) remember(s Set) {
	m.give(s.Filter(func(x Member) bool {
		return x.Type != nil && !IsObject(x.Type) && (x.IsHandle() || x.Kind == Func || x.cell != nil && m.declaresRead(x.Type))
	}))
}

func (m *Machine) give(s Set) {
	var added Set
	if m.given, added = m.grow(m.given, s); len(added) > 0 {
		for _, as := range m.askedFor {
			m.offer(as, added)
		}
	}
}

func (m *Machine) offer(as *givenAs, s Set) {
	if fitting := s.Filter(func(x Member) bool { return m.fitsType(x.Type, as.typ) }); len(fitting) > 0 {
		m.add(as.boxed, fitting)
		m.add(as.plain, m.retype(fitting, nil))
	}
}

func (m *Machine) givenOfType(t types.Type) *givenAs {
	t = m.canonical(t)
	as := m.givenByType[t]
	if as == nil {
		as = &givenAs{typ: t, boxed: &cell{}, plain: &cell{values: m.unknown}}
		m.givenByType[t], m.askedFor = as, append(m.askedFor, as)
		m.offer(as, m.given)
	}
	return as
}

// handedBack returns what a library could return as a value of type t, of all that it was given.
func (m *Machine) handedBack(t types.Type) Set { return m.read(m.givenOfType(t).boxed) }

// fromLibrary returns what a library may give as a value of type t: anything, and for a pointer to
// one of the program's own structs also those that it was given, so that stores through it are kept.
func (m *Machine) fromLibrary(t types.Type) Set {
	if _, isPointer := t.Underlying().(*types.Pointer); !isPointer || IsObject(t) || !m.declaresRead(t) {
		return m.unknown
	}
	return m.read(m.givenOfType(t).plain)
}
