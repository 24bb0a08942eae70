package text

import (
	"io"
	"sort"
	"strings"
)

// commentLimit is the size of GitHub's longest comment. Counting bytes errs on the short side.
const commentLimit = 65536

// WriteComment writes a view and then its Ending as Markdown that fits a pull-request comment. What
// does not fit is cut from the end of the view, with a note, so that the gaps are always there.
func WriteComment(w io.Writer, view, last *Page) error {
	ending := markdownWithin(last, commentLimit/4)
	if ending != "" {
		ending = "\n" + ending
	}
	_, err := io.WriteString(w, markdownWithin(view, commentLimit-len(ending))+ending)
	return err
}

func markdownWithin(page *Page, limit int) string {
	if whole := markdown(page); len(whole) <= limit {
		return whole
	}
	cut := func(lines int) string {
		head := page.head(lines)
		head.Line(0, Strong("Shortened to fit in a comment."))
		return markdown(head)
	}
	return cut(sort.Search(limit, func(lines int) bool { return len(cut(lines+1)) > limit }))
}

// head returns the start of a page. Each row of a table and each line of code counts as a line.
func (p *Page) head(lines int) *Page {
	head := &Page{}
	for _, b := range p.blocks {
		if lines == 0 {
			break
		}
		switch b.kind {
		case blockTable:
			b.table.Rows = b.table.Rows[:min(lines, len(b.table.Rows))]
			lines -= len(b.table.Rows)
		case blockCode:
			code := strings.Split(b.text.String(), "\n")
			code = code[:min(lines, len(code))]
			b.text, lines = Join(strings.Join(code, "\n")), lines-len(code)
		default:
			lines--
		}
		head.blocks = append(head.blocks, b)
	}
	return head
}
