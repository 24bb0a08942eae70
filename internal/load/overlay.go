package load

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/load/tree"
	"leastwise/internal/rbac"
	"leastwise/internal/textfile"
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
					k.uses = append(k.uses, realPath(filepath.Join(k.folder, path)))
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

// addOverlays renders the kustomizations that no other builds on, and says what that leaves out.
func (r *reader) addOverlays(ctx context.Context, kustomizations []*kustomization, owned []string) error {
	all := overlays{}
	for _, k := range kustomizations {
		all[realPath(k.folder)] = k
	}
	reached := map[string]bool{}
	builtBy := map[string][]string{}
	for _, k := range topmost(kustomizations, all) {
		if err := r.asGap(r.addKustomization(ctx, k.folder)); err != nil {
			return err
		}
		for path := range all.reach(realPath(k.folder), map[string]bool{}) {
			reached[path] = true
			if all[path] != nil {
				builtBy[path] = append(builtBy[path], k.folder)
			}
		}
	}
	r.warnOfSharedBases(all, builtBy)
	r.warnOfUnlisted(owned, reached)
	return nil
}

// topmost returns the kustomizations that nothing builds on, components aside. Those in a cycle
// count, so that rendering reports it.
func topmost(kustomizations []*kustomization, all overlays) []*kustomization {
	below := map[string]map[string]bool{}
	for path := range all {
		below[path] = all.reach(path, map[string]bool{})
	}
	return slices.DeleteFunc(slices.Clone(kustomizations), func(k *kustomization) bool {
		path := realPath(k.folder)
		for other, above := range all {
			if !above.isComponent && below[other][path] && !below[path][other] {
				return true
			}
		}
		return k.isComponent
	})
}

// warnOfSharedBases notes overlays that may be meant for different clusters, once for each set of them.
func (r *reader) warnOfSharedBases(all overlays, builtBy map[string][]string) {
	warned := map[string]bool{}
	for _, base := range slices.Sorted(maps.Keys(builtBy)) {
		if names := strings.Join(builtBy[base], ", "); len(builtBy[base]) > 1 && !warned[names] {
			warned[names] = true
			r.Warnings = append(r.Warnings, diag.Warnf(diag.Position{File: all[base].folder},
				"the overlays %s share this base, and were read as if all were installed in one cluster; use -k to read only one", names))
		}
	}
}

// warnOfUnlisted names the files with RBAC that no kustomization reaches, once for each folder.
func (r *reader) warnOfUnlisted(files []string, reached map[string]bool) {
	const mostNames = 3
	unlisted := map[string][]string{}
	for _, file := range files {
		if !reached[realPath(file)] && holdsRBAC(file) {
			unlisted[filepath.Dir(file)] = append(unlisted[filepath.Dir(file)], filepath.Base(file))
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(unlisted)) {
		names := unlisted[folder]
		if len(names) > mostNames+1 {
			names = append(names[:mostNames], fmt.Sprintf("and %d more", len(names)-mostNames))
		}
		r.Warnings = append(r.Warnings, diag.Warnf(diag.Position{File: folder},
			"RBAC that no kustomization includes was not read: %s", strings.Join(names, ", ")))
	}
}

// addDetectedKustomization is for -f, which may have been meant for every file in the folder.
func (r *reader) addDetectedKustomization(ctx context.Context, folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return textfile.ReadError(folder, err)
	}
	var beside []string
	for _, entry := range entries {
		if file := filepath.Join(folder, entry.Name()); IsManifestFile(file) && isRegular(file) {
			beside = append(beside, file)
		}
	}
	alone := overlays{folder: readKustomization(kustomizationFile(folder))}
	r.warnOfUnlisted(beside, alone.reach(folder, map[string]bool{}))
	return r.addKustomization(ctx, folder)
}

func holdsRBAC(file string) bool {
	holds := false
	peek(file, func(document tree.Value) { holds = holds || typeOf(document).groupKind().group == rbac.APIGroup })
	return holds
}
