package text

import (
	"slices"
	"strings"
	"testing"

	"leastwise/internal/diag"
)

func TestCommentFitsAndKeepsItsGaps(t *testing.T) {
	const line, many = "sa:shop/storefront may list secrets", 5000
	for name, build := range map[string]func(*Page){
		"items": func(page *Page) {
			for range many {
				page.Item(0, line)
			}
		},
		"table": func(page *Page) {
			page.Table(0, Table{Header: []string{"WHAT"}, Rows: slices.Repeat([][]Text{{Name(line)}}, many)})
		},
		"code":     func(page *Page) { page.Code(0, "diff", strings.Repeat(line+"\n", many)) },
		"one line": func(page *Page) { page.Line(0, strings.Repeat(line, many)) },
	} {
		t.Run(name, func(t *testing.T) {
			view, gaps := &Page{}, &Page{}
			view.Line(0, "The verdict.")
			build(view)
			Gaps(gaps, []diag.Gap{{Message: "roles could not be listed"}}, false)
			var out strings.Builder
			if err := WriteComment(&out, view, gaps); err != nil {
				t.Fatal(err)
			}
			comment := out.String()
			if len(comment) > commentLimit || name != "one line" && len(comment) < commentLimit-2*len(line) {
				t.Errorf("the comment has %d bytes, and the limit is %d", len(comment), commentLimit)
			}
			if strings.Count(comment, "```")%2 != 0 {
				t.Error("a code block is left open")
			}
			for _, want := range []string{"The verdict.", "Shortened to fit", "roles could not be listed"} {
				if !strings.Contains(comment, want) {
					t.Errorf("the comment lacks %q", want)
				}
			}
		})
	}
}
