package resolve

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/assume"
	"leastwise/internal/needs/symbol"
	"leastwise/internal/rbac"
)

// scoped is a scope that a request may have, and named a name. The empty name is every name.
type (
	scoped struct {
		scope rbac.Scope
		circumstance
	}
	named struct {
		name string
		circumstance
	}
)

// arrivals calls found for each value that can arrive. It returns the first test that ruled one out.
func (r *resolver) arrivals(choices []needs.Choice, c circumstance, guards purpose, found func(*symbol.Expr, circumstance)) (unmet *symbol.Test) {
	for _, choice := range choices {
		for _, term := range choice.When.Terms() {
			if arrives, possible := r.given(c, term, guards); possible {
				found(choice.Value, arrives)
			} else if unmet == nil && len(arrives.tests) > len(c.tests) {
				unmet = &arrives.tests[len(arrives.tests)-1]
			}
		}
	}
	return unmet
}

func (r *resolver) scopes(request *needs.Request, reached circumstance) []scoped {
	if len(request.Namespaces) == 0 {
		return []scoped{{rbac.ClusterWide, reached}}
	}
	var scopes []scoped
	isConfined := mayBeConfined(request)
	r.arrivals(request.Namespaces, reached, forNamespace, func(value *symbol.Expr, c circumstance) {
		texts, known := r.known.Texts(value)
		isConfined = isConfined || known && slices.ContainsFunc(texts, isNamespace) && c.isExpected() && !c.isConditionalBeyond(reached)
	})
	unmet := r.arrivals(request.Namespaces, reached, forNamespace, func(value *symbol.Expr, c circumstance) {
		if isEmpty(value) && len(c.tests) == len(reached.tests) && c.isExpected() && isConfined {
			c = c.when(needs.Condition{Kind: needs.OnOther, Name: "the code leaves the namespace empty"})
		}
		scopes = append(scopes, r.scopesOf(value, c, request.Permission().Naming().IsCollection())...)
	})
	if len(scopes) == 0 && unmet != nil {
		// The call is not made with these settings. It keeps its permission, as a feature that is off does.
		return []scoped{{rbac.RunTimeNamespace, reached.when(describe(*unmet))}}
	}
	return scopes
}

func isEmpty(value *symbol.Expr) bool { return value.Op == symbol.Text && value.Text == "" }

// mayBeConfined reports whether a request may have one namespace, with no setting that says when.
// The analysis then cannot tell whether it is ever for all of them.
func mayBeConfined(request *needs.Request) bool {
	return slices.ContainsFunc(request.Namespaces, func(choice needs.Choice) bool {
		isOutside := func(test symbol.Test) bool { return test.Value.Op == symbol.Depends }
		tests := slices.Concat(choice.When...)
		return len(lists.Filter(tests, isOutside)) == len(tests) && !isEmpty(choice.Value) && choice.Value.Op != symbol.Unknown && choice.Value.Op != symbol.Watched
	})
}

func (r *resolver) scopesOf(value *symbol.Expr, c circumstance, collection bool) []scoped {
	anywhere := func(message, assumption string) scoped {
		return scoped{rbac.ClusterWide, c.doubted(diag.GapUnknownScope, message, assumption)}
	}
	atRunTime := scoped{rbac.RunTimeNamespace, c}
	texts, known := r.known.Texts(value)
	switch {
	case value.Op == symbol.Unknown:
		c.unknownNamespace = true
		return []scoped{{rbac.ClusterWide, c}}
	case value.Op == symbol.Watched:
		c.unknownNamespace = true
		return []scoped{{rbac.WatchedNamespaces, c}}
	case value.Op == symbol.Setting:
		return []scoped{atRunTime, anywhere("takes its namespace from a configuration file, so it may be any or all of them", assume.ConfigFile)}
	case c.changes(value), !known && value.Op == symbol.OwnNamespace:
		return []scoped{atRunTime}
	case !known:
		assumption := ""
		if passesOn(value) {
			assumption = assume.OwnNamespace
		}
		unknown := anywhere("takes its namespace from "+value.String()+", whose value the input does not show", assumption)
		return append(r.guessedScopes(value, c, collection), unknown)
	case len(texts) == 0:
		return []scoped{{rbac.RunTimeNamespace, c.when(describe(symbol.Test{Value: value, Not: true}))}}
	}
	var scopes []scoped
	for _, text := range texts {
		switch {
		case text == "" && (collection || value.Op == symbol.Text), isNamespace(text):
			scopes = append(scopes, scoped{rbac.InNamespace(text), c})
		default:
			// The text is not shown, since it may be anything that the workload holds.
			scopes = append(scopes, atRunTime, anywhere("takes its namespace from "+value.String()+", which the workload does not set to one", ""))
		}
	}
	return scopes
}

func isNamespace(text string) bool { return len(validation.IsDNS1123Label(text)) == 0 }

// guessedScopes returns the likely scopes for a value that the launch does not show. The account's
// own namespace is always among the possible ones.
func (r *resolver) guessedScopes(value *symbol.Expr, c circumstance, collection bool) []scoped {
	isSet := symbol.Test{Value: value, Not: true}
	texts, known := r.guessed.Texts(value)
	switch {
	case !known || len(texts) == 0:
	case !slices.ContainsFunc(texts, func(text string) bool { return !isNamespace(text) }):
		scopes := lists.Map(texts, func(text string) scoped { return scoped{rbac.InNamespace(text), c} })
		return append(scopes, scoped{rbac.RunTimeNamespace, c.doubted(diag.GapUnknownScope, "takes its namespace from "+value.String()+", whose value the input does not show", "")})
	case collection && slices.Equal(texts, []string{""}) && r.mayMeanEverywhere(value) && !slices.ContainsFunc(c.tests, isSet.Equal):
		return []scoped{{rbac.RunTimeNamespace, r.guess(c, isSet)}, {rbac.ClusterWide, r.guess(c, symbol.Test{Value: value})}}
	}
	return []scoped{{rbac.RunTimeNamespace, c}}
}

// passesOn reports whether a value is a namespace whenever the flag or variable in it is that namespace.
func passesOn(e *symbol.Expr) bool {
	switch e.Op {
	case symbol.Flag, symbol.Variable:
		return true
	case symbol.Each:
		return passesOn(e.Of[0])
	case symbol.Call:
		isSplit := e.Text == "strings.Split" && e.Of[1].Op == symbol.Text && e.Of[1].Text == ","
		return (isSplit || slices.Contains([]string{"strings.TrimSpace", "strings.ToLower", "strings.Fields"}, e.Text)) && passesOn(e.Of[0])
	default:
		return false
	}
}

func (r *resolver) names(request *needs.Request, c circumstance) []named {
	var names []named
	r.arrivals(request.Names, c, forName, func(value *symbol.Expr, c circumstance) {
		texts, known := r.known.Texts(value)
		if !known || c.changes(value) || len(texts) == 0 || slices.ContainsFunc(texts, func(text string) bool { return !isName(text) }) {
			texts = []string{""}
		}
		for _, text := range texts {
			names = append(names, named{text, c})
		}
	})
	// A name beside every name says nothing more.
	isEvery := func(n named) bool { return n.name == "" && n.doubt == c.doubt && !n.isConditionalBeyond(c) }
	if len(names) == 0 || slices.ContainsFunc(names, isEvery) {
		return []named{{"", c}}
	}
	return names
}

func (c circumstance) isConditionalBeyond(earlier circumstance) bool {
	return len(c.assumptions) > len(earlier.assumptions) || needs.Need{When: c.open[len(earlier.open):]}.Conditional()
}

func isName(text string) bool {
	return text != "" && len(text) <= validation.DNS1123SubdomainMaxLength && !strings.ContainsAny(text, "%\n")
}

// mayBeOwnAccount reports whether a pod's service account may be the program's.
func (r *resolver) mayBeOwnAccount(accounts []needs.Choice, c circumstance) bool {
	own, may := r.Launch.Account(), false
	r.arrivals(accounts, c, forName, func(value *symbol.Expr, _ circumstance) {
		texts, known := r.known.Texts(value)
		may = may || !known || !own.Known || slices.Contains(texts, own.Text)
	})
	return may
}
