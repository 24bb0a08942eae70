// Package kustomize builds a kustomization as `kubectl kustomize` would, with Kustomize's own
// library. It runs no plugin.
package kustomize

import (
	"context"
	"errors"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"

	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/load/contain"
)

// Render is a load.Renderer for a kustomization's folder. Each object is a stream of its own,
// named after the file that it came from.
func Render(ctx context.Context, path string, options load.Options) (*load.Rendering, error) {
	return Build(ctx, path, Overlay{Repository: options.Project}, options)
}

// Build is Render with a controller's changes to the kustomization. Nothing is written.
func Build(ctx context.Context, path string, overlay Overlay, options load.Options) (*load.Rendering, error) {
	return contain.Run(ctx, path, options, func(ctx context.Context, memory *contain.Memory) (*load.Rendering, error) {
		files, err := newFileSystem(path, overlay, options.AllowRemote, memory)
		if err != nil {
			return nil, err
		}
		files.stopped = ctx.Err
		settings := krusty.MakeDefaultOptions()
		if overlay.Repository != "" {
			settings.LoadRestrictions = types.LoadRestrictionsNone
		}
		built, err := krusty.MakeKustomizer(settings).Run(files, string(files.root))
		if files.refusal != nil {
			return nil, files.refusal
		}
		if err != nil {
			return nil, explain(err, files)
		}
		rendering, tracer := &load.Rendering{Files: files.used}, newTracer(files)
		for _, object := range built.Resources() {
			stream, err := tracer.stream(object)
			if err != nil {
				return nil, diag.Errorf(diag.Position{File: path}, "%w", err)
			}
			rendering.Streams = append(rendering.Streams, stream)
		}
		return rendering, nil
	})
}

// explain finds the cause in Kustomize's error, which nests the whole way to it.
func explain(err error, files *fileSystem) error {
	at, text := diag.Position{File: files.path}, strings.Join(strings.Fields(err.Error()), " ")
	if strings.Contains(strings.ToLower(text), "yaml: ") || strings.Contains(text, "map key") {
		for _, file := range slices.Backward(files.order) {
			if _, located := load.Parse(files.read[file]); located != nil {
				return located
			}
		}
	}
	const prerender = "build it with kustomize yourself and pipe the result to -f -"
	switch {
	case errors.Is(err, contain.ErrRemote), strings.Contains(text, contain.ErrRemote.Error()):
		return diag.Errorf(at, "the kustomization names a file by URL, and %w", contain.ErrRemote)
	case strings.Contains(text, "plugins disabled"), strings.Contains(text, "--enable-helm"):
		return diag.Errorf(at, "the kustomization needs a plugin or the helm program, and Leastwise runs neither").WithRemedy(prerender)
	case strings.Contains(text, "is not in or below"):
		_, file, _ := strings.Cut(text, "security; ")
		file, _, _ = strings.Cut(file, " is not in or below")
		return diag.Errorf(at, "the kustomization takes %s from outside its folder, which kubectl refuses too", file).WithRemedy(prerender)
	default:
		return diag.Errorf(at, "the kustomization does not build: %s", innermost(text))
	}
}

// innermost drops the steps that only say which base was being read.
func innermost(text string) string {
	for _, step := range []string{"recursed accumulation of path", "accumulateDirectory"} {
		if i := strings.LastIndex(text, step); i >= 0 {
			_, text, _ = strings.Cut(text[i:], ": ")
		}
	}
	if i := strings.LastIndex(text, "must resolve to a file': "); i >= 0 {
		_, text, _ = strings.Cut(text[i:], ": ")
	}
	// A file that cannot be used is tried as a folder next, which fails for no reason of interest.
	text, _, _ = strings.Cut(text, "': must build at directory")
	return strings.TrimPrefix(strings.TrimPrefix(text, "accumulating resources: "), "accumulation err='")
}
