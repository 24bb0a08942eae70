package launch

import (
	"regexp"
	"slices"
	"strings"
)

var (
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// shellOptions matches those that neither read a profile nor take a value.
	shellOptions = regexp.MustCompile(`^-[ceux]+$`)
	// plainWord matches a word in which a shell does nothing but remove the quotes.
	plainWord = regexp.MustCompile(`^(?:[\w@%+=:,./-]|'[^'"\n]*'|"[^'"\n$\\\x60]*")+`)
	spaces    = regexp.MustCompile(`^[ \t](?:[ \t]|\\\n)*`)
	unquote   = strings.NewReplacer(`"`, "", `'`, "")
	// builtIns are the words with which a shell runs a command in its own way.
	builtIns = []string{".", "source", "eval", "command", "builtin", "time", "coproc", "trap"}
)

// shellCommand returns the words of the command that a shell with these arguments runs. It returns
// none unless the script is one command of plain words.
func shellCommand(arguments []text, e *environment) []text {
	hasScript := false
	for ; len(arguments) > 0 && arguments[0].whole && shellOptions.MatchString(arguments[0].start); arguments = arguments[1:] {
		hasScript = hasScript || strings.Contains(arguments[0].start, "c")
	}
	// Bash first runs the file that BASH_ENV names.
	if !hasScript || len(arguments) == 0 || !arguments[0].whole || !e.lookup("BASH_ENV").is("") {
		return nil
	}
	// Some shells drop the variables that they have no name for.
	for name := range e.variables {
		if !identifier.MatchString(name) {
			e.variables[name] = variable{}
		}
	}
	words := assign(plainWords(arguments[0].start), e)
	if len(words) > 0 && slices.ContainsFunc(builtIns, words[0].is) {
		return nil
	}
	if len(words) > 0 && words[0].is("exec") {
		return words[1:]
	}
	return words
}

func plainWords(script string) []text {
	var words []text
	for rest := " " + strings.Trim(script, " \t\n"); rest != ""; {
		space := spaces.FindString(rest)
		word := plainWord.FindString(rest[len(space):])
		if space == "" || word == "" {
			return nil
		}
		words = append(words, exactly(unquote.Replace(word)))
		rest = rest[len(space)+len(word):]
	}
	return words
}

// visibleWords splits a command line that was not understood, to show which flags it may give.
func visibleWords(raw []string, e environment) []text {
	var words []text
	for _, word := range raw {
		if strings.HasPrefix(word, "-") {
			words = append(words, e.expand(word, maxWordBytes))
			continue
		}
		for field := range strings.FieldsSeq(word) {
			if field == `\` {
				continue
			}
			expanded := e.expand(strings.TrimSuffix(field, ";"), maxWordBytes)
			plain := plainWord.FindString(expanded.start)
			words = append(words, text{unquote.Replace(plain), expanded.is(plain)})
		}
	}
	return words
}
