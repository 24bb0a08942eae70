package cond

import (
	"fmt"
	"slices"

	"leastwise/internal/lists"
)

// This file is for conditions that grow too long.

// withLiteral adds a literal. In a term that is full, one that says what somebody chose replaces one that does not.
func (t *Table) withLiteral(x term, id uint32) term {
	l := t.literals[id]
	// These are always kept, or what is merely possible would be reported as certain.
	if len(x) < maxLiterals || l.Switch.IsDoubt() || l.Switch.IsOutside() || l.isCommand() || len(x)-len(t.only(x, Literal.isCommand)) < maxLiterals {
		return append(x, id)
	}
	t.OnWeakening()
	if l.isUsual() {
		return x
	}
	if usual := slices.IndexFunc(x, func(have uint32) bool { return t.literals[have].isUsual() }); usual >= 0 {
		x[usual] = id
		return x
	}
	if slices.Contains(x, t.summary) {
		return x
	}
	return append(x, t.summary)
}

// weaken returns few enough terms, and gives up what matters least first.
func (t *Table) weaken(terms []term) []term {
	var weaker []term
	for _, x := range terms {
		weaker = t.include(weaker, t.only(x, func(l Literal) bool { return !l.Switch.isRow }))
	}
	if len(weaker) <= maxTerms {
		return weaker
	}
	t.OnWeakening()
	if byCommand := t.shared(weaker, func(x term) string { return fmt.Sprint(t.hasDoubt(x), t.only(x, Literal.isCommand)) }); len(byCommand) <= maxTerms {
		return byCommand
	}
	return t.shared(weaker, func(x term) string { return fmt.Sprint(t.hasDoubt(x)) })
}

func (t *Table) hasDoubt(x term) bool {
	return slices.ContainsFunc(x, func(id uint32) bool { return t.literals[id].Switch.IsDoubt() })
}

func (t *Table) only(x term, wanted func(Literal) bool) term {
	return lists.Filter(x, func(id uint32) bool { return wanted(t.literals[id]) })
}

// shared replaces the terms of each group by what they have in common.
func (t *Table) shared(terms []term, groupOf func(term) string) []term {
	groups := lists.GroupBy(terms, groupOf)
	var weaker []term
	for _, key := range groups.Keys {
		group := groups.Items[key]
		isShared := func(id uint32) bool {
			return !slices.ContainsFunc(group, func(other term) bool { return !t.termImplies(other, term{id}) })
		}
		shared := term(lists.Filter(group[0], isShared))
		losesOption := func(x term) bool {
			return slices.ContainsFunc(x, func(id uint32) bool { return t.literals[id].isOptional() && !slices.Contains(shared, id) })
		}
		if len(lists.Filter(group, losesOption)) == len(group) {
			shared, _ = t.conjoin(shared, term{t.summary})
		}
		weaker = t.include(weaker, shared)
	}
	return weaker
}
