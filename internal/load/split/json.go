package split

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"leastwise/internal/load/limit"
)

// JSON cuts a stream of JSON documents into pieces of about size bytes. It cuts between documents,
// and between the elements of a document that is a list or has "items".
func JSON(r io.Reader, size int, emit func(Piece) error) error {
	return jsonFrom(1, r, size, emit)
}

func jsonFrom(line int, r io.Reader, size int, emit func(Piece) error) error {
	s := jsonSplitter{size: size, emit: emit, line: line}
	for {
		s.text = slices.Grow(s.text, size)
		n, readErr := r.Read(s.text[len(s.text) : len(s.text)+size])
		s.text = s.text[:len(s.text)+n]
		for s.advance() {
			if err := s.mark(); err != nil {
				return err
			}
		}
		switch {
		case len(s.text)-s.objectStart > limit.ObjectBytes:
			return limit.ObjectSize(s.objectLine())
		case errors.Is(readErr, io.EOF):
			return s.cut(len(s.text), "", Documents, "")
		case readErr != nil:
			return readErr
		}
	}
}

type jsonSplitter struct {
	size int
	emit func(Piece) error

	// text is what has been read and not emitted. It starts on line, and will be emitted as part.
	text []byte
	line int
	part Part

	at       int
	inString bool
	depth    int
	// itemsDepth is the depth inside the list that may be cut, or 0 outside one. While that list
	// is uncut, its elements start at itemsStart.
	itemsDepth, itemsStart int
	// objectStart is where the current element starts, or else the current document.
	documentStart, objectStart int
}

// cutDepth is the deepest level at which a text is cut.
const cutDepth = 2

// advance passes the next bracket or comma in a document's top two levels, if the text has one.
func (s *jsonSplitter) advance() bool {
	for s.at < len(s.text) {
		if s.depth > cutDepth {
			s.skim()
		}
		if s.advanceTo(min(s.at+8, len(s.text))) {
			return true
		}
	}
	return false
}

// advanceTo is advance for the text before end, a byte at a time.
func (s *jsonSplitter) advanceTo(end int) (found bool) {
	text, at := s.text, s.at
	for ; at < end && !found; at++ {
		switch c := text[at]; {
		case c == '"':
			s.inString = !s.inString
		case s.inString:
			if c == '\\' {
				at++
			}
		case c == '{' || c == '[':
			s.depth++
			found = s.depth <= cutDepth
		case c == '}' || c == ']':
			found = s.depth <= cutDepth
			s.depth--
		case c == ',':
			found = s.depth <= cutDepth
		}
	}
	s.at = at
	return found
}

// mark acts on the bracket or comma that advance has passed.
func (s *jsonSplitter) mark() error {
	switch c := s.text[s.at-1]; {
	case c == '[' && s.itemsDepth == 0 && (s.depth == 1 || s.part == Documents && endsWithItemsKey(s.text[:s.at-1])):
		s.itemsDepth, s.itemsStart, s.objectStart = s.depth, s.at, s.at
	case c == ',' && s.depth == s.itemsDepth:
		return s.afterElement()
	case c == '}' || c == ']':
		return s.afterCloser()
	}
	return nil
}

func endsWithItemsKey(text []byte) bool {
	return bytes.HasSuffix(bytes.TrimRight(text, ": \t\r\n"), []byte(`"items"`))
}

func (s *jsonSplitter) afterElement() error {
	if s.at > s.size && s.part == Documents && s.itemsDepth == 2 {
		if err := s.cutHead(); err != nil {
			return err
		}
	}
	if s.at > s.size {
		s.text[s.at-1] = ']'
		return s.cut(s.at, "", s.part, "[")
	}
	s.objectStart = s.at
	return nil
}

// cutHead emits the documents before the current List, and then its head.
func (s *jsonSplitter) cutHead() error {
	headLength := s.itemsStart - s.documentStart
	if err := s.cut(s.documentStart, "", ListHead, ""); err != nil {
		return err
	}
	return s.cut(headLength, "]}", ListItems, "[")
}

func (s *jsonSplitter) afterCloser() error {
	if s.depth < s.itemsDepth {
		s.itemsDepth = 0
		if s.part == ListItems {
			return s.cut(s.at, "", ListTail, `{"items":[]`)
		}
	}
	if s.depth != 0 {
		return nil
	}
	s.documentStart, s.objectStart = s.at, s.at
	if s.at > s.size || s.part == ListTail {
		return s.cut(s.at, "", Documents, "")
	}
	return nil
}

// cut emits the text before end with a suffix, and starts the next part with a prefix.
func (s *jsonSplitter) cut(end int, suffix string, next Part, prefix string) error {
	piece := Piece{IsJSON: true, Part: s.part, Line: s.line, Text: newText(s.text[:end], suffix)}
	s.line += countLines(piece.Text)
	s.text = slices.Replace(s.text, 0, end, []byte(prefix)...)
	s.at += len(prefix) - end
	s.part, s.documentStart, s.objectStart = next, 0, 0
	return s.emit(piece)
}

func (s *jsonSplitter) objectLine() int {
	return s.line + countLines(s.text) - countLines(bytes.TrimLeft(s.text[s.objectStart:], " \t\r\n"))
}
