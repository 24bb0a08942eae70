package main

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// optionalMark ends the fact about a field that may be left out.
const optionalMark = " optional"

var (
	referenceRow  = regexp.MustCompile("(?m)^\\| (?:`(\\w+)`(\\??)|…) \\| ([^|]+) \\|")
	referenceLink = regexp.MustCompile(`\[(\w+)]\(#\w+\)`)
)

// referenceField is a row of the JSON reference. One with no name stands for a shape's fields.
type referenceField struct {
	name, jsonType string
	optional       bool
}

// referenceShapes are the tables of the JSON reference, by their headings.
type referenceShapes map[string][]referenceField

// testReference checks every JSON field, also those that no script's output has. The reference is
// generated from the code. Its headings are the names of Go types, which may change.
func (r release) testReference(t *testing.T) {
	found := referenceFacts(string(r.checkoutFile(t, "docs/reference/json.md")))
	if len(found) == 0 {
		t.Fatal("found no document in docs/reference/json.md")
	}
	if r.recording {
		r.save(t, "reference", found)
		return
	}
	for _, fields := range found {
		for _, line := range slices.Collect(maps.Keys(fields)) {
			fields[line+optionalMark] = true // A field may become required.
		}
	}
	for document, promised := range r.recorded(t, "reference") {
		keepsAll := func(fields map[string]bool) bool { return len(lostFacts(promised, fields)) == 0 }
		if renamed := found[document] == nil && slices.ContainsFunc(slices.Collect(maps.Values(found)), keepsAll); !renamed {
			r.reportLost(t, document, lostFacts(promised, found[document]))
		}
	}
}

// referenceFacts lists the path and type of each field of each document.
func referenceFacts(page string) facts {
	shapes := referenceShapes{}
	for _, section := range strings.Split(page, "\n### ")[1:] {
		heading, table, _ := strings.Cut(section, "\n")
		for _, row := range referenceRow.FindAllStringSubmatch(table, -1) {
			shapes[heading] = append(shapes[heading], referenceField{row[1], row[3], row[2] != ""})
		}
	}
	found := facts{}
	documents, _, _ := strings.Cut(page, "\n## Shapes\n")
	for heading := range shapes {
		if heading != "Header" && strings.Contains(documents, "\n### "+heading+"\n") {
			shapes.walk("", []string{heading}, func(line string) { found.add(heading, line) })
		}
	}
	return found
}

// walk visits the fields of the last shape in within, and stops where a shape contains itself.
func (s referenceShapes) walk(path string, within []string, visit func(line string)) {
	for _, field := range s[within[len(within)-1]] {
		inner := path
		if field.name != "" {
			visit(field.fact(path))
			inner = childPath(path, field.name) + strings.Repeat("[]", strings.Count(field.jsonType, " of "))
		}
		if link := referenceLink.FindStringSubmatch(field.jsonType); link != nil && !slices.Contains(within, link[1]) {
			s.walk(inner, append(slices.Clone(within), link[1]), visit)
		}
	}
}

// fact leaves out the names of shapes, which are in no output.
func (f referenceField) fact(parent string) string {
	line := childPath(parent, f.name) + " " + referenceLink.ReplaceAllString(f.jsonType, "object")
	if f.optional {
		return line + optionalMark
	}
	return line
}
