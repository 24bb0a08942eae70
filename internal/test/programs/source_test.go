package programs

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/test/testenv"
)

// Two rows that are fine alone may use one variable name. Checking types finds that in far more
// programs than there is time to compile.
func TestProgramsAreValidGo(t *testing.T) {
	module, err := newModule(filepath.Join(testenv.Root(t), "internal", "needs", "gosource", "testdata", "idioms"), "api/widget.go")
	check(t, err)
	command := exec.CommandContext(t.Context(), "go", "list", "-e", "-export", "-f", "{{.ImportPath}}={{.Export}}")
	command.Args = slices.AppendSeq(command.Args, maps.Values(imports))
	command.Dir, command.Env = t.TempDir(), append(os.Environ(), "GOWORK=off")
	check(t, module.Write(command.Dir))
	listing, err := command.Output()
	check(t, err)
	exports := map[string]string{}
	for line := range strings.Lines(string(listing)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), "=")
		exports[path] = file
	}

	positions := token.NewFileSet()
	checker := types.Config{Importer: importer.ForCompiler(positions, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[path])
	})}
	for seed := range 2500 {
		p := Generate(seed)
		code, err := p.analysed()
		check(t, err)
		file, err := parser.ParseFile(positions, p.Name+".go", code, parser.SkipObjectResolution)
		check(t, err)
		if _, err := checker.Check(p.Name, positions, []*ast.File{file}, nil); err != nil {
			t.Errorf("%v, with %q", err, p.AllParts())
		}
	}
}
