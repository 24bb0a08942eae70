package cond

import (
	"slices"

	"leastwise/internal/needs/symbol"
)

// The texts of a boolean.
const (
	True  = "true"
	False = "false"
)

// Switch is a value that whoever runs a program chooses.
type Switch struct {
	Value *symbol.Expr
	// several marks one that stands for several values, such as the elements of a list, so that two
	// tests of it may both hold.
	several bool
	// isSummary marks the one that a weakened condition has in place of its optional tests.
	isSummary bool
	// isRow marks one that says which row of a table a loop is at.
	isRow bool
	// byDefault holds its texts when nobody chooses, and is nil if they are not known.
	byDefault []string
}

// NewSwitch describes a value. There must be one Switch for each distinct value.
func NewSwitch(value *symbol.Expr) *Switch {
	s := &Switch{Value: value, several: value.StandsForSeveral()}
	defaults := symbol.Settings{UseDefaults: true}
	if !value.IsList() {
		s.byDefault, _ = defaults.Texts(value)
	} else if empty, known := defaults.Holds(symbol.Test{Value: value}); known && empty {
		s.byDefault = []string{""}
	}
	return s
}

// NewRows describes the position of one loop in a table. Values from two of its rows are not expected
// to meet, but they may, so a condition with both has Table.Mismatch in their place.
func NewRows() *Switch {
	return &Switch{Value: &symbol.Expr{Op: symbol.Unknown}, several: true, isRow: true}
}

// IsDoubt reports whether s only marks what is possible but not expected.
func (s *Switch) IsDoubt() bool { return s.Value.Op == symbol.Doubt }

// IsOutside reports whether s only marks what is decided outside the program and its workload.
func (s *Switch) IsOutside() bool { return s.Value.Op == symbol.Depends }

// Literal says that a switch has, or with Not that it lacks, a text.
type Literal struct {
	Switch *Switch
	Text   string
	Not    bool
}

// IsEmpty reports whether l says that its switch is empty.
func (l Literal) IsEmpty() bool { return l.Text == "" && !l.Not }

// HoldsByDefault reports whether l may hold for a program that is only given what it requires. It
// is a guess, which chooses the evidence to show and never drops a request.
func (l Literal) HoldsByDefault() bool {
	switch {
	case l.Switch.IsDoubt():
		return false
	case l.Switch.Value.Op == symbol.Command:
		return true
	case l.Switch.Value.Required:
		return !l.IsEmpty()
	case len(l.Switch.byDefault) != 1:
		return true
	default:
		return (l.Switch.byDefault[0] == l.Text) != l.Not
	}
}

// isOptional reports whether l holds only after somebody has chosen so.
func (l Literal) isOptional() bool {
	return l.Switch.IsOutside() || len(l.Switch.byDefault) == 1 && (l.Switch.byDefault[0] == l.Text) == l.Not ||
		l.Switch.Value.Op == symbol.Each && !l.Not && !slices.Contains(l.Switch.byDefault, l.Text)
}

// isUsual reports whether l says little about when something happens.
func (l Literal) isUsual() bool {
	return (!l.isOptional() || l.Switch.Value.Op == symbol.Given) && !l.Switch.IsDoubt() && !l.isCommand()
}

func (l Literal) isCommand() bool { return l.Switch.Value.Op == symbol.Command }

func (l Literal) implies(other Literal) bool {
	if other.Switch.isSummary && !other.Not {
		return l.isOptional()
	}
	return l == other || l.Switch == other.Switch && !l.Not && other.Not && l.Text != other.Text
}

func (l Literal) contradicts(other Literal) bool {
	return !l.Switch.several && l.implies(other.opposite())
}

func (l Literal) opposite() Literal {
	l.Not = !l.Not
	return l
}
