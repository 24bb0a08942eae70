package tree

import (
	"bytes"
	"errors"
	"io"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"leastwise/internal/diag"
	"leastwise/internal/load/limit"
)

const (
	// byteOrderMark turns up between documents when files are joined with cat.
	byteOrderMark = "\uFEFF"
	jsonSpace     = " \t\r\n"
)

// JSON calls visit with each document of a JSON stream that starts on the given line. A Value is
// valid until visit returns.
func (p *Parser) JSON(text []byte, line int, visit func(Value) error) error {
	return p.readJSON(text, line, visit, (*jsonReader).scanOrDecode)
}

func (p *Parser) readJSON(text []byte, line int, visit func(Value) error, read func(*jsonReader) error) error {
	p.text, p.isJSON = text, true
	r := jsonReader{Parser: p, line: line}
	r.feed = r.find('\n', 0)
	for r.pass(jsonSpace + byteOrderMark); r.at < len(text); r.pass(jsonSpace + byteOrderMark) {
		if err := read(&r); err != nil {
			return err
		}
		if err := visit(Value{p, 0}); err != nil {
			return err
		}
	}
	return nil
}

// jsonReader turns jsontext's tokens into nodes, and its offsets into lines.
type jsonReader struct {
	*Parser
	decoder jsontext.Decoder
	// start is where the document starts. The last token ends at at, on line.
	start, at, line int
	// feed is where the next line feed is, so that no token has to be searched.
	feed int
}

// find returns where c next is, or the end of the text.
func (r *jsonReader) find(c byte, from int) int {
	if i := bytes.IndexByte(r.text[from:], c); i >= 0 {
		return from + i
	}
	return len(r.text)
}

func (r *jsonReader) moveTo(at int) {
	for r.at = at; r.feed < at; r.feed = r.find('\n', r.feed+1) {
		r.line++
	}
}

func (r *jsonReader) pass(characters string) {
	r.moveTo(len(r.text) - len(bytes.TrimLeft(r.text[r.at:], characters)))
}

func (r *jsonReader) decode() error {
	r.nodes, r.start = r.nodes[:0], r.at
	// The decoder reads a bytes.Buffer in place.
	r.decoder.Reset(bytes.NewBuffer(r.text[r.at:]), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	open := make([]int, 0, 16)
	for {
		kind, start, err := r.token()
		switch {
		case err != nil:
			return r.explain(err)
		case kind == '}' || kind == ']':
			r.finish(open[len(open)-1])
			r.nodes[open[len(open)-1]].endAt(r.at)
			open = open[:len(open)-1]
		case len(r.nodes) > limit.ObjectValues:
			return limit.ObjectSize(int(r.nodes[0].line))
		case kind == '{':
			open = append(open, r.add(Map, r.line, 0, 0))
		case kind == '[':
			open = append(open, r.add(List, r.line, 0, 0))
		default:
			r.addScalar(kind, start)
		}
		if len(open) == 0 {
			return nil
		}
		if len(open) > limit.Nesting {
			return limit.TooDeep(r.line)
		}
	}
}

// token moves past the next token. If that is a scalar, it also returns where it starts.
func (r *jsonReader) token() (kind jsontext.Kind, start int, err error) {
	var scalar jsontext.Value
	switch kind = r.decoder.PeekKind(); kind {
	case '{', '}', '[', ']':
		_, err = r.decoder.ReadToken()
	default:
		scalar, err = r.decoder.ReadValue()
	}
	r.moveTo(r.start + int(r.decoder.InputOffset()))
	return kind, r.at - len(scalar), err
}

func (r *jsonReader) addScalar(kind jsontext.Kind, start int) {
	switch kind {
	case '"':
		// Unescaping also mends invalid UTF-8.
		escaped := bytes.IndexByte(r.text[start:r.at], '\\') >= 0 || !utf8.Valid(r.text[start:r.at])
		r.nodes[r.add(String, r.line, start+1, r.at-1)].escaped = escaped
	case 't', 'f':
		r.add(Bool, r.line, start, r.at)
	case 'n':
		r.add(Null, r.line, r.at, r.at)
	default:
		r.add(Number, r.line, start, r.at)
	}
}

// explain says what should have followed the last token. The library's own words change between
// its versions, and it blames a comma for a fault on the line after it.
func (r *jsonReader) explain(err error) error {
	within, tokens := r.decoder.StackIndex(r.decoder.StackDepth())
	wantsKey := within == '{' && tokens%2 == 0
	r.pass(jsonSpace)
	if tokens > 0 {
		separator, what := ":", "':'"
		if wantsKey {
			separator, what = ",", "',' or '}'"
		} else if within == '[' {
			separator, what = ",", "',' or ']'"
		}
		if !r.isAt(separator) {
			return r.expected(what)
		}
		r.moveTo(r.at + 1)
		r.pass(jsonSpace)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && r.isAt(`"`) {
		r.moveTo(r.start + int(syntax.ByteOffset))
		if r.isAt(`\`) {
			r.moveTo(r.at + 1)
			return r.expected(`an escape after '\'`)
		}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			r.moveTo(len(r.text)) // It may end within a character.
		}
		return r.expected(`a closing '"'`)
	}
	if wantsKey {
		return r.expected("a key in double quotes")
	}
	return r.expected("a value")
}

func (r *jsonReader) isAt(text string) bool { return bytes.HasPrefix(r.text[r.at:], []byte(text)) }

func (r *jsonReader) expected(what string) error {
	at := diag.Position{Line: r.line}
	if r.at >= len(r.text) {
		return diag.Errorf(at, "invalid JSON: the text ends where %s should be", what).
			WithRemedy("the file may have been cut short; write it again")
	}
	found, _ := utf8.DecodeRune(r.text[r.at:])
	if unicode.IsLetter(found) || unicode.IsDigit(found) { // It may be part of a password.
		return diag.Errorf(at, "invalid JSON: found other text where %s should be", what)
	}
	return diag.Errorf(at, "invalid JSON: found %q where %s should be", found, what)
}
