package gitops

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/diag/redact"
	"leastwise/internal/load"
	"leastwise/internal/load/fetch"
	"leastwise/internal/load/helm"
	"leastwise/internal/load/kustomize"
	"leastwise/internal/load/limit"
)

// result is what one GitOps object installs, and what is unknown about that.
type result struct {
	*run
	*object
	load.Install
	// destination is the cluster that it installs into.
	destination string
	// files are the real paths of what it is made from, and valueFiles of what only gives it values.
	files, valueFiles []string
	// seen holds each source, ConfigMap and Secret that it asked for, as it was then.
	seen map[identity]*object
	// notes go with Streams.
	notes         []streamNote
	gaps          []diag.Gap
	warnings      []diag.Warning
	missingCharts []load.MissingChart
	// sawSecret is set once a Secret's value may be in what it names, or in the errors of a library.
	sawSecret bool
	// downloads and generated are the repositories whose folders must not be shown.
	downloads, generated []*repository
}

type streamNote struct {
	taint
	// isForeign is set for a text that is not the user's to edit.
	isForeign bool
}

// gap adds a gap whose message goes on from the object's title.
func (res *result) gap(kind diag.GapKind, format string, args ...any) *diag.Gap {
	res.gaps = append(res.gaps, kind.New(res.installer.Position, "%s %s", res.identity, res.relabel(fmt.Sprintf(format, args...))))
	return &res.gaps[len(res.gaps)-1]
}

func (res *result) warn(format string, args ...any) {
	res.warnings = append(res.warnings, diag.Warnf(res.installer.Position, "%s %s", res.identity, res.relabel(fmt.Sprintf(format, args...))))
}

func (res *result) fail(err error) {
	located, isLocated := errors.AsType[*diag.Error](err)
	cause := err.Error()
	if isLocated && located.Position == res.installer.Position {
		cause = located.Cause.Error()
	}
	// A library may have changed the value or cut it, and what is left may pass for the library's own words.
	if res.sawSecret && !errors.Is(err, limit.ErrExceeded) {
		cause = "the reason is not shown, because it might contain a value from a Secret"
		if isLocated {
			cause = located.Position.String() + ": " + cause
		}
	}
	gap := res.gap(diag.GapNotRendered, "does not render: %s", cause)
	if isLocated && !strings.Contains(located.Remedy, "--set") {
		*gap = gap.WithRemedy(res.relabel(located.Remedy))
	}
}

// relabel shows the files of a download by their repository, not by their place in the cache, and
// hides what is secret.
func (res *result) relabel(text string) string {
	for _, repo := range slices.Concat(res.generated, res.downloads) {
		text = strings.ReplaceAll(text, repo.path, repo.label)
	}
	if res.sawSecret {
		text = redact.Values(text, res.secrets...)
	}
	return redact.URLs(text)
}

func (res *result) addStream(stream load.Stream, note streamNote) {
	originals := res.originalsOf(stream.Name)
	if stream.Name = originals[len(originals)-1]; len(originals) > 1 && stream.Origin == load.FromFile {
		stream.Origin = load.FromKustomize
	}
	if note.isForeign || slices.ContainsFunc(slices.Concat(res.generated, res.downloads), func(repo *repository) bool { return strings.HasPrefix(stream.Name, repo.path) }) {
		stream.Name, note.isForeign = res.relabel(stream.Name), true
	}
	if !note.isForeign && res.options.Excludes(stream.Name) {
		res.Incomplete = true // The controller still applies it.
		return
	}
	if note.isForeign && stream.Origin == load.FromFile {
		stream.Origin = load.FromKustomize
	}
	if stream.Origin == load.FromFile {
		res.files = append(res.files, load.RealPath(stream.Name))
	}
	stream.Installer, stream.Namespace, stream.Shaped = res.installer, res.Namespace, stream.Shaped || note.isForeign
	res.Streams, res.notes = append(res.Streams, stream), append(res.notes, note)
}

// children decodes the streams, and returns the objects in them that matter to GitOps.
func (res *result) children(ctx context.Context) ([]*object, error) {
	documents, err := res.Decode(ctx)
	var children []*object
	for i, inStream := range documents {
		for _, document := range inStream {
			child := res.newObject(document, res.destination, res.start)
			child.parent, child.taint = res.object, res.notes[i].taint
			if child.installer != nil {
				child.installer.Parent = res.installer
				if res.notes[i].isForeign {
					child.installer.Position = res.installer.Position
				}
			}
			children = append(children, child)
		}
	}
	return children, err
}

// rendered is a rendering or its failure.
type rendered struct {
	*load.Rendering
	err error
}

// remember renders each thing once, although a survey and the real run both ask for it.
func (res *result) remember(key string, render func() (*load.Rendering, error)) ([]load.Stream, error) {
	done, known := res.renderings[key]
	if !known {
		done.Rendering, done.err = render()
		res.renderings[key] = done
	}
	if done.err != nil {
		return nil, done.err
	}
	res.files = append(res.files, done.Files...)
	for _, gap := range done.Gaps {
		res.gap(gap.Kind, "installs %s: %s", gap.File, gap.Message).Remedy = res.relabel(gap.Remedy)
	}
	for _, warning := range done.Warnings {
		res.warn("installs %s", res.relabel(warning.String()))
	}
	if done.Release != nil && res.Release != nil {
		res.Release.Lookups, res.Release.Conditionals = done.Release.Lookups, done.Release.Conditionals
	}
	return slices.Clone(done.Streams), nil
}

func (res *result) build(ctx context.Context, repo *repository, folder string, overlay kustomize.Overlay) ([]load.Stream, error) {
	overlay.Repository = repo.realPath
	return res.remember(folder+jsonText(overlay), func() (*load.Rendering, error) { return kustomize.Build(ctx, folder, overlay, res.options) })
}

// renderChart takes a text that tells the install from any other of the same chart.
func (res *result) renderChart(ctx context.Context, install helm.Install, distinction string) ([]load.Stream, error) {
	install.Store, install.InCluster = res.store, true
	streams, err := res.remember(jsonText([]string{install.Path, install.Release, install.Namespace, fmt.Sprint(install.IsUpgrade), distinction}), func() (*load.Rendering, error) {
		return install.Render(ctx, res.options)
	})
	if err != nil && load.IsChart(install.Path) {
		// The chart's own values are not what is installed, so it must not be read on its own in place of this.
		res.files = append(res.files, chartFiles(install.Path)...)
	}
	for i := range streams {
		streams[i].Shaped = true
	}
	return streams, err
}

func (res *result) lacksChart(chart fetch.Chart, repository string) {
	res.missingCharts = append(res.missingCharts, load.MissingChart{Chart: res.relabel(chart.String()), Repository: res.relabel(repository), By: res.installer})
}

// remoteChart returns a copy of a chart, or records that there is none.
func (res *result) remoteChart(ctx context.Context, chart fetch.Chart) (helm.Install, bool) {
	if res.isSurvey {
		return helm.Install{}, false
	}
	copied, err := res.store.Chart(ctx, chart)
	switch {
	case errors.Is(err, fetch.ErrOffline):
		res.lacksChart(chart, redact.Address(chart.Repository)+strings.TrimPrefix(err.Error(), fetch.ErrOffline.Error()))
	case err != nil:
		res.gap(diag.GapMissingChart, "needs %s from %s, which could not be downloaded: %v", chart, redact.Address(chart.Repository), err).
			Remedy = "check the version and your Helm credentials, or give a copy with --charts"
	case copied.Label == "" && !fetch.IsExact(chart.Version):
		res.warn("allows several versions of %s; Leastwise read %s, the highest under --charts", chart.Name, copied.Version)
	}
	if copied.Label == "" {
		copied.Label = copied.Path
	}
	return helm.Install{Path: copied.Path, Label: copied.Label}, err == nil
}
