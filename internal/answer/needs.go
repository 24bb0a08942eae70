package answer

import (
	"context"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/applied"
	"leastwise/internal/needs/evidence"
	"leastwise/internal/needs/resolve"
	"leastwise/internal/report"
	"leastwise/internal/snapshot"
)

// Needs reports the evidence as it applies to the input's workloads or, if the input was not read
// and indexed, as it stands.
func Needs(ctx context.Context, in *Input, e Evidence) (*report.Needs, error) {
	if in.Authorizer == nil {
		return needsAlone(ctx, in, e)
	}
	e.ignoresGrants = true
	checked, err := e.check(ctx, in)
	if err != nil {
		return nil, err
	}
	var missed []needs.Need
	for _, usage := range checked.Usages {
		missed = append(missed, usage.Missed()...)
	}
	found := newNeeds(in.Snapshot, checked.Profile.PartOf(checked.Logs), missed)
	found.Warnings = append(found.Warnings, checked.Warnings...)
	return found, nil
}

func needsAlone(ctx context.Context, in *Input, e Evidence) (*report.Needs, error) {
	subjects, err := e.subjects(in)
	if err != nil {
		return nil, err
	}
	profile, err := e.read(ctx, in, evidence.Options{Catalog: snapshot.DefaultCatalog(in.Options.Version)})
	if err != nil {
		return nil, err
	}
	whole := profile.Logs
	if profile, err = profile.Choose(subjects); err != nil {
		return nil, err
	}
	profile = resolve.Alone(profile.PartOf(whole))
	if len(profile.Installs) > 0 {
		profile = applied.Alone(profile, snapshot.New(&snapshot.Objects{}, in.Options))
	}
	found := newNeeds(nil, profile, profile.Missed())
	found.Warnings = append(found.Warnings, applied.Warnings(profile)...)
	if len(profile.Logs) > 0 && slices.ContainsFunc(profile.Programs, func(p needs.Program) bool { return p.Subject.IsZero() }) {
		found.Warnings = append(found.Warnings, diag.Warnf(diag.Position{},
			"the source is not compared with the log, because the service account of the program is unknown; give --source SUBJECT=DIR, or the manifests with -f"))
	}
	return found, nil
}

// newNeeds takes a merged profile, and the Snapshot that it was matched to, which may be nil.
func newNeeds(s *snapshot.Snapshot, profile needs.Profile, missed []needs.Need) *report.Needs {
	found := &report.Needs{
		Header: newHeader(s, slices.Concat(profile.Gaps, profile.Limits())...),
		Saved:  profile.Saved(),
		Missed: needs.Records(missed),
	}
	found.Outcome.Incomplete = diag.AnyUnreadable(found.Gaps)
	return found
}
