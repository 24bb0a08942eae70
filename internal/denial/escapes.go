package denial

import (
	"bytes"
	"html"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// What a cursor returns besides characters.
const (
	end rune = -1 - iota
	// wrap is a line break that may be inside a word, as a terminal makes it.
	wrap
	// fold is a line break with an indent or a margin after it. It is usually in place of a space.
	fold
)

// An escaping is one way in which a message was wrapped in other text.
const (
	// backslashes are those of JSON, Go, Python, Java and YAML.
	backslashes = 'b'
	// entities are those of HTML and XML.
	entities = 'e'
	// doubledQuotes are those of CSV.
	doubledQuotes = 'd'

	// mostEscapings is past any real depth: a quote then has 255 backslashes.
	mostEscapings = 8
)

// margins are what Terraform, k9s, mail and Markdown draw beside each line.
const margins = "│┃║|>"

// cursor reads a text through its escapings, and only as far as it is asked to. Copy it to go back.
type cursor struct {
	text []byte
	at   int
	// escapings has one byte for each, outermost first.
	escapings string
}

func (c *cursor) next() rune { return c.through(len(c.escapings)) }

// through returns the next character, with that many escapings undone.
func (c *cursor) through(depth int) rune {
	if depth == 0 {
		return c.raw()
	}
	r := c.through(depth - 1)
	escaping, after := c.escapings[depth-1], c.at
	switch {
	case escaping == backslashes && r == '\\':
		switch r := c.unescape(depth - 1); r {
		case '\n', '\r':
			return wrap
		case end:
		default:
			return r
		}
	case escaping == entities && r == '&':
		if r := c.entity(depth - 1); r != end {
			return r
		}
	case escaping == doubledQuotes && r == '"':
		if c.unbroken(depth-1) == '"' {
			return r
		}
	}
	c.at = after
	return r
}

// unbroken is through without line breaks.
func (c *cursor) unbroken(depth int) rune {
	for {
		if r := c.through(depth); r != wrap && r != fold {
			return r
		}
	}
}

// unescape reads what follows a backslash, and returns end if that is no escape.
func (c *cursor) unescape(depth int) rune {
	switch r := c.unbroken(depth); r {
	case '\\', '"', '\'', '/', ' ':
		return r
	case 'a', 'b', 'f', 'n', 'r', 't', 'v':
		return rune("\a\b\f\n\r\t\v"[strings.IndexRune("abfnrtv", r)])
	case 'x':
		return c.hexadecimal(depth, 2)
	case 'U':
		return c.hexadecimal(depth, 8)
	case 'u':
		r = c.hexadecimal(depth, 4)
		if utf16.IsSurrogate(r) && c.unbroken(depth) == '\\' && c.unbroken(depth) == 'u' {
			return utf16.DecodeRune(r, c.hexadecimal(depth, 4))
		}
		return r
	default:
		return end
	}
}

func (c *cursor) hexadecimal(depth, length int) rune {
	digits := make([]rune, length)
	for i := range digits {
		if digits[i] = c.unbroken(depth); !unicode.Is(unicode.ASCII_Hex_Digit, digits[i]) {
			return end
		}
	}
	value, err := strconv.ParseUint(string(digits), 16, 21)
	if err != nil {
		return end
	}
	return rune(value)
}

// entity reads what follows an ampersand, and returns end if that is no entity.
func (c *cursor) entity(depth int) rune {
	name := []rune{'&'}
	for len(name) < len("&#x00022;") && name[len(name)-1] != ';' {
		r := c.unbroken(depth)
		if !unicode.In(r, unicode.Letter, unicode.Digit) && r != '#' && r != ';' {
			return end
		}
		name = append(name, r)
	}
	if meant := []rune(html.UnescapeString(string(name))); len(meant) == 1 {
		return meant[0]
	}
	return end
}

// raw returns the next character of the text itself, without colours and margins.
func (c *cursor) raw() rune {
	for c.at < len(c.text) {
		rest := c.text[c.at:]
		r, size := utf8.DecodeRune(rest)
		switch r {
		case '\x1b':
			c.at += colourLength(rest)
			continue
		case '\r', '\n':
			return c.lineBreak()
		case '\\':
			if length := continuationLength(rest); length > 0 {
				c.at += length
				return wrap
			}
		case ' ', '│', '┃', '║':
			if r == ' ' && c.at > 0 && c.text[c.at-1] == ' ' {
				break
			}
			if length := rightMarginLength(rest); length > 0 {
				c.at += length
				return c.lineBreak()
			}
		}
		c.at += size
		return r
	}
	return end
}

// longestMargin bounds the spaces and marks beside a line.
const longestMargin = 200

func (c *cursor) lineBreak() rune {
	line := bytes.TrimPrefix(bytes.TrimPrefix(c.text[c.at:min(c.at+longestMargin, len(c.text))], []byte("\r")), []byte("\n"))
	content := bytes.TrimLeft(line, " \t"+margins)
	c.at = min(c.at+longestMargin, len(c.text)) - len(content)
	if len(content) < len(line) {
		return fold
	}
	return wrap
}

// rightMarginLength measures the padding and the frame that end a line, as in k9s.
func rightMarginLength(text []byte) int {
	if len(text) > 1 && text[1] < utf8.RuneSelf && text[1] != ' ' {
		return 0
	}
	text = text[:min(len(text), longestMargin)]
	frame := bytes.TrimLeft(text, " ")
	rest := bytes.TrimLeft(frame, "│┃║")
	if len(rest) == len(frame) || len(rest) == 0 || rest[0] != '\n' && rest[0] != '\r' {
		return 0
	}
	return len(text) - len(rest)
}

// continuationLength measures the backslash, line break and indent with which YAML continues a quoted string.
func continuationLength(text []byte) int {
	text = text[:min(len(text), longestMargin)]
	line, isLast := bytes.CutPrefix(bytes.TrimPrefix(text[1:], []byte("\r")), []byte("\n "))
	if !isLast {
		return 0
	}
	content := bytes.TrimLeft(line, " ")
	if bytes.HasPrefix(content, []byte(`"`)) {
		return 0
	}
	if bytes.HasPrefix(content, []byte(`\ `)) {
		content = content[1:]
	}
	return len(text) - len(content)
}

// colourLength measures a terminal's escape sequence, which grep and many loggers add.
func colourLength(text []byte) int {
	parameters, isSequence := bytes.CutPrefix(text[:min(len(text), longestMargin)], []byte("\x1b["))
	if rest := bytes.TrimLeft(parameters, "0123456789;"); isSequence && len(rest) > 0 {
		return len("\x1b[") + len(parameters) - len(rest) + 1
	}
	return 1
}

// findEscapings learns from the quote that comes next how the message is escaped. Without a quote, it
// changes nothing.
func (c *cursor) findEscapings() {
	start := *c
	start.skipSpace()
	for read := 0; len(start.escapings) <= mostEscapings; {
		ahead, depth := start, len(start.escapings)
		r := ahead.next()
		if ahead.at <= read {
			return
		}
		read = ahead.at
		switch {
		case r == '\\':
			start.escapings += string(backslashes)
		case r == '&':
			start.escapings += string(entities)
		case closingQuotes[r] == "":
			return
		case r == '"' && ahead.unbroken(depth) == '"' && !isSpace(ahead.unbroken(depth)) && !ahead.phrase("annot"):
			start.escapings += string(doubledQuotes)
		default:
			c.escapings = start.escapings
			return
		}
	}
}
