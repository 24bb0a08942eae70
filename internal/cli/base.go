package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leastwise/internal/answer"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/load"
)

// readBase reads the input as it was before a change: other paths, with the same flags and over the same cluster. It returns
// nil for no paths.
func (f *inputFlags) readBase(ctx context.Context, inv *invocation, paths []string, in *answer.Input) (*answer.Input, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	base := *in
	base.Files = nil
	// What changed between versions of Kubernetes is not part of the change.
	base.Options.Version = in.Snapshot.Version
	if !f.hasFiles() {
		base.Cluster = nil
	}
	if paths[0] != clusterPrefix {
		flags, shared := f.inOtherCheckout(paths)
		for _, path := range shared {
			inv.warn([]diag.Warning{diag.Warnf(diag.Position{File: path}, "the base has no copy of this, so a change to it is not seen as a change")}, true)
		}
		var err error
		if base.Files, err = load.Read(ctx, flags.loadOptions(inv, in, nil)); err != nil {
			return nil, err
		}
	}
	base.Index()
	return &base, nil
}

// inOtherCheckout returns the flags for other paths. Values, charts and repositories are part of what changes, so they are
// taken from beside those paths too. shared are the values and repositories that are not there.
func (f *inputFlags) inOtherCheckout(paths []string) (other *inputFlags, shared []string) {
	move := func(path string) (string, bool) {
		for _, own := range slices.Concat(f.files, f.kustomizations) {
			for _, theirs := range paths {
				if moved, found := counterpart(path, own, theirs); found {
					return moved, true
				}
			}
		}
		return path, false
	}
	moveOrShare := func(path string) string {
		moved, found := move(path)
		if !found {
			shared = append(shared, path)
		}
		return moved
	}
	other = new(*f)
	other.files, other.kustomizations, other.values = paths, nil, lists.Map(f.values, moveOrShare)
	other.charts = lists.Map(f.charts, func(folder string) string {
		moved, _ := move(folder) // Downloads are in no checkout, and their versions are in their names.
		return moved
	})
	other.repositories = lists.Map(f.repositories, func(repository string) string {
		folder := strings.LastIndexByte(repository, '=') + 1
		return repository[:folder] + moveOrShare(repository[folder:])
	})
	return other, shared
}

// counterpart finds the file that is to theirs what path is to own. The two checkouts are what is left of own and theirs
// without the ending that they share.
func counterpart(path, own, theirs string) (string, bool) {
	absolute := func(path string) string {
		full, _ := filepath.Abs(path) // Without a working folder, nothing is found.
		return full
	}
	own, theirs = absolute(own), absolute(theirs)
	for filepath.Base(own) == filepath.Base(theirs) && own != filepath.Dir(own) {
		own, theirs = filepath.Dir(own), filepath.Dir(theirs)
	}
	relative, err := filepath.Rel(own, absolute(path))
	if err != nil || !filepath.IsLocal(relative) {
		return "", false
	}
	_, err = os.Stat(filepath.Join(theirs, relative))
	return filepath.Join(theirs, relative), err == nil
}
