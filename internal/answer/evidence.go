package answer

import (
	"context"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/applied"
	"leastwise/internal/needs/check"
	"leastwise/internal/needs/evidence"
	"leastwise/internal/needs/workload"
	"leastwise/internal/rbac"
)

// Evidence says where needs come from, and which subjects to report on.
type Evidence struct {
	evidence.Sources
	// Subjects are as the user wrote them.
	Subjects []string
	TrustLog bool
	// Assume holds the IDs of the assumptions that the user accepts.
	Assume []string
	// InputArguments returns the flags that name the input, for a command that a report suggests. It may be nil.
	InputArguments func() []string

	// ignoresGrants is set where only the needs are reported.
	ignoresGrants bool
	// learn, unless it is nil, gets all that check has read, in place of Input.learnNames.
	learn func(needs.Profile) error
	// groupsByChoice is set where a group is judged only if Subjects names it.
	groupsByChoice bool
	// keep and drop decide for permissions that no log can show.
	keep, drop rbac.Set
}

func (e Evidence) subjects(in *Input) ([]rbac.Subject, error) {
	subjects := make([]rbac.Subject, len(e.Subjects))
	for i, text := range e.Subjects {
		var err error
		if subjects[i], err = in.parseSubject(text); err != nil {
			return nil, diag.Usagef("--subject: %w", err)
		}
	}
	return subjects, nil
}

func (e Evidence) read(ctx context.Context, in *Input, options evidence.Options) (needs.Profile, error) {
	progress, stop := in.Process.Progress()
	defer stop()
	options.Stdin, options.Env, options.Progress = in.Process.Stdin, in.Process.Env, progress
	installs, err := e.readApplied(ctx, in, progress)
	if err != nil {
		return needs.Profile{}, err
	}
	profile, err := e.Read(ctx, options)
	return needs.Merge(profile, installs), err
}

// check reads the evidence and compares the input's grants with it.
func (e Evidence) check(ctx context.Context, in *Input) (*check.Result, error) {
	subjects, err := e.subjects(in)
	if err != nil {
		return nil, err
	}
	var leftOut []diag.Warning
	choose := func(sources [][]needs.Program) ([][]needs.Program, error) {
		wanted := subjects
		if slices.ContainsFunc(subjects, func(s rbac.Subject) bool { return s.Kind == rbac.KindGroup }) {
			wanted = nil // The logs may show any account to be a member.
		}
		sources, leftOut = workload.Choose(in.Snapshot, sources, wanted)
		// A program that fits no account is an error, which should not wait for the analysis.
		_, _, err := workload.Bind(in.Snapshot, needs.Merge(needs.Profile{Programs: slices.Concat(sources...)}), check.WithAccounts(in.Authorizer, needs.Profile{}, subjects))
		return sources, err
	}
	profile, err := e.read(ctx, in, evidence.Options{Catalog: in.Snapshot.Catalog, Choose: choose})
	if err != nil {
		return nil, err
	}
	if e.learn == nil {
		e.learn = in.learnNames
	}
	if err := e.learn(profile); err != nil {
		return nil, err
	}
	flux, err := e.fromFlux(in, profile, check.WithAccounts(in.Authorizer, profile, subjects))
	if err != nil {
		return nil, err
	}
	result, err := check.Run(in.Authorizer, needs.Merge(profile, flux.Profile), check.Options{
		Subjects: subjects, Groups: !e.groupsByChoice && !e.ignoresGrants, TrustLog: e.TrustLog, Keep: e.keep, Drop: e.drop, Assume: e.Assume, Unasked: flux.unasked,
	})
	if err != nil {
		return nil, err
	}
	result.Warnings = slices.Concat(leftOut, flux.warnings, result.Warnings, applied.Warnings(result.Profile))
	return result, nil
}
