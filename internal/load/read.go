package load

import (
	"context"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/snapshot"
	"leastwise/internal/textfile"
)

// Read reads everything that the options name, and what the GitOps objects in it install. Each file is
// read, or is known to grant nothing, or is a gap. Finding no Kubernetes object is an error.
func Read(ctx context.Context, options Options) (*Input, error) {
	if options.Shallow {
		options.Exclude, options.AcceptedGaps = nil, nil
	}
	r := &reader{Options: options, exclusions: newExclusions(options), ledger: ledger{}, seen: map[string]bool{}}
	if err := r.readParts(ctx); err != nil {
		return nil, err
	}
	followed, err := r.follow(ctx)
	if err != nil {
		return nil, err
	}
	input := &Input{}
	sources, err := r.choose(followed, input)
	if err != nil {
		return nil, err
	}
	input.Objects = gather(sources)
	objects := input.Objects
	objects.Gaps = slices.Concat(objects.Gaps, r.gaps, followed.Gaps)
	objects.Warnings = slices.Concat(objects.Warnings, r.warnings, followed.Warnings)
	if err := r.checkNotEmpty(objects); err != nil {
		return nil, err
	}
	if err := r.ledger.examineRest(ctx, objects); err != nil {
		return nil, err
	}
	options.AcceptedGaps.Apply(objects.Gaps)
	if objects.Cloud != nil {
		options.AcceptedGaps.Apply(objects.Cloud.Gaps)
	}
	objects.Gaps = append(objects.Gaps, missingChartGaps(followed.MissingCharts, options.AcceptedGaps)...)
	input.Files = r.ledger.close(objects.Gaps)
	for _, s := range sources {
		if options.KeepStreams && s.holdsObjects() {
			input.Streams = append(input.Streams, s.Stream)
		}
	}
	return input, nil
}

// reader turns paths into parts, and parts into sources.
type reader struct {
	Options
	exclusions exclusions
	ledger     ledger
	parts      []*Part
	gaps       []diag.Gap
	warnings   []diag.Warning

	// argument is the path that is being added, and repeated has those that led to a part of an earlier one.
	argument string
	repeated []string
	// seen holds the real paths of the parts, so that no route to one counts it twice.
	seen map[string]bool
	// skipped is the first failure that did not end the reading, and unparsed are the files whose failure is no gap.
	skipped  error
	unparsed []string
}

func (r *reader) readParts(ctx context.Context) error {
	for i, path := range slices.Concat(r.Paths, r.Kustomizations) {
		add := r.addPath
		if r.argument = path; i >= len(r.Paths) {
			add = r.addKustomization
		}
		if err := add(ctx, path); err != nil {
			return err
		}
	}
	if err := r.keepOneCluster(); err != nil {
		return err
	}
	hasChart := slices.ContainsFunc(r.parts, func(part *Part) bool { return part.Kind == ChartPart })
	if !hasChart && !r.SharedValues && len(r.Values)+len(r.Set) > 0 {
		r.warnings = append(r.warnings, diag.Warning{Message: "--values and --set have no effect, because the input has no chart"})
	}
	var sources []*source
	for _, part := range r.parts {
		if part.Kind != FilePart {
			if err := r.render(ctx, part); err != nil {
				return err
			}
		}
		sources = append(sources, part.sources...)
	}
	if err := readSources(ctx, sources, r.Options); err != nil {
		return err
	}
	countExported(sources)
	return refuseMixedClusters(sources)
}

func (r *reader) follow(ctx context.Context) (*Followed, error) {
	installs := func(part *Part) bool { return slices.ContainsFunc(part.Documents(), (*Document).Installs) }
	if r.GitOps == nil || r.Shallow || !slices.ContainsFunc(r.parts, installs) {
		return &Followed{}, nil
	}
	options := r.Options
	options.Excludes = func(path string) bool { return r.exclusions.excludes(path, false) }
	return r.GitOps(ctx, r.parts, options)
}

// choose returns the sources that count: of the parts that no GitOps object installs, and then of the installs.
func (r *reader) choose(followed *Followed, input *Input) ([]*source, error) {
	for _, path := range r.Values {
		r.ledger[RealPath(path)].set(StatusRead, "as --values")
	}
	for realPath, use := range followed.Values {
		r.ledger[realPath].set(StatusRead, use)
	}
	var kept []*Part
	for _, part := range r.parts {
		main := part.MainFile()
		hasOwnValues := part.Kind == ChartPart && !part.inFolder
		isValues := part.Kind == FilePart && !part.sources[0].holdsObjects() && r.ledger[main] != nil && r.ledger[main].Status == StatusRead
		if (followed.Used[main] == "" || hasOwnValues) && !followed.Elsewhere[main] && !isValues {
			kept = append(kept, part)
		}
	}
	for realPath, use := range followed.Used {
		r.ledger[realPath].set(StatusRead, use)
	}
	var sources []*source
	// Overlays share bases, so one stream may be built many times.
	rendered := map[[2]string]bool{}
	for _, part := range kept {
		if err := r.settle(part); err != nil {
			return nil, err
		}
		r.ledger.enter(part)
		r.gaps, r.warnings = append(r.gaps, part.rendering.Gaps...), append(r.warnings, part.rendering.Warnings...)
		if release := part.rendering.Release; release != nil {
			input.Installs = append(input.Installs, Install{Release: release, Streams: part.rendering.Streams, Incomplete: diag.AnyUnreadable(part.rendering.Gaps)})
		}
		for _, s := range part.sources {
			if part.Kind != FilePart {
				key := [2]string{s.Name, string(s.Text)}
				if rendered[key] {
					continue
				}
				rendered[key] = true
			}
			sources = append(sources, s)
		}
	}
	elsewhere := StatusSkipped
	if slices.ContainsFunc(followed.Gaps, func(gap diag.Gap) bool { return gap.Kind == diag.GapOtherCluster }) {
		elsewhere = StatusGap
	}
	for realPath := range followed.Elsewhere {
		r.ledger[realPath].set(elsewhere, "it is for another cluster")
	}
	r.warnings = append(r.warnings, sharedBases(kept)...)
	if len(r.unparsed) > 0 {
		r.warnings = append(r.warnings, diag.Warnf(diag.Position{}, "these mention no RBAC, and were skipped because they do not parse or build: %s", words.Few(r.unparsed, 3)))
	}
	protectSharedFiles(followed.Installs)
	for _, install := range followed.Installs {
		sources, input.Installs = append(sources, install.sources...), append(input.Installs, install)
	}
	return sources, nil
}

// checkNotEmpty fails if nothing was found at all, or in standard input, whose writer has then
// failed. It warns of any other argument that gave nothing.
func (r *reader) checkNotEmpty(objects *snapshot.Objects) error {
	const remedy = "an object has an apiVersion, a kind and a name; in a folder only .yaml, .yml and .json files are read"
	holding := map[string]bool{}
	for _, part := range r.parts {
		if slices.ContainsFunc(part.sources, (*source).holdsObjects) {
			holding[part.Argument] = true
		}
	}
	for _, path := range slices.Concat(r.Paths, r.Kustomizations) {
		at := diag.Position{File: textfile.Name(path)}
		standIn := slices.IndexFunc(objects.Gaps, func(gap diag.Gap) bool { return gap.Kind == diag.GapStandIn })
		switch mustHold := len(holding) == 0 || path == textfile.StdinPath; {
		case holding[path], slices.Contains(r.repeated, path):
		case len(holding) == 0 && r.skipped != nil:
			return r.skipped
		case len(holding) == 0 && standIn >= 0:
			gap := objects.Gaps[standIn]
			return diag.Errorf(gap.Position, "no Kubernetes object was found: %s", gap.Message).WithRemedy("%s", gap.Remedy)
		case mustHold:
			return diag.Errorf(at, "no Kubernetes object was found").WithRemedy(remedy)
		default:
			objects.Warnings = append(objects.Warnings, diag.Warnf(at, "no Kubernetes object was found"))
		}
	}
	if len(holding) == 0 {
		return diag.Errorf(diag.Position{}, "no Kubernetes object was found").WithRemedy(remedy)
	}
	return nil
}
