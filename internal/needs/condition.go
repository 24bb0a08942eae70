package needs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"leastwise/internal/lists"
)

// ConditionKind says what a Condition depends on.
type ConditionKind string

// The kinds of condition.
const (
	OnFlag            ConditionKind = "flag"
	OnFeatureGate     ConditionKind = "feature-gate"
	OnAdmissionPlugin ConditionKind = "admission-plugin"
	OnEnvironment     ConditionKind = "environment"
	// OnOther is any other switch, such as a configuration field or an API being installed.
	// Nothing settles it.
	OnOther ConditionKind = "other"
)

// Condition is a switch that a need depends on.
type Condition struct {
	Kind ConditionKind `json:"kind"`
	// Name is the flag (without dashes), gate or plugin, or a description for OnOther.
	Name string `json:"name"`
	// Value is what the switch must be: "true", "false" or a literal. "" is any non-empty value.
	Value string `json:"value,omitempty"`
	// Unset is the condition that a flag or environment variable is missing or empty.
	Unset bool `json:"unset,omitempty"`
	// Default marks a condition that holds unless the workload's arguments say otherwise. It does
	// not make a need conditional until they do.
	Default bool `json:"default,omitempty"`
}

// String completes "needed when ...".
func (c Condition) String() string {
	switch sigil := map[ConditionKind]string{OnFlag: "--", OnEnvironment: "$"}[c.Kind]; {
	case c.Unset:
		return sigil + c.Name + " is not set"
	case sigil != "" && c.Value == "":
		return sigil + c.Name + " is set"
	case sigil != "":
		return sigil + c.Name + "=" + c.Value
	case c.Kind == OnOther:
		return c.Name
	}
	state := " is on"
	if c.Value == "false" {
		state = " is off"
	}
	return strings.ReplaceAll(string(c.Kind), "-", " ") + " " + c.Name + state
}

func compareConditions(a, b Condition) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Value, b.Value),
		lists.FalseFirst(a.Unset, b.Unset), lists.FalseFirst(a.Default, b.Default))
}

// Conditional reports whether n depends on a condition that nothing has settled.
func (n Need) Conditional() bool {
	return slices.ContainsFunc(n.When, func(c Condition) bool { return !c.Default })
}

// OnlyWhen reports whether n has all the conditions of another need. An example in brackets does not count.
func (n Need) OnlyWhen(other Need) bool {
	plain := func(c Condition) Condition {
		c.Name, _, _ = strings.Cut(c.Name, " (")
		return c
	}
	own := lists.Map(n.When, plain)
	return !slices.ContainsFunc(other.When, func(c Condition) bool { return !slices.Contains(own, plain(c)) })
}

// WhenText says n's unsettled conditions in words, or "" if it has none.
func (n Need) WhenText() string {
	var parts []string
	for _, c := range n.When {
		if !c.Default {
			parts = append(parts, c.String())
		}
	}
	return strings.Join(parts, " and ")
}

// Settle returns n without the conditions that hold for a program run with these arguments and
// variables. One that they turn off stays, so that the need is kept but never reported as a certain denial.
func (n Need) Settle(arguments []string, environment map[string]string) Need {
	flags := ParseFlags(arguments)
	var open []Condition
	for _, c := range n.When {
		value, given := flags.valueFor(c)
		if c.Kind == OnEnvironment {
			value, given = environment[c.Name]
		}
		// A value from elsewhere, $(NAME), could be anything, but is taken not to be empty.
		asksIfSet := c.Kind != OnFeatureGate && c.Value == ""
		if given = given && (asksIfSet || !strings.Contains(value, "$")); given && c.heldBy(value) || !given && c.Default {
			continue
		}
		c.Default = false
		open = append(open, c)
	}
	n.When = open
	return n
}

func (c Condition) heldBy(value string) bool {
	wanted := c.Value
	if c.Kind == OnFeatureGate {
		wanted = cmp.Or(wanted, "true")
	}
	switch wanted {
	case "":
		return (value == "") == c.Unset
	case "true", "false":
		on, err := strconv.ParseBool(value)
		return err == nil && on == (wanted == "true")
	default:
		return value == wanted
	}
}

// Flag is one flag on a command line.
type Flag struct {
	Name string
	// Value follows "=", or else is the next word if that is no flag, or else is "true".
	Value string
	// Separate is set where no "=" joined the two.
	Separate bool
}

// Flags are a command line's flags, in order.
type Flags []Flag

// ParseFlags reads -name and --name flags, in the ways that Go's flag packages accept.
func ParseFlags(arguments []string) Flags {
	var flags Flags
	for i, argument := range arguments {
		name := strings.TrimLeft(argument, "-")
		if name == argument || name == "" {
			continue
		}
		name, value, inline := strings.Cut(name, "=")
		if !inline {
			value = "true"
			if i+1 < len(arguments) && !strings.HasPrefix(arguments[i+1], "-") {
				value = arguments[i+1]
			}
		}
		flags = append(flags, Flag{Name: name, Value: strings.Trim(value, `"'`), Separate: !inline})
	}
	return flags
}

// valueFor returns the last value given to the condition's switch.
func (f Flags) valueFor(c Condition) (value string, given bool) {
	for _, flag := range f {
		switch {
		case c.Kind == OnFlag && flag.Name == c.Name:
			value, given = flag.Value, true
			// A boolean flag takes no separate word, so what follows it is an argument of its own.
			if _, err := strconv.ParseBool(value); err != nil && flag.Separate && (c.Value == "true" || c.Value == "false") {
				value = "true"
			}
		case c.Kind == OnFeatureGate && strings.HasPrefix(flag.Name, "feature-gate"):
			for entry := range strings.SplitSeq(flag.Value, ",") {
				if gate, state, ok := strings.Cut(entry, "="); ok && strings.TrimSpace(gate) == c.Name {
					value, given = strings.TrimSpace(state), true
				}
			}
		}
	}
	return value, given
}
