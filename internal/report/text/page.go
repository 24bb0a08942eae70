// Package text turns a report into the formats that people and other tools read. Each report has one view,
// which builds a Page. The terminal and Markdown writers lay that out, and escape the text that comes from
// the input.
package text

import (
	"fmt"
	"strings"

	"leastwise/internal/diag"
)

type style int

const (
	stylePlain style = iota
	styleName
	styleStrong
	styleDim
	styleHint
	styleGood
	styleWarn
	styleBad
)

type span struct {
	text  string
	style style
}

// Text is a run of styled words. It holds no markup: the writers escape all of it.
type Text []span

// Join strings parts together. A part is a Text, or anything that fmt prints.
func Join(parts ...any) Text {
	var joined Text
	for _, part := range parts {
		if text, ok := part.(Text); ok {
			joined = append(joined, text...)
		} else {
			joined = append(joined, styled(stylePlain, part)...)
		}
	}
	return joined
}

func styled(s style, value any) Text {
	if text := fmt.Sprint(value); text != "" {
		return Text{{text, s}}
	}
	return nil
}

// Name marks an identifier, which Markdown shows as code.
func Name(value any) Text { return styled(styleName, value) }

// Strong marks what the eye should find first.
func Strong(value any) Text { return styled(styleStrong, value) }

// Dim marks detail.
func Dim(value any) Text { return styled(styleDim, value) }

// Hint marks words about flags, which mean nothing away from a terminal. Markdown leaves them out.
func Hint(value any) Text { return styled(styleHint, value) }

// Hidden ends a count of what a view leaves out.
func Hidden(count string) Text { return Join(Dim(count), Hint("; --all lists them")) }

// Good marks a welcome result.
func Good(value any) Text { return styled(styleGood, value) }

// Warn marks something to look at.
func Warn(value any) Text { return styled(styleWarn, value) }

// Bad marks something to act on.
func Bad(value any) Text { return styled(styleBad, value) }

// At is " (file:line)", or nothing where the place is unknown.
func At(position diag.Position) Text {
	if position.File == "" {
		return nil
	}
	return Join(" ", Dim("("+position.String()+")"))
}

// Names joins values with commas, and counts those past the limit. A limit of 0 shows all.
func Names[T any](values []T, limit int) Text {
	var text Text
	for i, value := range values {
		if i > 0 && i == limit && len(values) > limit+1 {
			return Join(text, " and ", len(values)-limit, " more")
		}
		if i > 0 {
			text = append(text, span{text: ", "})
		}
		text = append(text, Name(value)...)
	}
	return text
}

// String returns the words without their styles, and unescaped.
func (t Text) String() string {
	if len(t) == 1 {
		return t[0].text
	}
	var b strings.Builder
	for _, s := range t {
		b.WriteString(s.text)
	}
	return b.String()
}

type blockKind int

const (
	blockHeading blockKind = iota
	blockLine
	blockItem
	blockBreak
	blockTable
	blockCode
)

type block struct {
	kind     blockKind
	depth    int
	text     Text
	table    Table
	language string
}

// Table is rows of cells under a header, which may be nil. On a terminal the last column wraps.
type Table struct {
	Header []string
	Rows   [][]Text
	// Matrix sets the columns close together and centres all but the first and the last.
	Matrix bool
}

// Page is a view under construction. The zero Page is empty. Parts are as for Join.
type Page struct {
	blocks []block
}

// Heading starts a section.
func (p *Page) Heading(parts ...any) {
	p.Break()
	p.blocks = append(p.blocks, block{kind: blockHeading, text: Join(parts...)})
}

// Line adds a line, indented by depth, which wraps between words.
func (p *Page) Line(depth int, parts ...any) {
	p.blocks = append(p.blocks, block{kind: blockLine, depth: depth, text: Join(parts...)})
}

// Item is Line with a bullet.
func (p *Page) Item(depth int, parts ...any) {
	p.blocks = append(p.blocks, block{kind: blockItem, depth: depth, text: Join(parts...)})
}

// Break adds an empty line, unless the page is empty or ends with one.
func (p *Page) Break() {
	if n := len(p.blocks); n > 0 && p.blocks[n-1].kind != blockBreak {
		p.blocks = append(p.blocks, block{kind: blockBreak})
	}
}

// Table adds a table, indented by depth, unless it has no rows.
func (p *Page) Table(depth int, table Table) {
	if len(table.Rows) > 0 {
		p.blocks = append(p.blocks, block{kind: blockTable, depth: depth, table: table})
	}
}

// Code adds lines that never wrap, such as a command or, in the language "diff", a patch.
func (p *Page) Code(depth int, language, code string) {
	p.blocks = append(p.blocks, block{kind: blockCode, depth: depth, language: language, text: Text{{text: strings.TrimSuffix(code, "\n")}}})
}

func (p *Page) trimmed() []block {
	if n := len(p.blocks); n > 0 && p.blocks[n-1].kind == blockBreak {
		return p.blocks[:n-1]
	}
	return p.blocks
}
