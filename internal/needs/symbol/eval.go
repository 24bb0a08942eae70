package symbol

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"leastwise/internal/needs/launch"
)

// maxAlternatives is how many values an expression may have before it counts as unknown.
const maxAlternatives = 256

// Settings give expressions their values.
type Settings struct {
	Launch launch.Launch
	// UseDefaults guesses that a flag, variable or gate which the launch does not show is not given.
	// Such a result may raise an alarm, and must never remove a permission.
	UseDefaults bool
	// KnowsCommands is set if the image's entry point is known to choose no subcommand.
	KnowsCommands bool
}

// Texts returns every value that a text may have. It may have none, as an element of an empty list has.
func (s Settings) Texts(e *Expr) (texts []string, known bool) {
	values, known := s.values(e)
	for _, value := range values {
		if len(value) != 1 {
			return nil, false
		}
		texts = append(texts, value[0])
	}
	slices.Sort(texts)
	return slices.Compact(texts), known
}

// values returns the alternatives for e, each as a list.
func (s Settings) values(e *Expr) (alternatives [][]string, known bool) {
	switch e.Op {
	case Text:
		return one(e.Text), true
	case Flag:
		return s.flag(e)
	case Given:
		values, complete := s.flagValues(e)
		return one(strconv.FormatBool(len(values) > 0)), complete || s.UseDefaults
	case Command:
		position, _ := strconv.Atoi(e.Of[0].Text)
		chosen, certain := s.Launch.Subcommand(e.Text, position)
		return one(strconv.FormatBool(chosen)), certain && (chosen || s.KnowsCommands) || s.UseDefaults
	case Gate:
		return s.gate(e)
	case Variable:
		value, set := s.Launch.Variable(e.Text)
		return one(value.Text), value.Known || s.UseDefaults && !set
	case Defined:
		value, set := s.Launch.Variable(e.Text)
		return one(strconv.FormatBool(set)), value.Known || set || s.UseDefaults
	case Setting:
		return one(""), s.UseDefaults && e.Text != ""
	case OwnNamespace:
		return one(s.Launch.Namespace().Text), s.Launch.Namespace().Known
	case List:
		return s.combine(e.Of, func(elements [][]string) ([]string, bool) { return slices.Concat(elements...), true })
	case Call:
		if Computes(e.Text, len(e.Of)) {
			return s.combine(e.Of, functions[e.Text].apply)
		}
	case Each, Index:
		return s.elements(e)
	}
	return nil, false
}

func one(text string) [][]string { return [][]string{{text}} }

// combine applies f to every combination of the operands' values.
func (s Settings) combine(operands []*Expr, f func([][]string) ([]string, bool)) ([][]string, bool) {
	combinations := [][][]string{nil}
	for _, operand := range operands {
		values, known := s.values(operand)
		if !known || len(values)*len(combinations) > maxAlternatives {
			return nil, false
		}
		var longer [][][]string
		for _, combination := range combinations {
			for _, value := range values {
				longer = append(longer, append(slices.Clip(combination), value))
			}
		}
		combinations = longer
	}
	var results [][]string
	for _, combination := range combinations {
		result, ok := f(combination)
		if !ok {
			return nil, false
		}
		results = append(results, result)
	}
	return results, true
}

func (s Settings) elements(e *Expr) ([][]string, bool) {
	position, err := strconv.Atoi(e.Text)
	if e.Of[0].Op == Arguments {
		words, complete := s.Launch.Arguments()
		if e.Op != Index || !complete || position < 1 || position > len(words) {
			return nil, false
		}
		return one(words[position-1].Text), words[position-1].Known
	}
	candidates, known := s.values(e.Of[0])
	var elements [][]string
	for _, list := range candidates {
		for i, element := range list {
			if e.Op == Each || err != nil || i == position {
				elements = append(elements, []string{element})
			}
		}
	}
	return elements, known
}

func (s Settings) flag(e *Expr) ([][]string, bool) {
	values, complete := s.flagValues(e)
	if !complete && !s.UseDefaults {
		return nil, false
	}
	if len(values) == 0 {
		return s.values(e.Of[0])
	}
	var list []string
	for _, value := range values {
		// pflag reads a separated list as CSV.
		if !value.Known || e.Form == Separated && strings.Contains(value.Text, `"`) {
			return nil, false
		}
		if e.Form != Separated {
			list = append(list, value.Text)
		} else if value.Text != "" {
			list = append(list, strings.Split(value.Text, ",")...)
		}
	}
	switch e.Form {
	case Repeated, Separated:
		return [][]string{list}, true
	case Boolean:
		on, err := strconv.ParseBool(list[len(list)-1])
		return one(strconv.FormatBool(on)), err == nil
	case Number:
		if zeroNumber.MatchString(list[len(list)-1]) {
			return one("0"), true
		}
		fallthrough
	default:
		return one(list[len(list)-1]), true
	}
}

var zeroNumber = regexp.MustCompile(`^[-+]?(0[xob]?0*|([0.]+[a-zµ]+)+)$`)

// IsGiven reports whether the launch sets a flag or a variable that e depends on.
func (s Settings) IsGiven(e *Expr) bool {
	return e.Find(func(node *Expr) bool {
		switch node.Op {
		case Flag, Given:
			values, _ := s.flagValues(node)
			return len(values) > 0
		case Variable, Defined:
			_, set := s.Launch.Variable(node.Text)
			return set
		default:
			return false
		}
	}) != nil
}

func (s Settings) flagValues(e *Expr) (values []launch.Value, complete bool) {
	return s.Launch.Flag(launch.Flag{Name: e.Text, Short: e.Short, Boolean: e.Form == Boolean, Syntax: launch.Syntax(e.Syntax)})
}

// gate is never known for certain, since programs read gates from configuration files too.
func (s Settings) gate(e *Expr) ([][]string, bool) {
	if !s.UseDefaults {
		return nil, false
	}
	if state, given := s.GateArgument(e.Text); given {
		return one(state), true
	}
	return s.values(e.Of[0])
}

// GateArgument returns "true" or "false" if the workload's arguments set a feature gate.
func (s Settings) GateArgument(name string) (state string, given bool) {
	for _, flag := range []string{"feature-gates", "feature-gate"} {
		values, _ := s.Launch.Flag(launch.Flag{Name: flag})
		for _, value := range values {
			for entry := range strings.SplitSeq(value.Text, ",") {
				gate, text, _ := strings.Cut(entry, "=")
				if on, err := strconv.ParseBool(strings.TrimSpace(text)); err == nil && strings.TrimSpace(gate) == name {
					state, given = strconv.FormatBool(on), true
				}
			}
		}
	}
	return state, given
}
