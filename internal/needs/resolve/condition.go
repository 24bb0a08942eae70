package resolve

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/assume"
	"leastwise/internal/needs/symbol"
)

// circumstance is what must hold for an item to arise.
type circumstance struct {
	tests []symbol.Test
	// open are the conditions that the launch does not show to hold.
	open []needs.Condition
	// off are the inputs in the tests that the launch makes false. The item stays, for a user who
	// changes them, and their values are then not known.
	off []string
	// unknownNamespace is as in needs.Need.
	unknownNamespace bool
	// isOutside is set if one of the open conditions is decided outside the program and its workload.
	isOutside bool
	// doubt is set if the item is possible but not expected, and any one of assumptions rules it out.
	doubt       *needs.Doubt
	assumptions []string
}

// doubted returns c with a doubt, unless it has one already, and an assumption, which may be "".
func (c circumstance) doubted(kind diag.GapKind, message, assumption string) circumstance {
	if c.doubt == nil {
		c.doubt = &needs.Doubt{Kind: kind, Message: message}
	}
	if assumption != "" {
		c.assumptions = lists.SortedUnion(c.assumptions, []string{assumption})
	}
	return c
}

func (c circumstance) isExpected() bool { return c.doubt == nil }

func (c circumstance) when(condition needs.Condition) circumstance {
	c.open = append(slices.Clip(c.open), condition)
	return c
}

func (c circumstance) changes(e *symbol.Expr) bool {
	return slices.ContainsFunc(e.Inputs(), func(input string) bool { return slices.Contains(c.off, input) })
}

var outsidePlaces = map[string]string{
	symbol.OnField:     "a field of an object asks for it",
	symbol.OnFile:      "its configuration file asks for it",
	symbol.OnName:      "it chooses this plugin by a name that is known only at run time",
	symbol.OnDiscovery: "the cluster's APIs or its own permissions lead to it",
}

// dependingOn adds a condition that nothing in the input decides. The first one is enough.
func (c circumstance) dependingOn(outside *symbol.Expr) circumstance {
	if c.isOutside {
		return c
	}
	name := cmp.Or(outsidePlaces[outside.Text], "some of its optional settings are on")
	for _, detail := range outside.Of {
		name += " (" + detail.Text + ")"
	}
	c.isOutside = true
	return c.when(needs.Condition{Kind: needs.OnOther, Name: name})
}

// choosesCommand reports whether the first argument is one of the program's outermost subcommands,
// and none of the inner ones, which could follow a word in the image's entry point.
func (r *resolver) choosesCommand(requests []needs.Request) bool {
	found := false
	for _, request := range requests {
		for _, test := range slices.Concat(request.When...) {
			if test.Value.Op != symbol.Command {
				continue
			}
			if chosen, certain := r.Launch.Subcommand(test.Value.Text, 0); chosen && certain {
				if found = test.Value.Of[0].Text == "0"; !found {
					return false
				}
			}
		}
	}
	return found
}

// purpose says what a condition guards.
type purpose int

const (
	forReach purpose = iota
	forNamespace
	forName
)

var doubts = map[purpose]needs.Doubt{
	forReach:     {Kind: diag.GapPossibleRequest, Message: "may send this request"},
	forNamespace: {Kind: diag.GapUnknownScope, Message: "may use another namespace"},
	forName:      {Kind: diag.GapPossibleRequest, Message: "may use another name"},
}

// doubtReasons complete those messages, by the assumption that rules the doubt out.
var doubtReasons = map[string]string{
	"":                       ", in a way that the analysis could not rule out",
	assume.ConfigFile:        ", depending on its configuration file",
	assume.DefaultBuild:      ", if -ldflags sets one of its variables",
	assume.WatchedNamespaces: ", depending on an object or a key that a library supplies",
}

// given returns c where a term holds too, unless it cannot.
func (r *resolver) given(c circumstance, term symbol.Term, guards purpose) (circumstance, bool) {
	for _, test := range term {
		if test.Value.Op == symbol.Doubt {
			c = c.doubted(doubts[guards].Kind, doubts[guards].Message+cmp.Or(doubtReasons[test.Value.Text], doubtReasons[""]), test.Value.Text)
			continue
		}
		if test.Value.Op == symbol.Depends {
			c = c.dependingOn(test.Value)
			continue
		}
		if slices.ContainsFunc(c.tests, test.Contradicts) {
			return c, false
		} else if slices.ContainsFunc(c.tests, test.Equal) {
			continue
		}
		c.tests = append(slices.Clip(c.tests), test)
		switch holds, known := r.known.Holds(test); {
		case c.changes(test.Value) || !known:
			c = r.guess(c, test)
		case holds:
		case r.isSettled(test, guards):
			return c, false
		default:
			c = c.when(describe(test))
			c.off = lists.SortedUnion(c.off, test.Value.Inputs())
		}
	}
	return c, true
}

// isSettled reports whether a test that the launch makes false rules out what it guards. A feature
// that is off keeps its permissions, but a namespace or a name that the workload replaces does not.
func (r *resolver) isSettled(test symbol.Test, guards purpose) bool {
	inputs, given := test.Value.Inputs(), r.known.IsGiven(test.Value)
	if guards == forReach && test.Value.Op != symbol.Command {
		return given && slices.ContainsFunc(inputs, func(input string) bool { return r.namespaceInputs[input] })
	}
	return given || len(inputs) == 0 || slices.ContainsFunc(inputs, func(input string) bool { return r.valueInputs[input] })
}

// guess adds a test that the launch does not decide. Its guesses only choose between a certain and a
// conditional need.
func (r *resolver) guess(c circumstance, test symbol.Test) circumstance {
	value, condition := test.Value, describe(test)
	holds, known := r.guessed.Holds(test)
	asksIfSet, isGiven := test.Is == "" || value.Op == symbol.Defined, r.known.IsGiven(value)
	switch wantsSet := test.Not == (value.Op != symbol.Defined); {
	case asksIfSet && (value.Required || isGiven && !known || !isGiven && r.isTakenAsSet(value)):
		if wantsSet {
			return c
		}
		holds = false
	case asksIfSet && r.Deployed && !isGiven && isNamespaceVariable(value):
		holds = false // The workload was read without its variables, so either may be so.
	case !known && !isGiven && value.Op == symbol.Flag && test.Not == (test.Is == ""):
		// Its default is not known, and most are empty or false.
	case !known && !isGiven, holds && condition.Kind == needs.OnOther && !asksIfSet:
		return c
	}
	if condition.Default = holds && known; condition.Default && r.Deployed {
		return c
	}
	return c.when(condition)
}

func isNamespaceVariable(e *symbol.Expr) bool {
	return (e.Op == symbol.Variable || e.Op == symbol.Defined) && strings.Contains(e.Text, "NAMESPACE")
}

// isTakenAsSet leaves out WATCH_NAMESPACE and its like, which are often left empty on purpose.
func (r *resolver) isTakenAsSet(e *symbol.Expr) bool {
	return isNamespaceVariable(e) && !r.mayMeanEverywhere(e)
}

func (r *resolver) mayMeanEverywhere(e *symbol.Expr) bool {
	return slices.ContainsFunc(e.Inputs(), func(input string) bool {
		return r.optional[input] || strings.HasPrefix(input, "--") || strings.Contains(input, "WATCH")
	})
}

func (r *resolver) surveyInputs(requests []needs.Request) {
	r.namespaceInputs, r.valueInputs, r.optional = map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, request := range requests {
		for _, choice := range request.Names {
			for _, input := range choice.Value.Inputs() {
				r.valueInputs[input] = true
			}
		}
		for _, choice := range request.Namespaces {
			for _, input := range choice.Value.Inputs() {
				r.namespaceInputs[input], r.valueInputs[input] = true, true
			}
			if isEmpty(choice.Value) {
				r.noteOptional(choice.When)
			}
		}
	}
}

// noteOptional takes the condition under which a request is for all namespaces. If only an empty
// variable leads there, that variable is meant to be left empty.
func (r *resolver) noteOptional(everywhere symbol.Condition) {
	lacksNamespace := func(test symbol.Test) bool {
		return isNamespaceVariable(test.Value) && test.Not == (test.Value.Op == symbol.Defined)
	}
	if slices.ContainsFunc(everywhere, func(term symbol.Term) bool { return !slices.ContainsFunc(term, lacksNamespace) }) {
		return
	}
	for _, test := range lists.Filter(slices.Concat(everywhere...), lacksNamespace) {
		r.optional[test.Value.String()] = true
	}
}

var conditionKinds = map[symbol.Op]needs.ConditionKind{
	symbol.Flag: needs.OnFlag, symbol.Given: needs.OnFlag,
	symbol.Variable: needs.OnEnvironment, symbol.Defined: needs.OnEnvironment, symbol.Gate: needs.OnFeatureGate,
}

// describe says a test as users read it.
func describe(test symbol.Test) needs.Condition {
	value := test.Value
	if value.Op == symbol.Call && value.Text == "strconv.ParseBool" && len(value.Of) == 1 && value.Of[0].Op == symbol.Variable {
		return needs.Condition{Kind: conditionKinds[value.Of[0].Op], Name: value.Of[0].Text, Value: strconv.FormatBool(!test.Not)}
	}
	for (test.Is == "" && passesOn(value) || value.Op == symbol.Each && !test.Not && value.Of[0].Op == symbol.Flag) && value.Op != symbol.Flag && value.Op != symbol.Variable {
		value = value.Of[0]
	}
	kind, plain := conditionKinds[value.Op]
	c := needs.Condition{Kind: kind, Name: value.Text}
	switch {
	case value.Op == symbol.Command:
		c = needs.Condition{Kind: needs.OnOther, Name: "the subcommand is " + map[bool]string{true: "not "}[test.Not] + value.Text}
	case value.Op == symbol.Defined, value.Op == symbol.Given:
		c.Unset = test.Not
	case plain && (value.Op == symbol.Gate || value.Form == symbol.Boolean):
		c.Value = strconv.FormatBool(!test.Not)
	case plain && test.Is == "":
		c.Unset = !test.Not
	case plain && !test.Not:
		c.Value = test.Is
	default:
		verb, text := " is ", strconv.Quote(test.Is)
		if test.Not {
			verb = " is not "
		}
		if test.Is == "" {
			text = "empty"
		}
		c = needs.Condition{Kind: needs.OnOther, Name: value.String() + verb + text}
	}
	return c
}
