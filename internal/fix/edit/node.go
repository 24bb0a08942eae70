package edit

import (
	"iter"

	"go.yaml.in/yaml/v3"
)

// span is a range of bytes in a text.
type span struct{ start, end int }

func (s span) contains(other span) bool { return s.start <= other.start && other.end <= s.end }

// A node is a YAML or JSON value that knows which bytes it is written in. Its span starts at its
// anchor or tag, if it has one.
type node struct {
	span
	kind yaml.Kind
	flow bool
	// isOnOneLine keeps its answer here.
	knowsLines, hasLines bool
	// value is a scalar's text, and literal a way to write that scalar on one line in any context.
	value, literal string
	// open is where "[]" would go if a block sequence lost all its entries.
	open    int
	entries []entry
	// target is the value that an alias refers to.
	target *node
}

func (n *node) isOnOneLine(text string) bool {
	if !n.knowsLines {
		n.knowsLines, n.hasLines = true, !isOneLine(text, n.span)
	}
	return !n.hasLines
}

// An entry is an element of a sequence, from its dash, or a key with its value.
type entry struct {
	span
	key, value *node
	// comma is the offset of the comma that follows in a flow collection, or 0.
	comma int
}

// A place is a node as reached from its document's root. The zero place is an absent value.
type place struct {
	*node
	// through is the first alias on the way, which must be expanded before anything here changes.
	through *node
}

func (p place) enter(child *node) place {
	if child.kind != yaml.AliasNode {
		return place{child, p.through}
	}
	if p.through == nil {
		p.through = child
	}
	return place{child.target, p.through}
}

func (p place) is(kind yaml.Kind) bool { return p.node != nil && p.kind == kind }

// items yields the elements of a sequence, and nothing for any other value.
func (p place) items() iter.Seq2[int, place] {
	return func(yield func(int, place) bool) {
		if !p.is(yaml.SequenceNode) {
			return
		}
		for i, item := range p.entries {
			if !yield(i, p.enter(item.value)) {
				return
			}
		}
	}
}

// find returns the mapping that holds a key, which may be one merged in with "<<", and the entry's index.
func (p place) find(key string) (holder place, index int) {
	if !p.is(yaml.MappingNode) {
		return place{}, 0
	}
	for i, field := range p.entries {
		if p.enter(field.key).text() == key {
			holder, index = p, i
		}
	}
	for _, field := range p.entries {
		if holder.node != nil || field.key.literal != "<<" {
			continue
		}
		merged := p.enter(field.value)
		holder, index = merged.find(key)
		for _, one := range merged.items() {
			if holder.node == nil {
				holder, index = one.find(key)
			}
		}
	}
	return holder, index
}

func (p place) get(path ...string) place {
	for _, key := range path {
		holder, index := p.find(key)
		if holder.node == nil {
			return place{}
		}
		p = holder.enter(holder.entries[index].value)
	}
	return p
}

func (p place) text() string {
	if p.node == nil {
		return ""
	}
	return p.value
}

func (p place) texts() []string {
	var texts []string
	for _, item := range p.items() {
		texts = append(texts, item.text())
	}
	return texts
}

// walk visits every value as written, with the collection and the entry that hold it.
func (n *node) walk(visit func(parent *node, at entry, child *node)) {
	for _, at := range n.entries {
		for _, child := range []*node{at.key, at.value} {
			if child != nil {
				visit(n, at, child)
				child.walk(visit)
			}
		}
	}
}
