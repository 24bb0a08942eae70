package load

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore/gitignore"
)

// exclusions are the files that are not part of the input.
type exclusions struct {
	patterns gitignore.Matcher
	// bases are the folders that a pattern may start from: the working folder and the user's paths.
	bases []string
	// charts are the real paths of the folders of --charts, whose charts only GitOps objects install.
	charts []string
}

func newExclusions(options Options) exclusions {
	e := exclusions{}
	for _, folder := range options.Charts {
		if realPath := RealPath(folder); !slices.ContainsFunc(options.Paths, func(path string) bool { return IsWithin(realPath, RealPath(path)) }) {
			e.charts = append(e.charts, realPath)
		}
	}
	if len(options.Exclude) == 0 {
		return e
	}
	patterns := make([]gitignore.Pattern, len(options.Exclude))
	for i, pattern := range options.Exclude {
		if rest, isHere := strings.CutPrefix(filepath.ToSlash(pattern), "./"); isHere {
			pattern = "/" + rest
		}
		patterns[i] = gitignore.ParsePattern(filepath.ToSlash(pattern), nil)
	}
	e.patterns, e.bases = gitignore.NewMatcher(patterns), slices.Concat(options.Paths, options.Kustomizations)
	return e
}

// reason says why a path is left out, or is "".
func (e exclusions) reason(path string, isFolder bool) string {
	switch {
	case e.excludes(path, isFolder):
		return "--exclude leaves it out"
	case len(e.charts) > 0 && (isFolder && IsChart(path) || isArchive(path)) &&
		slices.ContainsFunc(e.charts, func(folder string) bool { return IsWithin(folder, RealPath(path)) }):
		return "it is in a folder of --charts"
	}
	return ""
}

// excludes matches the part of a path below a path that the user gave. It matches the whole path too, unless
// the user's path matches: "test" must not leave out all of -f /home/test/deploy.
func (e exclusions) excludes(path string, isFolder bool) bool {
	if e.patterns == nil {
		return false
	}
	matches := func(path string) bool {
		return e.patterns.Match(strings.Split(strings.TrimPrefix(filepath.ToSlash(filepath.Clean(path)), "/"), "/"), isFolder)
	}
	baseMatches := false
	for _, base := range e.bases {
		if relative, err := filepath.Rel(base, path); err == nil && filepath.IsLocal(relative) && relative != "." && matches(relative) {
			return true
		}
		baseMatches = baseMatches || base != path && matches(base)
	}
	return !baseMatches && matches(path)
}
