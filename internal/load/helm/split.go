package helm

import (
	"bytes"
	"regexp"
	"strings"

	"leastwise/internal/load"
)

// looseStart matches the start of a document that Helm accepts and YAML does not: one that is on the
// line of its "---", or whose first line is indented by a template's action.
var looseStart = regexp.MustCompile(`(?m)(\A\s*---|\A|^---)\s*`)

var blanks = strings.NewReplacer(" ", "", "\t", "", "\r", "")

// asHelmSplits returns a template's output as plain YAML with Helm's documents in it, and its lines.
func asHelmSplits(output string, lines map[int]int) (string, map[int]int) {
	var plain strings.Builder
	moved, line, added := map[int]int{}, 1, 0
	copyText := func(text string) {
		for part := range strings.Lines(text) {
			if source, known := lines[line]; known {
				moved[line+added] = source
			}
			line += strings.Count(part, "\n")
			plain.WriteString(part)
		}
	}
	copied := 0
	for _, match := range looseStart.FindAllStringIndex(output, -1) {
		start := blanks.Replace(output[match[0]:match[1]])
		copyText(output[copied:match[0]] + start)
		if copied = match[1]; strings.HasSuffix(start, "---") {
			plain.WriteByte('\n')
			added++
		}
	}
	copyText(output[copied:])
	return plain.String(), moved
}

var hookAnnotation = regexp.MustCompile(`(?m)^[^#\n]*helm\.sh/hook["']?:`)

// WithoutHooks returns a chart's other objects, and its hooks.
func WithoutHooks(streams []load.Stream) (others, hooks []load.Stream) {
	for _, stream := range streams {
		for document := range bytes.SplitSeq(stream.Text, []byte("\n---")) {
			part := stream
			if part.Text, part.Lines = document, map[int]int{}; hookAnnotation.Match(document) {
				hooks = append(hooks, part)
			} else {
				others = append(others, part)
			}
		}
	}
	return others, hooks
}
