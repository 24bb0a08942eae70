package load

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/load/limit"
	"leastwise/internal/load/tree"
	"leastwise/internal/textfile"
)

// Read reads everything that the options name. Finding no Kubernetes object is an error.
func Read(ctx context.Context, options Options) (*Input, error) {
	r := reader{Options: options, seen: map[string]bool{}, rendered: map[[2]string]bool{}}
	var arguments []argument
	for i, path := range slices.Concat(options.Paths, options.Kustomizations) {
		add, first := r.addPath, len(r.sources)
		if i >= len(options.Paths) {
			add = r.addKustomization
		}
		r.repeated = false
		if err := add(ctx, path); err != nil {
			return nil, err
		}
		if !r.repeated {
			arguments = append(arguments, argument{path, r.sources[first:]})
		}
	}
	if !r.sawChart && !options.SharedValues && len(options.Values)+len(options.Set) > 0 {
		r.Warnings = append(r.Warnings, diag.Warning{Message: "--values and --set have no effect, because the input has no chart"})
	}
	if err := readSources(ctx, r.sources, options); err != nil {
		return nil, err
	}
	if err := r.checkNotEmpty(arguments); err != nil {
		return nil, err
	}
	input := &Input{Objects: gather(r.sources), Installs: r.installs}
	input.Objects.Gaps = append(input.Objects.Gaps, r.Gaps...)
	input.Objects.Warnings = append(input.Objects.Warnings, r.Warnings...)
	for _, s := range r.sources {
		if options.KeepStreams && s.holdsObjects() {
			input.Streams = append(input.Streams, s.Stream)
		}
	}
	return input, nil
}

// argument is a path that the user gave, and the sources that it led to.
type argument struct {
	path    string
	sources []*source
}

// reader turns paths into sources.
type reader struct {
	Options
	sources  []*source
	installs []Install
	Gaps     []diag.Gap
	Warnings []diag.Warning

	// seen holds the real paths that are taken, so that no route to one counts it twice.
	seen map[string]bool
	// rendered holds the name and text of each rendered stream, since overlays share bases.
	rendered map[[2]string]bool
	// repeated is set when the current argument leads to something that is taken.
	repeated bool
	sawChart bool
	// skipped is the first failure of a rendering that became a gap.
	skipped error
}

// take reports whether a path is new.
func (r *reader) take(path string) bool {
	resolved := realPath(path)
	taken := r.seen[resolved]
	r.seen[resolved], r.repeated = true, r.repeated || taken
	return !taken
}

func (r *reader) addPath(ctx context.Context, path string) error {
	if path == textfile.StdinPath {
		return r.addStdin()
	}
	info, err := os.Stat(path)
	switch {
	case err != nil && strings.Contains(path, "://"):
		return diag.Errorf(diag.Position{File: path}, "-f does not fetch URLs").WithRemedy("download it first, or pipe it to -f -")
	case err != nil:
		return textfile.ReadError(path, err)
	case info.IsDir() && isChart(path), !info.IsDir() && isArchive(path):
		return r.addChart(ctx, path)
	case info.IsDir() && kustomizationFile(path) != "":
		return r.addDetectedKustomization(ctx, path)
	case info.IsDir():
		return r.addFolder(ctx, path)
	case filepath.Base(path) == chartFile:
		return r.addChart(ctx, filepath.Dir(path))
	case IsKustomizationFile(path) && isKustomization(path):
		return r.addKustomization(ctx, filepath.Dir(path))
	default:
		r.addFile(path, false)
		return nil
	}
}

func (r *reader) addStdin() error {
	if r.Stdin == nil {
		return diag.Errorf(diag.Position{}, "standard input cannot be read here").WithRemedy("name a file")
	}
	if r.take(textfile.StdinName) {
		r.sources = append(r.sources, &source{
			Stream: Stream{Name: textfile.StdinName, Origin: FromStdin},
			open:   func() (io.ReadCloser, error) { return io.NopCloser(r.Stdin), nil },
		})
	}
	return nil
}

func (r *reader) addFile(path string, inFolder bool) {
	if r.take(path) {
		r.sources = append(r.sources, &source{
			Stream: Stream{Name: path}, inFolder: inFolder,
			open: func() (io.ReadCloser, error) { return os.Open(path) },
		})
	}
}

func (r *reader) addChart(ctx context.Context, path string) error {
	r.sawChart = true
	return r.render(ctx, r.Helm, path)
}

func (r *reader) addKustomization(ctx context.Context, path string) error {
	if _, err := os.Stat(path); err != nil {
		return textfile.ReadError(path, err)
	}
	if kustomizationFile(path) == "" {
		return diag.Errorf(diag.Position{File: path}, "not a folder with a kustomization.yaml").WithRemedy("-f reads plain manifests")
	}
	return r.render(ctx, r.Kustomize, path)
}

func (r *reader) render(ctx context.Context, renderer Renderer, path string) error {
	if renderer == nil {
		return diag.Errorf(diag.Position{File: path}, "charts and kustomizations cannot be read here")
	}
	if !r.take(path) {
		return nil
	}
	r.report("rendering " + path)
	rendering, err := renderer(ctx, path, r.Options)
	if err != nil {
		return err
	}
	for _, stream := range rendering.Streams {
		key := [2]string{stream.Name, string(stream.Text)}
		if r.rendered[key] {
			r.repeated = true
			continue
		}
		r.rendered[key] = true
		r.sources = append(r.sources, &source{Stream: stream, open: textOpener(stream.Text)})
	}
	if rendering.Release != nil {
		r.installs = append(r.installs, Install{Release: rendering.Release, Streams: rendering.Streams, Incomplete: diag.AnyUnreadable(rendering.Gaps)})
	}
	r.Gaps, r.Warnings = append(r.Gaps, rendering.Gaps...), append(r.Warnings, rendering.Warnings...)
	return nil
}

// asGap lets the rest of a folder be read when one of its charts or kustomizations does not render
// as it stands. Broken YAML and a limit still end the run.
func (r *reader) asGap(err error) error {
	failure, located := errors.AsType[*diag.Error](err)
	if !located || errors.Is(err, limit.ErrExceeded) || errors.Is(err, tree.ErrInvalidYAML) || errors.Is(err, tree.ErrUnrendered) || failure.File == "" {
		return err
	}
	if r.skipped == nil {
		r.skipped = err
	}
	r.Gaps = append(r.Gaps, diag.GapNotRendered.New(failure.Position, "%s", failure.Cause).WithRemedy(failure.Remedy))
	return nil
}

// checkNotEmpty fails if nothing was found at all, or in standard input, whose writer has then
// failed. It warns of any other argument that gave nothing.
func (r *reader) checkNotEmpty(arguments []argument) error {
	const remedy = "an object has an apiVersion, a kind and a name; in a folder only .yaml, .yml and .json files are read"
	anything := slices.ContainsFunc(r.sources, (*source).holdsObjects)
	if !anything && r.skipped != nil {
		return r.skipped
	}
	for _, given := range arguments {
		at := diag.Position{File: textfile.Name(given.path)}
		switch {
		case slices.ContainsFunc(given.sources, (*source).holdsObjects):
		case !anything, given.path == textfile.StdinPath:
			return diag.Errorf(at, "no Kubernetes object was found").WithRemedy(remedy)
		default:
			r.Warnings = append(r.Warnings, diag.Warnf(at, "no Kubernetes object was found"))
		}
	}
	if !anything {
		return diag.Errorf(diag.Position{}, "no Kubernetes object was found").WithRemedy(remedy)
	}
	return nil
}
