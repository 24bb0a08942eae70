package denial

import (
	"bytes"
	"strings"
	"unicode"
)

// longestName bounds each name, and so the work for a quote that is never closed.
const longestName = 1024

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

func isSpace(r rune) bool { return r == wrap || r == fold || unicode.IsSpace(r) }

func (c *cursor) peek() rune {
	ahead := *c
	return ahead.next()
}

func (c *cursor) skipSpace() {
	start := c.at
	for at := start; ; at = c.at {
		if !isSpace(c.next()) || at-start > longestName {
			c.at = at
			return
		}
	}
}

// phrase takes the words if they come next. Spaces and line breaks count nowhere, since a wrapped text
// gains and loses them.
func (c *cursor) phrase(words string) bool {
	start := c.at
	for _, want := range words {
		if want == ' ' {
			continue
		}
		got := c.next()
		if isSpace(got) {
			c.skipSpace()
			got = c.next()
		}
		if got != want {
			c.at = start
			return false
		}
	}
	return true
}

func (c *cursor) anyPhrase(phrases ...string) bool {
	ahead := *c
	ahead.skipSpace()
	for _, words := range phrases {
		if ahead.phrase(words) {
			*c = ahead
			return true
		}
	}
	return false
}

// find takes the text up to and with the first of the phrases, if that starts within so many characters.
func (c *cursor) find(within int, phrases ...string) bool {
	ahead := *c
	for range within {
		if ahead.anyPhrase(phrases...) {
			*c = ahead
			return true
		}
		ahead.skipSpace()
		ahead.next()
	}
	return false
}

// closingQuotes include those that a word processor or a chat program puts in place of the server's.
var closingQuotes = map[rune]string{'"': `"`, '\'': `'`, '“': `”“"`, '”': "”", '„': "“”", '‘': "’", '«': "»"}

// quoted takes a string as Go's %q writes it.
func (c *cursor) quoted() (string, bool) {
	ahead := *c
	ahead.skipSpace()
	start := ahead.at
	closing := closingQuotes[ahead.next()]
	isEscaped := c.escapings != "" && ahead.at-start > 1
	var text []rune
	for steps := 0; closing != "" && steps < longestName; steps++ {
		at := ahead.at
		r := ahead.next()
		switch {
		case r == '"' && isEscaped && ahead.at-at == 1:
			// The string that holds the message ends here.
			r = end
		case r == wrap, r == fold:
			text = joinedAt(text, r)
			continue
		case r == '\\':
			r = ahead.unescape(len(c.escapings))
		case r != end && strings.ContainsRune(closing, r):
			*c = ahead
			return string(text), true
		}
		if r == end {
			break
		}
		text = append(text, r)
	}
	return "", false
}

// joinedAt returns the start of a name as it is to go on after a line break. A terminal may pad the line.
func joinedAt(start []rune, lineBreak rune) []rune {
	unpadded := start
	for len(unpadded) > 0 && unpadded[len(unpadded)-1] == ' ' {
		unpadded = unpadded[:len(unpadded)-1]
	}
	if mayHaveSpaces(unpadded) && (lineBreak == fold || len(start) == len(unpadded)+1) {
		return append(unpadded, ' ')
	}
	return unpadded
}

// mayHaveSpaces reports whether a name starts as a person's does. In any other, a line break is no space.
func mayHaveSpaces(start []rune) bool {
	return len(start) > 0 && unicode.IsUpper(start[0]) && unicode.IsLetter(start[len(start)-1])
}

// wordsBefore takes a few words that one of the phrases follows, and leaves the phrase. In the result, a
// line break is "\n".
func (c *cursor) wordsBefore(most int, phrases ...string) (string, bool) {
	ahead := *c
	var text []rune
	for spaced := true; len(text) < longestName; {
		if after := ahead; spaced && after.anyPhrase(phrases...) {
			*c = ahead
			return strings.TrimSpace(string(text)), true
		}
		r := ahead.next()
		switch {
		case r == end:
			return "", false
		case r == wrap, r == fold:
			r = '\n'
		case isSpace(r):
			r = ' '
			if len(text) > 0 && text[len(text)-1] != ' ' {
				most--
			}
		case most <= 0:
			return "", false
		}
		text, spaced = append(text, r), isSpace(r)
	}
	return "", false
}

// token takes the characters that fit. If joins is set, a wrap is nothing and a fold is a space.
func (c *cursor) token(fits func(rune) bool, joins bool) string {
	var text []rune
	for range longestName {
		at := c.at
		switch r := c.next(); {
		case joins && r == wrap:
		case joins && r == fold && fits(' '):
			text = append(text, ' ')
		case r >= 0 && fits(r):
			text = append(text, r)
		default:
			c.at = at
			return string(text)
		}
	}
	return ""
}

// textBefore takes a name without quotes, and the words after it. It goes no further than the first comma.
func (c *cursor) textBefore(words string) (string, bool) {
	ahead := *c
	text := ahead.token(func(r rune) bool { return r != ',' && r != '(' }, true)
	if !ahead.phrase(words) {
		return "", false
	}
	*c = ahead
	if first, _, _ := strings.Cut(text, " "); !mayHaveSpaces([]rune(first)) {
		text = strings.ReplaceAll(text, " ", "")
	}
	return strings.TrimSpace(text), true
}

// value takes a name that one of the phrases follows, and leaves the phrase. The name is in quotes, unless
// a shell has removed them.
func (c *cursor) value(phrases ...string) (string, bool) {
	ahead := *c
	text, ok := ahead.quoted()
	if !ok {
		text, ok = ahead.wordsBefore(1, phrases...)
		text = unwrapped(text)
		ok = ok && !strings.ContainsAny(text, `"\`)
	}
	if after := ahead; !ok || !after.anyPhrase(phrases...) {
		return "", false
	}
	*c = ahead
	return text, true
}

// lastValue takes the name that ends a message.
func (c *cursor) lastValue(fits func(rune) bool) (string, bool) {
	start := c.at
	if text, ok := c.quoted(); ok {
		// No phrase follows that shows the quote to be this name's. If the message is cut off, it is other text's.
		isOdd := strings.ContainsFunc(text, func(r rune) bool { return !fits(r) })
		mayBeCut := bytes.ContainsAny(c.text[start:c.at], "\r\n") || isLetter(c.peek()) || unicode.IsDigit(c.peek())
		return text, (!isOdd || !mayBeCut) && !strings.Contains(text, "...")
	}
	c.skipSpace()
	text := c.token(fits, false)
	return strings.TrimRight(text, ".:"), text != "" && !strings.HasSuffix(text, "...")
}

func unwrapped(text string) string { return strings.ReplaceAll(text, "\n", "") }

// inName accepts the characters of a resource, an API group and a namespace.
func inName(r rune) bool { return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '-' || r == '.' }

func inPath(r rune) bool { return isLetter(r) || inName(r) || r == '/' || r == '_' }
