package infer

import (
	"slices"
	"strings"

	"leastwise/internal/needs"
	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/rbac"
)

// conditions returns the alternative sets of conditions under which a use arises.
func (in *inference) conditions(u use) [][]needs.Condition {
	var alternatives [][]needs.Condition
	for _, term := range likelyTerms(in.Conds.Terms(u.when)) {
		var when []needs.Condition
		for _, l := range term {
			taken := l.Switch.Required || l.State == cond.Set && isNamespaceVariable(l) && !in.optional[l.Switch]
			if !taken && l.Switch.Default != "" && !l.IsExclusion() {
				when = append(when, condition(l, u))
			}
		}
		if u.outside != nil {
			when = append(when, *u.outside)
		}
		alternatives = append(alternatives, when)
	}
	return alternatives
}

// findOptional notes the switches that are left unset to ask for every namespace. Any other
// variable that holds a namespace is taken to be set.
func (in *inference) findOptional() {
	in.optional = map[*cond.Switch]bool{}
	for _, u := range in.uses {
		for _, l := range slices.Concat(likelyTerms(in.Conds.Terms(u.when))...) {
			if u.Scope == rbac.ClusterWide && u.namespaced && l.State == cond.Unset {
				in.optional[l.Switch] = true
			}
		}
	}
}

// likelyTerms leaves out what cannot happen, and what only a broken deployment does: where a flag
// tells a program to use the namespace in a variable, the variable is set.
func likelyTerms(terms [][]cond.Literal) [][]cond.Literal {
	terms = slices.DeleteFunc(terms, func(term []cond.Literal) bool {
		return slices.ContainsFunc(term, func(l cond.Literal) bool { return l.Switch.Required && l.State == cond.Unset })
	})
	lacksNamespace := func(term []cond.Literal) bool {
		return slices.ContainsFunc(term, func(l cond.Literal) bool { return isNamespaceVariable(l) && l.State == cond.Unset })
	}
	if slices.ContainsFunc(terms, func(term []cond.Literal) bool { return !lacksNamespace(term) }) {
		return slices.DeleteFunc(terms, lacksNamespace)
	}
	return terms
}

// isNamespaceVariable leaves out WATCH_NAMESPACE and its like, which are often left empty on purpose.
func isNamespaceVariable(l cond.Literal) bool {
	return l.Switch.Kind == needs.OnEnvironment && strings.Contains(l.Switch.Name, "NAMESPACE") && !mayMeanEverywhere(l.Switch)
}

func condition(l cond.Literal, u use) needs.Condition {
	c := needs.Condition{Kind: l.Switch.Kind, Name: l.Switch.Name, Default: l.HoldsByDefault()}
	switch {
	case c.Kind == needs.OnOther && l.State == cond.Unset:
		c.Name += " is empty"
	case c.Kind == needs.OnOther:
		c.Name += " is not empty"
	case l.State == cond.Unset:
		c.Unset = true
	case l.State != cond.Set:
		c.Value = l.State
	}
	// A fixed namespace for when a variable is missing is a fallback for running outside a pod.
	if c.Unset && isNamespaceVariable(l) && u.Scope != rbac.ClusterWide && u.Scope != rbac.RunTimeNamespace {
		c.Default = false
	}
	return c
}
