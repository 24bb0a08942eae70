package tree

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"leastwise/internal/diag"
	"leastwise/internal/diag/redact"
	"leastwise/internal/load/limit"
)

// ErrUnrendered is the cause of an error about a template's placeholder.
var ErrUnrendered = errors.New("this is an unrendered template, not a manifest")

// ErrInvalidYAML is in the chain of an error about YAML syntax.
var ErrInvalidYAML = errors.New("invalid YAML")

// Unrendered is the error for a placeholder at a line.
func Unrendered(line int) *diag.Error {
	return diag.Errorf(diag.Position{Line: line}, "%w", ErrUnrendered).
		WithRemedy("give -f the chart's folder, the one with Chart.yaml, or render the template first")
}

func invalidYAML(line int, cause string) *diag.Error {
	return diag.Errorf(diag.Position{Line: line}, "%w: %s", ErrInvalidYAML, cause)
}

// explainYAML gives one of the YAML library's errors its true line and, where it can, its cause.
func explainYAML(err error, text []byte, firstLine int) error {
	cause := yamlCause(err)
	lines := slices.Collect(bytes.Lines(text))
	index := failingLine(text, lines, err)
	line, culprit := firstLine+index, lines[index]
	indent := culprit[:len(culprit)-len(bytes.TrimLeft(culprit, " \t"))]
	if isTooDeep(err) {
		return limit.TooDeep(line)
	}
	if conflict := slices.IndexFunc(lines, func(l []byte) bool { return bytes.HasPrefix(l, []byte("<<<<<<< ")) }); conflict >= 0 {
		return invalidYAML(firstLine+conflict, "a merge conflict is unresolved")
	}
	if placeholder := firstPlaceholder(lines[:index+1]); placeholder >= 0 {
		return Unrendered(firstLine + placeholder)
	}
	invalid := invalidYAML(line, cause)
	switch {
	case bytes.ContainsRune(indent, '\t'):
		return invalidYAML(line, "a tab is used to indent").WithRemedy("YAML indents with spaces only")
	case bytes.HasPrefix(culprit, []byte("```")):
		return invalid.WithRemedy("remove the Markdown fence")
	case bytes.HasPrefix(bytes.TrimSpace(text), []byte("//")):
		return invalidYAML(firstLine, `neither JSON nor YAML has "//" comments`)
	case bytes.ContainsRune(bytes.Join(lines[max(index-1, 0):index+1], nil), '\u00A0'):
		return invalid.WithRemedy("replace the no-break spaces on this line or the one before with plain ones")
	case strings.HasPrefix(cause, "unknown anchor"):
		return invalid.WithRemedy("an alias needs its anchor earlier in the same document, and in a very large List in the same item")
	case regexp.MustCompile(`[-:,\[]\s*\*\s*($|[,\]/])`).Match(culprit):
		return invalid.WithRemedy(`put the wildcard in quotes: "*"`)
	}
	return invalid
}

// explainTooLarge names the nesting limit if the start of a text with too many values is past that.
func explainTooLarge(text []byte, firstLine int) error {
	start := text[:limit.MiB/4]
	if err := yaml.Unmarshal(start, new(yaml.Node)); err != nil && isTooDeep(err) {
		return explainYAML(err, start, firstLine)
	}
	return limit.ObjectSize(firstLine)
}

func isTooDeep(err error) bool { return strings.Contains(err.Error(), "exceeded max depth") }

func yamlCause(err error) string {
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.HasPrefix(cause, "line ") {
		_, cause, _ = strings.Cut(cause, ": ")
	}
	return redact.Text(cause)
}

// failingLine returns the index of the line that brings the error about. The library names the
// line where the enclosing block starts, or none, so this finds the shortest run of lines that
// fails in the same way. In a large text it settles for how far the library had read.
func failingLine(text []byte, lines [][]byte, failure error) int {
	const mostBytesToSearch = limit.MiB / 4
	// parse returns how many lines it took to fail, and how.
	parse := func(lines [][]byte) (int, error) {
		r := &lineReader{lines: lines}
		for decoder := yaml.NewDecoder(r); ; {
			if err := decoder.Decode(new(yaml.Node)); err != nil {
				return r.started, err
			}
		}
	}
	read, _ := parse(lines)
	if len(text) > mostBytesToSearch {
		return read - 1
	}
	return sort.Search(read-1, func(i int) bool {
		_, err := parse(lines[:i+1])
		return err.Error() == failure.Error()
	})
}

// lineReader gives no more than a line at a time.
type lineReader struct {
	lines   [][]byte
	started int
	rest    []byte
}

func (r *lineReader) Read(p []byte) (int, error) {
	if len(r.rest) == 0 {
		if r.started == len(r.lines) {
			return 0, io.EOF
		}
		r.rest = r.lines[r.started]
		r.started++
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

// firstPlaceholder finds a line where "{{" or "{%" starts the line or a value. The text of a block
// scalar, such as an alert's message, may hold them innocently.
func firstPlaceholder(lines [][]byte) int {
	placeholder := regexp.MustCompile(`^\s*(- +)*([^\s#'"]+: +\[?)?\{[{%]`)
	blockScalar := regexp.MustCompile(`[:-] +[|>][-+\d]*\s*$`)
	blockIndent := -1
	for i, line := range lines {
		content := bytes.TrimLeft(line, " \r\n")
		indent := len(line) - len(content)
		switch {
		case len(content) == 0, blockIndent >= 0 && indent > blockIndent:
		case placeholder.Match(line):
			return i
		case blockScalar.Match(line):
			blockIndent = indent
		default:
			blockIndent = -1
		}
	}
	return -1
}
