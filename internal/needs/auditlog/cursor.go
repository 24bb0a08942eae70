package auditlog

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// maxDepth is the API server's own limit on nesting.
const maxDepth = 10000

// cursor walks one JSON text in place, checking its structure and allocating nothing.
// After a failure every method does nothing.
type cursor struct {
	data   []byte
	pos    int
	failed bool
	// failedAt is how far the text was sound.
	failedAt int
	// scratch receives the strings that have escapes.
	scratch *[]byte
}

func newCursor(data []byte, scratch *[]byte) cursor {
	return cursor{data: data, scratch: scratch}
}

func (c *cursor) fail() {
	if !c.failed {
		c.failed, c.failedAt, c.pos = true, c.pos, len(c.data)
	}
}

// peek returns the next byte that is not white space or a control character, or 0 at the end.
func (c *cursor) peek() byte {
	for ; c.pos < len(c.data); c.pos++ {
		if b := c.data[c.pos]; b > ' ' {
			return b
		}
	}
	return 0
}

func (c *cursor) atEnd() bool { return c.peek() == 0 }

func (c *cursor) take(b byte) bool {
	if c.peek() != b {
		return false
	}
	c.pos++
	return true
}

// enter steps into an object or array, given its brackets, and reports whether it has a first
// item. Any other value is skipped.
func (c *cursor) enter(opening, closing byte) bool {
	if !c.take(opening) {
		c.skip()
		return false
	}
	return !c.take(closing)
}

// next steps past an item's end and reports whether another follows.
func (c *cursor) next(closing byte) bool {
	if c.take(',') {
		return true
	}
	if !c.take(closing) {
		c.fail()
	}
	return false
}

// key reads a member's name and its colon.
func (c *cursor) key() []byte {
	if c.peek() != '"' {
		c.fail()
		return nil
	}
	name, escaped := c.rawString()
	if escaped {
		name = c.unescape(name)
	}
	if !c.take(':') {
		c.fail()
	}
	return name
}

// text reads a string. Any other value is skipped and gives nil.
func (c *cursor) text() []byte {
	if c.peek() != '"' {
		c.skip()
		return nil
	}
	raw, escaped := c.rawString()
	if escaped {
		return c.unescape(raw)
	}
	return raw
}

// textStart is like text, but leaves the escapes as they are written. That is quicker where only the first words matter.
func (c *cursor) textStart() []byte {
	if c.peek() != '"' {
		c.skip()
		return nil
	}
	raw, _ := c.rawString()
	return raw
}

// rawString reads the string at pos, eight bytes at a time. Most are too short to repay a call
// to bytes.IndexByte, and this loop takes half of the time spent on a log.
func (c *cursor) rawString() (raw []byte, escaped bool) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	data, start := c.data, c.pos+1
	for i := start; i < len(data); {
		if i+8 <= len(data) {
			word := binary.LittleEndian.Uint64(data[i:])
			quotes, backslashes := word^(ones*'"'), word^(ones*'\\')
			// The lowest bit set is in the first byte that either comparison made zero.
			found := ((quotes-ones)&^quotes | (backslashes-ones)&^backslashes) & highs
			if found == 0 {
				i += 8
				continue
			}
			i += bits.TrailingZeros64(found) / 8
		}
		switch data[i] {
		case '"':
			c.pos = i + 1
			return data[start:i], escaped
		case '\\':
			i, escaped = i+2, true
		default:
			i++
		}
	}
	c.pos = len(data)
	c.fail()
	return nil, false
}

func (c *cursor) unescape(raw []byte) []byte {
	out := *c.scratch
	start := len(out)
	for {
		plain, rest, found := bytes.Cut(raw, []byte{'\\'})
		out = append(out, plain...)
		if !found {
			*c.scratch = out
			return out[start:len(out):len(out)]
		}
		var r rune
		if r, raw = escapedRune(rest); r < 0 {
			c.fail()
			return nil
		}
		out = utf8.AppendRune(out, r)
	}
}

// escapedRune reads what follows a backslash. It returns a negative rune for a bad escape.
func escapedRune(text []byte) (r rune, rest []byte) {
	if i := bytes.IndexByte([]byte(`"\/bfnrt`), text[0]); i >= 0 {
		return rune("\"\\/\b\f\n\r\t"[i]), text[1:]
	}
	if r = hexRune(text); r < 0 {
		return r, nil
	}
	if rest = text[5:]; utf16.IsSurrogate(r) && len(rest) > 0 && rest[0] == '\\' {
		if pair := utf16.DecodeRune(r, hexRune(rest[1:])); pair != utf8.RuneError {
			return pair, rest[6:]
		}
	}
	return r, rest
}

func hexRune(text []byte) rune {
	if len(text) < 5 || text[0] != 'u' {
		return -1
	}
	code, err := strconv.ParseUint(string(text[1:5]), 16, 16)
	if err != nil {
		return -1
	}
	return rune(code)
}

// number reads a small whole number, also from a string. Any other value gives 0.
func (c *cursor) number() int {
	n := 0
	for _, digit := range bytes.Trim(c.raw(), `"`) {
		if digit < '0' || digit > '9' || n > 1e6 {
			return 0
		}
		n = n*10 + int(digit-'0')
	}
	return n
}

func (c *cursor) isTrue() bool { return string(c.raw()) == "true" }

// raw skips a value and returns it as written.
func (c *cursor) raw() []byte {
	c.peek()
	start := c.pos
	c.skip()
	return c.data[start:c.pos]
}

func (c *cursor) skip() { c.skipWithin(maxDepth) }

func (c *cursor) skipWithin(depth int) {
	switch b := c.peek(); {
	case b == '"':
		c.rawString()
	case depth == 0:
		c.fail()
	case b == '{':
		for more := c.enter('{', '}'); more; more = c.next('}') {
			c.key()
			c.skipWithin(depth - 1)
		}
	case b == '[':
		for more := c.enter('[', ']'); more; more = c.next(']') {
			c.skipWithin(depth - 1)
		}
	default:
		c.skipLiteral()
	}
}

func (c *cursor) skipLiteral() {
	start := c.pos
	for c.pos < len(c.data) && isLiteral(c.data[c.pos]) {
		c.pos++
	}
	switch word := c.data[start:c.pos]; string(word) {
	case "true", "false", "null":
	default:
		if len(word) == 0 || word[0] != '-' && (word[0] < '0' || word[0] > '9') {
			c.fail()
		}
	}
}

func isLiteral(b byte) bool {
	return b >= '0' && b <= '9' || b >= 'a' && b <= 'z' || b == '-' || b == '+' || b == '.' || b == 'E'
}
