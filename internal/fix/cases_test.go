package fix_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"leastwise/internal/fix"
	"leastwise/internal/fix/narrow"
	"leastwise/internal/rbac"
)

var update = flag.Bool("update", false, "rewrite the expected results in testdata")

// A fixCase is a file of testdata. Its section "keep" lists each subject and, indented, what it must
// keep, and may have a line "only RESOURCE". Then come "input", and the expected "result".
type fixCase struct {
	path    string
	archive *txtar.Archive
	input   string
	goals   []narrow.Goal
	only    narrow.Selection
}

func readCases(t failer) []fixCase {
	var cases []fixCase
	for _, path := range must(filepath.Glob("testdata/*.txtar"))(t) {
		archive := must(txtar.ParseFile(path))(t)
		c := fixCase{path: path, archive: archive, input: string(archive.Files[1].Data)}
		for line := range strings.Lines(string(archive.Files[0].Data)) {
			switch {
			case strings.HasPrefix(line, "only "):
				c.only = append(c.only, permissions(line)...)
			case strings.HasPrefix(line, " "):
				goal := &c.goals[len(c.goals)-1]
				goal.Keep = goal.Keep.Union(rbac.NewSet(permissions(line)...))
			default:
				c.goals = append(c.goals, narrow.Goal{Subject: must(rbac.ParseSubject(strings.TrimSpace(line)))(t)})
			}
		}
		cases = append(cases, c)
	}
	return cases
}

// describe gives what was left and what must be deleted, and then the diff.
func describe(t *testing.T, result *fix.Result) string {
	var text strings.Builder
	for _, left := range result.Plan.Left {
		fmt.Fprintf(&text, "left %s: %s\n", left.Binding.Title(), left.Message)
	}
	for _, object := range result.Plan.Deleted() {
		fmt.Fprintf(&text, "delete %s\n", object.Title())
	}
	return text.String() + must(result.Edited[0].Diff("rbac.yaml"))(t)
}

func TestCases(t *testing.T) {
	for _, c := range readCases(t) {
		t.Run(filepath.Base(c.path), func(t *testing.T) {
			result := run(t, c.input, c.goals, c.only)
			got := describe(t, result)
			if *update {
				c.archive.Files = append(c.archive.Files[:2], txtar.File{Name: "result", Data: []byte(got)})
				if err := os.WriteFile(c.path, txtar.Format(c.archive), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if want := string(c.archive.Files[2].Data); got != want {
				t.Error(udiff.Unified("want", "got", want, got))
			}
			must(result.YAML(t.Context()))(t)
			must(result.Component(t.Context()))(t)
			if again := run(t, string(result.Edited[0].Text), c.goals, c.only); !again.Plan.IsEmpty() {
				t.Errorf("a second fix changes more:\n%s", describe(t, again))
			}
		})
	}
}

func TestFilesStaySavedAsTheyWere(t *testing.T) {
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	ways := map[string]func(string) string{
		"CRLF":             crlf,
		"CR":               func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		"BOM":              func(text string) string { return "\uFEFF" + text },
		"no final newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
		"UTF-16 with CRLF": func(text string) string {
			var wide []byte
			for _, unit := range utf16.Encode([]rune("\uFEFF" + crlf(text))) {
				wide = append(wide, byte(unit), byte(unit>>8))
			}
			return string(wide)
		},
	}
	for _, c := range readCases(t) {
		clean := string(run(t, c.input, c.goals, c.only).Edited[0].Text)
		for name, save := range ways {
			if strings.Count(c.input, "\n") == 1 && name != "BOM" {
				continue // One line does not show how lines end.
			}
			if string(run(t, save(c.input), c.goals, c.only).Edited[0].Text) != save(clean) {
				t.Errorf("%s with %s differs from the clean file's result, saved that way", c.path, name)
			}
		}
	}
}
