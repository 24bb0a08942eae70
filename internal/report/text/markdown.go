package text

import (
	"io"
	"regexp"
	"slices"
	"strings"
)

// WriteMarkdown writes a Page as GitHub-flavoured Markdown.
func WriteMarkdown(w io.Writer, page *Page) error {
	_, err := io.WriteString(w, markdown(page))
	return err
}

func markdown(page *Page) string {
	var out strings.Builder
	// open holds the page depths of the list items that are still open, outermost first.
	var open []int
	separate := func() {
		open = nil
		if out.Len() > 0 && !strings.HasSuffix(out.String(), "\n\n") {
			out.WriteString("\n")
		}
	}
	for _, b := range withLists(page.trimmed()) {
		if len(b.text) > 0 && len(merged(b.text)) == 0 {
			continue
		}
		if b.kind == blockItem || b.kind == blockLine && b.depth > 0 {
			if len(open) == 0 {
				separate()
			}
			open = append(slices.DeleteFunc(open, func(depth int) bool { return depth >= b.depth }), b.depth)
			out.WriteString(strings.Repeat("  ", len(open)-1) + "- " + markdownText(b.text, false) + "\n")
			continue
		}
		separate()
		switch b.kind {
		case blockHeading:
			out.WriteString("### " + markdownText(b.text, false) + "\n")
		case blockLine:
			out.WriteString(markdownText(b.text, false) + "\n")
		case blockTable:
			out.WriteString(markdownTable(b.table))
		case blockCode:
			out.WriteString(markdownCode(b))
		default:
		}
	}
	if strings.HasSuffix(out.String(), "\n\n") {
		return strings.TrimSuffix(out.String(), "\n")
	}
	return out.String()
}

// withLists turns each table that has no header into list items, because Markdown has no such table.
// A row with no first cell goes on from the one above.
func withLists(blocks []block) []block {
	var result []block
	for _, b := range blocks {
		if b.kind != blockTable || b.table.Header != nil {
			result = append(result, b)
			continue
		}
		var label Text
		for _, cells := range b.table.Rows {
			if len(cells[0]) > 0 {
				label = cells[0]
			}
			text := label
			for _, cell := range cells[1:] {
				if len(text) > 0 && len(cell) > 0 {
					text = Join(text, " · ")
				}
				text = Join(text, cell)
			}
			result = append(result, block{kind: blockItem, depth: b.depth, text: text})
		}
	}
	return result
}

func markdownText(content Text, inTable bool) string {
	var out strings.Builder
	for _, s := range merged(content) {
		words := Printable(s.text)
		switch trimmed := strings.TrimSpace(words); {
		case trimmed == "":
			out.WriteString(words)
		case s.style == styleName:
			out.WriteString(codeSpan(words, inTable))
		case s.style == styleStrong, s.style == styleBad, s.style == styleGood:
			out.WriteString(strings.Replace(words, trimmed, "**"+escapeMarkdown(trimmed, inTable)+"**", 1))
		default:
			out.WriteString(escapeMarkdown(words, inTable))
		}
	}
	return listMarker.ReplaceAllString(strings.TrimLeft(out.String(), " "), `$1\$2$3`)
}

// merged joins neighbours that Markdown shows alike, so that no markup can form across two of them.
func merged(content Text) Text {
	var joined Text
	for _, s := range content {
		if s.style == styleHint {
			continue
		}
		if s.style == styleDim || s.style == styleWarn {
			s.style = stylePlain
		}
		if n := len(joined); n > 0 && joined[n-1].style == s.style {
			joined[n-1].text += s.text
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

var (
	// listMarker is what would start a list or a rule at the start of a line.
	listMarker = regexp.MustCompile(`^(\d*)([-+.)=])( |-|=|$)`)
	// activeWord is what GitHub links, notifies or turns into an emoji even when it is escaped.
	activeWord = regexp.MustCompile(`(?i)\S*(://|www\.|@|#\d|gh-\d|:(?:[a-z]\w*|\d\w\w+):)\S*`)
	markup     = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&#$]")
	backticks  = regexp.MustCompile("`+")
)

func escapeMarkdown(words string, inTable bool) string {
	var out strings.Builder
	done := 0
	for _, match := range activeWord.FindAllStringIndex(words, -1) {
		out.WriteString(markup.ReplaceAllString(words[done:match[0]], `\$0`))
		out.WriteString(codeSpan(words[match[0]:match[1]], inTable))
		done = match[1]
	}
	return out.String() + markup.ReplaceAllString(words[done:], `\$0`)
}

// fence returns a run of backticks that the code does not hold.
func fence(code string, shortest int) string {
	for _, run := range backticks.FindAllString(code, -1) {
		shortest = max(shortest, len(run)+1)
	}
	return strings.Repeat("`", shortest)
}

func codeSpan(code string, inTable bool) string {
	if inTable {
		// A backslash before the pipe would undo its escape, and cannot be escaped itself in code.
		code = strings.ReplaceAll(strings.ReplaceAll(code, `\|`, `\ |`), "|", `\|`)
	}
	marks := fence(code, 1)
	if strings.Contains(code, "`") {
		code = " " + code + " "
	}
	return marks + code + marks
}

func markdownTable(content Table) string {
	columns := len(content.Header)
	for _, cells := range content.Rows {
		columns = max(columns, len(cells))
	}
	row := func(cells []Text) string {
		texts := make([]string, columns)
		for i, cell := range cells {
			texts[i] = markdownText(cell, true)
		}
		return "| " + strings.Join(texts, " | ") + " |\n"
	}
	var header []Text
	for _, title := range content.Header {
		header = append(header, Join(title))
	}
	var out strings.Builder
	out.WriteString(row(header) + "|" + strings.Repeat("---|", columns) + "\n")
	for _, cells := range content.Rows {
		out.WriteString(row(cells))
	}
	return out.String()
}

func markdownCode(b block) string {
	lines := strings.Split(b.text.String(), "\n")
	for i, line := range lines {
		lines[i] = printableCode(line)
	}
	code := strings.Join(lines, "\n")
	return fence(code, 3) + b.language + "\n" + code + "\n" + fence(code, 3) + "\n"
}
