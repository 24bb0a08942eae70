// Package symbol describes a text that is fixed when a program starts, such as a flag in lower
// case, and works it out once the workload is known.
package symbol

import (
	"slices"
	"strconv"
	"strings"

	"leastwise/internal/lists"
)

// Op says what an Expr is.
type Op string

// The operations. One that this version does not know counts as Unknown.
const (
	// Text is a constant.
	Text Op = "text"
	// Flag is the flag that Text names. Its one operand is the default.
	Flag Op = "flag"
	// Given says whether the arguments have the flag that Text names.
	Given Op = "given"
	// Variable is an environment variable, and Defined says whether it is in the environment.
	Variable Op = "variable"
	Defined  Op = "defined"
	// Gate is a feature gate. Its one operand is the default.
	Gate Op = "feature-gate"
	// OwnNamespace is the content of the pod's namespace file.
	OwnNamespace Op = "own-namespace"
	// Arguments is the list os.Args.
	Arguments Op = "arguments"
	// List is the list of its operands.
	List Op = "list"
	// Call is a result of the function that Text names.
	Call Op = "call"
	// Each is any element of a list, and Index the element at the position in Text.
	Each  Op = "each"
	Index Op = "index"

	// Unknown may be anything.
	Unknown Op = "unknown"
	// Setting comes from a configuration file, and may be anything.
	Setting Op = "setting"
	// Watched is the namespace of an object that a library gave to the program, and may be anything.
	Watched Op = "watched"
	// Command says whether the arguments choose the subcommand that Text names. Its one operand is
	// how many subcommands stand before it.
	Command Op = "command"
	// Depends may be "true" and may be "false". It marks what is decided outside the program and its
	// workload. Text says where, and an operand may say more.
	Depends Op = "depends"
	// Doubt is "true" where the analysis cannot rule something out but does not expect it. Text is
	// the assumption that rules it out, or "" if there is none.
	Doubt Op = "doubt"
)

// What a Depends is on.
const (
	OnField     = "field"
	OnFile      = "file"
	OnDiscovery = "discovery"
	// OnName is for a plugin that is looked up by a name which the analysis does not know.
	OnName = "name"
	// OnSettings stands for tests that a condition had no room for.
	OnSettings = "settings"
)

// Form says how a flag's values make its variable.
type Form string

// The forms. The zero Form is a string, for which the last value counts.
const (
	Boolean Form = "boolean"
	// Number is a number or a duration. It is "0" however that is written.
	Number Form = "number"
	// Repeated is a list of the values, and Separated also splits each value at commas.
	Repeated  Form = "repeated"
	Separated Form = "separated"
)

// Expr is a text, or a list of texts, that the workload decides.
type Expr struct {
	// Op is text, flag, given, variable, defined, feature-gate, own-namespace, arguments, list, call, each,
	// index, setting, watched, command, depends, doubt or unknown.
	Op   Op      `json:"op"`
	Text string  `json:"text,omitempty"`
	Of   []*Expr `json:"of,omitempty"`
	// Form, Short and Syntax describe a flag.
	Form   Form   `json:"form,omitempty"`
	Short  string `json:"short,omitempty"`
	Syntax string `json:"syntax,omitempty"`
	// Required is set if the program seems to fail while the value is empty. It is only a hint.
	Required bool `json:"required,omitempty"`
}

// Constant returns the Expr of a text.
func Constant(text string) *Expr { return &Expr{Op: Text, Text: text} }

// Key is the same for equal expressions, and differs for others.
func (e *Expr) Key() string {
	return string(e.appendKey(nil))
}

func (e *Expr) appendKey(key []byte) []byte {
	key = strconv.AppendQuote(append(key, e.Op...), e.Text)
	key = strconv.AppendQuote(append(key, e.Form...), e.Short)
	key = append(append(key, e.Syntax...), '[')
	for _, operand := range e.Of {
		key = operand.appendKey(key)
	}
	return append(key, ']')
}

// Equal reports whether two expressions have the same Key.
func (e *Expr) Equal(other *Expr) bool {
	return e == other || e.Op == other.Op && e.Text == other.Text && e.Key() == other.Key()
}

// StandsForSeveral reports whether e has several values in one run, as the elements of a list do.
func (e *Expr) StandsForSeveral() bool { return e.Has(Each, Setting, Unknown, Watched, Depends) }

// Size counts the nodes.
func (e *Expr) Size() int {
	size := 1
	for _, operand := range e.Of {
		size += operand.Size()
	}
	return size
}

// Find returns the first node that is wanted, or nil.
func (e *Expr) Find(wanted func(*Expr) bool) *Expr {
	if wanted(e) {
		return e
	}
	for _, operand := range e.Of {
		if found := operand.Find(wanted); found != nil {
			return found
		}
	}
	return nil
}

// Inputs returns the flags and variables that e depends on, each as "--name" or "$NAME".
func (e *Expr) Inputs() []string {
	var inputs []string
	e.Find(func(node *Expr) bool {
		if slices.Contains([]Op{Flag, Given, Variable, Defined}, node.Op) {
			inputs = append(inputs, node.String())
		}
		return false
	})
	return inputs
}

// Has reports whether any node has one of the operations.
func (e *Expr) Has(ops ...Op) bool {
	return e.Find(func(node *Expr) bool { return slices.Contains(ops, node.Op) }) != nil
}

// Valid reports whether every node has the operands that it takes.
func (e *Expr) Valid() bool {
	if e == nil || slices.Contains([]Op{Flag, Gate, Each, Index, Command}, e.Op) && len(e.Of) != 1 {
		return false
	}
	return !slices.ContainsFunc(e.Of, func(operand *Expr) bool { return !operand.Valid() })
}

// String reads as `strings.ToLower(--mode)`.
func (e *Expr) String() string {
	operands := strings.Join(lists.Map(e.Of, (*Expr).String), ", ")
	switch e.Op {
	case Text:
		return strconv.Quote(e.Text)
	case Flag, Given:
		return "--" + e.Text
	case Variable, Defined:
		return "$" + e.Text
	case Gate:
		return "feature gate " + e.Text
	case OwnNamespace:
		return "the pod's namespace"
	case Call:
		name, _, _ := strings.Cut(e.Text, "#")
		return name + "(" + operands + ")"
	case Each:
		return "an element of " + operands
	case Index:
		return operands + "[" + e.Text + "]"
	case List:
		return "[" + operands + "]"
	case Setting:
		return strings.TrimSpace("the setting " + e.Text)
	default:
		return string(e.Op)
	}
}
