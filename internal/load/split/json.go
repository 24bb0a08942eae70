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

// structural marks the bytes that advance must look at outside strings.
var structural = [256]bool{'"': true, '{': true, '}': true, '[': true, ']': true, ',': true}

// advance passes the next bracket or comma in a document's top two levels, if the text has one.
func (s *jsonSplitter) advance() bool {
	text, at := s.text, s.at
	if s.inString {
		at = s.passString(at)
	}
	for at < len(text) {
		c := text[at]
		at++
		if !structural[c] {
			continue
		}
		depth := s.depth
		switch c {
		case '"':
			at = s.passString(at)
			continue
		case '{', '[':
			s.depth++
			depth++
		case '}', ']':
			s.depth--
		}
		if depth <= 2 {
			s.at = at
			return true
		}
	}
	s.at = at
	return false
}

// passString returns the place after the string that at is in, or after the text if it ends first.
func (s *jsonSplitter) passString(at int) int {
	text := s.text
	for ; at < len(text); at++ {
		switch text[at] {
		case '"':
			s.inString = false
			return at + 1
		case '\\':
			at++
		}
	}
	s.inString = true
	return at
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
