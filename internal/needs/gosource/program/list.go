package program

import (
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
)

const (
	listMains = packages.NeedName | packages.NeedFiles
	listAll   = listMains | packages.NeedImports | packages.NeedDeps | packages.NeedModule

	downloadRemedy = "run \"go mod download\" (or \"go mod tidy\", or \"go mod vendor\") in the module, until \"go build\" works"
)

// list asks the go command for the main packages that dir stands for, and all that they import.
func list(ctx context.Context, dir string, config Config) ([]*Package, error) {
	at := diag.Position{File: dir}
	dir, below := strings.CutSuffix(filepath.ToSlash(dir), "/...")
	if info, err := os.Stat(dir); err != nil {
		return nil, diag.Errorf(at, "cannot read the source: %w", errors.Unwrap(err))
	} else if !info.IsDir() {
		return nil, diag.Errorf(at, "the source must be a folder").WithRemedy("give the folder of the main package: %s", filepath.Dir(dir))
	}
	if _, err := exec.LookPath("go"); err != nil {
		return nil, diag.Errorf(at, "reading Go source takes the go command, and there is none on PATH").
			WithRemedy("install Go, or run \"leastwise needs --source DIR -o json\" where it is installed and pass that file with --needs")
	}
	run := func(mode packages.LoadMode, patterns ...string) ([]*packages.Package, error) {
		listed, err := packages.Load(&packages.Config{Context: ctx, Dir: dir, Env: goEnv(config.Env), Mode: mode}, patterns...)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			return nil, listFailure(at, err.Error())
		}
		return listed, nil
	}
	paths := []string{"."}
	if len(config.Only) > 0 {
		paths = config.Only
	} else if below || !hasMainFile(dir) {
		found, err := run(listMains, "./...")
		if err != nil {
			return nil, err
		}
		if paths, err = mainPaths(at, found); err != nil {
			return nil, err
		}
	}
	listed, err := run(listAll, paths...)
	if err != nil {
		return nil, err
	}
	if _, err := mainPaths(at, listed); err != nil {
		return nil, err
	}
	return convertAll(listed, dir), nil
}

// goEnv describes the build that runs in a cluster, unless the user says otherwise.
func goEnv(env []string) []string {
	if env == nil {
		env = os.Environ()
	}
	return slices.Concat([]string{"GOOS=linux", "CGO_ENABLED=0"}, env, []string{"GOPACKAGESDRIVER=off"})
}

// hasMainFile reports whether a folder holds a main package that is built without special tags.
func hasMainFile(dir string) bool {
	clause, constraint := regexp.MustCompile(`(?m)^\x{feff}?package main\b`), regexp.MustCompile(`(?m)^//go:build (ignore|tools|mage)`)
	entries, _ := os.ReadDir(dir) // the go command reports what cannot be read
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		if !strings.HasSuffix(entry.Name(), ".go") || strings.HasSuffix(entry.Name(), "_test.go") {
			return false
		}
		source, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		return clause.Match(source) && !constraint.Match(source)
	})
}

func mainPaths(at diag.Position, found []*packages.Package) ([]string, error) {
	var paths []string
	for _, p := range found {
		if p.Name == "main" && len(p.GoFiles) > 0 {
			paths = append(paths, p.PkgPath)
		}
	}
	if len(paths) > 0 {
		return paths, nil
	}
	for _, p := range found {
		if p.Name == "" && len(p.Errors) > 0 {
			return nil, listFailure(at, p.Errors[0].Msg)
		}
	}
	return nil, diag.Errorf(at, "no main package in this folder or below it").
		WithRemedy("give the folder that holds the program's func main, such as ./cmd/manager, or the root of its module")
}

func listFailure(at diag.Position, message string) error {
	if _, stderr, ok := strings.Cut(message, "stderr: "); ok {
		message = stderr
	}
	message = strings.Join(strings.Fields(regexp.MustCompile(`(?m)^go: (downloading .*)?`).ReplaceAllString(message, "")), " ")
	switch {
	case strings.Contains(message, "go.mod file not found"), strings.Contains(message, "does not contain main module"):
		return diag.Errorf(at, "not inside a Go module").WithRemedy("give the folder of a main package, with a go.mod in it or above it")
	case strings.Contains(message, "requires go >="), strings.Contains(message, "toolchain not available"):
		return diag.Errorf(at, "the go command is too old for this module: %s", message).WithRemedy("install a newer Go, or set GOTOOLCHAIN=auto")
	default:
		return diag.Errorf(at, "the go command cannot list this module: %s", message).WithRemedy(downloadRemedy)
	}
}

func convertAll(mains []*packages.Package, dir string) []*Package {
	converted := map[*packages.Package]*Package{}
	for listed := range packages.Postorder(mains) {
		p := convert(listed, dir)
		for _, path := range slices.Sorted(maps.Keys(listed.Imports)) {
			if imported := converted[listed.Imports[path]]; imported != nil {
				p.imported[path] = imported
				p.Imports = append(p.Imports, imported)
			}
		}
		converted[listed] = p
	}
	var roots []*Package
	for _, listed := range mains {
		converted[listed].Own = true
		roots = append(roots, converted[listed])
	}
	slices.SortFunc(roots, func(a, b *Package) int { return strings.Compare(a.Path, b.Path) })
	return roots
}

func convert(listed *packages.Package, dir string) *Package {
	p := &Package{Path: listed.PkgPath, Name: listed.Name, Files: listed.GoFiles, imported: map[string]*Package{}}
	if len(p.Files) > 0 {
		p.Dir = filepath.Dir(p.Files[0])
	}
	if m := listed.Module; m != nil {
		p.Module, p.Own = Module{Path: m.Path, Version: m.Version, Dir: m.Dir}, m.Main
		if m.Replace != nil {
			p.Module.Version, p.Own = m.Replace.Version, m.Replace.Version == ""
		}
	}
	if p.Own {
		p.Tagged = lists.Filter(listed.IgnoredFiles, mayBeBuilt)
	}
	// With files to read, what is wrong with them shows when they are read.
	if len(listed.Errors) > 0 && len(p.Files) == 0 {
		cause := listed.Errors[0]
		reason, _, _ := strings.Cut(cause.Msg, "\n")
		reason, _, _ = strings.Cut(reason, "; to add")
		p.Problems = append(p.Problems, diag.Errorf(parsePosition(cause.Pos, dir), "cannot load %s: %s", listed.ID, reason).WithRemedy(downloadRemedy))
	}
	return p
}

// parsePosition reads the go command's "file:line:column", which may be relative to the folder that it ran in.
func parsePosition(text, dir string) diag.Position {
	parts := regexp.MustCompile(`^(.*?):(\d+)(:\d+)?$`).FindStringSubmatch(text)
	if parts == nil {
		return diag.Position{}
	}
	line, _ := strconv.Atoi(parts[2])
	file := parts[1]
	if absolute, err := filepath.Abs(dir); err == nil && !filepath.IsAbs(file) {
		file = filepath.Join(absolute, file)
	}
	return diag.Position{File: file, Line: line}
}
