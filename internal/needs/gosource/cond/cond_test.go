package cond

import (
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"leastwise/internal/needs/symbol"
	"leastwise/internal/test/seeded"
)

func variable(name string) *Switch { return NewSwitch(&symbol.Expr{Op: symbol.Variable, Text: name}) }

// world gives each switch a text.
type world map[*Switch]string

func (w world) allows(table *Table, c Cond) bool {
	return slices.ContainsFunc(table.Terms(c), func(term []Literal) bool {
		return !slices.ContainsFunc(term, func(l Literal) bool { return !l.Switch.IsOutside() && (w[l.Switch] == l.Text) == l.Not })
	})
}

// formula is a statement with its bounds, and its real truth in each world, which is worked out
// without the table.
type formula struct {
	Bounds
	truth []bool
}

func combine(a, b formula, bounds Bounds, op func(x, y bool) bool) formula {
	f := formula{Bounds: bounds}
	for i := range a.truth {
		f.truth = append(f.truth, op(a.truth[i], b.truth[i]))
	}
	return f
}

// Ten switches are enough to pass both budgets.
func TestBoundsHoldTheTruthBetweenThem(t *testing.T) {
	texts, weakened := []string{"", "a", "b"}, 0
	seeded.Check(t, func(r *rapid.T) {
		table, worlds := NewTable(), make([]world, 64)
		var formulas []formula
		for i := range worlds {
			worlds[i] = world{}
		}
		for i := range 10 {
			s, text := variable(strconv.Itoa(i%9)), rapid.SampledFrom(texts).Draw(r, "compared")
			if i == 9 {
				s = table.Terms(formulas[0].May)[0][0].Switch
			}
			f := formula{Bounds: table.Equals(s, text)}
			for _, w := range worlds {
				if _, chosen := w[s]; !chosen {
					w[s] = rapid.SampledFrom(texts).Draw(r, "text")
				}
				f.truth = append(f.truth, w[s] == text)
			}
			formulas = append(formulas, f)
		}
		for range 30 {
			a, b := formulas[len(formulas)-1], rapid.SampledFrom(formulas).Draw(r, "operand")
			next := []formula{
				combine(a, b, Bounds{table.And(a.May, b.May), table.Or(a.MayNot, b.MayNot)}, func(x, y bool) bool { return x && y }),
				combine(a, b, Bounds{table.Or(a.May, b.May), table.And(a.MayNot, b.MayNot)}, func(x, y bool) bool { return x || y }),
				combine(a, a, a.Not(), func(x, _ bool) bool { return !x }),
			}[rapid.IntRange(0, 2).Draw(r, "operator")]
			for i, w := range worlds {
				may, mayNot := w.allows(table, next.May), w.allows(table, next.MayNot)
				if next.truth[i] && !may || !next.truth[i] && !mayNot {
					r.Fatalf("a case of %v and %v is lost", table.Terms(a.May), table.Terms(b.May))
				}
				if may && mayNot {
					weakened++
				}
			}
			if either := table.Or(a.May, b.May); table.Or(either, a.May) != either || table.Or(either, b.May) != either {
				r.Fatalf("weakening %v does not come to an end", table.Terms(either))
			}
			formulas = append(formulas, next)
		}
	})
	if weakened == 0 {
		t.Error("no budget was reached, so weakening was not tested")
	}
}

func TestSevenAlternativesKeepTheirNegation(t *testing.T) {
	table := NewTable()
	anySet, none := Bounds{Never, Always}, world{}
	for i := range 7 {
		set := table.Equals(variable(strconv.Itoa(i)), "").Not()
		anySet = Bounds{table.Or(anySet.May, set.May), table.And(anySet.MayNot, set.MayNot)}
	}
	if !none.allows(table, anySet.Not().May) {
		t.Error("with nothing set, the negation does not hold")
	}
	if !table.DependsOn(anySet.May, symbol.OnSettings) {
		t.Error("seven optional features look like code that always runs")
	}
}

func TestBranchesRejoin(t *testing.T) {
	table, flag := NewTable(), variable("flag")
	on, empty := table.Equals(variable("gate"), True), table.Equals(flag, "")
	if joined := table.Or(table.Or(table.And(on.May, empty.MayNot), on.MayNot), table.And(on.May, empty.May)); joined != Always {
		t.Errorf("all the branches together are %v", table.Terms(joined))
	}
	x := table.Equals(flag, "x").May
	if table.And(on.May, on.MayNot) != Never || table.And(x, empty.May) != Never || table.Or(x, empty.MayNot) != empty.MayNot {
		t.Error("the texts of one switch do not exclude and imply each other")
	}
	if table.HoldsByDefault(on.May) || !table.HoldsByDefault(table.And(on.MayNot, empty.May)) {
		t.Error("defaults are misjudged")
	}
}

func TestTwoElementsOfAListMayDiffer(t *testing.T) {
	table := NewTable()
	element := NewSwitch(&symbol.Expr{Op: symbol.Each, Of: []*symbol.Expr{{Op: symbol.Arguments}}})
	if table.And(table.Equals(element, "a").May, table.Equals(element, "b").May) == Never {
		t.Error("a list cannot hold both a and b")
	}
}
