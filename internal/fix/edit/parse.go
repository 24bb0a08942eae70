package edit

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A document is the text between two separators. In JSON it may hold several values.
type document struct {
	// span starts with the separator, if there is one, and content follows its "---".
	span
	content int
	isJSON  bool
	roots   []*node
}

// splitDocuments cuts a text as kubectl does, without parsing it.
func splitDocuments(text string) []*document {
	documents := []*document{{}}
	for at := 0; at < len(text); at = nextLine(text, at) {
		line := strings.TrimPrefix(text[at:lineEnd(text, at)], "\uFEFF")
		marked := strings.HasPrefix(line, "---") || strings.HasPrefix(line, "...")
		if !marked || len(line) > 3 && !strings.ContainsAny(line[3:4], spaces+"#") {
			continue
		}
		documents[len(documents)-1].end = at
		documents = append(documents, &document{span: span{start: at}, content: lineEnd(text, at) - len(line) + 3})
	}
	documents[len(documents)-1].end = len(text)
	return documents
}

// parse fills in the document's roots.
func (d *document) parse(text string) error {
	content := strings.TrimLeft(text[d.content:d.end], "\uFEFF")
	s := scanner{text: text[:d.end], at: d.content, anchored: map[*yaml.Node]*node{}}
	if d.isJSON = isJSON(content); d.isJSON {
		for s.err == nil && s.next() < d.end {
			d.roots = append(d.roots, s.scanJSON())
		}
		return s.err
	}
	var tree yaml.Node
	if err := yaml.Unmarshal([]byte(content), &tree); err != nil {
		return err
	}
	for _, root := range tree.Content {
		d.roots = append(d.roots, s.scan(root))
	}
	return s.err
}

// A scanner follows a parsed tree through its text, to learn what parsers do not tell: where each
// value ends, and where the dashes and commas are.
type scanner struct {
	text     string
	at       int
	anchored map[*yaml.Node]*node
	err      error
}

var errUnusual = errors.New("it is written in an unusual form")

// next returns the offset of the next token.
func (s *scanner) next() int {
	at := s.at
	for {
		at = len(s.text) - len(strings.TrimLeft(s.text[at:], whitespace))
		if at == len(s.text) || s.text[at] != '#' {
			return at
		}
		at = lineEnd(s.text, at)
	}
}

// accept moves past the next token if it is one of these characters.
func (s *scanner) accept(characters string) bool {
	at := s.next()
	found := at < len(s.text) && strings.IndexByte(characters, s.text[at]) >= 0
	if found {
		s.at = at + 1
	}
	return found
}

func (s *scanner) expect(characters string) {
	if !s.accept(characters) {
		s.err = errUnusual
	}
}

// acceptIndicator is accept for a character that could also start a plain scalar.
func (s *scanner) acceptIndicator(character string) bool {
	after := s.next() + 1
	return after < len(s.text) && strings.IndexByte(whitespace, s.text[after]) >= 0 && s.accept(character)
}

func (s *scanner) scan(tree *yaml.Node) *node {
	n := &node{span: span{start: s.next()}, kind: tree.Kind, flow: tree.Style&yaml.FlowStyle != 0}
	for _, has := range []bool{tree.Anchor != "", tree.Style&yaml.TaggedStyle != 0} {
		if has {
			s.expect("&!")
			s.skipName()
		}
	}
	n.open = s.at
	switch {
	case s.err != nil:
	case tree.Kind == yaml.AliasNode:
		s.expect("*")
		s.match(tree.Value)
		// An alias within its own anchor has no finished target.
		n.target = s.anchored[tree.Alias]
		if n.target == nil {
			s.err = errUnusual
		}
	case tree.Kind == yaml.ScalarNode:
		s.scalar(tree, n)
	default:
		s.collection(tree, n)
	}
	n.span = span{min(n.start, s.at), s.at}
	if tree.Anchor != "" {
		s.anchored[tree] = n
	}
	return n
}

func (s *scanner) skipName() {
	if i := strings.IndexAny(s.text[s.at:], whitespace+",[]{}"); i >= 0 {
		s.at += i
	} else {
		s.at = len(s.text)
	}
}

func (s *scanner) scalar(tree *yaml.Node, n *node) {
	start := s.next()
	n.value, n.literal = tree.Value, quote(tree.Value, '"')
	switch {
	case tree.Style&yaml.SingleQuotedStyle != 0:
		s.quoted()
	case tree.Style&yaml.DoubleQuotedStyle != 0:
		s.quoted()
		return
	case tree.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		s.expect("|>")
		s.at = lineEnd(s.text, s.at)
		s.match(tree.Value)
		return
	default:
		if tree.Value != "" {
			s.at = start
			s.match(tree.Value)
		}
		if tree.ShortTag() == "!!null" {
			n.value, n.literal = "", "null"
			return
		}
		if strings.ContainsAny(tree.Value, ",[]{}?") || tree.Style&yaml.TaggedStyle != 0 {
			return
		}
	}
	if s.at > start && isOneLine(s.text, span{start, s.at}) {
		n.literal = s.text[start:s.at]
	}
}

// match moves past an unquoted scalar, whose text differs from its value only in white space.
func (s *scanner) match(value string) {
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(whitespace, r) }) {
		rest, found := strings.CutPrefix(strings.TrimLeft(s.text[s.at:], whitespace), word)
		if !found {
			s.err = errUnusual
			return
		}
		s.at = len(s.text) - len(rest)
	}
}

func (s *scanner) quoted() {
	s.expect(`"'`)
	if s.err != nil {
		return
	}
	mark := s.text[s.at-1]
	for ; s.at < len(s.text); s.at++ {
		switch rest := s.text[s.at:]; {
		case mark == '"' && rest[0] == '\\' && len(rest) > 1, mark == '\'' && strings.HasPrefix(rest, "''"):
			s.at++
		case rest[0] == mark:
			s.at++
			return
		}
	}
	s.err = errUnusual
}

func (s *scanner) collection(tree *yaml.Node, n *node) {
	if n.flow {
		s.expect("[{")
	}
	for rest := tree.Content; len(rest) > 0 && s.err == nil; rest = rest[1:] {
		at := entry{span: span{start: s.next()}}
		switch {
		case tree.Kind == yaml.MappingNode:
			s.acceptIndicator("?")
			at.key, rest = s.scan(rest[0]), rest[1:]
			s.accept(":")
		case !n.flow:
			s.expect("-")
		}
		at.value = s.scan(rest[0])
		at.end = s.at
		if n.flow && s.accept(",") {
			at.comma = s.at - 1
		}
		n.entries = append(n.entries, at)
	}
	if n.flow {
		s.expect("]}")
	}
}
