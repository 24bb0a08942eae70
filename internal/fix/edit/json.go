package edit

import (
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// isJSON accepts what a YAML parser would refuse, such as surrogate pairs, or several values in a row.
func isJSON(text string) bool {
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		if _, err := decoder.ReadToken(); err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}

// scanJSON is scan for a text that is valid JSON. It needs no parsed tree, which would take more memory than the nodes.
func (s *scanner) scanJSON() *node {
	n := &node{span: span{start: s.next()}, kind: yaml.ScalarNode, open: s.at}
	switch s.text[n.start] {
	case '{':
		n.kind = yaml.MappingNode
		s.jsonCollection(n)
	case '[':
		n.kind = yaml.SequenceNode
		s.jsonCollection(n)
	case '"':
		s.quoted()
		n.literal = s.text[n.start:s.at]
		if n.value = n.literal[1 : len(n.literal)-1]; strings.ContainsFunc(n.value, func(r rune) bool { return r == '\\' || r > '~' }) {
			value, _ := jsontext.AppendUnquote(nil, n.literal) // It replaces what is not UTF-8, as the loader does.
			n.value, n.literal = string(value), quote(string(value), '"')
		}
	default:
		s.at = len(s.text)
		if length := strings.IndexAny(s.text[n.start:], afterJSONWord); length >= 0 {
			s.at = n.start + length
		}
		if n.literal = s.text[n.start:s.at]; n.literal != "null" {
			n.value = n.literal
		}
	}
	n.end = s.at
	return n
}

// afterJSONWord are the characters that end a number, true, false or null.
const afterJSONWord = spaces + lineBreaks + `,[]{}"`

func (s *scanner) jsonCollection(n *node) {
	n.flow = true
	for s.expect("[{"); s.err == nil && !s.accept("]}"); {
		at := entry{span: span{start: s.next()}}
		if n.kind == yaml.MappingNode {
			at.key = s.scanJSON()
			s.expect(":")
		}
		at.value = s.scanJSON()
		if at.end = s.at; s.accept(",") {
			at.comma = s.at - 1
		}
		n.entries = append(n.entries, at)
	}
}
