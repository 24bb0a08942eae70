package tree

import (
	"bytes"
	"strings"

	"leastwise/internal/load/limit"
)

// mayExceedValues counts the marks that can start a value, before the YAML library spends some
// 200 bytes on each.
func mayExceedValues(text []byte) bool {
	if len(text) < limit.ObjectValues/2 {
		return false
	}
	marks := 0
	for _, mark := range []byte(",:?-[{") {
		marks += bytes.Count(text, []byte{mark})
	}
	return 2*marks > limit.ObjectValues && countValues(text) > limit.ObjectValues
}

// lineFeeds replaces the other line breaks of YAML 1.1.
var lineFeeds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")

// countValues estimates the keys and values of a document by its marks, but for those in strings and comments.
func countValues(text []byte) int {
	c := valueCounter{text: strings.TrimPrefix(lineFeeds.Replace(string(text)), byteOrderMark) + "\n\n", parent: -1, key: -1}
	for c.at < len(c.text) {
		c.token()
	}
	return c.count
}

type valueCounter struct {
	// text ends with a blank line, so that a look ahead stays inside it.
	text          string
	at, lineStart int
	count         int
	flowDepth     int
	// parent is the column of the last block's key or dash, and key is where a key of this line would start.
	parent, key int
}

func (c *valueCounter) token() {
	mark, column := c.text[c.at], c.at-c.lineStart
	switch inFlow := c.flowDepth > 0; {
	case mark <= ' ':
		c.moveTo(c.at + 1)
		return
	case mark == '#':
		c.moveTo(c.lineEnd())
		return
	case c.isDocumentMark(c.at):
		c.at, c.parent = c.at+len("---"), -1
		return
	case mark == '-' && c.isSpace(c.at+1), (mark == '?' || mark == ':') && (inFlow || c.isSpace(c.at+1)):
		c.indicator(mark, column)
		return
	}
	if c.key < 0 {
		c.key = column
	}
	c.value(mark)
}

func (c *valueCounter) indicator(mark byte, column int) {
	c.at, c.count = c.at+1, c.count+1
	if mark != '-' {
		c.count++
	}
	if c.flowDepth > 0 {
		return
	}
	if mark == ':' && c.key >= 0 {
		column = c.key
	}
	c.parent, c.key = column, -1
}

func (c *valueCounter) value(mark byte) {
	switch mark {
	case '[':
		c.at, c.count, c.flowDepth = c.at+1, c.count+1, c.flowDepth+1
	case '{':
		c.at, c.count, c.flowDepth = c.at+1, c.count+2, c.flowDepth+1
	case ',':
		c.at, c.count = c.at+1, c.count+2
	case ']', '}':
		c.at, c.flowDepth = c.at+1, max(c.flowDepth-1, 0)
	case '!':
		c.at += strings.IndexAny(c.text[c.at:], " \t\n")
	case '&', '*':
		c.at += 1 + strings.IndexAny(c.text[c.at+1:], " \t\n,:?]}")
	case '"', '\'':
		c.passQuoted(mark)
	case '|', '>':
		c.moveTo(c.lineEnd())
		for next, column := c.nextContent(); column > max(c.parent, 0); next, column = c.nextContent() {
			c.moveTo(next)
			c.moveTo(c.lineEnd())
		}
	default:
		c.passPlain()
	}
}

// passQuoted takes a doubled single quote for the end of one string and the start of the next.
func (c *valueCounter) passQuoted(quote byte) {
	end := c.at + 1
	for ; end < len(c.text) && c.text[end] != quote; end++ {
		if quote == '"' && c.text[end] == '\\' {
			end++
		}
	}
	c.moveTo(min(end+1, len(c.text)))
}

func (c *valueCounter) passPlain() {
	for c.at++; ; c.at++ {
		if c.text[c.at] == '\n' {
			next, column := c.nextContent()
			if column < 0 || c.flowDepth == 0 && column <= c.parent {
				return
			}
			if c.moveTo(next); c.isDocumentMark(next) {
				return
			}
		}
		switch mark := c.text[c.at]; {
		case mark == ':' && c.isSpace(c.at+1), mark == '#' && c.isSpace(c.at-1), c.flowDepth > 0 && strings.IndexByte(",?[]{}", mark) >= 0:
			return
		}
	}
}

// nextContent returns where the next line that is not blank has its text, and that column, or -1 at the end.
func (c *valueCounter) nextContent() (at, column int) {
	at = len(c.text) - len(strings.TrimLeft(c.text[c.at:], " \t\n"))
	if at == len(c.text) {
		return at, -1
	}
	return at, at - strings.LastIndexByte(c.text[:at], '\n') - 1
}

func (c *valueCounter) moveTo(at int) {
	if feed := strings.LastIndexByte(c.text[c.at:at], '\n'); feed >= 0 {
		c.lineStart, c.key = c.at+feed+1, -1
	}
	c.at = at
}

func (c *valueCounter) lineEnd() int { return c.at + strings.IndexByte(c.text[c.at:], '\n') }

func (c *valueCounter) isSpace(at int) bool { return c.text[at] <= ' ' }

func (c *valueCounter) isDocumentMark(at int) bool {
	return at == c.lineStart && (strings.HasPrefix(c.text[at:], "---") || strings.HasPrefix(c.text[at:], "...")) && c.isSpace(at+3)
}
