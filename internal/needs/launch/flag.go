package launch

import "strings"

// Syntax is how a program parses its flags, or "" if that is not known.
type Syntax string

// The syntaxes.
const (
	// Go is that of package flag.
	Go Syntax = "go"
	// Posix is that of pflag, cobra and kingpin.
	Posix Syntax = "posix"
)

// Flag is a flag as the program defines it.
type Flag struct {
	// Name and Short have no dashes. Short is one letter, or "".
	Name, Short string
	// Boolean is set where the flag does not take the next word as its value.
	Boolean bool
	Syntax  Syntax
}

// scanner looks for one flag, and knows nothing of the program's others. It assumes that none of
// those takes a value that starts with a dash as a word of its own.
type scanner struct {
	Flag
	// rest are the words after the current one.
	rest     []text
	values   []Value
	complete bool
	// mayHaveStopped is set after a word at which parsing may end. A subcommand may parse on.
	mayHaveStopped bool
}

func scan(f Flag, words []text) (values []Value, complete bool) {
	s := scanner{Flag: f, rest: words, complete: true}
	for len(s.rest) > 0 {
		word := s.rest[0]
		s.rest = s.rest[1:]
		s.word(word)
	}
	return s.values, s.complete
}

func (s *scanner) word(word text) {
	switch {
	case !word.whole && strings.Trim(word.start, "-") == "":
		s.complete = false
	case word.is("--"):
		s.mayHaveStopped = true
	case word.is("-"), !strings.HasPrefix(word.start, "-"):
		s.mayHaveStopped = s.mayHaveStopped || s.Syntax == Go
		// Kingpin reads more arguments from @file.
		s.complete = s.complete && (s.Syntax == Go || !strings.HasPrefix(word.start, "@"))
	case strings.HasPrefix(word.start, "--"):
		s.long(word.from(2), true)
	case s.Syntax == Go:
		s.long(word.from(1), true)
	default:
		// Some programs add the second dash themselves, for the sake of older manifests.
		if s.Name == s.Short || !s.long(word.from(1), false) {
			s.shorthands(word.from(1))
		}
	}
}

// long reads a word without its dashes, and reports whether it has the flag's name.
func (s *scanner) long(word text, certain bool) bool {
	name, _, hasValue := strings.Cut(word.start, "=")
	own := normalize(s.Name)
	switch {
	case !hasValue && !word.whole:
		if start := normalize(name); strings.HasPrefix(own, start) || s.Boolean && strings.HasPrefix("no-"+own, start) {
			s.complete = false
		}
		return false
	case s.Boolean && s.Syntax == Posix && normalize(name) == "no-"+own:
		s.add(exactly("false"), false) // in kingpin; in pflag it is another flag
		return true
	case normalize(name) != own:
		return false
	}
	// Whether the other spelling counts depends on the program.
	certain = certain && name == s.Name
	if hasValue {
		s.add(word.from(len(name)+1), certain)
	} else {
		s.bare(certain)
	}
	return true
}

var normalize = strings.NewReplacer("_", "-").Replace

// shorthands reads the letters after one dash. Any letter of another flag may take the rest as its value.
func (s *scanner) shorthands(letters text) {
	if s.Short == "" {
		return
	}
	for certain := true; letters.start != ""; {
		isOwn, rest := letters.start[:1] == s.Short, letters.from(1)
		hasValue := strings.HasPrefix(rest.start, "=") && !rest.is("=")
		switch {
		case !isOwn && hasValue:
			return
		case !isOwn:
			certain = false
		case hasValue:
			s.add(rest.from(1), certain)
			return
		case rest == text{}:
			s.add(rest, false)
			return
		case s.Boolean, rest.is(""):
			s.bare(certain)
		default:
			s.add(rest, certain)
			return
		}
		letters = rest
	}
	s.complete = s.complete && letters.whole
}

// bare reads the flag where its own word has no value.
func (s *scanner) bare(certain bool) {
	switch {
	case s.Boolean:
		s.add(exactly("true"), certain)
	case len(s.rest) == 0, strings.HasPrefix(s.rest[0].start, "-"):
		// The value was redacted, or the flag has one that it takes when none is given.
		s.add(text{}, false)
	default:
		s.add(s.rest[0], certain)
		s.rest = s.rest[1:]
	}
}

func (s *scanner) add(value text, certain bool) {
	s.values = append(s.values, value.value())
	s.complete = s.complete && certain && !s.mayHaveStopped
}
