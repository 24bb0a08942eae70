package cli

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/risk"
	"leastwise/internal/test/testenv"
)

const updateReferences = "go test ./internal/cli -run TestReferences -update"

var update = flag.Bool("update", false, "rewrite docs/reference")

// TestReferences holds the pages in docs/reference to the code that they are generated from.
func TestReferences(t *testing.T) {
	for name, generate := range map[string]func(*testing.T) string{
		"commands.md": commandReference, "rules.md": ruleReference, "json.md": jsonReference, "gaps.md": gapReference,
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(testenv.Root(t), "docs", "reference", name)
			want := "<!-- Generated from the code. To refresh it: " + updateReferences + " -->\n\n" + strings.TrimSpace(generate(t)) + "\n"
			if *update {
				if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if got, err := os.ReadFile(path); err != nil || string(got) != want {
				t.Errorf("docs/reference/%s is out of date; run: %s", name, updateReferences)
			}
		})
	}
}

// prose keeps what a terminal shows as it is from being read as Markdown.
var prose = strings.NewReplacer("*", `\*`, "<", `\<`, "|", `\|`, "[", `\[`)

func commandReference(*testing.T) string {
	root, sections := newRoot(&invocation{program: "leastwise"}), sharedFlags()
	var page strings.Builder
	fmt.Fprintf(&page, "# Commands\n\n%s\n\n| Command | What it does |\n|---|---|\n", prose.Replace(root.Long))
	for _, cmd := range root.Commands() {
		fmt.Fprintf(&page, "| [`%s`](#%[1]s) | %s |\n", cmd.Name(), prose.Replace(cmd.Short))
	}
	for _, cmd := range root.Commands() {
		fmt.Fprintf(&page, "\n## %s\n\n`%s`\n\n%s\n", cmd.Name(), cmd.UseLine(), prose.Replace(cmd.Long))
		if cmd.Example != "" {
			fmt.Fprintf(&page, "\n```text\n%s\n```\n", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n")[1:])
		}
		own, shared := flagRows(cmd.Flags()), ""
		for _, section := range sections {
			rows := flagRows(section.flags)
			if !slices.ContainsFunc(rows, func(row string) bool { return !slices.Contains(own, row) }) {
				own = slices.DeleteFunc(own, func(row string) bool { return slices.Contains(rows, row) })
				shared += fmt.Sprintf(" and the [%s](#%s)", strings.ToLower(section.title), strings.ToLower(strings.ReplaceAll(section.title, " ", "-")))
			}
		}
		page.WriteString(flagTable(own))
		if shared != "" {
			fmt.Fprintf(&page, "\nIt also takes %s.\n", strings.TrimPrefix(shared, " and "))
		}
	}
	for _, section := range sections {
		fmt.Fprintf(&page, "\n## %s\n%s", section.title, flagTable(flagRows(section.flags)))
	}
	return page.String()
}

func flagTable(rows []string) string {
	if len(rows) == 0 {
		return ""
	}
	return "\n| Flag | Meaning |\n|---|---|\n" + strings.Join(rows, "")
}

func flagRows(flags *pflag.FlagSet) []string {
	var rows []string
	flags.VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		spelling := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			spelling = "-" + f.Shorthand + ", " + spelling
		}
		// A default that is a path depends on the machine.
		if !slices.Contains([]string{"", "[]", "false", "0", "0s"}, f.DefValue) && !filepath.IsAbs(f.DefValue) {
			usage += " (default `" + strings.Trim(f.DefValue, "[]") + "`)"
		}
		rows = append(rows, fmt.Sprintf("| `%s` | %s |\n", spelling, prose.Replace(usage)))
	})
	return rows
}

// ruleReference is an index, and then what "explain" prints for each rule, under a heading that links can name.
func ruleReference(t *testing.T) string {
	var page strings.Builder
	page.WriteString("# Rules\n\nThese are the rules of `leastwise audit`, most important first. `leastwise explain RULE` prints one of them.\n" +
		"A finding's severity depends on the grant's scope and names, so it can differ from the one in this table.\n\n" +
		"| Rule | Severity | Finding |\n|---|---|---|\n")
	for _, rule := range risk.Rules() {
		fmt.Fprintf(&page, "| [`%s`](#%[1]s) | %s | %s |\n", rule.ID, rule.Severity, prose.Replace(rule.Title))
	}
	for _, rule := range risk.Rules() {
		var out bytes.Buffer
		if status := Run(t.Context(), []string{"leastwise", "explain", rule.ID, "-o", "markdown"}, nil, Streams{Out: &out, Err: &out}); status != exitClean {
			t.Fatalf("explain %s exited %d: %s", rule.ID, status, &out)
		}
		_, text, _ := strings.Cut(out.String(), "\n")
		fmt.Fprintf(&page, "\n## %s\n\n%s.\n%s", rule.ID, prose.Replace(rule.Title), strings.ReplaceAll(text, " \n", "\n"))
	}
	return page.String()
}

const gapIntroduction = `# Gaps

A gap is something that Leastwise could not read or analyse. Every output format shows the gaps, and in
JSON each gap has one of these kinds. Leastwise never calls a permission unused or safe if a gap might affect it.

"Exit 3" marks input that could not be read. If such a gap could change a result of "nothing to fix" or "no",
the exit status is 3. ` + "`--allow-gaps`" + ` turns that off. Other gaps never change the exit status.
`

func gapReference(*testing.T) string {
	page := gapIntroduction
	areas := lists.GroupBy(diag.GapKinds, func(row diag.GapDescription) diag.Area { return row.Area })
	for _, area := range areas.Keys {
		page += fmt.Sprintf("\n## %s\n\n| Kind | Meaning | What to do | Exit 3 |\n|---|---|---|---|\n", area)
		for _, row := range areas.Items[area] {
			remedy, exits := cmp.Or(row.Remedy, "nothing; the permissions are kept"), map[bool]string{true: "yes", false: "no"}[row.Unreadable]
			page += fmt.Sprintf("| `%s` | %s | %s | %s |\n", row.Kind, prose.Replace(row.Meaning), prose.Replace(remedy), exits)
		}
	}
	return page
}
