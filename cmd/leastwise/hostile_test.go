package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"go.yaml.in/yaml/v3"
	"mvdan.cc/sh/v3/syntax"

	"leastwise/internal/test/testenv"
)

// takesNoNames are the commands that read no RBAC from files.
var takesNoNames = []string{"completion", "explain", "help", "verify", "whoami"}

// commandLines has a line or more for each other command, whose output must quote the names.
func commandLines(t *testing.T, names []string) [][]string {
	install := testenv.WriteInstall(t, names)
	input, evidence := "--filename="+install.Manifests, "--audit-log="+install.AuditLog
	return [][]string{
		{"audit", input},
		{"audit", input, "--cis"},
		{"audit", input, evidence, "--trust-log", "--all"},
		{"audit", input, "--base=" + install.Before, "--all"},
		{"show", "user:" + names[2], "--group", names[1], "--group", names[5], "--group", names[7], input},
		{"show", "sa:ops/admin", "--group", names[1], input, "--all"},
		{"can", "user:" + names[5], "get", "secrets", names[2], "--group", names[1], input},
		{"why", install.Denials, input, "--all"},
		{"who-can", "create", "serviceaccounts/token", input, "--all"},
		{"subjects", input, evidence, "--all"},
		{"show", "user:*", input, evidence, "--all"},
		{"who-can", "get,list,create", "secrets", input, evidence, "--all"},
		{"who-can", "list", "nodes", "--indirect", input},
		{"paths", input},
		{"paths", input, "--all"},
		{"paths", "--from", "user:" + names[5], input},
		{"needs", input, evidence, "--all"},
		{"check", input, evidence, "--trust-log", "--all"},
		{"fix", input, evidence, "--trust-log"},
		{"fix", input, "--remove=user:" + names[5], "--remove=group:" + names[1]},
		{"diff", install.Before, install.Manifests, "--all"},
		{"snapshot", input},
	}
}

// shapes reduce an output to its structure, which no name may change. They fail on what is not well formed.
var shapes = map[string]func(output string) (string, error){
	"table": func(string) (string, error) { return "", nil }, // It has no structure beyond its lines and escape sequences.
	"json":  jsonShape, "sarif": jsonShape, "yaml": yamlShape, "acceptances": yamlShape, "kustomize": yamlShape, "markdown": markdownShape,
	"html":    matchesOf(`(?i)<[!/a-z][-\w]*`),
	"dot":     without(`"(?:[^"\\\n]|\\[\\"nl])*"`),
	"mermaid": without(`"(?:[^"#<>&%$\x60\n]|#\d+;|<br>)*"`),
	"csv":     csvShape,
	"markers": without(`(?m)^//.*\n`),
}

// csvShape fails on a cell that a spreadsheet would run.
func csvShape(output string) (string, error) {
	records, err := csv.NewReader(strings.NewReader(output)).ReadAll()
	for _, cell := range slices.Concat(records...) {
		if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
			return "", fmt.Errorf("the cell %q is a formula", cell)
		}
	}
	return fmt.Sprint(len(records), len(slices.Concat(records...))), err
}

// TestNamesStayText runs every command in every format on names that are made to break out of it,
// and on harmless ones, and requires outputs of the same shape. The browser test takes HTML further.
func TestNamesStayText(t *testing.T) {
	hostile, harmless := commandLines(t, testenv.HostileNames()), commandLines(t, testenv.HarmlessNames())
	for _, command := range completions(t, "") {
		if !slices.Contains(takesNoNames, command) && !slices.ContainsFunc(hostile, func(line []string) bool { return line[0] == command }) {
			t.Errorf("%s is not tried on hostile names", command)
		}
	}
	for i, line := range hostile {
		formats := completions(t, line[0], "--output", "")
		if len(formats) == 0 {
			formats = []string{""}
		}
		for _, format := range formats {
			t.Run(line[0]+"/"+format, func(t *testing.T) {
				t.Parallel()
				got, gotShape := shapeOf(t, line, format)
				if want, wantShape := shapeOf(t, harmless[i], format); gotShape != wantShape {
					t.Errorf("the names changed the shape of the output from\n%s\nto\n%s", want, got)
				}
			})
		}
	}
}

// leastwise runs the program, which must be able to do its job.
func leastwise(t *testing.T, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	cmd := exec.CommandContext(t.Context(), "leastwise", args...)
	cmd.Stdout, cmd.Stderr, cmd.Env = &out, &errs, append(os.Environ(), "KUBECONFIG="+noCluster(t))
	if err := cmd.Run(); !slices.Contains([]int{0, 1, 3}, cmd.ProcessState.ExitCode()) {
		t.Fatalf("leastwise %q: %v\n%s", args, err, &errs)
	}
	return out.String(), errs.String()
}

func completions(t *testing.T, args ...string) []string {
	out, _ := leastwise(t, append([]string{"__complete"}, args...)...)
	return regexp.MustCompile(`(?m)^[a-z-]+`).FindAllString(out, -1)
}

func shapeOf(t *testing.T, line []string, format string) (output, itsShape string) {
	t.Helper()
	shape := jsonShape
	if format != "" {
		shape, line = shapes[format], append(slices.Clone(line), "--output", format)
	}
	if shape == nil {
		t.Fatalf("nothing checks the format %s", format)
	}
	stdout, stderr := leastwise(t, line...)
	if format == "csv" {
		stdout = strings.ReplaceAll(strings.TrimPrefix(stdout, "\ufeff"), "\r\n", "\n")
	}
	both := stdout + "\n" + stderr
	if i := strings.IndexFunc(both, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsGraphic(r) || r == utf8.RuneError }); i >= 0 {
		t.Errorf("a terminal would act on the output at %q", both[max(0, i-60):i+1])
	}
	if strings.Contains(both, "\nFORGED") {
		t.Errorf("a name started a line of its own:\n%s", both)
	}
	if !strings.Contains(both, "pwned") && format != "markers" && format != "yaml" {
		t.Errorf("the output has no name, so it proves nothing:\n%s", both)
	}
	got, err := shape(stdout)
	if err != nil {
		t.Errorf("%v in:\n%s", err, stdout)
	}
	return stdout, got
}

func matchesOf(pattern string) func(string) (string, error) {
	return func(output string) (string, error) {
		return strings.Join(regexp.MustCompile(pattern).FindAllString(output, -1), " "), nil
	}
}

func without(pattern string) func(string) (string, error) {
	return func(output string) (string, error) {
		return regexp.MustCompile(pattern).ReplaceAllString(output, ""), nil
	}
}

func jsonShape(output string) (string, error) {
	var document any
	if err := json.Unmarshal([]byte(output), &document); err != nil {
		return "", err
	}
	return printedCommands(document), nil
}

// printedCommands is the shape of each command that a document's strings offer in backticks.
func printedCommands(value any) string {
	var shapes []string
	switch value := value.(type) {
	case string:
		if start := regexp.MustCompile("`(leastwise|kubectl) ").FindStringIndex(value); start != nil && strings.Contains(value[start[0]:], "pwned") {
			return shellShape(value[start[0]+1 : strings.LastIndex(value, "`")])
		}
	case []any:
		for _, element := range value {
			shapes = append(shapes, printedCommands(element))
		}
	case map[string]any:
		for _, element := range value {
			shapes = append(shapes, printedCommands(element))
		}
	}
	slices.Sort(shapes)
	return strings.Join(shapes, "")
}

// shellShape says how many words each command has, and whether anything in them is expanded.
func shellShape(script string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return fmt.Sprintf("broken command %q", script)
	}
	shape := ""
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.CallExpr:
			shape += fmt.Sprintf("command of %d words;", len(node.Args))
		case *syntax.CmdSubst, *syntax.ParamExp, *syntax.Redirect:
			shape += fmt.Sprintf("%T;", node)
		}
	}
	return shape
}

func yamlShape(output string) (string, error) {
	var shape func(node *yaml.Node) string
	shape = func(node *yaml.Node) string {
		text := node.ShortTag() + "("
		for _, child := range node.Content {
			text += shape(child)
		}
		return text + ")"
	}
	all := ""
	for decoder := yaml.NewDecoder(strings.NewReader(output)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return "", err
		}
		all += shape(&document) + "\n"
	}
}

// markdownShape lists every node but text and code, in which a name may stand, and any mention in the text.
func markdownShape(output string) (string, error) { //nolint:unparam // Its type is that of every format's shape.
	source, shape := []byte(output), ""
	isCommand := regexp.MustCompile(`^(leastwise|kubectl) `).Match
	walkMarkdown(source, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.CodeSpan:
		case *ast.Text:
			text, inCode := node.Value(source), node.Parent().Kind() == ast.KindCodeSpan
			if inCode && isCommand(text) {
				shape += shellShape(string(text))
			} else if !inCode && bytes.Contains(text, []byte("@pwned")) {
				shape += "mention "
			}
		case *ast.FencedCodeBlock:
			shape += "\ncode "
			if isCommand(node.Lines().Value(source)) {
				shape += shellShape(string(node.Lines().Value(source)))
			}
		default:
			if node.Type() == ast.TypeBlock {
				shape += "\n"
			}
			shape += node.Kind().String() + " "
		}
	})
	return shape, nil
}
