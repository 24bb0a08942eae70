package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"leastwise/internal/diag"
	"leastwise/internal/diag/redact"
)

// mostValues bounds the values and permissions that a file may expand to, which aliases and long
// lists multiply.
const mostValues = 2_000_000

// reader walks a YAML tree and keeps the first error, with its line. After that it returns zero values.
type reader struct {
	file   string
	err    *diag.Error
	budget int
}

func newReader(file string) *reader { return &reader{file: file, budget: mostValues} }

func (r *reader) at(node *yaml.Node) diag.Position {
	return diag.Position{File: r.file, Line: node.Line}
}

// failure is an error that the reader has noted, to which a remedy can be added.
type failure struct{ err *diag.Error }

func (f failure) advise(format string, args ...any) { f.err.Remedy = fmt.Sprintf(format, args...) }

func (r *reader) fail(node *yaml.Node, format string, args ...any) failure {
	err := diag.Errorf(r.at(node), format, args...)
	if r.err == nil {
		r.err = err
	}
	return failure{err}
}

// spend reports whether reading may go on.
func (r *reader) spend(node *yaml.Node, values int) bool {
	r.budget -= values
	if r.budget < 0 {
		r.fail(node, "the configuration expands to more than %d values", mostValues)
	}
	return r.err == nil
}

var yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// document returns the text's only document that is not empty.
func (r *reader) document(text []byte) *yaml.Node {
	root := &yaml.Node{}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); r.err == nil; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root
		case err != nil:
			if match := yamlError.FindStringSubmatch(err.Error()); match != nil {
				document.Line, _ = strconv.Atoi(match[1]) // With no number, there is no line.
			}
			r.fail(&document, "the configuration is not YAML: %s", redact.Text(yamlError.ReplaceAllString(err.Error(), "")))
		case isNull(document.Content[0]):
		case root.Kind != 0:
			r.fail(document.Content[0], "the configuration has a second document").advise("put everything in one YAML document")
		default:
			root = document.Content[0]
		}
	}
	return root
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

func unaliased(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func hasKey(node *yaml.Node, key string) bool {
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if node.Content[i].Value == key {
			return true
		}
	}
	return false
}

// fields holds what to do with the value of each key.
type fields map[string]func(*yaml.Node)

// fields reads a mapping. A key with no value counts as absent.
func (r *reader) fields(node *yaml.Node, what string, known fields, required ...string) {
	keys := slices.Sorted(maps.Keys(known))
	if node.Kind != yaml.MappingNode {
		r.fail(node, "%s must be a mapping", what).advise("its keys are %s", strings.Join(keys, ", "))
	}
	hasValue := map[string]bool{}
	for i := 0; i+1 < len(node.Content) && r.spend(node, 1); i += 2 {
		key, value := node.Content[i], unaliased(node.Content[i+1])
		_, repeated := hasValue[key.Value]
		switch read, ok := known[key.Value]; {
		case !ok:
			unknown := r.fail(key, "unknown key %q in %s", key.Value, what)
			if near := diag.Closest(key.Value, slices.Values(keys)); near != "" {
				unknown.advise("did you mean %s?", near)
			} else {
				unknown.advise("the keys are %s", strings.Join(keys, ", "))
			}
		case repeated:
			r.fail(key, "the key %q is in %s twice", key.Value, what)
		case !isNull(value):
			read(value)
		}
		hasValue[key.Value] = !isNull(value)
	}
	for _, key := range required {
		if !hasValue[key] {
			r.fail(node, "%s has no %s", what, key)
		}
	}
}

// each reads a list. A single value is read as a list of one.
func each[T any](r *reader, node *yaml.Node, read func(*yaml.Node) T) []T {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	var values []T
	for _, item := range items {
		if r.spend(item, 1) {
			values = append(values, read(unaliased(item)))
		}
	}
	return values
}

// text reads a scalar as written, so that 1.30 is not the number 1.3.
func (r *reader) text(node *yaml.Node) string {
	if node.Kind != yaml.ScalarNode || isNull(node) {
		r.fail(node, "expected a single value here")
		return ""
	}
	return node.Value
}

// word is text that may not be empty.
func (r *reader) word(node *yaml.Node) string {
	word := r.text(node)
	if strings.TrimSpace(word) == "" {
		r.fail(node, "this value is empty")
	}
	return word
}

func (r *reader) path(node *yaml.Node) string {
	path := filepath.FromSlash(r.word(node))
	if path == "-" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(r.file), path)
}

// parsed reads a scalar with a parser whose errors are fit for users.
func parsed[T any](r *reader, node *yaml.Node, parse func(string) (T, error)) T {
	value, err := parse(r.text(node))
	if err != nil {
		r.fail(node, "%w", err)
	}
	return value
}
