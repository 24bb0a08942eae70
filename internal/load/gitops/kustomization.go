package gitops

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/load/kustomize"
)

// fluxKustomization is the spec of Flux's Kustomization.
type fluxKustomization struct {
	fluxTarget
	patchSet
	Path                    string     `json:"path"`
	SourceRef               reference  `json:"sourceRef"`
	IgnoreMissingComponents bool       `json:"ignoreMissingComponents"`
	PostBuild               *postBuild `json:"postBuild"`
}

// patchSet is what a Kustomization and a HelmRelease's post-renderer change. The last two fields are of older API versions.
type patchSet struct {
	kustomize.Edits
	Images                []kustomize.Image `json:"images"`
	PatchesStrategicMerge []any             `json:"patchesStrategicMerge"`
	PatchesJSON6902       []struct {
		Patch  any                 `json:"patch"`
		Target *kustomize.Selector `json:"target"`
	} `json:"patchesJson6902"`
}

func (p *patchSet) overlay() kustomize.Overlay {
	overlay := kustomize.Overlay{Edits: p.Edits, Images: p.Images}
	for _, patch := range p.PatchesStrategicMerge {
		overlay.Patches = append(overlay.Patches, kustomize.Patch{Patch: jsonText(patch)})
	}
	for _, patch := range p.PatchesJSON6902 {
		overlay.Patches = append(overlay.Patches, kustomize.Patch{Patch: jsonText(patch.Patch), Target: patch.Target})
	}
	return overlay
}

func (k *fluxKustomization) names(o *object) (source identity, data []identity) {
	if k.PostBuild != nil {
		for _, from := range k.PostBuild.SubstituteFrom {
			data = append(data, o.resolve(from.reference))
		}
	}
	return o.resolve(k.SourceRef), data
}

func (k *fluxKustomization) install(ctx context.Context, res *result) error {
	k.setDestination(res)
	if k.SourceRef.Name == "" {
		res.installsNothing("sourceRef")
		return nil
	}
	source := res.resolve(k.SourceRef)
	repo := res.fluxRepository(ctx, source, k.Path)
	if repo == nil {
		return nil
	}
	folder, found := res.folder(repo, k.Path)
	if !found {
		return nil
	}
	overlay := k.overlay()
	overlay.Namespace, overlay.Labels = k.TargetNamespace, k.CommonMetadata.Labels
	if k.IgnoreMissingComponents {
		overlay.Components = existing(folder, overlay.Components)
	}
	var (
		streams []load.Stream
		err     error
	)
	if file := load.KustomizationFile(folder); file != "" && isIgnored(repo, res.source(source), path.Join(path.Clean("./"+k.Path), filepath.Base(file))) {
		res.gap(diag.GapNotFollowed, "names a folder whose kustomization file the source ignores, so Flux installs all the files there")
	} else if file == "" {
		if overlay.Resources, err = res.scan(repo, folder, res.source(source)); err != nil || len(overlay.Resources) == 0 {
			return err
		}
	}
	if overlay.Resources != nil && !overlay.Changes() && k.PostBuild == nil {
		streams, err = res.unchanged(ctx, repo, folder, overlay.Resources)
	} else {
		streams, err = res.build(ctx, repo, folder, overlay)
	}
	k.PostBuild.substitute(ctx, res, streams)
	return err
}

// installsNothing is for an object that the API server refuses.
func (res *result) installsNothing(field string) {
	res.Incomplete = true
	res.warn("has no %s, so it installs nothing", field)
}

func existing(folder string, paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !exists(filepath.Join(folder, path)) })
}

// unchanged reads the files of a folder as they are, so that fix can edit them.
func (res *result) unchanged(ctx context.Context, repo *repository, folder string, resources []string) (streams []load.Stream, err error) {
	for _, resource := range resources {
		var more []load.Stream
		if path := filepath.Join(folder, resource); isFolder(path) {
			more, err = res.build(ctx, repo, path, kustomize.Overlay{})
		} else {
			more = []load.Stream{{Name: path}}
			more[0].Text, err = res.readFile(repo, path)
		}
		if err != nil {
			if err := res.absorb(ctx, err); err != nil {
				return nil, err
			}
			continue
		}
		streams = append(streams, more...)
	}
	return streams, nil
}

// scan lists what Flux includes from a folder with no kustomization file: each YAML file, and each folder that has one.
func (res *result) scan(repo *repository, folder string, source *fluxSource) ([]string, error) {
	start, _ := filepath.Rel(repo.path, folder)
	var resources []string
	err := walk(folder, func(relative string, entry fs.DirEntry) error {
		place := filepath.Join(folder, relative)
		switch {
		case entry.IsDir() && load.KustomizationFile(place) != "":
			if !isIgnored(repo, source, path.Join(filepath.ToSlash(start), relative, filepath.Base(load.KustomizationFile(place)))) {
				resources = append(resources, "./"+relative)
			}
			return fs.SkipDir
		case entry.IsDir() && source != nil && source.RecurseSubmodules:
			res.checkSubmodule(repo, place)
		case entry.IsDir(), path.Ext(relative) != ".yaml" && path.Ext(relative) != ".yml":
		case !isIgnored(repo, source, path.Join(filepath.ToSlash(start), relative)):
			resources = append(resources, "./"+relative)
		}
		return nil
	})
	return resources, err
}

// isIgnored reports whether Flux leaves a file out of a source, by its defaults, .sourceignore files and spec.ignore.
func isIgnored(repo *repository, source *fluxSource, file string) bool {
	names := strings.Split(file, "/")
	var patterns []gitignore.Pattern
	for depth := range names {
		// A file that cannot be read ignores nothing, so more is audited.
		written, _ := sourceignore.ReadIgnoreFile(filepath.Join(repo.realPath, filepath.Join(names[:depth]...), sourceignore.IgnoreFile), names[:depth])
		patterns = append(patterns, written...)
	}
	if source != nil && source.Ignore != nil {
		patterns = append(patterns, sourceignore.ReadPatterns(strings.NewReader(*source.Ignore), nil)...)
	}
	if len(patterns) == 0 {
		return sourceignore.NewDefaultMatcher(nil, nil).Match(names, false)
	}
	return sourceignore.NewMatcher(patterns).Match(names, false)
}
