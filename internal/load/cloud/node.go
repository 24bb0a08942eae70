package cloud

import (
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/load/tree"
)

// node is a value in an export. A field of the wrong type is an error, since passing over it would hide a grant.
type node struct {
	tree.Value
	file string
	// err keeps the first error.
	err *error
}

func (n node) child(value tree.Value) node { return node{value, n.file, n.err} }

func (n node) get(path ...string) node { return n.child(n.Get(path...)) }

func (n node) has(path ...string) bool { return n.Get(path...).Kind() != tree.Null }

func (n node) at() diag.Position { return diag.Position{File: n.file, Line: n.Line()} }

func (n node) fail(format string, args ...any) {
	if *n.err == nil {
		*n.err = diag.Errorf(n.at(), format, args...).WithRemedy(whatToExport)
	}
}

// text returns "" for a field that is absent.
func (n node) text(key string) string {
	value := n.get(key)
	if value.Kind() >= tree.List {
		value.fail("%s must be text", key)
	}
	return value.Text()
}

func (n node) required(key string) string {
	text := n.text(key)
	if text == "" {
		n.fail("%s is missing", key)
	}
	return text
}

func (n node) list(key string) (items []node) {
	value := n.get(key)
	if value.Kind() != tree.List && value.Kind() != tree.Null {
		value.fail("%s must be a list", key)
	}
	for item := range value.Items() {
		items = append(items, n.child(item))
	}
	return items
}

// words returns a list of texts, each with its place.
func (n node) words(key string) []placed {
	return lists.Map(n.list(key), func(item node) placed {
		if item.Kind() >= tree.List || item.Text() == "" {
			item.fail("each item of %s must be text", key)
		}
		return placed{item.Text(), item.at()}
	})
}

func (n node) texts(key string) []string {
	return lists.Map(n.words(key), func(word placed) string { return word.text })
}

// refuseRepeatedKeys notices YAML documents that were joined with no line between them.
func (n node) refuseRepeatedKeys() {
	seen := map[string]bool{}
	for key := range n.Fields() {
		if seen[key.Text()] && !key.Merged() {
			n.child(key).fail(`a second %s hides the first; put a line of "---" between two exports`, key.Text())
		}
		seen[key.Text()] = true
	}
}

// placed is a text with the place where it is written.
type placed struct {
	text string
	at   diag.Position
}
