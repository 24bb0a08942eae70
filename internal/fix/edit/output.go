package edit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"go.yaml.in/yaml/v3"

	"leastwise/internal/snapshot"
)

// byLines turns edits into ones of whole lines. It compares only the runs of lines that they touch,
// which is quick in a long file and never pairs a removed rule with its neighbour's lines.
func byLines(text string, edits []udiff.Edit) []udiff.Edit {
	edits = slices.Clone(edits)
	udiff.SortEdits(edits)
	lines := func(e udiff.Edit) span {
		s := wholeLines(text, span{e.Start, e.End})
		if e.New != "" && !strings.HasSuffix(e.New, "\n") && s.end == e.End {
			s.end = nextLine(text, s.end)
		}
		return s
	}
	var result []udiff.Edit
	for len(edits) > 0 {
		run := lines(edits[0])
		var after strings.Builder
		at := run.start
		for ; len(edits) > 0 && (edits[0].End < run.end || lines(edits[0]).start <= run.end); edits = edits[1:] {
			after.WriteString(text[at:edits[0].Start] + edits[0].New)
			if at = edits[0].End; at >= run.end {
				run.end = lines(edits[0]).end
			}
		}
		for _, e := range udiff.Lines(text[run.start:run.end], after.String()+text[at:run.end]) {
			result = append(result, udiff.Edit{Start: run.start + e.Start, End: run.start + e.End, New: e.New})
		}
	}
	return result
}

func wholeLines(text string, s span) span {
	s.start = lineStart(text, s.start)
	if column(text, s.end) > 0 {
		s.end = nextLine(text, s.end)
	}
	return s
}

func (o object) isRBAC() bool { return snapshot.IsRBACKind(o.kind) && o.identity("") != (identity{}) }

// HoldsSecrets reports whether a text of manifests has a Secret.
func HoldsSecrets(text string) bool {
	return slices.ContainsFunc(parseMentioning(text, "Secret"), func(d *document) bool {
		if d.roots == nil {
			return secretKind.MatchString(text[d.start:d.end])
		}
		return slices.ContainsFunc(d.objects(), func(o object) bool { return o.kind == "Secret" })
	})
}

var secretKind = regexp.MustCompile(`kind["']?:\s*["']?Secret\b`)

func rbacAsYAML(text string) string {
	var documents []string
	for _, d := range parseMentioning(text, "Role") {
		for _, o := range d.objects() {
			if o.isRBAC() {
				documents = append(documents, plainStyle().write(asBlock(o.node))+"\n")
			}
		}
	}
	return strings.Join(documents, "---\n")
}

// asBlock returns a copy of a value in block style, with no needless quotation marks.
func asBlock(n *node) *node {
	if n == nil {
		return nil
	}
	block := new(*n.resolved())
	if block.kind == yaml.ScalarNode && strings.HasPrefix(block.literal, `"`) {
		block.literal = quote(block.value, 0)
	}
	block.flow, block.entries = false, slices.Clone(block.entries)
	for i, at := range block.entries {
		block.entries[i].key, block.entries[i].value = asBlock(at.key), asBlock(at.value)
	}
	return block
}

// Join returns the new text of all files as one stream of YAML, in UTF-8. JSON is converted.
func Join(files []*File, isNamespaced func(apiVersion, kind string) bool) string {
	var stream strings.Builder
	for _, file := range files {
		for _, text := range asYAML(file.after) {
			text = withNamespace(text, file.Namespace, isNamespaced)
			if stream.Len() > 0 && lineStart(stream.String(), stream.Len()) < stream.Len() {
				stream.WriteString("\n")
			}
			if stream.Len() > 0 && !strings.HasPrefix(text, "---") {
				stream.WriteString("---\n")
			}
			stream.WriteString(text)
		}
	}
	return stream.String()
}

func asYAML(text string) []string {
	start := strings.TrimLeft(text, whitespace)
	if start == "" {
		return nil
	}
	d := &document{span: span{0, len(text)}}
	if !strings.ContainsAny(start[:1], "{[") || d.parse(text) != nil || !d.isJSON {
		return []string{text}
	}
	var documents []string
	for _, root := range d.roots {
		documents = append(documents, plainStyle().write(asBlock(root))+"\n")
	}
	return documents
}
