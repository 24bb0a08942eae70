// Package kustomize builds a kustomization as `kubectl kustomize` would, with Kustomize's own
// library. It runs no plugin.
package kustomize

import (
	"context"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"

	"leastwise/internal/diag"
	"leastwise/internal/diag/redact"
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
				return nil, diag.Errorf(diag.Position{File: path}, "%w", redact.Error(err, files.publicTexts()...))
			}
			rendering.Streams = append(rendering.Streams, stream)
		}
		return rendering, nil
	})
}
