// Package cond is a small algebra of conditions on what is fixed when a program starts: its flags,
// feature gates and environment variables.
//
// A Cond is a may bound: it holds wherever the thing that it stands for does, and perhaps elsewhere.
// One that would grow too long is weakened, which keeps that true. A may bound cannot be negated, so
// there is no Not for it. Bounds has both directions, and can be.
package cond

import (
	"cmp"
	"encoding/binary"
	"slices"

	"leastwise/internal/lists"
	"leastwise/internal/needs/symbol"
)

const (
	maxTerms    = 6
	maxLiterals = 8
)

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
	// OnWeakening is called when a condition is too long to keep as it is.
	OnWeakening func()
	// Mismatch is Always or one literal. See NewRows.
	Mismatch Cond

	summary                   uint32
	literals                  []Literal
	literalIDs                map[Literal]uint32
	conds                     [][]term
	condIDs                   map[string]Cond
	ands, ors                 map[[2]Cond]Cond
	coarse, rowless, commands map[Cond]Cond
}

// NewTable returns a table that holds Always and Never.
func NewTable() *Table {
	t := &Table{OnWeakening: func() {}, literalIDs: map[Literal]uint32{}, condIDs: map[string]Cond{},
		coarse: map[Cond]Cond{}, rowless: map[Cond]Cond{}, commands: map[Cond]Cond{}, ands: map[[2]Cond]Cond{}, ors: map[[2]Cond]Cond{}}
	t.intern([]term{{}})
	t.intern(nil)
	summary := NewSwitch(&symbol.Expr{Op: symbol.Depends, Text: symbol.OnSettings})
	summary.isSummary = true
	t.summary = t.literalID(Literal{Switch: summary, Text: True})
	return t
}

// Of returns the condition that a literal holds.
func (t *Table) Of(l Literal) Cond { return t.intern([]term{{t.literalID(l)}}) }

// Bounds say what is known of a statement. It is false outside May, and true outside MayNot. So the
// must bound is the negation of MayNot, and weakening either field is safe.
type Bounds struct{ May, MayNot Cond }

// Not swaps the bounds.
func (b Bounds) Not() Bounds { return Bounds{b.MayNot, b.May} }

// Equals returns the bounds of the statement that a switch has a text.
func (t *Table) Equals(s *Switch, text string) Bounds {
	l := Literal{Switch: s, Text: text}
	return Bounds{t.Of(l), t.Of(l.opposite())}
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

// Export returns c as a request holds it. c must not be Never.
func (t *Table) Export(c Cond) symbol.Condition {
	if c = t.WithoutRows(c); c == Always {
		return nil
	}
	return lists.Map(t.Terms(c), func(literals []Literal) symbol.Term {
		return lists.Map(literals, func(l Literal) symbol.Test { return symbol.Test{Value: l.Switch.Value, Is: l.Text, Not: l.Not} })
	})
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

// Without returns c as if the literals that are dropped always held.
func (t *Table) Without(c Cond, dropped func(Literal) bool) Cond {
	var terms []term
	for _, conjunction := range t.conds[c] {
		terms = t.include(terms, t.only(conjunction, func(l Literal) bool { return !dropped(l) }))
	}
	return t.intern(terms)
}

// remembered returns derive(c), which it works out only once.
func remembered(results map[Cond]Cond, c Cond, derive func(Cond) Cond) Cond {
	result, known := results[c]
	if !known {
		result = derive(c)
		results[c] = result
	}
	return result
}

// Coarse returns c with only its doubts, and with one mark for all that is optional in it.
func (t *Table) Coarse(c Cond) Cond { return remembered(t.coarse, c, t.coarsen) }

func (t *Table) coarsen(c Cond) Cond {
	var terms []term
	for _, conjunction := range t.conds[c] {
		kept := t.only(conjunction, func(l Literal) bool { return l.Switch.IsDoubt() })
		if t.termImplies(conjunction, term{t.summary}) {
			kept, _ = t.conjoin(kept, term{t.summary})
		}
		terms = t.include(terms, kept)
	}
	return t.intern(terms)
}

// WithoutRows returns c as it is in any row of any table.
func (t *Table) WithoutRows(c Cond) Cond {
	if c == Always {
		return c
	}
	return remembered(t.rowless, c, func(c Cond) Cond { return t.Without(c, func(l Literal) bool { return l.Switch.isRow }) })
}

// Commands returns what c says of subcommands.
func (t *Table) Commands(c Cond) Cond {
	return remembered(t.commands, c, func(c Cond) Cond { return t.Without(c, func(l Literal) bool { return !l.isCommand() }) })
}

// Rows returns what c says of the rows of tables, where it has no doubt.
func (t *Table) Rows(c Cond) Cond {
	if t.WithoutRows(c) == c {
		return Always
	}
	var terms []term
	for _, conjunction := range t.conds[c] {
		if !t.hasDoubt(conjunction) {
			terms = t.include(terms, t.only(conjunction, func(l Literal) bool { return l.Switch.isRow }))
		}
	}
	if len(terms) == 0 {
		return Always
	}
	return t.intern(terms)
}

// DependsOn reports whether c has a literal about what is decided in some place outside the program.
func (t *Table) DependsOn(c Cond, place string) bool {
	for _, conjunction := range t.conds[c] {
		for _, id := range conjunction {
			if s := t.literals[id].Switch; s.IsOutside() && s.Value.Text == place {
				return true
			}
		}
	}
	return false
}

func (t *Table) conjoin(x, y term) (joined term, possible bool) {
	joined = slices.Clone(x)
	for _, id := range y {
		l := t.literals[id]
		if slices.ContainsFunc(joined, func(have uint32) bool { return t.literals[have].contradicts(l) }) {
			return nil, false
		}
		// The summary stands for other tests than those beside it, so they do not replace it.
		if slices.Contains(joined, id) || id != t.summary && t.has(joined, id) {
			continue
		}
		if other := slices.IndexFunc(joined, func(have uint32) bool { return l.Switch.isRow && t.literals[have].Switch == l.Switch }); other >= 0 {
			joined, _ = t.conjoin(slices.Delete(joined, other, other+1), t.conds[t.Mismatch][0])
			continue
		}
		joined = t.withLiteral(slices.DeleteFunc(joined, func(have uint32) bool { return have != t.summary && l.implies(t.literals[have]) }), id)
	}
	slices.Sort(joined)
	return joined, true
}

func (t *Table) termImplies(x, y term) bool {
	for _, wanted := range y {
		if !t.has(x, wanted) {
			return false
		}
	}
	return true
}

// has reports whether a term implies a literal. Most literals follow only from themselves.
func (t *Table) has(x term, id uint32) bool {
	wanted := &t.literals[id]
	for _, have := range x {
		if have == id || (wanted.Switch.isSummary || wanted.Not && t.literals[have].Switch == wanted.Switch) && t.literals[have].implies(*wanted) {
			return true
		}
	}
	return false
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
	lacking := slices.IndexFunc(other, func(wanted uint32) bool { return !t.has(x, wanted) })
	if lacking < 0 {
		return nil, false
	}
	for i, id := range x {
		if !t.literals[id^1].implies(t.literals[other[lacking]]) {
			continue
		}
		flipped := slices.Clone(x)
		flipped[i] = id ^ 1
		if t.termImplies(flipped, other) {
			return slices.Delete(flipped, i, i+1), true
		}
	}
	return nil, false
}

// literalID gives a literal and its opposite numbers that differ only in the last bit.
func (t *Table) literalID(l Literal) uint32 {
	id, ok := t.literalIDs[l]
	if !ok {
		id = uint32(len(t.literals))
		t.literals = append(t.literals, l, l.opposite())
		t.literalIDs[l], t.literalIDs[l.opposite()] = id, id+1
	}
	return id
}

func (t *Table) intern(terms []term) Cond {
	if len(terms) > maxTerms {
		terms = t.weaken(terms)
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
