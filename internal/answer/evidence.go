package answer

import (
	"context"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/check"
	"leastwise/internal/needs/evidence"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Evidence says where needs come from, and which subjects to report on.
type Evidence struct {
	evidence.Sources
	// Subjects are as the user wrote them.
	Subjects []string
	TrustLog bool
	// Assume holds the IDs of the assumptions that the user accepts.
	Assume []string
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

func (e Evidence) read(ctx context.Context, in *Input, catalog *snapshot.Catalog) (needs.Profile, error) {
	progress, stop := in.Process.Progress()
	defer stop()
	return e.Read(ctx, evidence.Options{Stdin: in.Process.Stdin, Env: in.Process.Env, Catalog: catalog, Progress: progress})
}

// check reads the evidence and compares the input's grants with it.
func (e Evidence) check(ctx context.Context, in *Input) (*check.Result, error) {
	subjects, err := e.subjects(in)
	if err != nil {
		return nil, err
	}
	profile, err := e.read(ctx, in, in.Snapshot.Catalog)
	if err != nil {
		return nil, err
	}
	return check.Run(in.Authorizer, profile, check.Options{Subjects: subjects, TrustLog: e.TrustLog, Assume: e.Assume})
}
