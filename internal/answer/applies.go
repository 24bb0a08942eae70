package answer

import (
	"context"
	"os"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/load"
	"leastwise/internal/needs"
	"leastwise/internal/needs/applied"
	"leastwise/internal/needs/evidence"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/snapshot"
)

// AppliedReader reads the manifests at a path. It also returns the namespace that the user chose for them, or "".
type AppliedReader func(ctx context.Context, path string, progress func(string)) (*load.Input, string, error)

// repository returns the input with the Flux controllers that act on each of its objects.
func (in *Input) repository() *applied.Repository {
	r := &applied.Repository{Authorizer: in.Authorizer, Files: in.Files, Controllers: map[*snapshot.Custom][]applied.Controller{}}
	if !slices.ContainsFunc(in.Snapshot.Customs, applied.IsFluxObject) {
		return r
	}
	for _, applier := range reach.FindAppliers(in.Authorizer, in.Operators) {
		for _, acted := range applier.Objects {
			r.Controllers[acted.Object] = append(r.Controllers[acted.Object], applied.Controller{Workload: applier.Workload, DefaultAccount: applier.DefaultAccount})
		}
	}
	return r
}

// readApplied reads the values of --applies.
func (e Evidence) readApplied(ctx context.Context, in *Input, progress func(string)) (needs.Profile, error) {
	var profiles []needs.Profile
	for _, value := range e.Applies {
		who, path, err := evidence.SplitApplied(value)
		if err != nil {
			return needs.Profile{}, err
		}
		subject, err := in.parseSubject(who)
		if err != nil {
			return needs.Profile{}, diag.Usagef("--applies %s: %w", value, err)
		}
		profile, err := in.readInstall(ctx, subject, path, progress)
		if err != nil {
			return needs.Profile{}, err
		}
		profiles = append(profiles, profile)
	}
	return needs.Merge(profiles...), nil
}

// readInstall takes a path or, if there is no such file, a Flux object of the input.
func (in *Input) readInstall(ctx context.Context, subject rbac.Subject, path string, progress func(string)) (needs.Profile, error) {
	if _, err := os.Stat(path); err != nil && applied.IsReference(path) {
		if in.Authorizer == nil {
			return needs.Profile{}, diag.Usagef("--applies names the Flux object %s, but there is no input to find it in", path).WithRemedy("give the repository with -f")
		}
		return in.repository().Named(path, subject)
	}
	input, namespace, err := in.ReadApplied(ctx, path, progress)
	if err != nil {
		return needs.Profile{}, err
	}
	return applied.FromPath(subject, path, input, namespace), nil
}

// fluxEvidence is what Flux installs as service accounts.
type fluxEvidence struct {
	needs.Profile
	// unasked are accounts that are not to be checked for this evidence alone.
	unasked  []rbac.Subject
	warnings []diag.Warning
}

// fromFlux adds no subject to check if there is other evidence, so that fix changes no more than it was asked to.
func (e Evidence) fromFlux(in *Input, other needs.Profile, chosen []rbac.Subject) (fluxEvidence, error) {
	repository, given := in.repository(), other.Subjects()
	// A program's account is not known yet, and may be any.
	unbound := slices.ContainsFunc(other.Programs, func(p needs.Program) bool { return p.Subject.IsZero() })
	found := fluxEvidence{Profile: repository.Evidence(func(account rbac.Subject) bool {
		return slices.Contains(chosen, account) || len(chosen) == 0 && (!e.Given() || unbound || slices.Contains(given, account))
	})}
	accounts := found.Subjects()
	switch {
	case e.Given():
		found.unasked = lists.Filter(accounts, func(account rbac.Subject) bool { return !slices.Contains(given, account) })
	case len(chosen) > 0:
	case len(accounts) == 0:
		return found, ErrNoEvidence()
	case !e.ignoresGrants:
		found.unasked = lists.Filter(accounts, repository.IsDefinedElsewhere)
		const remedy = "add its RBAC with -f or --live, or choose it with --subject"
		names := words.Few(lists.Map(found.unasked, rbac.Subject.String), 3)
		if len(found.unasked) == len(accounts) {
			return found, diag.Usagef("Flux applies manifests as %s, which the input neither defines nor binds", names).WithRemedy(remedy)
		} else if len(found.unasked) > 0 {
			found.warnings = []diag.Warning{diag.Warnf(diag.Position{}, "left out %s, which Flux applies manifests as, but the input neither defines nor binds; %s", names, remedy)}
		}
	}
	told := needs.Profile{Programs: other.Programs, Installs: lists.Filter(other.Installs, func(i needs.Install) bool { return !i.Automatic })}.Subjects()
	found.Gaps = append(found.Gaps, repository.OtherUses(lists.Filter(accounts, func(account rbac.Subject) bool { return !slices.Contains(told, account) }))...)
	return found, nil
}

// ErrNoEvidence says that no flag gives evidence, and that the input has none either.
func ErrNoEvidence() error {
	return diag.Usagef("no evidence of the required permissions was given").
		WithRemedy("give --source DIR, --audit-log PATH, --applies SUBJECT=PATH or --needs FILE; or give -f a repository in which Flux objects name service accounts")
}
