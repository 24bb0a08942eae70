package load

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"

	"leastwise/internal/textfile"
)

var byteOrderMark = []byte("\uFEFF")

// Decoded returns the stream's text as UTF-8 with no byte order mark, and a function that saves a
// changed text in the way that the original was.
func (s *Stream) Decoded() (text []byte, encode func([]byte) []byte) {
	saved := textfile.WideEncoding(s.Text)
	switch {
	case saved != nil:
	case utf8.Valid(s.Text):
		saved = encoding.Nop
	default:
		saved = charmap.Windows1252
	}
	// Neither way can fail: what has no counterpart is replaced.
	text, _ = saved.NewDecoder().Bytes(s.Text)
	text, marked := bytes.CutPrefix(text, byteOrderMark)
	return text, func(changed []byte) []byte {
		if marked {
			changed = slices.Concat(byteOrderMark, changed)
		}
		encoded, _ := encoding.ReplaceUnsupported(saved.NewEncoder()).Bytes(changed)
		return encoded
	}
}

// readAhead reads up to size bytes, and reports whether that was all.
func readAhead(r io.Reader, size int) (start []byte, complete bool, err error) {
	for len(start) < size && err == nil {
		// Growing in large steps leaves little garbage.
		room := min(max(8*len(start), 4<<10), size)
		start = slices.Grow(start, room-len(start))
		for len(start) < room && err == nil {
			var n int
			n, err = r.Read(start[len(start):room])
			start = start[:len(start)+n]
		}
	}
	if errors.Is(err, io.EOF) {
		return start, true, nil
	}
	return start, false, err
}

// asUTF8 takes text that is not UTF-8 for Windows-1252, as an editor there saves an accent in a comment.
func asUTF8(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	decoded, _ := charmap.Windows1252.NewDecoder().Bytes(text) // Every byte has a meaning.
	return decoded
}

// withLineFeeds mends a text whose lines end in a carriage return alone.
func withLineFeeds(text []byte) []byte {
	if bytes.IndexByte(text, '\n') >= 0 {
		return text
	}
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
}
