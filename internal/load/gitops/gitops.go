// Package gitops follows Flux's and Argo CD's objects to what they install, as their controllers do.
// Whatever it cannot follow is a gap at the object that names it.
package gitops

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/load"
	"leastwise/internal/load/fetch"
)

// follower holds what the runs over one input share.
type follower struct {
	options   load.Options
	store     *fetch.Store
	checkouts *checkouts
	// renderings holds each build and chart by what it was made from.
	renderings map[string]rendered
	// secrets are the values of the variables that came from Secrets.
	secrets []string
	// scratches are folders to remove at the end.
	scratches []string
}

// Follow is a load.Follower. A part that another part's objects install is not a start, because the install
// may give its objects another namespace, or patch them.
func Follow(ctx context.Context, parts []*load.Part, options load.Options) (*load.Followed, error) {
	checkouts, err := newCheckouts(options.Repositories)
	if err != nil {
		return nil, err
	}
	f := &follower{options: options, store: fetch.NewStore(options), checkouts: checkouts, renderings: map[string]rendered{}}
	defer func() {
		for _, scratch := range f.scratches {
			_ = os.RemoveAll(scratch) // It is in the folder for temporary files.
		}
	}()
	roots, err := f.findRoots(ctx, parts)
	if err != nil {
		return nil, err
	}
	followed := &load.Followed{Used: map[string]string{}, Values: map[string]string{}, Elsewhere: map[string]bool{}}
	roots = chooseCluster(roots, parts, followed)

	results, err := f.settle(ctx, func(r *run) {
		for _, part := range parts {
			isRoot := slices.ContainsFunc(roots, func(t *root) bool { return t.Part == part })
			if main := part.MainFile(); isRoot || !followed.Elsewhere[main] && !isUsed(roots, main) {
				r.addPart(part, isRoot)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	results, err = chooseDestination(results, parts, options.Destination, followed)
	if err != nil {
		return nil, err
	}
	for _, result := range results {
		for _, file := range result.files {
			followed.Used[file] = cmp.Or(followed.Used[file], "for "+result.installer.Title())
			delete(followed.Elsewhere, file)
		}
		for _, file := range result.valueFiles {
			followed.Values[file] = cmp.Or(followed.Values[file], "as values for "+result.installer.Title())
		}
		followed.Installs = append(followed.Installs, result.Install)
		followed.Gaps, followed.Warnings = append(followed.Gaps, result.gaps...), append(followed.Warnings, result.warnings...)
		followed.MissingCharts = append(followed.MissingCharts, result.missingCharts...)
	}
	return followed, nil
}

// settle repeats a run until each object has seen the last version of what it names, as a controller's later
// runs would. Nearly always, the first run is enough.
func (f *follower) settle(ctx context.Context, start func(*run)) ([]*result, error) {
	const mostRuns = 5
	var earlier map[identity]*object
	for runs := 1; ; runs++ {
		r := f.newRun()
		r.earlier = func(id identity) *object { return earlier[id] }
		start(r)
		if err := r.followAll(ctx); err != nil {
			return nil, err
		}
		outdated := lists.Filter(r.results, (*result).isOutdated)
		if len(outdated) == 0 || runs == mostRuns {
			for _, res := range outdated {
				res.Incomplete = true
				res.gap(diag.GapInstallCycle, "takes values from objects that keep changing each other")
			}
			return r.results, nil
		}
		earlier = r.known
	}
}

// root is a part that following starts from, with what it leads to in this repository.
type root struct {
	*load.Part
	// files are real paths.
	files map[string]bool
	// specs holds the spec of each GitOps object, as JSON.
	specs map[identity]string
}

func isUsed(roots []*root, file string) bool {
	return slices.ContainsFunc(roots, func(t *root) bool { return t.files[file] })
}

// nearest returns the definition that is closest to a path, or nil. Each cluster may have its own.
func nearest(definitions []*object, path string) *object {
	if len(definitions) == 0 {
		return nil
	}
	return slices.MaxFunc(definitions, func(a, b *object) int { return sharedNames(a.start.Path, path) - sharedNames(b.start.Path, path) })
}

// findRoots follows each part on its own, unless a root leads to it. Of parts that lead to each other, the first is the root.
func (f *follower) findRoots(ctx context.Context, parts []*load.Part) ([]*root, error) {
	var roots []*root
	waiting := slices.DeleteFunc(slices.Clone(parts), func(part *load.Part) bool {
		return !slices.ContainsFunc(part.Documents(), (*load.Document).Installs)
	})
	// A root is most often a plain file near the top. Trying it first saves following what it leads to twice.
	slices.SortStableFunc(waiting, func(a, b *load.Part) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(strings.Count(a.Path, "/"), strings.Count(b.Path, "/")))
	})
	mains, definitions := map[*load.Part]string{}, map[identity][]*object{}
	for _, part := range parts {
		mains[part] = part.MainFile()
		alone := f.newRun()
		alone.addPart(part, false)
		for id, o := range alone.known {
			definitions[id] = append(definitions[id], o)
		}
	}
	for {
		next := slices.IndexFunc(waiting, func(part *load.Part) bool { return !isUsed(roots, mains[part]) })
		if next < 0 {
			return roots, nil
		}
		survey := f.newRun()
		survey.isSurvey = true
		survey.earlier = func(id identity) *object { return nearest(definitions[id], waiting[next].Path) }
		survey.addPart(waiting[next], true)
		if err := survey.followAll(ctx); err != nil {
			return nil, err
		}
		found := &root{Part: waiting[next], files: map[string]bool{}, specs: map[identity]string{}}
		for _, result := range survey.results {
			found.specs[result.identity] = result.specText
			for _, file := range result.files {
				found.files[file] = true
			}
		}
		roots = append(slices.DeleteFunc(roots, func(t *root) bool { return found.files[mains[t.Part]] }), found)
		waiting = slices.Delete(waiting, next, next+1)
	}
}
