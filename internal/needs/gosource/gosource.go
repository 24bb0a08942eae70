// Package gosource infers what a Go program needs from the Kubernetes API by reading its source.
// It never runs or compiles the program.
//
// The work is in stages: program loads the source, flow works out what reaches each library call,
// and infer turns those calls into requests. What libraries do is data, in model.
package gosource

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"leastwise/internal/diag"
	"leastwise/internal/heap"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/assume"
	"leastwise/internal/needs/gosource/flow"
	"leastwise/internal/needs/gosource/infer"
	"leastwise/internal/needs/gosource/model"
	"leastwise/internal/needs/gosource/program"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Options adjust an analysis. The zero value works.
type Options struct {
	// Models are files of library models that extend and override the built-in ones.
	Models []string
	// Resolver maps kinds to resources. The default knows Kubernetes' own.
	Resolver infer.Resolver
	// Progress, if set, is told in a few words what the analysis is starting on.
	Progress func(string)
	// Env is the environment of the go command. Nil is this process's.
	Env []string
	// Only, if it is not nil, holds those of Find's programs that are wanted.
	Only []needs.Program
	// Timeout is how long one program may be followed, once its code is loaded.
	Timeout time.Duration
}

// DefaultTimeout is about twenty times what a large operator takes.
const DefaultTimeout = 5 * time.Minute

// Find returns the main package in dir or, if there is none there or dir ends in "/...", every main
// package below it. It reads only their names.
func Find(dir string) []needs.Program {
	return lists.Map(program.Find(dir), func(main program.Main) needs.Program { return named(main.Path, main.Dir, main.Module) })
}

// Analyze returns the requests of the programs that Find gives. Code that does not load is left out,
// with a gap that concerns every permission.
func Analyze(ctx context.Context, dir string, options Options) (needs.Profile, error) {
	if options.Progress == nil {
		options.Progress = func(string) {}
	}
	if options.Resolver == nil {
		options.Resolver = snapshot.DefaultCatalog(0)
	}
	if options.Only == nil {
		options.Only = Find(dir)
	}
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	defer heap.Pace(heapGoal)()
	models, err := model.Load(options.Models...)
	if err != nil {
		return needs.Profile{}, err
	}
	config := program.Config{Models: models, Env: options.Env, Progress: options.Progress}
	if len(options.Only) == 0 {
		return analyzeModule(ctx, dir, config, options)
	}
	var all needs.Profile
	modules := lists.GroupBy(options.Only, func(p needs.Program) string { return p.ModuleDir })
	for _, moduleDir := range modules.Keys {
		config.Only = lists.Map(modules.Items[moduleDir], func(p needs.Program) string { return p.Path })
		profile, err := analyzeModule(ctx, folderToLoad(dir, moduleDir), config, options)
		if err != nil {
			return needs.Profile{}, err
		}
		all.Programs, all.Requests = append(all.Programs, profile.Programs...), append(all.Requests, profile.Requests...)
		all.Gaps = diag.SortGaps(append(all.Gaps, profile.Gaps...))
	}
	return all, nil
}

// folderToLoad returns the user's folder, or a module below it as the user would write that.
func folderToLoad(dir, moduleDir string) string {
	dir = strings.TrimSuffix(filepath.ToSlash(dir), "/...")
	absolute, _ := filepath.Abs(dir) // Find has done so already.
	if below, err := filepath.Rel(absolute, moduleDir); err == nil && filepath.IsLocal(below) {
		return filepath.Join(dir, below)
	}
	return dir
}

func analyzeModule(ctx context.Context, dir string, config program.Config, options Options) (needs.Profile, error) {
	workspace, err := program.Load(ctx, dir, config)
	if err != nil {
		return needs.Profile{}, err
	}
	var profile needs.Profile
	for _, main := range workspace.Mains {
		options.Progress("following " + main.Path)
		limited, cancel := context.WithTimeout(ctx, options.Timeout)
		result, err := follow(limited, workspace, main, config.Models, options.Resolver)
		cancel()
		switch {
		case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
			gap := diag.GapTooMuchWork.New(diag.Position{}, "%s was not analysed within %s", main.Path, options.Timeout)
			profile.Gaps = append(profile.Gaps, concerningAll(gap.WithRemedy("give it more time with --source-timeout"), main))
		case errors.Is(err, flow.ErrTooMuchWork):
			profile.Gaps = append(profile.Gaps, concerningAll(diag.GapTooMuchWork.New(diag.Position{}, "%s was not analysed: %v", main.Path, err), main))
		case err != nil:
			return needs.Profile{}, err
		}
		described := describe(main)
		described.Applier, described.Impersonates = result.Applier, result.Impersonates
		profile.Programs = append(profile.Programs, described)
		profile.Requests = append(profile.Requests, result.Requests...)
		profile.Gaps = slices.Concat(profile.Gaps, result.Gaps, unread(workspace, main))
	}
	profile.Gaps = diag.SortGaps(profile.Gaps)
	return profile, nil
}

// follow analyses one program. Any Go program is input here, so a fault is reported, not a crash.
func follow(ctx context.Context, workspace *program.Workspace, main *program.Package, models *model.Table, resolver infer.Resolver) (result infer.Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = diag.Errorf(diag.Position{}, "the analysis of %s failed: %v", main.Path, cause).
				WithRemedy("if \"go build\" works and no --models file is at fault, this is a bug in leastwise; use --audit-log meanwhile")
		}
	}()
	machine, err := flow.Run(ctx, workspace, main, models)
	if err != nil {
		return infer.Result{}, err
	}
	return infer.Program(ctx, machine, main.Path, resolver)
}

func named(importPath, dir string, module program.Module) needs.Program {
	p := needs.Program{Analysis: needs.Analysis, Path: importPath, Module: module.Path, Dir: dir, ModuleDir: module.Dir}
	if filepath.Base(filepath.Dir(dir)) == "cmd" && filepath.Base(dir) != path.Base(importPath) {
		p.Folder = filepath.Base(dir)
	}
	return p
}

func describe(main *program.Package) needs.Program {
	described := named(main.Path, main.Dir, main.Module)
	for _, p := range program.Closure(main) {
		if p.Module == main.Module {
			described.Files = append(described.Files, p.Files...)
		}
	}
	slices.Sort(described.Files)
	return described
}

// unread returns a gap for each part of a program that was not read.
func unread(workspace *program.Workspace, main *program.Package) []diag.Gap {
	var gaps []diag.Gap
	for _, p := range program.Closure(main) {
		for _, problem := range p.Problems {
			gaps = append(gaps, concerningAll(diag.GapUnreadableSource.New(problem.Position, "%s", problem.Cause).WithRemedy(problem.Remedy), main))
		}
		for _, file := range p.Tagged {
			gap := diag.GapOtherBuild.New(diag.Position{File: workspace.Shorten(file)}, "this file is built only with other build tags, and may send any request")
			gap.Assumptions = []string{assume.DefaultBuild}
			gaps = append(gaps, concerningAll(gap, main))
		}
	}
	return gaps
}

func concerningAll(gap diag.Gap, main *program.Package) diag.Gap {
	return gap.About(rbac.Subject{}, main.Path).Concerning(rbac.Everything().Slice()...)
}
