// Package gosource infers what a Go program needs from the Kubernetes API by reading its source.
// It never runs or compiles the program.
//
// The work is in stages: program loads the source, flow works out what reaches each library call,
// and infer turns those calls into requests. What libraries do is data, in model.
package gosource

import (
	"context"
	"errors"
	"slices"

	"leastwise/internal/diag"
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
}

// Analyze returns the requests of the main package in dir or, if there is none there or dir ends in
// "/...", of every main package below it. Code that does not load is left out, with a gap that
// concerns every permission.
func Analyze(ctx context.Context, dir string, options Options) (needs.Profile, error) {
	if options.Progress == nil {
		options.Progress = func(string) {}
	}
	if options.Resolver == nil {
		options.Resolver = snapshot.DefaultCatalog(0)
	}
	collections.start()
	defer collections.stop()
	models, err := model.Load(options.Models...)
	if err != nil {
		return needs.Profile{}, err
	}
	workspace, err := program.Load(ctx, dir, program.Config{Models: models, Env: options.Env, Progress: options.Progress})
	if err != nil {
		return needs.Profile{}, err
	}
	var profile needs.Profile
	for _, main := range workspace.Mains {
		options.Progress("following " + main.Path)
		result, err := follow(ctx, workspace, main, models, options.Resolver)
		if errors.Is(err, flow.ErrTooMuchWork) {
			profile.Gaps = append(profile.Gaps, concerningAll(diag.GapTooMuchWork.New(diag.Position{}, "%s was not analysed: %v", main.Path, err), main))
		} else if err != nil {
			return needs.Profile{}, err
		}
		described := describe(main)
		described.Applier, described.Impersonates = isApplier(result.Requests), result.Impersonates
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
	return infer.Program(machine, main.Path, resolver), nil
}

func describe(main *program.Package) needs.Program {
	described := needs.Program{Analysis: needs.Analysis, Path: main.Path, Module: main.Module.Path, Dir: main.Dir, ModuleDir: main.Module.Dir}
	for _, p := range program.Closure(main) {
		if p.Module == main.Module {
			described.Files = append(described.Files, p.Files...)
		}
	}
	slices.Sort(described.Files)
	return described
}

// isApplier reports whether a program is expected to create objects of any kind, and to change them.
func isApplier(requests []needs.Request) bool {
	onAnyKind := func(verbs ...string) bool {
		return slices.ContainsFunc(requests, func(r needs.Request) bool {
			return slices.Contains(verbs, r.Verb) && r.Group == rbac.Wildcard && r.Resource == rbac.Wildcard && r.Doubt.Kind == diag.GapUnknownKind && r.When.IsExpected()
		})
	}
	return onAnyKind("create") && onAnyKind("update", "patch", "delete")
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
