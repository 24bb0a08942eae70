package text

import (
	"bufio"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// DefaultWidth is the number of columns that views are made for.
const DefaultWidth = 100

// Terminal writes a Page as plain text.
type Terminal struct {
	Width  int
	Colour bool
}

var colours = map[style]text.Colors{
	styleName:   {text.FgCyan},
	styleStrong: {text.Bold},
	styleDim:    {text.Faint},
	styleHint:   {text.Faint},
	styleGood:   {text.Bold, text.FgGreen},
	styleWarn:   {text.FgYellow},
	styleBad:    {text.Bold, text.FgRed},
}

// Printable shows as Go escapes whatever a terminal would act on or hide: control characters, line
// breaks, direction overrides and broken UTF-8.
func Printable(s string) string {
	inert := func(r rune) bool { return unicode.IsGraphic(r) && r != utf8.RuneError }
	if !strings.ContainsFunc(s, func(r rune) bool { return !inert(r) }) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if inert(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.Quote(s[:size]), `"`))
		}
		s = s[size:]
	}
	return b.String()
}

// printableCode is Printable for one line of code, in which tabs are layout.
func printableCode(line string) string {
	if line = strings.TrimSuffix(line, "\r"); !strings.Contains(line, "\t") {
		return Printable(line)
	}
	fields := strings.Split(line, "\t")
	for i, field := range fields {
		fields[i] = Printable(field)
	}
	return strings.Join(fields, "\t")
}

// Write lays the page out.
func (t Terminal) Write(w io.Writer, page *Page) error {
	out := bufio.NewWriter(w)
	for _, b := range page.trimmed() {
		indent := strings.Repeat("  ", b.depth)
		for _, line := range t.lines(b, t.Width-len(indent)) {
			// Trailing spaces are part of a patch, and padding everywhere else.
			if line = indent + line; b.kind != blockCode {
				line = strings.TrimRight(line, " ")
			}
			_, _ = out.WriteString(line) // Flush returns the first error.
			_ = out.WriteByte('\n')
		}
	}
	return out.Flush()
}

func (t Terminal) lines(b block, width int) []string {
	switch b.kind {
	case blockHeading:
		heading := Join(b.text)
		for i := range heading {
			if heading[i].style == stylePlain {
				heading[i].style = styleStrong
			}
		}
		return t.wrap(heading, width, "", "  ")
	case blockLine:
		return t.wrap(b.text, width, "", "  ")
	case blockItem:
		return t.wrap(b.text, width, "- ", "  ")
	case blockTable:
		return t.table(b.table, width)
	case blockCode:
		return t.code(b)
	default:
		return []string{""}
	}
}

func (t Terminal) paint(s string, with style) string {
	if !t.Colour || with == stylePlain || s == "" {
		return s
	}
	return colours[with].EscapeSeq() + s + text.EscapeReset
}

// wrap breaks only at spaces, so that a name can always be copied or searched for whole.
func (t Terminal) wrap(content Text, width int, first, rest string) []string {
	var lines []string
	line, used, empty := first, len(first), true
	word, wordWidth := "", 0
	flush := func() {
		if !empty && wordWidth > 0 && used+1+wordWidth > width {
			lines = append(lines, line)
			line, used, empty = rest, len(rest), true
		}
		if !empty {
			line, used = line+" ", used+1
		}
		line, used, empty = line+word, used+wordWidth, false
		word, wordWidth = "", 0
	}
	for _, s := range content {
		for i, piece := range strings.Split(Printable(s.text), " ") {
			if i > 0 {
				flush()
			}
			word, wordWidth = word+t.paint(piece, s.style), wordWidth+text.StringWidth(piece)
		}
	}
	flush()
	return append(lines, line)
}

func (t Terminal) table(content Table, width int) []string {
	gutter := "  "
	if content.Matrix {
		gutter = " "
	}
	last, widths := 0, map[int]int{}
	for i, title := range content.Header {
		widths[i] = text.StringWidth(title)
	}
	for _, cells := range content.Rows {
		last = max(last, len(cells)-1)
		for i, cell := range cells {
			widths[i] = max(widths[i], text.StringWidth(Printable(cell.String())))
		}
	}
	var columns []table.ColumnConfig
	for i := range last {
		width -= widths[i] + len(gutter)
		if content.Matrix && i > 0 {
			columns = append(columns, table.ColumnConfig{Number: i + 1, Align: text.AlignCenter})
		}
	}
	const narrowest, unbounded = 12, 1 << 30

	writer := table.NewWriter()
	writer.SetStyle(table.Style{Box: table.BoxStyle{PaddingRight: gutter}})
	writer.SetColumnConfigs(columns)
	if content.Header != nil {
		var header table.Row
		for _, title := range content.Header {
			header = append(header, t.paint(Printable(title), styleDim))
		}
		writer.AppendHeader(header)
	}
	for _, cells := range content.Rows {
		row := make(table.Row, len(cells))
		for i, cell := range cells {
			room := unbounded
			if i == last {
				room = max(width, narrowest)
			}
			row[i] = strings.Join(t.wrap(cell, room, "", ""), "\n")
		}
		writer.AppendRow(row)
	}
	return strings.Split(writer.Render(), "\n")
}

func (t Terminal) code(b block) []string {
	lines := strings.Split(b.text.String(), "\n")
	for i, line := range lines {
		with := stylePlain
		if b.language == "diff" && line != "" {
			with = map[byte]style{'+': styleGood, '-': styleBad, '@': styleDim}[line[0]]
		}
		lines[i] = t.paint(printableCode(line), with)
	}
	return lines
}
