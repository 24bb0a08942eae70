package tree

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"math/bits"
	"strings"
	"unicode/utf8"

	"leastwise/internal/load/limit"
)

// jsonScanner reads a valid JSON document several times as fast as jsonReader does, into the same nodes. It
// gives up on any fault or limit, which jsonReader then explains.
//
// Its methods take the place at which something starts, and return the place after it, or gaveUp.
type jsonScanner struct {
	text  []byte
	nodes []node
	line  int32
}

const gaveUp = -1

// scanOrDecode reads the document at r.at.
func (r *jsonReader) scanOrDecode() error {
	if r.scan() {
		return nil
	}
	return r.decode()
}

func (r *jsonReader) scan() bool {
	if !r.isAt("{") && !r.isAt("[") {
		return false
	}
	s := jsonScanner{text: r.text, nodes: r.nodes[:0], line: int32(r.line)}
	end := s.value(r.at, 1)
	if r.nodes = s.nodes; end == gaveUp {
		return false
	}
	r.at, r.line = end, int(s.line)
	if r.feed < end {
		r.feed = r.find('\n', end)
	}
	return true
}

func (s *jsonScanner) value(at, depth int) int {
	if at >= len(s.text) || len(s.nodes) > limit.ObjectValues {
		return gaveUp
	}
	switch s.text[at] {
	case '"':
		return s.quoted(at)
	case '{':
		return s.container(at, depth, Map, '}')
	case '[':
		return s.container(at, depth, List, ']')
	case 't':
		return s.word(at, Bool, "true")
	case 'f':
		return s.word(at, Bool, "false")
	case 'n':
		return s.word(at, Null, "null")
	default:
		return s.number(at)
	}
}

func (s *jsonScanner) add(kind Kind, start, end int) *node {
	s.nodes = append(s.nodes, node{})
	n := &s.nodes[len(s.nodes)-1]
	n.kind, n.line, n.start, n.end, n.next = kind, s.line, int32(start), int32(end), int32(len(s.nodes))
	return n
}

func (s *jsonScanner) container(at, depth int, kind Kind, closer byte) int {
	if depth > limit.Nesting {
		return gaveUp
	}
	index := len(s.nodes)
	s.add(kind, 0, 0)
	at, c := s.next(at + 1)
	if c == closer {
		s.nodes[index].endAt(at + 1)
		return at + 1
	}
	for {
		if kind == Map {
			if c != '"' {
				return gaveUp
			}
			if at, c = s.next(s.quoted(at)); c != ':' {
				return gaveUp
			}
			at, _ = s.next(at + 1)
		}
		at, c = s.next(s.value(at, depth+1))
		if c != ',' {
			break
		}
		at, c = s.next(at + 1)
	}
	if c != closer {
		return gaveUp
	}
	s.nodes[index].next = int32(len(s.nodes))
	s.nodes[index].endAt(at + 1)
	return at + 1
}

// next passes white space, and returns the byte after it. That is 0 after gaveUp and at the end of the text.
func (s *jsonScanner) next(at int) (int, byte) {
	for text := s.text; uint(at) < uint(len(text)); at++ {
		switch c := text[at]; c {
		case ' ', '\t', '\r':
		case '\n':
			s.line++
		default:
			return at, c
		}
	}
	return at, 0
}

// eachByte times a byte is a word with that byte in all eight places.
const eachByte = 0x0101010101010101

// unusualBytes sets the top bit of the first byte in a word that is a quote, a backslash, a control character
// or not ASCII. The bits after that one mean nothing.
func unusualBytes(word uint64) uint64 {
	quotes, backslashes := word^(eachByte*'"'), word^(eachByte*'\\')
	return (word | (word - eachByte*' ') | (quotes - eachByte) | (backslashes - eachByte)) & (eachByte * 0x80)
}

func (s *jsonScanner) quoted(at int) int {
	text, end := s.text, at+1
	for ; end+8 <= len(text); end += 8 {
		if unusual := unusualBytes(binary.LittleEndian.Uint64(text[end:])); unusual != 0 {
			end += bits.TrailingZeros64(unusual) / 8
			if text[end] != '"' {
				break
			}
			s.add(String, at+1, end)
			return end + 1
		}
	}
	return s.restOfQuoted(at+1, end)
}

// restOfQuoted goes on, a byte at a time, with the string whose text starts at start.
func (s *jsonScanner) restOfQuoted(start, at int) int {
	escaped := false
	for ; at < len(s.text) && s.text[at] >= ' '; at++ {
		switch s.text[at] {
		case '"':
			s.add(String, start, at).escaped = escaped || !utf8.Valid(s.text[start:at])
			return at + 1
		case '\\':
			if !startsWithEscape(s.text[at+1:]) {
				return gaveUp
			}
			escaped = true
			at++
		}
	}
	return gaveUp
}

// startsWithEscape reports whether a text may follow a backslash.
func startsWithEscape(text []byte) bool {
	if len(text) < len("u0000") || text[0] != 'u' {
		return len(text) > 0 && strings.IndexByte(`"\/bfnrt`, text[0]) >= 0
	}
	var code [2]byte
	_, err := hex.Decode(code[:], text[1:5])
	return err == nil
}

func (s *jsonScanner) word(at int, kind Kind, word string) int {
	end := at + len(word)
	switch {
	case end > len(s.text) || string(s.text[at:end]) != word:
		return gaveUp
	case kind == Null:
		s.add(Null, end, end)
	default:
		s.add(kind, at, end)
	}
	return end
}

func (s *jsonScanner) number(at int) int {
	end, isWhole := at, true
	for ; end < len(s.text); end++ {
		if c := s.text[end]; c < '0' || c > '9' {
			if c != '-' && c != '+' && c != '.' && c != 'e' && c != 'E' {
				break
			}
			isWhole = false
		}
	}
	if isPlain := isWhole && end > at && (s.text[at] != '0' || end == at+1); !isPlain && !json.Valid(s.text[at:end]) {
		return gaveUp
	}
	s.add(Number, at, end)
	return end
}
