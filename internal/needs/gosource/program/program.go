// Package program loads Go programs for analysis, without compiling them.
//
// Only packages that could talk to Kubernetes are read in full. The rest are reduced to their
// declarations, which is what makes a program of 1,500 packages affordable.
package program

import (
	"context"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/diag"
	"leastwise/internal/needs/gosource/model"
)

// Workspace is some main packages and all that they import.
type Workspace struct {
	Fset  *token.FileSet
	SSA   *ssa.Program
	Mains []*Package

	byTypes map[*types.Package]*Package
	byDir   map[string]*Package
	workDir string
}

// Package is a Go package, which may or may not have been read in full.
type Package struct {
	Path, Name, Dir string
	Files           []string
	// Imports are sorted by path.
	Imports []*Package
	Module  Module
	// Own marks a package of the program's own module, or of one that it keeps in a folder nearby.
	Own bool
	// Read marks a package whose function bodies were read.
	Read bool
	// Modelled marks an unread package that talks to Kubernetes, and is known by its models.
	Modelled bool
	// Generator is the tool that wrote a Modelled package, if one did.
	Generator string
	// Types and SSA are nil for a package that no declaration that was read refers to.
	Types *types.Package
	SSA   *ssa.Package
	// Gates holds the default of each feature gate that the package declares.
	Gates map[string]bool
	// Embedded holds the variables that go:embed fills.
	Embedded map[string]bool
	// NamesToken marks a library that is not read, and has the token file in its source.
	NamesToken bool
	// Tagged are the files of the program's own that only other build tags would include.
	Tagged []string
	// Problems are the reasons why some of the package could not be read.
	Problems []*diag.Error

	imported map[string]*Package // by the path in the import declaration
	// seeded and hasClient say that it imports a seed or a client, however indirectly.
	seeded, hasClient bool
	// isSkipped marks one that is not read only because of its size.
	isSkipped bool
}

// TokenFile is how the path of a pod's token ends.
const TokenFile = "serviceaccount/token"

// Module is a Go module. The standard library's has no path.
type Module struct {
	Path, Version, Dir string
}

// Config says how to load.
type Config struct {
	Models *model.Table
	// Env is the go command's environment, or nil for this process's.
	Env []string
	// Only, if it is not empty, holds the import paths of the main packages to load.
	Only     []string
	Progress func(string)
}

// Load loads the main package in dir or, if there is none there, those below it.
// A dir that ends in "/..." always means those below it.
func Load(ctx context.Context, dir string, config Config) (*Workspace, error) {
	config.Progress("listing packages")
	mains, err := list(ctx, dir, config)
	if err != nil {
		return nil, err
	}
	w := &Workspace{Fset: token.NewFileSet(), Mains: mains, byTypes: map[*types.Package]*Package{}, byDir: map[string]*Package{}}
	w.workDir, _ = os.Getwd() // without it, positions are relative to the module
	all := Closure(mains...)
	for _, p := range all {
		if p.classify(config.Models); p.Read {
			p.readHelpers(config.Models)
		}
		w.byDir[p.Dir] = p
	}
	for _, p := range all {
		for _, problem := range p.Problems {
			problem.File = w.Shorten(problem.File)
		}
	}
	config.Progress(fmt.Sprintf("reading %d packages", len(all)))
	if err := w.check(ctx, all, config.Models); err != nil {
		return nil, err
	}
	return w, nil
}

// Closure returns the packages and all that they import, each after its imports.
func Closure(roots ...*Package) []*Package {
	var ordered []*Package
	seen := map[*Package]bool{}
	var visit func(*Package)
	visit = func(p *Package) {
		if seen[p] {
			return
		}
		seen[p] = true
		for _, imported := range p.Imports {
			visit(imported)
		}
		ordered = append(ordered, p)
	}
	for _, root := range roots {
		visit(root)
	}
	return ordered
}

// PackageOf returns the package that declares something. For the universe, that is an empty one.
func (w *Workspace) PackageOf(declaring *types.Package) *Package {
	if p, ok := w.byTypes[declaring]; ok {
		return p
	}
	return &Package{}
}

// IsOwn reports whether a position is in the program's own code.
func (w *Workspace) IsOwn(pos token.Pos) bool {
	if !pos.IsValid() {
		return false
	}
	p := w.byDir[filepath.Dir(w.Fset.File(pos).Name())]
	return p != nil && p.Own
}

// Position returns a short name for a place, which is the same on every machine: relative to the
// working directory or the module for the program's own code, and module@version/path for a library.
func (w *Workspace) Position(pos token.Pos) diag.Position {
	at := w.Fset.PositionFor(pos, false)
	return diag.Position{File: w.Shorten(at.Filename), Line: at.Line}
}

// Shorten returns a file's name as Position has it.
func (w *Workspace) Shorten(file string) string {
	p := w.byDir[filepath.Dir(file)]
	switch {
	case p == nil:
		return file
	case p.Own:
		if relative, err := filepath.Rel(w.workDir, file); err == nil && filepath.IsLocal(relative) {
			return filepath.ToSlash(relative)
		}
		if relative, err := filepath.Rel(w.Mains[0].Module.Dir, file); err == nil {
			return filepath.ToSlash(relative)
		}
		return file
	case p.Module.Version == "":
		return path.Join(p.Path, filepath.Base(file))
	default:
		return path.Join(p.Module.Path+"@"+p.Module.Version, strings.TrimPrefix(p.Path, p.Module.Path), filepath.Base(file))
	}
}
