package edit

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// A style is how a file writes things, so that what is added looks like what is there.
type style struct {
	isJSON bool
	// step is one level of indentation, and dashIndent that of a block sequence under its key.
	step, dashIndent string
	// inlineRules and inlineLists write a rule, or each of its lists, in flow style on one line.
	inlineRules, inlineLists bool
	// mark is the quotation mark around strings that need none, or 0.
	mark byte
	// keys is the order of a rule's fields.
	keys []string
}

// ruleFields are a rule's keys in the order that kubectl and controller-gen write them.
var ruleFields = []string{"apiGroups", "nonResourceURLs", "resourceNames", "resources", "verbs"}

func ruleLists(rule *rbac.Rule) map[string]*[]string {
	return map[string]*[]string{
		"apiGroups": &rule.APIGroups, "nonResourceURLs": &rule.NonResourceURLs, "resourceNames": &rule.ResourceNames,
		"resources": &rule.Resources, "verbs": &rule.Verbs,
	}
}

func readRule(at place) (rule rbac.Rule) {
	for key, list := range ruleLists(&rule) {
		*list = at.get(key).texts()
	}
	return rule
}

func plainStyle() style { return style{step: "  ", keys: ruleFields} }

// like adopts the layout of an object or a rule in the text.
func (s style) like(text string, model place) style {
	if !model.is(yaml.MappingNode) {
		return s
	}
	for _, field := range model.entries {
		if len(field.value.entries) == 0 || !startsLine(text, field.value.entries[0].start) {
			continue
		}
		inner := indentation(text, field.value.entries[0].start)
		deeper := inner[min(column(text, field.start), len(inner)):]
		if field.value.kind == yaml.SequenceNode && !field.value.flow {
			s.dashIndent = deeper
		} else if deeper != "" && field.value.flow == s.isJSON {
			s.step = deeper
		}
	}
	return s
}

// likeRule also adopts the rule's quoting, flow style and order of keys.
func (s style) likeRule(text string, model place) style {
	verbs := model.get("verbs")
	if !verbs.is(yaml.SequenceNode) {
		return s
	}
	s = s.like(text, model).likeList(verbs)
	s.inlineRules = model.flow && (!s.isJSON || isOneLine(text, model.span))
	s.inlineLists = verbs.flow && (!s.isJSON || isOneLine(text, verbs.span))
	s.keys = nil
	for _, field := range model.entries {
		if slices.Contains(ruleFields, field.key.value) && !slices.Contains(s.keys, field.key.value) {
			s.keys = append(s.keys, field.key.value)
		}
	}
	for _, key := range slices.Backward(ruleFields) {
		if !slices.Contains(s.keys, key) {
			s.keys = slices.Insert(s.keys, max(slices.Index(s.keys, "verbs"), 0), key)
		}
	}
	return s
}

// likeList adopts the quoting of a list's strings. Those that must be quoted tell little, except
// that people who write in flow style mostly quote everything.
func (s style) likeList(list place) style {
	for _, item := range list.items() {
		if item.literal == "" || !isPlain(item.value) && !list.flow {
			continue
		}
		s.mark = item.literal[0]
		if s.mark != '"' && s.mark != '\'' {
			s.mark = 0
			break
		}
	}
	return s
}

var (
	plainPattern  = regexp.MustCompile(`^[A-Za-z/]([\w./:@-]*[\w/])?$`)
	reservedWords = []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
)

// isPlain reports whether every YAML parser reads the text, unquoted, as that string.
func isPlain(text string) bool {
	return plainPattern.MatchString(text) && !slices.Contains(reservedWords, strings.ToLower(text))
}

// quote writes a string with the mark if it can, and unquoted for the mark 0 if that is safe.
func quote(text string, mark byte) string {
	switch {
	case mark == 0 && isPlain(text):
		return text
	case (mark == '\'' || mark == 0 && text == rbac.Wildcard) && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }):
		return `"` + text + `"`
	}
	var quoted bytes.Buffer
	out := diag.InertJSON(&quoted)
	if mark != '"' {
		out = diag.InertYAML(&quoted)
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string and a buffer cannot fail.
	return strings.TrimSuffix(quoted.String(), "\n")
}

func (s style) scalar(text string) *node {
	if s.isJSON {
		s.mark = '"'
	}
	return &node{kind: yaml.ScalarNode, value: text, literal: quote(text, s.mark)}
}

func sequence(items ...*node) *node {
	n := &node{kind: yaml.SequenceNode}
	for _, item := range items {
		n.entries = append(n.entries, entry{value: item})
	}
	return n
}

func mapping() *node { return &node{kind: yaml.MappingNode} }

// key is scalar with no quotation marks to spare, as keys and names are written everywhere.
func (s style) key(text string) *node {
	s.mark = 0
	return s.scalar(text)
}

// set adds a field to a mapping that is being built.
func (s style) set(n *node, key string, value *node) {
	n.entries = append(n.entries, entry{key: s.key(key), value: value})
}

// fields builds a mapping from keys and values in turn, leaving out the empty values.
func (s style) fields(pairs ...string) *node {
	n := mapping()
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			s.set(n, pair[0], s.key(pair[1]))
		}
	}
	return n
}

func (s style) list(values []string) *node {
	n := sequence()
	n.flow = s.inlineLists
	for _, value := range values {
		n.entries = append(n.entries, entry{value: s.scalar(value)})
	}
	return n
}

func (s style) rule(rule rbac.Rule) *node {
	n, lists := mapping(), ruleLists(&rule)
	n.flow = s.inlineRules
	for _, key := range s.keys {
		if values := *lists[key]; len(values) > 0 {
			s.set(n, key, s.list(values))
		}
	}
	return n
}

func (n *node) resolved() *node {
	if n.kind == yaml.AliasNode {
		return n.target
	}
	return n
}

func (n *node) isInline() bool { return n.flow || len(n.entries) == 0 }

func (n *node) brackets() (opening, closing string) {
	if n.kind == yaml.MappingNode {
		return "{", "}"
	}
	return "[", "]"
}

// inline writes a value on one line, with its aliases expanded.
func inline(n *node) string {
	if n = n.resolved(); n.kind == yaml.ScalarNode {
		return n.literal
	}
	parts := make([]string, len(n.entries))
	for i, at := range n.entries {
		parts[i] = inline(at.value)
		if at.key != nil {
			parts[i] = inline(at.key) + ": " + parts[i]
		}
	}
	opening, closing := n.brackets()
	return opening + strings.Join(parts, ", ") + closing
}

// write lays a value out in lines that end in "\n" alone, as if it started in the first column.
func (s style) write(n *node) string {
	if n = n.resolved(); n.isInline() {
		return inline(n)
	}
	lines := make([]string, len(n.entries))
	for i, at := range n.entries {
		switch {
		case at.key != nil:
			lines[i] = inline(at.key) + ":" + s.afterKey(at.value)
		case s.isJSON:
			lines[i] = s.write(at.value)
		default:
			lines[i] = "- " + indentAfterFirst(s.write(at.value), "  ")
		}
	}
	if !s.isJSON {
		return strings.Join(lines, "\n")
	}
	opening, closing := n.brackets()
	return opening + indentAfterFirst("\n"+strings.Join(lines, ",\n"), s.step) + "\n" + closing
}

// afterKey writes a value as it follows a key's colon.
func (s style) afterKey(n *node) string {
	switch n = n.resolved(); {
	case s.isJSON || n.isInline():
		return " " + s.write(n)
	case n.kind == yaml.SequenceNode:
		return indentAfterFirst("\n"+s.write(n), s.dashIndent)
	default:
		return indentAfterFirst("\n"+s.write(n), s.step)
	}
}

// writeIn writes a value for a place in a collection. In YAML, only flow style fits in flow style.
func (s style) writeIn(text string, parent, n *node) string {
	if parent.flow && (!s.isJSON || parent.isOnOneLine(text)) {
		return inline(n)
	}
	return s.write(n)
}
