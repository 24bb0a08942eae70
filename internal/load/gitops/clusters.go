package gitops

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/load"
)

// inCluster is Argo CD's name for the cluster that it runs in.
const inCluster = "in-cluster"

// chooseCluster returns the roots of one cluster, and those that belong to none. Merging clusters would let one's
// version of a binding hide another's.
func chooseCluster(roots []*root, parts []*load.Part, followed *load.Followed) []*root {
	var folders []string
	for _, t := range roots {
		if folder := clusterFolder(t, roots); folder != "" && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	clusterOf := func(part *load.Part) (deepest string) {
		for _, folder := range folders {
			if load.IsWithin(load.RealPath(folder), load.RealPath(part.Path)) {
				deepest = folder
			}
		}
		return deepest
	}
	sizes := map[string]int{}
	for _, t := range roots {
		sizes[clusterOf(t.Part)] += len(t.specs)
	}
	if folders = slices.DeleteFunc(folders, func(folder string) bool { return sizes[folder] == 0 }); len(folders) < 2 {
		return roots
	}
	chosen := slices.MaxFunc(folders, func(a, b string) int { return sizes[a] - sizes[b] })
	isElsewhere := func(part *load.Part) bool { return clusterOf(part) != "" && clusterOf(part) != chosen }
	kept := lists.Filter(roots, func(t *root) bool { return !isElsewhere(t.Part) })
	for _, t := range roots {
		if isElsewhere(t.Part) {
			maps.Copy(followed.Elsewhere, t.files)
		}
	}
	for _, part := range lists.Filter(parts, isElsewhere) {
		markElsewhere(part, followed)
	}
	maps.DeleteFunc(followed.Elsewhere, func(file string, _ bool) bool { return isUsed(kept, file) })

	others := slices.DeleteFunc(slices.Clone(folders), func(folder string) bool { return folder == chosen })
	gap := diag.GapOtherCluster.New(diag.Position{File: others[0]},
		"the input describes %d clusters; Leastwise read %s, and not %s", len(folders), chosen, words.Join(others, "and"))
	followed.Gaps = append(followed.Gaps, gap.WithRemedy("run once for each cluster, such as with -f "+diag.ShellWord(others[0])))
	return kept
}

func markElsewhere(part *load.Part, followed *load.Followed) {
	for _, file := range append(slices.Clip(part.Files), part.MainFile()) {
		followed.Elsewhere[file] = true
	}
}

// clusterFolder returns the folder or file of a root's cluster, or "" if nothing shows that it has its own. Two
// roots are of different clusters if they lead to different versions of one object, or by their place in "clusters".
func clusterFolder(t *root, roots []*root) string {
	names, depth := pathNames(t.Path), 0
	given := len(pathNames(t.Argument))
	if i := slices.Index(names[min(max(given-1, 0), len(names)):], "clusters"); i >= 0 {
		if end := max(given-1, 0) + i + 2; end < len(names) || end == len(names) && t.Kind != load.FilePart {
			depth = end
		}
	}
	for _, other := range roots {
		if !conflict(t, other) {
			continue
		}
		// The folder must not take in what the other cluster uses too.
		own := min(sharedNames(t.Path, other.Path)+1, len(names))
		for own < len(names) && other.uses(joinNames(names[:own])) {
			own++
		}
		depth = max(depth, own)
	}
	if depth == 0 {
		return ""
	}
	return joinNames(names[:depth])
}

func pathNames(path string) []string {
	if path = filepath.Clean(path); path == "." {
		return nil
	}
	return strings.Split(path, string(filepath.Separator))
}

// sharedNames counts the folders that two paths start with.
func sharedNames(a, b string) (shared int) {
	for x, y := pathNames(a), pathNames(b); shared < min(len(x), len(y)) && x[shared] == y[shared]; {
		shared++
	}
	return shared
}

func joinNames(names []string) string { return strings.Join(names, string(filepath.Separator)) }

func conflict(a, b *root) bool {
	for id, spec := range a.specs {
		if other, found := b.specs[id]; found && other != spec {
			return true
		}
	}
	return false
}

func (t *root) uses(folder string) bool {
	realPath := load.RealPath(folder)
	for file := range t.files {
		if load.IsWithin(realPath, file) {
			return true
		}
	}
	return false
}

// chooseDestination returns the installs into one cluster: the one that the user named, or else the one that
// the GitOps objects are in.
func chooseDestination(results []*result, parts []*load.Part, named string, followed *load.Followed) ([]*result, error) {
	groups := lists.GroupBy(lists.Filter(results, func(res *result) bool { return res.kind != "ApplicationSet" }), func(res *result) string { return res.destination })
	others := slices.DeleteFunc(slices.Sorted(slices.Values(groups.Keys)), func(cluster string) bool { return cluster == "" })
	chosen := strings.TrimSuffix(named, "/")
	switch {
	case isInCluster(chosen):
		chosen = ""
	case !slices.Contains(others, chosen):
		return nil, diag.Usagef("--destination %s: nothing in the input installs into this cluster", named).
			WithRemedy("choose one of %s", strings.Join(append([]string{inCluster}, others...), ", "))
	}
	// Argo CD may know its own cluster by another name.
	if named == "" && len(groups.Keys) == 1 && groups.Items[groups.Keys[0]][0].kind == "Application" {
		return results, nil
	}
	var kept []*result
	for _, res := range results {
		if res.destination == chosen {
			kept = append(kept, res)
			continue
		}
		// What could not be read in the controller's own cluster might be more objects that install into the chosen one.
		if res.destination == "" && chosen != "" {
			followed.Gaps, followed.MissingCharts = append(followed.Gaps, res.gaps...), append(followed.MissingCharts, res.missingCharts...)
		}
		for _, file := range res.files {
			followed.Elsewhere[file] = true
		}
	}
	if chosen != "" {
		for _, part := range parts {
			markElsewhere(part, followed)
		}
	}
	if named == "" && len(others) > 0 {
		gap := diag.GapOtherCluster.New(groups.Items[others[0]][0].installer.Position, "what is installed into %s was not read: %s",
			words.Count(len(others), "other cluster"), words.Join(others, "and"))
		followed.Gaps = append(followed.Gaps, gap.WithRemedy("run once for each cluster, such as with --destination "+diag.ShellWord(others[0])+" and with --destination "+inCluster))
	}
	return kept, nil
}
