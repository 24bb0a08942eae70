package answer

import (
	"context"
	"os"
	"slices"

	"leastwise/internal/diag"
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

// withFlux adds what Flux installs as service accounts. Beside other evidence that adds no subject to check,
// so that fix changes no more than it was asked to. Such accounts are returned as unasked.
func (e Evidence) withFlux(in *Input, profile needs.Profile, chosen []rbac.Subject) (_ needs.Profile, unasked []rbac.Subject, _ error) {
	repository, given := in.repository(), profile.Subjects()
	// A program's account is not known yet, and may be any.
	unbound := slices.ContainsFunc(profile.Programs, func(p needs.Program) bool { return p.Subject.IsZero() })
	found := repository.Evidence(func(account rbac.Subject) bool {
		return slices.Contains(chosen, account) || len(chosen) == 0 && (!e.Given() || unbound || slices.Contains(given, account))
	})
	switch {
	case e.Given():
		unasked = lists.Filter(found.Subjects(), func(account rbac.Subject) bool { return !slices.Contains(given, account) })
	case len(found.Installs) == 0 && len(chosen) == 0:
		return needs.Profile{}, nil, ErrNoEvidence()
	}
	told := needs.Profile{Programs: profile.Programs, Installs: lists.Filter(profile.Installs, func(i needs.Install) bool { return !i.Automatic })}.Subjects()
	doubts := repository.OtherUses(lists.Filter(found.Subjects(), func(account rbac.Subject) bool { return !slices.Contains(told, account) }))
	return needs.Merge(profile, found, needs.Profile{Gaps: doubts}), unasked, nil
}

// ErrNoEvidence says that no flag gives evidence, and that the input has none either.
func ErrNoEvidence() error {
	return diag.Usagef("no evidence of the required permissions was given").
		WithRemedy("give --source DIR, --audit-log PATH, --applies SUBJECT=PATH or --needs FILE; or give -f a repository in which Flux objects name service accounts")
}
