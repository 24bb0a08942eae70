// Package redact keeps the input's values out of messages. Libraries quote what they were given, in whole
// or in part, and any value may be a password. So every error of a library that reads the input passes
// through here, and keeps only the words that are known not to be values.
package redact

import (
	"cmp"
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Mark stands for what was removed.
const Mark = "***"

// libraryWords are the words of the libraries' own messages. A word that is missing only hides more.
//
//go:generate go run ./gather words.txt
//go:embed words.txt
var libraryWords string

// typeWords reach a message through %T, the operating system or git.
const typeWords = `bool string int int64 float64 uint8 interface map slice struct nil null true false object array number
	str seq float timestamp Values chartutil common MappingNode SequenceNode ScalarNode PatchTransformer CurId no such file or directory is a not permission denied EOF
	lstat usr bin git fetch depth fatal The requested exit Could resolve host Authentication connect remote ref Repository`

var vocabulary = sync.OnceValue(func() map[string]bool { return wordsOf(libraryWords, typeWords) })

var (
	word = regexp.MustCompile(`[\pL\pN]+`)
	// field is a quoted string or a run without spaces, with the punctuation around it.
	field = regexp.MustCompile(`"(?:[^"\\]|\\.)*"\S*|\S+`)
	// valueFollows matches the messages that end with a bare value.
	valueFollows = regexp.MustCompile(`(can't iterate over|can't use|can't give argument to non-function|invalid map key:|node contents:|in list:) .*`)
	place        = regexp.MustCompile(`(\.[a-z]+):\d+(:\d+)?`)
	hiddenRun    = regexp.MustCompile(`\*\*\*(?:[:,;]? \*\*\*)+`)
)

func wordsOf(texts ...string) map[string]bool {
	words := map[string]bool{}
	for _, text := range texts {
		for _, found := range word.FindAllString(text, -1) {
			words[found] = true
		}
	}
	return words
}

// Text returns a library's message on one short line. It keeps the library's own words, small numbers, and
// the words of the public texts, such as the names of files and fields. Anything in double quotes must be public.
func Text(message string, public ...string) string {
	const longestRead, longestShown = 1 << 16, 400
	allowed, previous := wordsOf(public...), ""
	message = strings.Join(strings.Fields(message[:min(len(message), longestRead)]), " ")
	message = valueFollows.ReplaceAllString(withoutDumps(URLs(message), public), "$1 "+Mark)
	message = field.ReplaceAllStringFunc(message, func(text string) string {
		isLine := previous == "line" && strings.Trim(text, "0123456789:,") == ""
		if previous = text; isLine || isKnown(text, allowed) {
			return text
		}
		if last := text[len(text)-1:]; strings.ContainsAny(last, ":,;") {
			return Mark + last
		}
		return Mark
	})
	if message = hiddenRun.ReplaceAllString(message, Mark); len(message) > longestShown {
		return message[:max(strings.LastIndexByte(message[:longestShown], ' '), 0)] + " ..."
	}
	return message
}

// withoutDumps removes what is in brackets or backticks and has several parts, such as a struct, a document or the
// bytes of a key. A value in there may pass for one of the library's words or numbers.
func withoutDumps(message string, public []string) string {
	var kept strings.Builder
	for at := 0; at < len(message); {
		end := at + 1
		if isQuoted := at > 0 && message[at-1] == '\''; !isQuoted {
			end = at + enclosedLength(message[at:])
		}
		part := message[at:end]
		if len(part) > 1 && strings.ContainsAny(part, " ,:") && !slices.ContainsFunc(public, func(text string) bool { return strings.Contains(text, part) }) {
			kept.WriteString(Mark)
		} else {
			kept.WriteString(part)
		}
		at = end
	}
	return kept.String()
}

// enclosedLength is 1 for a text that does not start with a bracket or a backtick. One that is never closed takes the rest.
func enclosedLength(text string) int {
	if text[0] == '`' {
		_, rest, _ := strings.Cut(text[1:], "`")
		return len(text) - len(rest)
	}
	for depth, i := 0, 0; i < len(text); i++ {
		switch text[i] {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		}
		if depth <= 0 {
			return i + 1
		}
	}
	return len(text)
}

func isKnown(text string, allowed map[string]bool) bool {
	// More digits than a status code has, or more marks than a quoted bracket has, may be a password.
	const mostDigits, mostMarks = 3, 4
	words, digits := word.FindAllString(place.ReplaceAllString(text, "$1"), -1), 0
	isQuoted := strings.Contains(strings.TrimRight(text, `"':,;`), `"`)
	for _, found := range words {
		switch {
		case allowed[found]:
		case strings.Trim(found, "0123456789") == "":
			digits += len(found)
		case isQuoted || !vocabulary()[found]:
			return false
		}
	}
	return digits <= mostDigits && (len(words) > 0 || len(text) <= mostMarks)
}

// Error is Text for an error. errors.Is and errors.As still find the original.
func Error(err error, public ...string) error {
	if err == nil {
		return nil
	}
	return &redacted{Text(err.Error(), public...), err}
}

type redacted struct {
	text     string
	original error
}

func (r *redacted) Error() string { return r.text }

func (r *redacted) Unwrap() error { return r.original }

// Values removes known secrets from a text. A very short one tells nothing, and would hide parts of words.
func Values(text string, secrets ...string) string {
	const shortest = 4
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, secret := range slices.SortedFunc(slices.Values(secrets), longestFirst) {
		if secret = strings.TrimSpace(secret); len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, Mark)
		}
	}
	return text
}
