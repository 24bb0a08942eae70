package split

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"leastwise/internal/load/limit"
)

// YAML cuts a YAML stream into its documents. One that is larger than whole, and is a block list
// or has one as "items", is cut further into pieces of about size bytes.
func YAML(r io.Reader, whole, size int, emit func(Piece) error) error {
	return yamlFrom(1, r, whole, size, emit)
}

func yamlFrom(line int, r io.Reader, whole, size int, emit func(Piece) error) error {
	s := yamlSplitter{whole: whole, size: size, emit: emit, line: line}
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 16<<10), limit.ObjectBytes)
	lines.Split(scanLineWithEnd)
	for lines.Scan() {
		if err := s.add(lines.Bytes()); err != nil {
			return err
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return limit.ObjectSize(s.line + countLines(s.text))
	} else if err != nil {
		return err
	}
	return s.endDocument()
}

func scanLineWithEnd(data []byte, atEOF bool) (int, []byte, error) {
	if end := bytes.IndexByte(data, '\n'); end >= 0 {
		return end + 1, data[:end+1], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

type yamlSplitter struct {
	whole, size int
	emit        func(Piece) error

	// text is what has been read and not emitted. It starts on line, and will be emitted as part.
	text []byte
	line int
	part Part

	state yamlState
	// hasAPIVersion and hasItems tell which keys the document has had.
	hasAPIVersion, hasItems bool
	// The list's dashes stand at column dashColumn. While it is uncut, it starts at itemsStart.
	dashColumn, itemsStart int
	// objectStart is where the current element starts, or 0 outside a list.
	objectStart int
}

type yamlState uint8

const (
	beforeContent yamlState = iota
	inFields
	afterItemsKey
	inItems
)

func (s *yamlSplitter) add(line []byte) error {
	var err error
	if inElement := s.state == inItems && len(line) > s.dashColumn && line[0] == ' ' && line[s.dashColumn] == ' '; !inElement {
		line, err = s.classify(bytes.TrimPrefix(line, []byte("\uFEFF")))
	}
	s.text = append(s.text, line...)
	if err == nil && len(s.text)-s.objectStart > limit.ObjectBytes {
		return limit.ObjectSize(s.line + countLines(s.text[:s.objectStart]))
	}
	return err
}

// classify acts on a line that may start something, and returns what the parser is to see of it.
func (s *yamlSplitter) classify(line []byte) (_ []byte, err error) {
	switch content := bytes.TrimLeft(line, " "); {
	case startsWithWord(line, "---"):
		if s.state != beforeContent {
			err = s.endDocument()
		}
		if !isBlank(line[3:]) {
			s.state = inFields
		}
	case startsWithWord(line, "...") && isBlank(line[3:]):
		err, line = s.endDocument(), []byte("\n")
	case s.state == beforeContent && bytes.HasPrefix(line, []byte("%YAML")):
		line = []byte("\n") // The YAML library refuses version 1.2, and kubectl reads it as 1.1.
	case isBlank(content), s.state == beforeContent && line[0] == '%':
	case startsWithWord(line, "apiVersion:"):
		err = s.beforeAPIVersion(content)
	default:
		err = s.beforeLine(len(line)-len(content), content)
	}
	return line, err
}

// beforeAPIVersion parts Lists that were appended to one file with no "---" between them.
func (s *yamlSplitter) beforeAPIVersion(content []byte) error {
	if s.hasAPIVersion && s.hasItems {
		if err := s.endDocument(); err != nil {
			return err
		}
	}
	s.hasAPIVersion = true
	return s.beforeLine(0, content)
}

// beforeLine follows the document's structure, and cuts before the line if that is due.
func (s *yamlSplitter) beforeLine(column int, content []byte) error {
	dash := startsWithWord(content, "-")
	isItems := column == 0 && startsWithWord(content, "items:")
	s.hasItems = s.hasItems || isItems
	switch {
	case s.state == inItems && column == s.dashColumn && dash:
		return s.beforeElement()
	case s.state == inItems && column > 0:
	case s.state == inItems && s.part == ListItems:
		s.state = inFields
		return s.cut(len(s.text), ListTail)
	case dash && (s.state == afterItemsKey || s.state == beforeContent):
		s.state, s.dashColumn, s.itemsStart, s.objectStart = inItems, column, len(s.text), len(s.text)
	case isItems && s.part == Documents && isBlank(content[len("items:"):]):
		s.state = afterItemsKey
	default:
		s.state = inFields
	}
	return nil
}

func (s *yamlSplitter) beforeElement() error {
	if s.part == Documents && len(s.text) > s.whole {
		s.part = ListHead
		if err := s.cut(s.itemsStart, ListItems); err != nil {
			return err
		}
	}
	if s.part == ListItems && len(s.text) > s.size {
		return s.cut(len(s.text), ListItems)
	}
	s.objectStart = len(s.text)
	return nil
}

func (s *yamlSplitter) endDocument() error {
	s.state, s.hasAPIVersion, s.hasItems = beforeContent, false, false
	if s.part == ListItems {
		if err := s.cut(len(s.text), ListTail); err != nil {
			return err
		}
	}
	if s.part == Documents && len(bytes.TrimSpace(s.text)) == 0 {
		return nil
	}
	return s.cut(len(s.text), Documents)
}

// cut emits the text before end and starts the next part.
func (s *yamlSplitter) cut(end int, next Part) error {
	piece := Piece{Part: s.part, Line: s.line, Text: newText(s.text[:end], "")}
	s.line += countLines(piece.Text)
	s.text, s.part, s.objectStart = slices.Delete(s.text, 0, end), next, 0
	return s.emit(piece)
}

func startsWithWord(line []byte, word string) bool {
	rest, found := bytes.CutPrefix(line, []byte(word))
	return found && (len(rest) == 0 || rest[0] <= ' ')
}

// isBlank reports whether the text is white space or a comment.
func isBlank(text []byte) bool {
	text = bytes.TrimLeft(text, " \t\r\n")
	return len(text) == 0 || text[0] == '#'
}
