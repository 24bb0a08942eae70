package cond

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// A condition may be weakened to keep it short, but must hold wherever the formula that it stands for does.
func TestConditionsNeverLoseACase(t *testing.T) {
	switches := []*Switch{{Name: "a"}, {Name: "b"}, {Name: "c"}, {Name: "d"}}
	holds := func(table *Table, c Cond, world int) bool {
		return slices.ContainsFunc(table.Terms(c), func(term []Literal) bool {
			return !slices.ContainsFunc(term, func(l Literal) bool { return (world>>slices.Index(switches, l.Switch)&1 == 1) != (l.State == True) })
		})
	}
	rapid.Check(t, func(t *rapid.T) {
		table := NewTable()
		conds := []Cond{Always, Never}
		for _, s := range switches {
			conds = append(conds, table.Is(s, True), table.Is(s, False))
		}
		for range 30 {
			a, b := rapid.SampledFrom(conds).Draw(t, "a"), rapid.SampledFrom(conds).Draw(t, "b")
			and, or, not := table.And(a, b), table.Or(a, b), table.Not(a)
			for world := range 1 << len(switches) {
				x, y := holds(table, a, world), holds(table, b, world)
				if x && y && !holds(table, and, world) || (x || y) && !holds(table, or, world) || !x && !holds(table, not, world) {
					t.Fatalf("a case of %v and %v is lost", table.Terms(a), table.Terms(b))
				}
			}
			if table.Or(or, a) != or || table.Or(or, b) != or {
				t.Fatalf("weakening %v does not come to an end", table.Terms(or))
			}
			conds = append(conds, and, or, not)
		}
	})
}

func TestBranchesRejoin(t *testing.T) {
	table, gate, flag := NewTable(), &Switch{Default: False}, &Switch{Default: Unset}
	on, off := table.Is(gate, True), table.Is(gate, False)
	set, unset := table.Is(flag, Set), table.Is(flag, Unset)
	if joined := table.Or(table.Or(table.And(on, set), off), table.And(on, unset)); joined != Always {
		t.Errorf("all the branches together are %v", table.Terms(joined))
	}
	if table.And(on, off) != Never || table.And(table.Is(flag, "x"), unset) != Never || table.Or(table.Is(flag, "x"), set) != set {
		t.Error("the states of one switch do not exclude and imply each other")
	}
	if table.HoldsByDefault(on) || !table.HoldsByDefault(table.And(off, unset)) {
		t.Error("defaults are misjudged")
	}
}
