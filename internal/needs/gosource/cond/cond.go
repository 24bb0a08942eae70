// Package cond is a small algebra of conditions on a program's switches: its flags, feature gates
// and environment variables.
//
// Conditions are kept short. One that would grow too long is weakened, so that it may claim to hold
// where it does not, never the reverse.
package cond

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"leastwise/internal/needs"
)

// The states of a switch, besides a particular text.
const (
	True  = "true"
	False = "false"
	Set   = "\x00set"
	Unset = "\x00unset"
	// otherThan starts the state of being anything but the text that follows.
	otherThan = "\x00not "
)

const (
	maxTerms    = 6
	maxLiterals = 8
)

// Switch is something that whoever runs a program chooses.
type Switch struct {
	Kind needs.ConditionKind
	Name string
	// Default is its state when nobody chooses, or "" if that is not known.
	Default string
	// Required is set once the program is seen to fail while the switch is unset.
	Required bool
}

// Literal says that a switch is in a state.
type Literal struct {
	Switch *Switch
	State  string
}

// HoldsByDefault reports whether l holds, or may hold, for a program that is only given what it requires.
func (l Literal) HoldsByDefault() bool {
	if l.Switch.Required {
		return l.State != Unset
	}
	return l.IsExclusion() || l.Switch.Default == "" || l.Switch.Default == l.State
}

// IsExclusion reports whether l only says that a switch is not some text.
func (l Literal) IsExclusion() bool { return strings.HasPrefix(l.State, otherThan) }

func (l Literal) implies(other Literal) bool {
	return l == other || l.Switch == other.Switch && other.State == Set && l.State != Unset && !l.IsExclusion()
}

func (l Literal) contradicts(other Literal) bool {
	if l.IsExclusion() || other.IsExclusion() {
		return l.opposite() == other
	}
	return l.Switch == other.Switch && !l.implies(other) && !other.implies(l)
}

func (l Literal) opposite() Literal {
	if state, ok := opposites[l.State]; ok {
		return Literal{l.Switch, state}
	}
	if text, ok := strings.CutPrefix(l.State, otherThan); ok {
		return Literal{l.Switch, text}
	}
	return Literal{l.Switch, otherThan + l.State}
}

var opposites = map[string]string{True: False, False: True, Set: Unset, Unset: Set}

// Cond names a condition in a Table. Equal names mean equal conditions.
type Cond uint32

// The conditions that every Table has.
const (
	Always Cond = iota
	Never
)

// term is a conjunction of literals, as sorted indexes into Table.literals.
type term []uint32

// Table holds conditions, each a disjunction of terms, and remembers the results of operations.
type Table struct {
	literals   []Literal
	literalIDs map[Literal]uint32
	conds      [][]term
	condIDs    map[string]Cond
	ands, ors  map[[2]Cond]Cond
}

// NewTable returns a table that holds Always and Never.
func NewTable() *Table {
	t := &Table{literalIDs: map[Literal]uint32{}, condIDs: map[string]Cond{}, ands: map[[2]Cond]Cond{}, ors: map[[2]Cond]Cond{}}
	t.intern([]term{{}})
	t.intern(nil)
	return t
}

// Is returns the condition that a switch is in a state.
func (t *Table) Is(s *Switch, state string) Cond {
	return t.intern([]term{{t.literalID(Literal{s, state})}})
}

// And returns the condition that both hold.
func (t *Table) And(a, b Cond) Cond {
	switch {
	case a == b || b == Always || a == Never:
		return a
	case a == Always || b == Never:
		return b
	}
	both, ok := t.ands[[2]Cond{a, b}]
	if !ok {
		var terms []term
		for _, x := range t.conds[a] {
			for _, y := range t.conds[b] {
				if joined, possible := t.conjoin(x, y); possible {
					terms = t.include(terms, joined)
				}
			}
		}
		both = t.intern(terms)
		t.ands[[2]Cond{a, b}] = both
	}
	return both
}

// Or returns the condition that either holds. It returns a itself if b adds nothing to it, so
// repeated weakening comes to an end.
func (t *Table) Or(a, b Cond) Cond {
	switch {
	case a == b || a == Always || b == Never:
		return a
	case b == Always || a == Never:
		return b
	}
	either, ok := t.ors[[2]Cond{a, b}]
	if !ok {
		terms := slices.Clone(t.conds[a])
		for _, y := range t.conds[b] {
			terms = t.include(terms, y)
		}
		either = t.intern(terms)
		t.ors[[2]Cond{a, b}] = either
	}
	return either
}

// Not returns a condition that holds wherever c does not.
func (t *Table) Not(c Cond) Cond {
	none := Always
	for _, conjunction := range t.conds[c] {
		broken := Never
		for _, id := range conjunction {
			other := t.literals[id].opposite()
			broken = t.Or(broken, t.Is(other.Switch, other.State))
		}
		none = t.And(none, broken)
	}
	return none
}

// Terms returns the alternatives under which c holds. Always has one, which is empty.
func (t *Table) Terms(c Cond) [][]Literal {
	terms := make([][]Literal, len(t.conds[c]))
	for i, conjunction := range t.conds[c] {
		for _, id := range conjunction {
			terms[i] = append(terms[i], t.literals[id])
		}
	}
	return terms
}

// HoldsByDefault reports whether c may hold for a program that is only given what it requires.
func (t *Table) HoldsByDefault(c Cond) bool {
	return slices.ContainsFunc(t.conds[c], func(conjunction term) bool {
		return !slices.ContainsFunc(conjunction, func(id uint32) bool { return !t.literals[id].HoldsByDefault() })
	})
}

func (t *Table) conjoin(x, y term) (joined term, possible bool) {
	joined = slices.Clone(x)
	for _, id := range y {
		l := t.literals[id]
		if slices.ContainsFunc(joined, func(have uint32) bool { return t.literals[have].contradicts(l) }) {
			return nil, false
		}
		if !t.termImplies(joined, term{id}) && len(joined) < maxLiterals {
			joined = slices.DeleteFunc(joined, func(have uint32) bool { return l.implies(t.literals[have]) })
			joined = append(joined, id)
		}
	}
	slices.Sort(joined)
	return joined, true
}

func (t *Table) termImplies(x, y term) bool {
	for _, wanted := range y {
		if !slices.ContainsFunc(x, func(have uint32) bool { return t.literals[have].implies(t.literals[wanted]) }) {
			return false
		}
	}
	return true
}

// include adds an alternative, dropping whatever becomes redundant.
func (t *Table) include(terms []term, added term) []term {
	if slices.ContainsFunc(terms, func(have term) bool { return t.termImplies(added, have) }) {
		return terms
	}
	terms = slices.DeleteFunc(terms, func(have term) bool { return t.termImplies(have, added) })
	for i, have := range terms {
		if shorter, ok := t.shorten(added, have); ok {
			return t.include(terms, shorter)
		}
		if shorter, ok := t.shorten(have, added); ok {
			return t.include(t.include(slices.Delete(terms, i, i+1), added), shorter)
		}
	}
	return append(terms, added)
}

// shorten drops a literal from x where other covers the case that the literal is false.
func (t *Table) shorten(x, other term) (term, bool) {
	for i, id := range x {
		oppositeID, known := t.literalIDs[t.literals[id].opposite()]
		if !known {
			continue
		}
		flipped := slices.Clone(x)
		flipped[i] = oppositeID
		if t.termImplies(flipped, other) {
			return slices.Delete(flipped, i, i+1), true
		}
	}
	return nil, false
}

func (t *Table) literalID(l Literal) uint32 {
	id, ok := t.literalIDs[l]
	if !ok {
		id = uint32(len(t.literals))
		t.literals = append(t.literals, l)
		t.literalIDs[l] = id
	}
	return id
}

func (t *Table) intern(terms []term) Cond {
	if len(terms) > maxTerms {
		shared := slices.DeleteFunc(slices.Clone(terms[0]), func(id uint32) bool {
			return slices.ContainsFunc(terms, func(other term) bool { return !t.termImplies(other, term{id}) })
		})
		terms = []term{shared}
	}
	slices.SortFunc(terms, func(a, b term) int { return cmp.Or(len(a)-len(b), slices.Compare(a, b)) })
	var key []byte
	for _, conjunction := range terms {
		for _, id := range conjunction {
			key = binary.AppendUvarint(key, uint64(id)+1)
		}
		key = append(key, 0)
	}
	c, ok := t.condIDs[string(key)]
	if !ok {
		c = Cond(len(t.conds))
		t.conds = append(t.conds, terms)
		t.condIDs[string(key)] = c
	}
	return c
}
