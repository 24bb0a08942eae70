// Package tree parses JSON and YAML into one kind of read-only tree whose values know their line.
//
// A tree is a flat array that the next parse reuses, and text is copied only when it is asked for,
// so the many fields that nobody reads cost no allocation. Errors are *diag.Error with a line and
// no file.
package tree

import (
	"encoding/json"
	"iter"
	"strconv"
)

// Kind is a value's JSON type.
type Kind uint8

// The kinds. A value that is absent is Null.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Map
)

func (k Kind) String() string {
	return [...]string{"null", "a boolean", "a number", "a string", "a list", "a map"}[k]
}

// node is followed by its descendants. A map's children are key, value, key, value.
type node struct {
	kind       Kind
	escaped    bool // a JSON string whose text holds backslashes
	merged     bool // a key that a YAML merge brought in
	line       int32
	start, end int32 // a scalar's place in Parser.text; in JSON, other values have the empty place at their end
	next       int32 // the first node that is not a descendant
}

func (n *node) endAt(at int) { n.start, n.end = int32(at), int32(at) }

// Parser holds one document at a time. Its zero value is ready, and it is not safe for concurrent use.
type Parser struct {
	nodes  []node
	text   []byte
	isJSON bool
	// scalars is the text of a YAML document's scalars, kept for its capacity.
	scalars []byte
	recent  interner
}

// add appends a node that has no descendants yet.
func (p *Parser) add(kind Kind, line, start, end int) int {
	index := len(p.nodes)
	p.nodes = append(p.nodes, node{kind: kind, line: int32(line), start: int32(start), end: int32(end), next: int32(index + 1)})
	return index
}

// finish makes every node since index a descendant of it.
func (p *Parser) finish(index int) { p.nodes[index].next = int32(len(p.nodes)) }

// Value is a value in the Parser's current document. The zero Value is absent. Asking a value for
// what its kind does not have gives nothing.
type Value struct {
	p     *Parser
	index int32
}

// Kind returns the value's type.
func (v Value) Kind() Kind {
	if v.p == nil {
		return Null
	}
	return v.p.nodes[v.index].kind
}

// Line returns the line that the value starts on, or 0 if it is absent.
func (v Value) Line() int {
	if v.p == nil {
		return 0
	}
	return int(v.p.nodes[v.index].line)
}

// Merged reports whether a key came from a YAML merge, where repeating a key is no mistake.
func (v Value) Merged() bool { return v.p != nil && v.p.nodes[v.index].merged }

// Bytes returns a scalar as it is written, without quotes or escapes. It is valid as long as v is.
func (v Value) Bytes() []byte {
	if v.p == nil {
		return nil
	}
	n := &v.p.nodes[v.index]
	if n.escaped {
		return unescape(v.p.text[n.start-1 : n.end+1])
	}
	return v.p.text[n.start:n.end]
}

// Size returns at least the length of Bytes, without the cost of decoding escapes.
func (v Value) Size() int {
	if v.p == nil {
		return 0
	}
	return int(v.p.nodes[v.index].end - v.p.nodes[v.index].start)
}

func unescape(quoted []byte) []byte {
	var text string
	_ = json.Unmarshal(quoted, &text) // The parser has checked it.
	return []byte(text)
}

// Text returns Bytes as a string that outlives the document.
func (v Value) Text() string {
	if text := v.Bytes(); len(text) > 0 {
		return v.p.recent.text(text)
	}
	return ""
}

// Is reports whether the value is a scalar with this text.
func (v Value) Is(text string) bool { return string(v.Bytes()) == text }

// IsTrue reports whether the value is the boolean true.
func (v Value) IsTrue() bool { return v.Kind() == Bool && yamlBooleans[string(v.Bytes())] }

// Fields yields a map's keys and values in order, repeated keys included.
func (v Value) Fields() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		if v.Kind() != Map {
			return
		}
		nodes := v.p.nodes
		for key := v.index + 1; key < nodes[v.index].next; key = nodes[key+1].next {
			if !yield(Value{v.p, key}, Value{v.p, key + 1}) {
				return
			}
		}
	}
}

// IsJSON reports whether the value is present, and was read as JSON.
func (v Value) IsJSON() bool { return v.p != nil && v.p.isJSON }

// FieldSource returns the text of a map's field, given a key that IsJSON. Fields with the same text are equal. The text
// lacks the first quote, and the last one of a string.
func (v Value) FieldSource() []byte {
	return v.p.text[v.p.nodes[v.index].start:v.p.nodes[v.index+1].end]
}

// Items yields a list's elements.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.Kind() != List {
			return
		}
		nodes := v.p.nodes
		for item := v.index + 1; item < nodes[v.index].next; item = nodes[item].next {
			if !yield(Value{v.p, item}) {
				return
			}
		}
	}
}

// Len returns the number of a list's elements.
func (v Value) Len() int {
	count := 0
	for range v.Items() {
		count++
	}
	return count
}

// Get follows keys through maps. Of a repeated key the last counts, as for kubectl.
func (v Value) Get(path ...string) Value {
	for _, name := range path {
		if v.Kind() != Map {
			return Value{}
		}
		v = v.field(name)
	}
	return v
}

// field is where decoding spends its time, so it compares lengths before it touches any text.
func (v Value) field(name string) (found Value) {
	nodes, text := v.p.nodes[:v.p.nodes[v.index].next], v.p.text
	for key := v.index + 1; int(key) < len(nodes); key = nodes[key+1].next {
		n := &nodes[key]
		if n.escaped && (Value{v.p, key}).Is(name) || int(n.end-n.start) == len(name) && !n.escaped && string(text[n.start:n.end]) == name {
			found = Value{v.p, key + 1}
		}
	}
	return found
}

// Strings returns the Text of a list's elements. A lone scalar is taken as a list of one. Equal lists may
// share their memory, so the caller must not change the result.
func (v Value) Strings() []string {
	if kind := v.Kind(); kind != Null && kind < List {
		return []string{v.Text()}
	}
	texts, hash := make([]string, 0, 16), uint32(0)
	for item := range v.Items() {
		texts, hash = append(texts, item.Text()), 31*hash+quickHash(item.Bytes())
	}
	if len(texts) == 0 {
		return nil
	}
	return v.p.recent.list(texts, hash)
}

// StringMap returns the Text of a map's keys and values, or nil if it has none. Equal maps may be one, so the caller
// must not change the result.
func (v Value) StringMap() map[string]string {
	pairs, hash := make([]string, 0, 32), uint32(0)
	for key, value := range v.Fields() {
		pairs, hash = append(pairs, key.Text(), value.Text()), 31*hash+quickHash(value.Bytes())
	}
	if len(pairs) == 0 {
		return nil
	}
	return v.p.recent.dictionary(pairs, hash)
}

// Any returns the value as encoding/json would decode it.
func (v Value) Any() any {
	switch v.Kind() {
	case Bool:
		return v.IsTrue()
	case Number:
		if number, err := strconv.ParseFloat(string(v.Bytes()), 64); err == nil {
			return number
		}
		return v.Text()
	case String:
		return v.Text()
	case List:
		items := make([]any, 0, v.Len())
		for item := range v.Items() {
			items = append(items, item.Any())
		}
		return items
	case Map:
		fields := map[string]any{}
		for key, value := range v.Fields() {
			fields[key.Text()] = value.Any()
		}
		return fields
	default:
		return nil
	}
}
