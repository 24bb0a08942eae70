package text_test

import (
	"encoding/json"
	"strings"
	"testing"

	"leastwise/internal/report/text"
)

func TestTerminalWrapsOnlyBetweenWords(t *testing.T) {
	page := &text.Page{}
	page.Item(1, "bound by ", text.Name("a-name-that-is-longer-than-the-line"), ", and more words")
	page.Table(0, text.Table{Header: []string{"A", "B"}, Rows: [][]text.Text{{text.Join("first"), text.Join("one two three four five")}}})
	var out strings.Builder
	if err := (text.Terminal{Width: 24}).Write(&out, page); err != nil {
		t.Fatal(err)
	}
	want := `  - bound by
    a-name-that-is-longer-than-the-line,
    and more words
A      B
first  one two three
       four five
`
	if out.String() != want {
		t.Errorf("got\n%s\nwant\n%s", out.String(), want)
	}
}

func TestColourOnlyWhenAsked(t *testing.T) {
	page := &text.Page{}
	page.Line(0, text.Bad("no"))
	for colour, want := range map[bool]string{false: "no\n", true: "\x1b[1;31mno\x1b[0m\n"} {
		var out strings.Builder
		if err := (text.Terminal{Width: 80, Colour: colour}).Write(&out, page); err != nil || out.String() != want {
			t.Errorf("got %q, %v; want %q", out.String(), err, want)
		}
	}
}

func TestJSONEscapesWhatATerminalActsOn(t *testing.T) {
	const name = "é\x1b\x7f\u009b\u202e\U000e0041"
	var out strings.Builder
	var back string
	if err := text.WriteJSON(&out, name); err != nil || out.String() != `"é\u001b\u007f\u009b\u202e\udb40\udc41"`+"\n" {
		t.Fatalf("got %q, %v", out.String(), err)
	}
	if err := json.Unmarshal([]byte(out.String()), &back); err != nil || back != name {
		t.Errorf("read back as %q, %v", back, err)
	}
}
