package auditlog

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

const (
	// MaxRecord is the limit on the length of a line, or of one record of a document, in bytes.
	MaxRecord = 64 << 20
	// chunk is how much text a worker is given at a time.
	chunk = 512 << 10
)

var errTooLong = errors.New("record too long")

// input is a window on a stream. Without a reader it is a text in memory.
type input struct {
	reader io.Reader
	buffer []byte
	// The window keeps everything from start on; pos is the next byte to look at, on line.
	start, pos int
	line       int
	// err is why the stream ended: io.EOF, errTooLong or the reader's own error.
	err error
}

// fill drops what is before start, reads more, and reports whether it got any.
func (in *input) fill() bool {
	if in.reader == nil || in.err != nil {
		return false
	}
	if in.start > 0 {
		in.buffer = in.buffer[:copy(in.buffer, in.buffer[in.start:])]
		in.start, in.pos = 0, in.pos-in.start
	}
	held := len(in.buffer)
	if held > MaxRecord {
		in.err = errTooLong
		return false
	}
	size := min(max(chunk, 2*held), MaxRecord+1)
	in.buffer = slices.Grow(in.buffer, size-held)
	for len(in.buffer) < size && in.err == nil {
		var n int
		n, in.err = in.reader.Read(in.buffer[len(in.buffer):size])
		in.buffer = in.buffer[:len(in.buffer)+n]
	}
	return len(in.buffer) > held
}

// takeLines returns the next run of whole lines, and the number of its first. The caller then owns
// that memory, and spare takes its place. At the end of the input, it returns what is left.
func (in *input) takeLines(spare []byte) (lines []byte, first int) {
	end := bytes.LastIndexByte(in.buffer, '\n') + 1
	for end == 0 {
		if !in.fill() {
			if errors.Is(in.err, errTooLong) {
				return nil, in.line
			}
			end = len(in.buffer)
			break
		}
		end = bytes.LastIndexByte(in.buffer, '\n') + 1
	}
	lines, first = in.buffer[:end], in.line
	in.buffer = append(spare[:0], in.buffer[end:]...)
	in.line += bytes.Count(lines, []byte{'\n'})
	return lines, first
}

// isDocument tells, from how a text begins, JSON that runs over many lines or fills a very long one
// from a record on each line. Lines are quicker to share out, and damage to one spoils no other.
func isDocument(head []byte) bool {
	// A tool's warning may have been captured ahead of the document.
	start := max(bytes.IndexAny(head, `{["`), 0)
	head = head[bytes.LastIndexByte(head[:start], '\n')+1:]
	first, rest, hasLines := bytes.Cut(head, []byte("\n"))
	first = bytes.TrimSpace(first)
	switch {
	case len(first) == 0:
		return false
	case first[0] == '[':
		inside := bytes.TrimSpace(first[1:])
		return len(inside) == 0 || inside[0] == '{' || inside[0] == ']' && opensJSON(first)
	case first[0] != '{':
		return false
	case !hasLines || len(first) == 1 || opensList(first):
		return true
	default:
		return first[len(first)-1] != '}' && bytes.HasPrefix(bytes.TrimLeft(rest, " \t"), []byte(`"`))
	}
}

// opensList reports whether a line leaves an export's list open: {"items": [
func opensList(line []byte) bool {
	c := newCursor(line, new([]byte))
	for more := c.enter('{', '}'); more; more = c.next('}') {
		isList := isListKey(c.key()) && c.peek() == '['
		c.skip()
		if isList {
			return c.failed
		}
	}
	return false
}
