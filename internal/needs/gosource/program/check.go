package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/diag"
	"leastwise/internal/needs/gosource/model"
)

// checker parses and type-checks packages in parallel, each once and only when something needs it.
type checker struct {
	*Workspace
	models *model.Table
	units  map[*Package]*unit
	cores  chan struct{}
}

// unit is the state of one package's checking.
type unit struct {
	once  sync.Once
	files []*ast.File
	info  *types.Info
	// damaged marks a package that has problems or imports one that has.
	damaged bool
}

// check gives types to every package that is read or that one of those refers to, and builds
// their SSA form.
func (w *Workspace) check(ctx context.Context, all []*Package, models *model.Table) error {
	c := &checker{Workspace: w, models: models, units: map[*Package]*unit{}, cores: make(chan struct{}, runtime.GOMAXPROCS(0))}
	for _, p := range all {
		c.units[p] = &unit{}
	}
	// In import order and a few at a time, so that few syntax trees wait for their imports.
	var group sync.WaitGroup
	queue := make(chan *Package)
	for range 2 * cap(c.cores) {
		group.Go(func() {
			for p := range queue {
				c.require(ctx, p)
			}
		})
	}
	for _, p := range all {
		if p.Read {
			queue <- p
		}
	}
	close(queue)
	group.Wait()
	if err := ctx.Err(); err != nil {
		return err
	}
	w.SSA = ssa.NewProgram(w.Fset, ssa.InstantiateGenerics)
	for _, p := range all {
		if p.Types != nil {
			w.byTypes[p.Types] = p
		}
		if u := c.units[p]; p.Types != nil && p.Read {
			p.SSA = w.SSA.CreatePackage(p.Types, u.files, u.info, true)
		} else if p.Types != nil {
			p.SSA = w.SSA.CreatePackage(p.Types, nil, nil, true)
		}
	}
	w.createMissing(all)
	c.units = nil // each syntax tree can go once it is built
	for _, p := range all {
		if err := cmp.Or(ctx.Err(), buildBodies(p)); err != nil {
			return err
		}
	}
	return nil
}

// createMissing gives SSA the empty packages that the type checker made up for failed imports.
func (w *Workspace) createMissing(all []*Package) {
	for _, p := range all {
		if p.Types == nil {
			continue
		}
		for _, imported := range p.Types.Imports() {
			if w.SSA.Package(imported) == nil {
				w.SSA.CreatePackage(imported, nil, nil, true)
			}
		}
	}
}

func buildBodies(p *Package) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = diag.Errorf(diag.Position{}, "cannot analyse package %s: %v", p.Path, cause).
				WithRemedy("check that \"go build\" works; if it does, this build of leastwise may be older than the program's Go")
		}
	}()
	if p.SSA != nil {
		p.SSA.Build()
	}
	return nil
}

// require returns once p has been checked.
func (c *checker) require(ctx context.Context, p *Package) {
	u := c.units[p]
	u.once.Do(func() {
		switch {
		case p.Path == "unsafe":
			p.Types = types.Unsafe
			return
		case len(p.Files) == 0 || ctx.Err() != nil:
			u.damaged = true
			return
		}
		c.cores <- struct{}{}
		files := c.parse(p)
		<-c.cores
		for _, imported := range p.dropUnusedImports(files) {
			c.require(ctx, imported)
			u.damaged = u.damaged || c.units[imported].damaged
		}
		c.cores <- struct{}{}
		defer func() { <-c.cores }()
		if p.Read {
			c.checkRead(p, files)
		} else {
			c.typeCheck(p, files, nil)
		}
	})
}

func (c *checker) parse(p *Package) []*ast.File {
	var files []*ast.File
	for _, name := range p.Files {
		source, err := os.ReadFile(name)
		if err != nil {
			c.report(p, diag.Position{File: c.Shorten(name)}, errors.Unwrap(err).Error())
			continue
		}
		p.noteDirectives(source)
		if !p.Read || generatorOf(source, c.models.Packages.SkippedGenerators) != "" || model.Matches(c.models.Packages.SkippedFiles, filepath.Base(name)) {
			source = stripBodies(source)
		}
		file, err := parser.ParseFile(c.Fset, name, source, parser.SkipObjectResolution)
		var syntax scanner.ErrorList
		if errors.As(err, &syntax) && p.Read {
			c.report(p, diag.Position{File: c.Shorten(name), Line: syntax[0].Pos.Line}, syntax[0].Msg)
		}
		if file.Name.Name == p.Name {
			files = append(files, file)
		}
	}
	return files
}

// report records the first thing that is wrong with a package; the rest mostly follow from it.
func (c *checker) report(p *Package, at diag.Position, message string) {
	c.units[p].damaged = true
	if len(p.Problems) > 0 {
		return
	}
	problem := diag.Errorf(at, "%s does not compile: %s", p.Path, message)
	p.Problems = append(p.Problems, problem.WithRemedy(
		"mend it until \"CGO_ENABLED=0 go build\" works; generate any code that it needs, and pass build tags in GOFLAGS"))
}

// dropUnusedImports removes the imports that only stripped bodies used, so that they need not be
// loaded, and returns the rest. A modelled library keeps those of its own module, because the
// interfaces that they declare say which of a program's methods it may call.
func (p *Package) dropUnusedImports(files []*ast.File) []*Package {
	var kept []*Package
	for _, file := range files {
		used := qualifiers(file)
		unused := func(spec ast.Spec) bool {
			declared := spec.(*ast.ImportSpec)
			path, _ := strconv.Unquote(declared.Path.Value)
			imported := p.imported[path]
			if imported == nil {
				return false
			}
			name := imported.Name
			if declared.Name != nil {
				name = declared.Name.Name
			}
			keep := used[name] || name == "." || name == "" || imported.Read || p.Modelled && imported.Modelled && imported.Module == p.Module
			if keep && !slices.Contains(kept, imported) {
				kept = append(kept, imported)
			}
			return !keep
		}
		file.Decls = slices.DeleteFunc(file.Decls, func(decl ast.Decl) bool {
			imports, ok := decl.(*ast.GenDecl)
			if !ok || imports.Tok != token.IMPORT {
				return false
			}
			imports.Specs = slices.DeleteFunc(imports.Specs, unused)
			return len(imports.Specs) == 0
		})
	}
	return kept
}

// qualifiers returns the names that stand before a dot in a file.
func qualifiers(file *ast.File) map[string]bool {
	names := map[string]bool{}
	ast.Inspect(file, func(node ast.Node) bool {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok {
				names[name.Name] = true
			}
		}
		return true
	})
	return names
}

// typeCheck sets p.Types. Without info, it passes over any bodies that are left.
func (c *checker) typeCheck(p *Package, files []*ast.File, info *types.Info) []types.Error {
	var found []types.Error
	config := types.Config{
		Importer:         importer(p.imported),
		IgnoreFuncBodies: info == nil,
		FakeImportC:      true,
		Sizes:            types.SizesFor("gc", "amd64"),
		Error: func(err error) {
			if problem := (types.Error{}); errors.As(err, &problem) && !problem.Soft {
				found = append(found, problem)
			}
		},
	}
	p.Types = types.NewPackage(p.Path, p.Name)
	_ = types.NewChecker(&config, c.Fset, p.Types, info).Files(files) // config.Error has them all
	return found
}

type importer map[string]*Package

func (i importer) Import(path string) (*types.Package, error) {
	if p := i[path]; p != nil && p.Types != nil {
		return p.Types, nil
	}
	return nil, fmt.Errorf("package %s is missing", path)
}
