package tree

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// blockScanner reads the lines that a dump of a cluster nearly always consists of, "key: scalar",
// "key:" and "- ", many times faster than the YAML library. It hands any other entry to the
// library, and gives up on the document at the first doubt, so it never decides what is an error.
// FuzzYAML holds it to the library's results.
type blockScanner struct {
	yamlCopier
	source []byte
	place
}

// place is a point on a line that is neither blank nor a comment.
type place struct {
	number int
	// start is where the line starts in the source, and end where its line feed is.
	start, end int
	// column is where the text that has not been read starts, or endOfSource.
	column int
}

const (
	endOfSource = -1
	// maxBlockDepth and maxKeyBytes leave unusual documents to the library, which knows the limits.
	maxBlockDepth = 100
	maxKeyBytes   = 512
)

// scanBlocks reports whether it could read the text, which is then one document.
func (p *Parser) scanBlocks(text []byte, line int) bool {
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	if !isOrdinaryText(text) {
		return false
	}
	s := blockScanner{yamlCopier: yamlCopier{Parser: p}, source: text, place: place{number: line - 1, end: -1}}
	s.nextLine()
	if s.column == 0 && string(s.rest()) == "---" {
		s.nextLine()
	}
	return s.column != endOfSource && s.block(1) && s.column == endOfSource
}

// isOrdinaryText reports whether the text has only characters that YAML allows, and only line feeds for breaks.
func isOrdinaryText(text []byte) bool {
	for i := 0; i < len(text); i++ {
		if c := text[i]; c >= ' ' && c <= '~' || c == '\n' || c == '\t' {
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if r < '\u00A0' || r == '\u2028' || r == '\u2029' || r == '\uFEFF' || r >= utf8.RuneError && r <= '\uFFFF' {
			return false
		}
		i += size - 1
	}
	return true
}

func (s *blockScanner) nextLine() {
	for s.start = s.end + 1; s.start < len(s.source); s.start = s.end + 1 {
		s.number++
		s.end = s.start + bytes.IndexByte(s.source[s.start:], '\n')
		if s.end < s.start {
			s.end = len(s.source)
		}
		s.column = 0
		if s.advance(0) {
			return
		}
	}
	s.start, s.column = len(s.source), endOfSource
}

// advance passes count bytes and the spaces after them, and reports whether more than a comment is left.
func (s *blockScanner) advance(count int) bool {
	at := s.start + s.column + count
	for at < s.end && s.source[at] == ' ' {
		at++
	}
	s.column = at - s.start
	return at < s.end && s.source[at] != '#'
}

func (s *blockScanner) rest() []byte { return s.source[s.start+s.column : s.end] }

func (s *blockScanner) atDash() bool {
	rest := s.rest()
	return rest[0] == '-' && (len(rest) == 1 || rest[1] == ' ')
}

// block reads the map or list whose entries start at the current column.
func (s *blockScanner) block(depth int) bool {
	column, kind, entry := s.column, Map, (*blockScanner).field
	if s.atDash() {
		kind, entry = List, (*blockScanner).item
	}
	index := s.add(kind, s.number, 0, 0)
	for s.column == column && s.atDash() == (kind == List) {
		if depth > maxBlockDepth || !entry(s, depth) {
			return false
		}
	}
	s.finish(index)
	return s.column <= column
}

func (s *blockScanner) field(depth int) bool {
	first, nodes := s.place, len(s.nodes)
	length := keyLength(s.rest())
	if length == 0 {
		return s.delegate(first, yaml.MappingNode, depth)
	}
	s.addBytes(String, first.number, s.rest()[:length])
	if !s.advance(length + 1) {
		s.nextLine()
		return s.nested(first, s.column > first.column || s.column == first.column && s.atDash(), depth)
	}
	if s.oneLineValue(first) {
		return true
	}
	s.nodes = s.nodes[:nodes]
	return s.delegate(first, yaml.MappingNode, depth)
}

func (s *blockScanner) item(depth int) bool {
	first := s.place
	if !s.advance(1) {
		s.nextLine()
		return s.nested(first, s.column > first.column, depth)
	}
	if keyLength(s.rest()) > 0 {
		return s.block(depth + 1)
	}
	return s.oneLineValue(first) || s.delegate(first, yaml.SequenceNode, depth)
}

// nested reads the value of an entry that has nothing on its own line.
func (s *blockScanner) nested(entry place, hasBlock bool, depth int) bool {
	if hasBlock {
		return s.block(depth + 1)
	}
	s.add(Null, entry.number, 0, 0)
	return true
}

// oneLineValue reads a simple value, unless the next line may continue it.
func (s *blockScanner) oneLineValue(entry place) bool {
	kind, text, simple := simpleValue(s.rest())
	s.nextLine()
	if !simple || s.column > entry.column {
		return false
	}
	s.addBytes(kind, entry.number, text)
	return true
}

// delegate has the library read the entry that starts at first, with all the lines below it.
func (s *blockScanner) delegate(first place, kind yaml.Kind, depth int) bool {
	s.place = first
	if bytes.ContainsAny(s.rest()[:1], "?:%\t") || bytes.HasPrefix(s.rest(), []byte("---")) || bytes.HasPrefix(s.rest(), []byte("...")) {
		return false
	}
	for s.nextLine(); s.column > first.column || s.column == first.column && kind == yaml.MappingNode && s.atDash(); {
		s.nextLine()
	}
	alone := append(bytes.Repeat([]byte(" "), first.column), s.source[first.start+first.column:s.start]...)
	decoder := yaml.NewDecoder(bytes.NewReader(alone))
	var document yaml.Node
	if decoder.Decode(&document) != nil || !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF) {
		return false
	}
	parent := document.Content[0]
	if parent.Kind != kind || parent.Style != 0 || parent.Anchor != "" {
		return false
	}
	s.linesBefore = first.number - 1
	if kind == yaml.MappingNode {
		return parent.Content[0].Line == 1 && s.fields(parent, depth, false) == nil
	}
	return len(parent.Content) == 1 && s.value(parent.Content[0], depth) == nil
}

// keyLength returns the length of the plain key that the text starts with, or 0.
func keyLength(text []byte) int {
	if !startsPlain(text) {
		return 0
	}
	for i, c := range text[:min(len(text), maxKeyBytes)] {
		switch {
		case c == ':' && (i+1 == len(text) || text[i+1] == ' '):
			return i
		case c <= ' ':
			return 0
		}
	}
	return 0
}

// startsPlain reports whether the text starts with a character that means nothing to YAML.
func startsPlain(text []byte) bool {
	c := text[0]
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '/' && c <= '9' || c == '$' || c == '_' ||
		c == '.' && !bytes.HasPrefix(text, []byte("...")) ||
		c == '-' && len(text) > 2 && text[1] == '-' && text[2] >= 'a'
}

// simpleValue reads the rest of a line if that is a scalar with no escapes, or is empty brackets.
func simpleValue(text []byte) (kind Kind, value []byte, simple bool) {
	last := text[len(text)-1]
	if quote := text[0]; quote == '"' || quote == '\'' {
		if len(text) < 2 || last != quote {
			return Null, nil, false
		}
		value = text[1 : len(text)-1]
		return String, value, bytes.IndexByte(value, quote) < 0 && bytes.IndexByte(value, '\\') < 0
	}
	switch string(text) {
	case "{}":
		return Map, nil, true
	case "[]":
		return List, nil, true
	case "null", "Null", "NULL":
		return Null, nil, true
	}
	for i, c := range text {
		if c == '\t' || c == '#' || c == ' ' && text[i-1] == ':' {
			return Null, nil, false
		}
	}
	return plainKind(text), text, startsPlain(text) && last != ':' && last != ' '
}

func plainKind(text []byte) Kind {
	if text[0] == '.' || text[0] >= '0' && text[0] <= '9' {
		if tag := (&yaml.Node{Kind: yaml.ScalarNode, Value: string(text)}).ShortTag(); tag == "!!int" || tag == "!!float" {
			return Number
		}
	} else if len(text) <= len("false") {
		if _, boolean := yamlBooleans[string(text)]; boolean {
			return Bool
		}
	}
	return String
}

func (p *Parser) addBytes(kind Kind, line int, text []byte) int {
	start := len(p.scalars)
	p.scalars = append(p.scalars, text...)
	return p.add(kind, line, start, len(p.scalars))
}
