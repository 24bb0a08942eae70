package load

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/load/tree"
)

// kustomization is what must be known of one to tell whether another builds on it.
type kustomization struct {
	folder      string
	isComponent bool
	// uses are the real paths of the files and folders that it names.
	uses []string
}

func readKustomization(file string) *kustomization {
	k := &kustomization{folder: filepath.Dir(file)}
	peek(file, func(document tree.Value) {
		k.isComponent = document.Get("kind").Is("Component")
		for _, list := range []string{
			"resources", "bases", "components", "generators", "transformers", "validators", "patches", "patchesStrategicMerge", "patchesJson6902",
		} {
			for entry := range document.Get(list).Items() {
				if path := entry.Text() + entry.Get("path").Text(); path != "" {
					k.uses = append(k.uses, RealPath(filepath.Join(k.folder, path)))
				}
			}
		}
	})
	return k
}

// overlays knows which of a folder's kustomizations build on which, by their real paths.
type overlays map[string]*kustomization

// reach adds to paths a kustomization's own and everything that it builds on.
func (o overlays) reach(path string, paths map[string]bool) map[string]bool {
	if !paths[path] {
		paths[path] = true
		if k := o[path]; k != nil {
			for _, used := range k.uses {
				o.reach(used, paths)
			}
		}
	}
	return paths
}

// addOverlays adds the kustomizations that no other builds on.
func (r *reader) addOverlays(kustomizations []*kustomization) {
	all := overlays{}
	for _, k := range kustomizations {
		all[RealPath(k.folder)] = k
	}
	for _, k := range topmost(kustomizations, all) {
		part := &Part{Path: k.folder, Kind: KustomizationPart, inFolder: true}
		for path := range all.reach(RealPath(k.folder), map[string]bool{}) {
			part.Files = append(part.Files, path)
			if base := all[path]; base != nil {
				part.bases = append(part.bases, base.folder)
			}
		}
		r.addPart(part)
	}
}

// topmost returns the kustomizations that nothing builds on, components aside. Those in a cycle
// count, so that rendering reports it.
func topmost(kustomizations []*kustomization, all overlays) []*kustomization {
	below := map[string]map[string]bool{}
	for path := range all {
		below[path] = all.reach(path, map[string]bool{})
	}
	return slices.DeleteFunc(slices.Clone(kustomizations), func(k *kustomization) bool {
		path := RealPath(k.folder)
		for other, above := range all {
			if !above.isComponent && below[other][path] && !below[path][other] {
				return true
			}
		}
		return k.isComponent
	})
}

// sharedBases notes overlays that may be meant for different clusters, once for each set of them.
func sharedBases(parts []*Part) []diag.Warning {
	builtBy := map[string][]string{}
	for _, part := range parts {
		for _, base := range part.bases {
			builtBy[base] = append(builtBy[base], part.Path)
		}
	}
	var warnings []diag.Warning
	warned := map[string]bool{}
	for _, base := range slices.Sorted(maps.Keys(builtBy)) {
		if names := strings.Join(builtBy[base], ", "); len(builtBy[base]) > 1 && !warned[names] {
			warned[names] = true
			warnings = append(warnings, diag.Warnf(diag.Position{File: base},
				"the overlays %s share this base, and were read as if all were installed in one cluster; use -k to read only one", names))
		}
	}
	return warnings
}
