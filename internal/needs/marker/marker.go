// Package marker reads and writes kubebuilder's RBAC markers. A marker is a claim about what the
// code needs, never evidence of it.
package marker

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"strconv"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

const name = "kubebuilder:rbac:"

// Marker is one +kubebuilder:rbac comment.
type Marker struct {
	diag.Position
	Rule rbac.Rule
	// Namespace is set for a marker that makes a Role rather than a ClusterRole.
	Namespace string
	// Ignored says why controller-gen passes over it, or is "".
	Ignored string
	// Malformed is why controller-gen would refuse it, or nil.
	Malformed error
}

// Scan returns the markers in a Go file, in order. Positions carry the given file name.
func Scan(file string, source []byte) []Marker {
	if !bytes.Contains(source, []byte(name)) {
		return nil
	}
	files := token.NewFileSet()
	// A file with a syntax error still has its comments, and the source analysis reports the error.
	syntax, _ := parser.ParseFile(files, file, source, parser.ParseComments|parser.SkipObjectResolution)
	var markers []Marker
	for _, group := range syntax.Comments {
		for _, comment := range group.List {
			for i, line := range strings.Split(comment.Text[2:], "\n") {
				m, ok := parseLine(strings.TrimSuffix(line, "*/"))
				if !ok {
					continue
				}
				m.Position = diag.Position{File: file, Line: files.PositionFor(comment.Pos(), false).Line + i}
				if comment.Text[1] == '*' {
					m.Ignored = "it is in a /* */ comment, and only // comments are read"
				} else if m.Ignored == "" {
					m.Ignored = misplaced(syntax, group)
				}
				markers = append(markers, m)
			}
		}
	}
	return markers
}

// misplaced follows controller-gen, which takes these markers only from comments that stand on
// their own at the top level of a file, or from the package's doc comment.
func misplaced(file *ast.File, group *ast.CommentGroup) string {
	for _, declaration := range file.Decls {
		var doc *ast.CommentGroup
		what := "a declaration"
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			doc, what = d.Doc, "func "+d.Name.Name
		case *ast.GenDecl:
			doc = d.Doc
			if len(d.Specs) == 1 {
				if spec, ok := d.Specs[0].(*ast.TypeSpec); ok {
					what = "type " + spec.Name.Name
				}
			}
		}
		switch {
		case group == doc:
			return "it is in the doc comment of " + what + "; put an empty line after the marker"
		case group.Pos() > declaration.Pos() && group.Pos() < declaration.End():
			return "it is inside " + what + "; move it to the top level of the file"
		}
	}
	return ""
}

func parseLine(line string) (Marker, bool) {
	text, hasPlus := strings.CutPrefix(strings.TrimSpace(line), "+")
	arguments, ok := strings.CutPrefix(strings.TrimSpace(text), name)
	if !ok {
		return Marker{}, false
	}
	var m Marker
	if !hasPlus || !strings.HasPrefix(text, name) {
		m.Ignored = `it does not begin with "+kubebuilder"`
	}
	m.Malformed = m.parseArguments(arguments)
	return m, true
}

const wordPattern = `"(?:[^"\\]|\\.)*"|` + "`[^`]*`"

var (
	// argument matches name=a;b or name={a,b}, up to the comma before the next one.
	argument = regexp.MustCompile(`^\s*(\w+)\s*=\s*(\{(?:` + wordPattern + `|[^}])*\}|(?:` + wordPattern + `|[^,])*)\s*(?:,|$)`)
	word     = regexp.MustCompile(wordPattern + `|[^\s,;{}]+`)
)

func (m *Marker) parseArguments(text string) error {
	var namespaces, roleNames []string
	lists := map[string]*[]string{
		"groups": &m.Rule.APIGroups, "resources": &m.Rule.Resources, "resourceNames": &m.Rule.ResourceNames,
		"verbs": &m.Rule.Verbs, "urls": &m.Rule.NonResourceURLs, "namespace": &namespaces, "roleName": &roleNames,
	}
	for strings.TrimSpace(text) != "" {
		match := argument.FindStringSubmatch(text)
		if match == nil {
			return fmt.Errorf("%q is not NAME=VALUE; separate a list's values with semicolons", strings.TrimSpace(text))
		}
		list, known := lists[match[1]]
		if !known {
			return fmt.Errorf("it has the unknown argument %q", match[1])
		}
		*list, text = words(match[2]), text[len(match[0]):]
	}
	for i, group := range m.Rule.APIGroups {
		if group == "core" {
			m.Rule.APIGroups[i] = ""
		}
	}
	m.Namespace = strings.Join(namespaces, "")
	switch {
	case len(m.Rule.Verbs) == 0:
		return errors.New("it has no verbs")
	case len(m.Rule.NonResourceURLs) == 0 && (len(m.Rule.APIGroups) == 0 || len(m.Rule.Resources) == 0):
		return errors.New("it needs groups and resources, or urls")
	}
	return nil
}

func words(value string) []string {
	found := word.FindAllString(value, -1)
	if len(found) == 0 {
		return []string{""}
	}
	for i, text := range found {
		if plain, err := strconv.Unquote(text); err == nil && text[0] != '\'' {
			found[i] = plain
		}
	}
	return found
}

var bareWord = regexp.MustCompile(`^[A-Za-z0-9*/][A-Za-z0-9*/._-]*$`)

// Format returns the comment for a rule, in a namespace or, for "", cluster-wide.
func Format(rule rbac.Rule, namespace string) string {
	var arguments []string
	add := func(argument string, values ...string) {
		quoted := make([]string, len(values))
		for i, value := range values {
			quoted[i] = value
			if !bareWord.MatchString(value) {
				quoted[i] = strconv.Quote(value)
			}
		}
		if len(values) > 0 {
			arguments = append(arguments, argument+"="+strings.Join(quoted, ";"))
		}
	}
	add("groups", rule.APIGroups...)
	if namespace != "" {
		add("namespace", namespace)
	}
	add("resources", rule.Resources...)
	add("resourceNames", rule.ResourceNames...)
	add("urls", rule.NonResourceURLs...)
	add("verbs", rule.Verbs...)
	return "// +" + name + strings.Join(arguments, ",")
}
