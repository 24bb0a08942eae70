package text

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/report"
)

// Drawing is paths as one graph, for Graphviz or Mermaid to lay out. Vertices go by number, so
// that a name is only ever a quoted label.
type Drawing struct {
	// labels are those of the vertices, the target's first.
	labels []string
	edges  []edge
	// notes say what the graph alone would hide: that it is empty, that there are gaps, and what it is about.
	notes []string
}

type edge struct {
	from, to          int
	route, permission string
	assumed           bool
}

// NewDrawing merges the paths, with those of built-in subjects if all is set.
func NewDrawing(paths *report.Paths, all bool) Drawing {
	var d Drawing
	numbers, drawn := map[string]int{}, map[edge]bool{}
	number := func(label string) int {
		if _, ok := numbers[label]; !ok {
			numbers[label], d.labels = len(d.labels), append(d.labels, label)
		}
		return numbers[label]
	}
	number(paths.To)
	shown := paths.Paths
	if all {
		shown = slices.Concat(shown, paths.BuiltIn)
	}
	for _, path := range shown {
		from := number(path.From.String())
		for _, step := range path.Steps {
			e := edge{from: from, to: number(step.To), route: step.Route, assumed: step.Assumption != ""}
			if step.Permission != nil && !path.Direct && !step.Permission.HasWildcard() {
				e.permission = step.Permission.String()
			}
			from = e.to
			if !drawn[e] {
				drawn[e], d.edges = true, append(d.edges, e)
			}
		}
	}
	if len(shown) == 0 {
		d.notes = append(d.notes, "No known path")
	}
	if slices.ContainsFunc(d.edges, func(e edge) bool { return e.assumed }) {
		d.notes = append(d.notes, "A dashed step depends on an assumption")
	}
	const mostGaps = 5
	for _, gap := range paths.Gaps[:min(len(paths.Gaps), mostGaps)] {
		d.notes = append(d.notes, "Gap: "+gap.Message)
	}
	if more := len(paths.Gaps) - mostGaps; more > 0 {
		d.notes = append(d.notes, words.Count(more, "more gap"))
	}
	if about := aboutInput(&paths.Header, all); about != nil {
		d.notes = append(d.notes, about.String())
	}
	return d
}

func (e edge) lines() []string {
	if e.permission == "" {
		return []string{e.route}
	}
	return []string{e.route, e.permission}
}

// WriteDOT writes the graph in Graphviz's language.
func (d Drawing) WriteDOT(w io.Writer) error {
	var out strings.Builder
	out.WriteString(`digraph paths {
  graph [rankdir=LR, fontname="Helvetica", fontsize=10];
  node [shape=box, style=rounded, fontname="Helvetica", fontsize=11];
  edge [color="#596577", fontname="Helvetica", fontsize=9];
`)
	if len(d.notes) > 0 {
		fmt.Fprintf(&out, "  label=%s;\n", dotLabel(d.notes...))
	}
	fmt.Fprintf(&out, "  n0 [label=%s, color=\"#b81f32\", penwidth=2];\n", dotLabel(d.labels[0]))
	for i, label := range d.labels[1:] {
		fmt.Fprintf(&out, "  n%d [label=%s];\n", i+1, dotLabel(label))
	}
	for _, e := range d.edges {
		style := ""
		if e.assumed {
			style = ", style=dashed"
		}
		fmt.Fprintf(&out, "  n%d -> n%d [label=%s%s];\n", e.from, e.to, dotLabel(e.lines()...), style)
	}
	_, err := io.WriteString(w, out.String()+"}\n")
	return err
}

// inDOT also escapes the ampersand, because Graphviz reads entities in a label.
var inDOT = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func dotLabel(lines ...string) string {
	return `"` + strings.Join(lists.Map(lines, func(line string) string { return inDOT.Replace(Printable(line)) }), `\n`) + `"`
}

// WriteMermaid writes the graph as a Mermaid flowchart.
func (d Drawing) WriteMermaid(w io.Writer) error {
	var out strings.Builder
	out.WriteString("flowchart LR\n")
	for i, label := range d.labels {
		fmt.Fprintf(&out, "  n%d(%s)\n", i, mermaidLabel(label))
	}
	for _, e := range d.edges {
		arrow := "-->"
		if e.assumed {
			arrow = "-.->"
		}
		fmt.Fprintf(&out, "  n%d %s|%s| n%d\n", e.from, arrow, mermaidLabel(e.lines()...), e.to)
	}
	if len(d.notes) > 0 {
		fmt.Fprintf(&out, "  notes[%s]\n  style notes fill:none,stroke:none\n", mermaidLabel(d.notes...))
	}
	_, err := io.WriteString(w, out.String()+"  style n0 stroke:#b81f32,stroke-width:2px\n")
	return err
}

// activeInMermaid is what could be syntax, Markdown, HTML, a formula, an icon, a link or a keyword
// that Mermaid finds even within quotes.
var activeInMermaid = regexp.MustCompile(`[^a-zA-Z0-9 ./:,-]|^[^a-zA-Z]|:fa-|://|www\.|direction `)

func mermaidLabel(lines ...string) string {
	lines = lists.Map(lines, Printable)
	if slices.ContainsFunc(lines, activeInMermaid.MatchString) {
		lines = lists.Map(lines, mermaidEntities)
	}
	return `"` + strings.Join(lines, "<br>") + `"`
}

func mermaidEntities(text string) string {
	var out strings.Builder
	for i, r := range text {
		separates := (r == ' ' || r == '-') && i > 0 && !strings.HasSuffix(text[:i], "direction")
		if separates || r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
