package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"leastwise/internal/test/testenv"
)

// runnable are the programs that the manual's commands are run with. A command that needs any
// other, such as go test or kubectl, is left out.
var runnable = []string{
	"leastwise", "cat", "cd", "cp", "diff", "echo", "grep", "gzip", "head", "jq", "mkdir", "mv", "printf", "rm", "sed", "sort", "tail", "tee", "wc",
}

var fromSource = regexp.MustCompile(`go run \./cmd/leastwise\b|\./leastwise\b`)

// example is a command in the manual.
type example struct {
	line   int
	script string
	// output is what a console block shows of it, and nil in an sh block.
	output []string
}

// TestManual runs the commands in each page's sh and console blocks, in order, in a copy of the
// examples. None may exit 2 unless its output is shown, and what is shown must be what it prints.
func TestManual(t *testing.T) {
	root := testenv.Root(t)
	for _, page := range manualPages(t) {
		examples := examplesIn(readFile(t, filepath.Join(root, page)))
		if len(examples) == 0 {
			continue
		}
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			var output bytes.Buffer
			shell := newShell(t, &output)
			for _, e := range examples {
				output.Reset()
				if err := e.check(t, shell, &output); err != nil {
					t.Errorf("%s:%d: %s\n%v; it printed:\n%s", page, e.line, e.script, err, &output)
				}
			}
		})
	}
}

// TestManualLinks follows every link to a file of the checkout, and to a heading of a page.
func TestManualLinks(t *testing.T) {
	root := testenv.Root(t)
	for _, page := range manualPages(t) {
		walkMarkdown(readFile(t, filepath.Join(root, page)), func(node ast.Node) {
			var destination string
			switch node := node.(type) {
			case *ast.Link:
				destination = string(node.Destination)
			case *ast.Image:
				destination = string(node.Destination)
			}
			if destination == "" || strings.Contains(destination, "://") {
				return
			}
			file, anchor, _ := strings.Cut(destination, "#")
			target := filepath.Join(root, filepath.Dir(page), cmp.Or(file, filepath.Base(page)))
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(anchorsIn(readFile(t, target)), anchor) {
				t.Errorf("%s links to %s, which is not there", page, destination)
			}
		})
	}
}

var notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)

// anchorsIn returns the anchors that GitHub makes from a page's headings.
func anchorsIn(page []byte) []string {
	var anchors []string
	walkMarkdown(page, func(node ast.Node) {
		if heading, ok := node.(*ast.Heading); ok {
			title := notInAnchors.ReplaceAllString(strings.ToLower(string(heading.Lines().Value(page))), "")
			anchors = append(anchors, strings.ReplaceAll(title, " ", "-"))
		}
	})
	return anchors
}

func TestShownOutputIsCompared(t *testing.T) {
	const printed = "one\ntwo words  \n\nthree\n"
	for shown, want := range map[string]bool{
		"one\ntwo words\n\nthree": true, "one\n...\nthree": true, "...\ntwo words\n  ...": true, "one\ntwo ...\n...": true,
		"one": false, "three\n...": false, "...\nthree\n...\none": false, "one\ntwo\n...": false,
	} {
		if got := shows(strings.Split(shown, "\n"), printed); got != want {
			t.Errorf("%q as the output %q: got %v, want %v", shown, printed, got, want)
		}
	}
}

func manualPages(t *testing.T) []string {
	t.Helper()
	var pages []string
	err := fs.WalkDir(os.DirFS(testenv.Root(t)), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && !slices.Contains([]string{".", "docs", "examples"}, strings.Split(path, "/")[0]) {
			return fs.SkipDir
		}
		if strings.HasSuffix(path, ".md") {
			pages = append(pages, path)
		}
		return err
	})
	if err != nil || len(pages) == 0 {
		t.Fatalf("found %d pages: %v", len(pages), err)
	}
	return pages
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func writeFile(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600)); err != nil {
		t.Fatal(err)
	}
}

// walkMarkdown visits each node of a document, parsed as GitHub parses it.
func walkMarkdown(source []byte, visit func(ast.Node)) {
	document := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // The walker never fails.
		if entering {
			visit(node)
		}
		return ast.WalkContinue, nil
	})
}

func examplesIn(page []byte) []example {
	var examples []example
	walkMarkdown(page, func(node ast.Node) {
		block, ok := node.(*ast.FencedCodeBlock)
		if !ok || block.Lines().Len() == 0 {
			return
		}
		line, content := 1+bytes.Count(page[:block.Lines().At(0).Start], []byte("\n")), string(block.Lines().Value(page))
		switch string(block.Language(page)) {
		case "sh":
			examples = append(examples, example{line: line, script: content})
		case "console":
			examples = append(examples, transcript(line, content)...)
		}
	})
	return examples
}

// transcript splits a console block into its "$ " commands, each with the lines after it.
func transcript(first int, content string) []example {
	var examples []example
	for i, line := range strings.Split(strings.TrimSuffix(content, "\n"), "\n") {
		command, isCommand := strings.CutPrefix(line, "$ ")
		switch last := len(examples) - 1; {
		case isCommand || last < 0:
			examples = append(examples, example{line: first + i, script: command, output: []string{}})
		case strings.HasSuffix(examples[last].script, `\`), strings.HasSuffix(examples[last].script, "|"):
			examples[last].script += "\n" + line
		default:
			examples[last].output = append(examples[last].output, line)
		}
	}
	return examples
}

func (e example) check(t *testing.T, shell *interp.Runner, output *bytes.Buffer) error {
	script, err := syntax.NewParser().Parse(strings.NewReader(fromSource.ReplaceAllString(e.script, "leastwise")), "")
	if err != nil {
		return err
	}
	for _, statement := range script.Stmts {
		if program := programLeftOut(t, statement); program != "" {
			t.Logf("line %d is not run: it takes %s", e.line+int(statement.Pos().Line())-1, program)
			if e.output != nil {
				return nil
			}
			continue
		}
		err := shell.Run(t.Context(), statement)
		if status, exited := errors.AsType[interp.ExitStatus](err); err != nil && !exited || len(e.output) == 0 && (status == 2 || status > 3) {
			return err
		}
	}
	if e.output != nil && !shows(e.output, output.String()) {
		return fmt.Errorf("the page shows:\n%s\nwhich is not the output", strings.Join(e.output, "\n"))
	}
	return nil
}

// programLeftOut returns a program of the statement that is not runnable, or "".
func programLeftOut(t *testing.T, statement *syntax.Stmt) string {
	t.Helper()
	for node := range syntax.Preorder(statement) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			program := call.Args[0].Lit()
			if !slices.Contains(runnable, program) {
				return program
			}
			if !interp.IsBuiltin(program) {
				testenv.Program(t, program)
			}
		}
	}
	return ""
}

// shows reports whether a page's lines are the output. There, "..." alone stands for any lines,
// and within a line for any part of it.
func shows(lines []string, output string) bool {
	var pattern strings.Builder
	for line := range strings.Lines(strings.TrimSpace(strings.Join(lines, "\n")) + "\n") {
		if strings.TrimSpace(line) == "..." {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(strings.TrimRight(line, " \n")), `\.\.\.`, ".*") + ` *\n`)
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(strings.TrimSpace(output) + "\n")
}

// newShell starts a shell in a copy of what the manual's commands read.
func newShell(t *testing.T, output *bytes.Buffer) *interp.Runner {
	t.Helper()
	root, dir := testenv.Root(t), t.TempDir()
	for _, folder := range []string{"examples", "deploy"} {
		if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(root, folder))); err != nil {
			t.Fatal(err)
		}
	}
	for _, file := range []string{"go.mod", "go.sum"} {
		writeFile(t, filepath.Join(dir, file), readFile(t, filepath.Join(root, file)))
	}
	// Within a pipeline, the shell would lose the status of a command that could not do its job.
	keepFailure := func(next interp.ExecHandlerFunc) interp.ExecHandlerFunc {
		return func(ctx context.Context, args []string) error {
			err := next(ctx, args)
			if status, _ := errors.AsType[interp.ExitStatus](err); args[0] == "leastwise" && status == 2 && interp.HandlerCtx(ctx).Stdout != output {
				t.Errorf("%s exited 2", strings.Join(args, " "))
			}
			return err
		}
	}
	shell, err := interp.New(interp.Dir(dir), interp.StdIO(nil, output, output), interp.ExecHandlers(keepFailure),
		interp.Env(expand.ListEnviron(append(os.Environ(), "KUBECONFIG="+noCluster(t))...)))
	if err != nil {
		t.Fatal(err)
	}
	return shell
}

// noCluster returns a kubeconfig whose server fails the test, in place of the developer's own.
func noCluster(t *testing.T) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a command asked a cluster for %s; in the manual, such a command goes in a text block", r.URL.Path)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	t.Cleanup(server.Close)
	path := filepath.Join(t.TempDir(), "kubeconfig")
	writeFile(t, path, fmt.Appendf(nil, `{"apiVersion": "v1", "kind": "Config", "current-context": "none",
		"clusters": [{"name": "none", "cluster": {"server": %q}}], "contexts": [{"name": "none", "context": {"cluster": "none"}}]}`, server.URL))
	return path
}
