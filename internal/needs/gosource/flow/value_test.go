package flow

import (
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/program"
	"leastwise/internal/needs/symbol"
	"leastwise/internal/test/seeded"
)

// lattice draws sets, and says what they mean without using the operations under test.
type lattice struct {
	*Machine
	t *rapid.T
}

// Three switches never pass the budgets of conditions by the length of a term, and each world is a number below 8.
const switches = 3

func newLattice(t *rapid.T) lattice { return lattice{newMachine(nil, &program.Package{}, nil), t} }

func (l lattice) condition() cond.Cond {
	when := cond.Always
	for i := range switches {
		isEmpty := l.Conds.Equals(l.switchFor(&symbol.Expr{Op: symbol.Variable, Text: strconv.Itoa(i)}), "")
		when = l.Conds.And(when, rapid.SampledFrom([]cond.Cond{cond.Always, cond.Always, isEmpty.May, isEmpty.MayNot}).Draw(l.t, "test"))
	}
	return when
}

// set has up to this many constants.
func (l lattice) set(constants int) Set {
	values := []Set{l.zero, l.setting, l.symbolic(&symbol.Expr{Op: symbol.Variable, Text: "NAMESPACE"})}
	values = values[:rapid.IntRange(0, len(values)).Draw(l.t, "others")]
	first := rapid.IntRange(0, constants).Draw(l.t, "first")
	for i := range rapid.IntRange(0, constants).Draw(l.t, "constants") {
		values = append(values, l.Constant(strconv.Itoa(first+i)))
	}
	var members Set
	for i, value := range values {
		if members = append(members, value[0]); i < 8 {
			members[i].Cond = l.condition()
		}
	}
	return l.normalise(members)
}

func (l lattice) holds(c cond.Cond, world int) bool {
	return slices.ContainsFunc(l.Conds.Terms(c), func(term []cond.Literal) bool {
		return !slices.ContainsFunc(term, func(test cond.Literal) bool {
			i, _ := strconv.Atoi(test.Switch.Value.Text)
			return !test.Switch.IsOutside() && (world>>i&1 == 0) == test.Not
		})
	})
}

// covers reports whether wide allows, in every world, each value that narrow does.
func (l lattice) covers(wide, narrow Set) bool {
	for world := range 1 << switches {
		allowed := map[*Value]bool{}
		for _, x := range wide {
			allowed[x.Value] = l.holds(x.Cond, world)
		}
		if !allowed[l.unknown[0].Value] && slices.ContainsFunc(narrow, func(x Member) bool { return l.holds(x.Cond, world) && !allowed[x.Value] }) {
			return false
		}
	}
	return true
}

func (l lattice) requireSame(law string, a, b Set) {
	if !l.covers(a, b) || !l.covers(b, a) {
		l.t.Fatalf("the union is not %s", law)
	}
}

func TestUnionIsTheJoin(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		l := newLattice(t)
		a, b, c := l.set(5), l.set(5), l.set(5)
		both := l.Union(a, b)
		l.requireSame("idempotent", l.Union(a, a), a)
		l.requireSame("the same with the empty set", l.Union(nil, a), l.Union(a, nil))
		l.requireSame("commutative", both, l.Union(b, a))
		l.requireSame("associative", l.Union(both, c), l.Union(a, l.Union(b, c)))
		if !l.covers(both, a) || !l.covers(both, b) {
			t.Fatal("the union is no upper bound")
		}
		if slices.ContainsFunc(both, func(x Member) bool { return !a.Contains(x) && !b.Contains(x) }) {
			t.Fatal("the union has a value of neither set")
		}
	})
}

func TestPastItsBudgetUnionLosesNothingAndEnds(t *testing.T) {
	spent := 0
	seeded.Check(t, func(t *rapid.T) {
		l := newLattice(t)
		var all Set
		var parts []Set
		for range 5 {
			parts = append(parts, l.set(2*maxConstants))
			all = l.Union(all, parts[len(parts)-1])
		}
		for _, part := range parts {
			if !l.covers(all, part) {
				t.Fatal("a value is lost")
			}
			if _, added := l.grow(all, part); len(added) > 0 {
				t.Fatalf("adding a part again adds %d values, so the analysis would not end", len(added))
			}
		}
		if reached := len(l.BudgetsReached()) > 0; reached != all.Has(Unknown) {
			t.Fatalf("a budget is reported: %t; the set has Unknown: %t", reached, all.Has(Unknown))
		}
		spent += len(l.BudgetsReached())
	})
	if spent == 0 {
		t.Error("no set passed the budget")
	}
}

func TestGuardAndMapKeepEveryCase(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		l := newLattice(t)
		a, b, when := l.set(5), l.set(5), l.condition()
		guarded := l.Guard(a, when)
		for world := range 1 << switches {
			for _, x := range a {
				stays := slices.ContainsFunc(guarded, func(y Member) bool { return y.Value == x.Value && l.holds(y.Cond, world) })
				if stays != (l.holds(x.Cond, world) && l.holds(when, world)) {
					t.Fatalf("in world %d, the guard is wrong for %q", world, x.Text)
				}
			}
		}
		suffixed := func(s Set) Set { return l.concatenate(s, l.Constant("-system")) }
		if !l.covers(suffixed(l.Union(a, b)), suffixed(a)) {
			t.Fatal("more operands give fewer results")
		}
	})
}

func TestATestOfAnUnknownValueMayGoBothWays(t *testing.T) {
	m := newMachine(nil, &program.Package{}, nil)
	for name, s := range map[string]Set{"unknown": m.unknown, "setting": m.setting, "watched": m.watched} {
		for _, b := range []cond.Bounds{m.Truth(s), m.Unset(s), m.Empty(s)} {
			if m.inside(b.May) != cond.Always || m.inside(b.MayNot) != cond.Always {
				t.Errorf("a test of %s is decided", name)
			}
		}
	}
	if m.Truth(nil) != perhaps {
		t.Error("a test of a value that never arrived is decided")
	}
}
