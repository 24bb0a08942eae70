package symbol

import "slices"

// Test says that a value is, or is not, some text. An empty list counts as "".
type Test struct {
	Value *Expr  `json:"value"`
	Is    string `json:"is"`
	Not   bool   `json:"not,omitempty"`
}

// Term holds if all of its tests do.
type Term []Test

// Condition may hold if one of its terms does, and cannot hold otherwise. With no terms, it always may.
type Condition []Term

// Terms returns the alternatives, of which there is at least one.
func (c Condition) Terms() []Term {
	if len(c) == 0 {
		return []Term{nil}
	}
	return c
}

// Valid reports whether every test has a valid value.
func (c Condition) Valid() bool {
	return !slices.ContainsFunc(slices.Concat(c...), func(test Test) bool { return !test.Value.Valid() })
}

// Holds reports whether a test holds for some value that its expression has.
func (s Settings) Holds(test Test) (holds, known bool) {
	values, known := s.values(test.Value)
	return slices.ContainsFunc(values, func(value []string) bool {
		equal := len(value) == 1 && value[0] == test.Is
		if test.Value.IsList() {
			equal = len(value) == 0
		}
		return equal != test.Not
	}), known
}

// IsList reports whether e is a list of texts.
func (e *Expr) IsList() bool {
	switch e.Op {
	case Flag:
		return e.Form == Repeated || e.Form == Separated
	case Call:
		return slices.Contains([]string{"strings.Split", "strings.SplitN", "strings.Fields"}, e.Text)
	default:
		return e.Op == List || e.Op == Arguments
	}
}

// IsExpected reports whether c may hold with no doubt.
func (c Condition) IsExpected() bool {
	return slices.ContainsFunc(c.Terms(), func(term Term) bool {
		return !slices.ContainsFunc(term, func(test Test) bool { return test.Value.Op == Doubt })
	})
}

// Equal reports whether two tests say the same.
func (t Test) Equal(other Test) bool {
	return t.Is == other.Is && t.Not == other.Not && t.Value.Equal(other.Value)
}

// Contradicts reports whether two tests cannot both hold.
func (t Test) Contradicts(other Test) bool {
	opposed := t.Is == other.Is && t.Not != other.Not || t.Is != other.Is && !t.Not && !other.Not
	return opposed && t.Value.Equal(other.Value) && !t.Value.StandsForSeveral()
}
