package edit

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Diff returns the change as a unified diff, under a label for the file. It shows the lines of roles and bindings
// only, since any other object may hold a password. It gives less context where another object stands near, and
// shows roles and bindings alone, as YAML, where they share their lines with other things.
func (f *File) Diff(label string) (string, error) {
	p, edits := newPatch(f.before, f.rbac), byLines(f.before, f.edits)
	if !slices.ContainsFunc(edits, func(e udiff.Edit) bool { return p.sortOf(span{e.Start, e.End}) == privateLine }) {
		return p.write(label, edits), nil
	}
	label += " (its RBAC, as YAML)"
	before, after := rbacAsYAML(f.before), rbacAsYAML(f.after)
	return udiff.ToUnified(label, label, before, udiff.Lines(before, after), udiff.DefaultContextLines)
}

// lineSort says whether a diff may show a line. A later sort is more private.
type lineSort int

const (
	// rbacLine has nothing but a role, a binding or punctuation.
	rbacLine lineSort = iota
	// borderLine says what an object is. It is context only where a hunk would otherwise
	// end without any, which git takes for the end of the file.
	borderLine
	// commentedLine also has a comment outside the role or binding. It is shown only if it changes.
	commentedLine
	privateLine
)

var (
	punctuation = regexp.MustCompile(`^[\s\[\]{},.\x{FEFF}-]*$`)
	border      = regexp.MustCompile(`^(?:[\s\[\]{},.\x{FEFF}-]|"?(?:items|metadata)"?:|"?(?:apiVersion|kind|resourceVersion)"?: *["']?[\w./-]*["']?)*$`)
	comment     = regexp.MustCompile(`#.*`)
)

// patch writes the hunks for one text.
type patch struct {
	text      string
	documents []*document
	// rbac holds the places of the roles and bindings in each document that was looked at, by its start.
	rbac map[int][]span
}

func newPatch(text string, known map[int][]span) *patch {
	p := &patch{text: text, documents: splitDocuments(text), rbac: map[int][]span{}}
	maps.Copy(p.rbac, known)
	return p
}

// rbacIn parses a document only when a hunk comes near it.
func (p *patch) rbacIn(d *document) []span {
	spans, known := p.rbac[d.start]
	if !known && strings.Contains(p.text[d.start:d.end], "Role") && d.parse(p.text) == nil {
		spans = rbacSpans(d.objects())[d.start]
	}
	p.rbac[d.start] = spans
	return spans
}

// rbacSpans returns the places of roles and bindings, by the start of their document.
func rbacSpans(objects []object) map[int][]span {
	spans := map[int][]span{}
	for _, o := range objects {
		if o.isRBAC() {
			spans[o.document.start] = append(spans[o.document.start], o.span)
		}
	}
	return spans
}

// sortOf returns the most private sort among some whole lines.
func (p *patch) sortOf(lines span) lineSort {
	var others strings.Builder
	at := lines.start
	first := sort.Search(len(p.documents), func(i int) bool { return p.documents[i].end > at })
	for i := first; i < len(p.documents) && p.documents[i].start < lines.end; i++ {
		spans := p.rbacIn(p.documents[i])
		for j := sort.Search(len(spans), func(j int) bool { return spans[j].end > at }); j < len(spans) && spans[j].start < lines.end; j++ {
			others.WriteString(p.text[at:max(at, spans[j].start)])
			at = min(max(at, spans[j].end), lines.end)
		}
	}
	others.WriteString(p.text[at:lines.end])
	switch {
	case punctuation.MatchString(others.String()):
		return rbacLine
	case border.MatchString(others.String()):
		return borderLine
	case border.MatchString(comment.ReplaceAllString(others.String(), "")):
		return commentedLine
	default:
		return privateLine
	}
}

// lineFrom and lineBefore count only line feeds, as patch does.
func (p *patch) lineFrom(at int) span {
	if i := strings.IndexByte(p.text[at:], '\n'); i >= 0 {
		return span{at, at + i + 1}
	}
	return span{at, len(p.text)}
}

func (p *patch) lineBefore(at int) span {
	return span{strings.LastIndexByte(p.text[:at-1], '\n') + 1, at}
}

// longestContext is in bytes. Only JSON on one line has more in a line.
const longestContext = 4096

func (p *patch) isContext(line span, most lineSort) bool {
	return line.end-line.start <= longestContext && p.sortOf(line) <= most
}

// around returns changed lines with their context. That is no longer before them than after them, which patch
// would take for the end of the file. The context does not leave the bounds.
func (p *patch) around(changed, bounds span) span {
	shown, after := changed, 0
	for ; after < udiff.DefaultContextLines && shown.end < bounds.end && p.isContext(p.lineFrom(shown.end), rbacLine); after++ {
		shown.end = p.lineFrom(shown.end).end
	}
	if after == 0 && shown.end < bounds.end && p.isContext(p.lineFrom(shown.end), borderLine) {
		shown.end, after = p.lineFrom(shown.end).end, 1
	}
	if shown.end == len(p.text) {
		after = udiff.DefaultContextLines
	}
	for ; after > 0 && shown.start > bounds.start && p.isContext(p.lineBefore(shown.start), rbacLine); after-- {
		shown.start = p.lineBefore(shown.start).start
	}
	return shown
}

// joins reports whether the edits on both sides of some lines belong in one hunk.
func (p *patch) joins(between span) bool {
	return strings.Count(p.text[between.start:between.end], "\n") <= 2*udiff.DefaultContextLines && p.isContext(between, rbacLine)
}

func (p *patch) write(label string, edits []udiff.Edit) string {
	if len(edits) == 0 {
		return ""
	}
	var diff strings.Builder
	fmt.Fprintf(&diff, "--- %s\n+++ %s\n", label, label)
	// The last hunk ended at written, after this many lines of the old text and of the new.
	written, oldLines, newLines := 0, 0, 0
	for len(edits) > 0 {
		count, bounds := 1, span{written, len(p.text)}
		for count < len(edits) && p.joins(span{edits[count-1].End, edits[count].Start}) {
			count++
		}
		if count < len(edits) {
			bounds.end = edits[count].Start
		}
		shown := p.around(span{edits[0].Start, edits[count-1].End}, bounds)
		skipped := strings.Count(p.text[written:shown.start], "\n")
		h := p.hunk(shown, edits[:count])
		fmt.Fprintf(&diff, "@@ -%s +%s @@\n%s", lineRange(oldLines+skipped, h.old), lineRange(newLines+skipped, h.new), &h.body)
		written, oldLines, newLines, edits = shown.end, oldLines+skipped+h.old, newLines+skipped+h.new, edits[count:]
	}
	return diff.String()
}

type hunk struct {
	body     strings.Builder
	old, new int
}

func (p *patch) hunk(shown span, edits []udiff.Edit) *hunk {
	h, at := &hunk{}, shown.start
	for _, e := range edits {
		h.add(" ", p.text[at:e.Start])
		h.add("-", p.text[e.Start:e.End])
		h.add("+", e.New)
		at = e.End
	}
	h.add(" ", p.text[at:shown.end])
	return h
}

func (h *hunk) add(mark, lines string) {
	for line := range strings.Lines(lines) {
		h.body.WriteString(mark + line)
		if !strings.HasSuffix(line, "\n") {
			h.body.WriteString("\n\\ No newline at end of file\n")
		}
		if mark != "+" {
			h.old++
		}
		if mark != "-" {
			h.new++
		}
	}
}

// lineRange names some lines by the first of them or, if there are none, by the line before.
func lineRange(before, count int) string {
	switch count {
	case 0:
		return fmt.Sprintf("%d,0", before)
	case 1:
		return fmt.Sprint(before + 1)
	default:
		return fmt.Sprintf("%d,%d", before+1, count)
	}
}
