package flow_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"leastwise/internal/lists"
	"leastwise/internal/needs/gosource/flow"
	"leastwise/internal/needs/gosource/model"
	"leastwise/internal/needs/gosource/program"
	"leastwise/internal/test/testenv"
)

// probe is a module in which probe.See prints its line and its argument when the program runs.
const probe = `
-- go.mod --
module lab

go 1.24
-- models.yaml --
version: 1
packages:
  unread: [lab/probe]
functions:
  - match: [lab/probe.See]
    requests: [{verbs: [get], group: "", resource: "pods", namespace: arg0}]
-- probe/probe.go --
package probe

import "runtime"

func See(text string) {
	_, _, line, _ := runtime.Caller(1)
	println(line, text)
}

func Call(f func()) { f() }

func Overwrite(text *string) { *text = "overwritten" }

func Yes() bool { return true }
-- main.go --
`

// anything stands for a value that is not known.
const anything = "*"

// interpret returns what the interpreter finds for each line. It fails the test if the real program,
// which it also runs, has another value there.
func interpret(t *testing.T, source string) (map[int][]string, *flow.Machine) {
	t.Helper()
	testenv.InFolderWith(t, probe+source)
	models, err := model.Load("models.yaml")
	if err != nil {
		t.Fatal(err)
	}
	workspace, err := program.Load(t.Context(), ".", program.Config{Models: models, Progress: func(string) {}})
	if err != nil {
		t.Fatal(err)
	}
	m, err := flow.Run(t.Context(), workspace, workspace.Mains[0], models)
	if err != nil {
		t.Fatal(err)
	}
	found := map[int][]string{}
	for _, call := range m.Calls() {
		line := workspace.Position(call.Path[len(call.Path)-1].Pos).Line
		found[line] = slices.Compact(slices.Sorted(slices.Values(append(found[line], lists.Map(call.Args[0], spell)...))))
	}
	output, err := exec.CommandContext(t.Context(), "go", "run", ".").CombinedOutput()
	if err != nil || len(output) == 0 {
		t.Fatalf("%v: %s", err, output)
	}
	for seen := range strings.Lines(string(output)) {
		number, text, _ := strings.Cut(strings.TrimSuffix(seen, "\n"), " ")
		if line, _ := strconv.Atoi(number); !slices.Contains(found[line], anything) && !slices.Contains(found[line], strconv.Quote(text)) {
			t.Errorf("line %d really has %q, and the interpreter allows only %v", line, text, found[line])
		}
	}
	return found, m
}

func spell(x flow.Member) string {
	if x.IsOpaque() {
		return anything
	}
	return x.Expr().String()
}

// Each probe in the program has a comment with exactly the values that the interpreter must find.
func TestValuesThatArrive(t *testing.T) {
	source, err := os.ReadFile("testdata/values.go")
	if err != nil {
		t.Fatal(err)
	}
	found, _ := interpret(t, string(source))
	for i, line := range strings.Split(string(source), "\n") {
		if _, want, _ := strings.Cut(line, " // sees "); strings.Join(found[i+1], " ") != strings.TrimSuffix(want, "nothing") {
			t.Errorf("line %d: got %v, want %s", i+1, found[i+1], want)
		}
	}
}

func repeat(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return text.String()
}

func TestABudgetLosesNoValueAndGivesItsPlace(t *testing.T) {
	for name, test := range map[string]struct {
		budget             flow.Budget
		declarations, body string
	}{
		"many constants": {flow.ManyValues, "var names []string", repeat(150, `names = append(names, "n%d")`) + "for _, n := range names { probe.See(n) }"},
		"many pairs": {flow.ManyValues, "var names = []string{" + repeat(9, `"n%d",`) + "}",
			"for _, a := range names { for _, b := range names { probe.See(a + b) } }"},
		"a long text": {flow.LongText, "", `text := "ab"` + "\n" + repeat(9, "text += text // %d") + "probe.See(text)"},
		"many calls": {flow.ManyCalls, "func long(name string) {" + repeat(40, "_ = probe.Yes() // %d") + "probe.See(name) }",
			repeat(250, `long("n%d")`)},
		"many appends": {flow.LongList, "", `names := []string{"a"}` + "\n" + repeat(20, "names = append(names, names[:0]...) // %d") +
			`if len(names) > 0 { probe.See("full") }`},
	} {
		t.Run(name, func(t *testing.T) {
			_, m := interpret(t, fmt.Sprintf("package main\nimport \"lab/probe\"\n%s\nfunc main() {\n%s\n}\n", test.declarations, test.body))
			reached := m.BudgetsReached()
			i := slices.IndexFunc(reached, func(r flow.Reached) bool { return r.Budget == test.budget })
			if i < 0 || m.Workspace.Position(reached[i].Pos).File != "main.go" {
				t.Errorf("reached %v", reached)
			}
		})
	}
}
