package load

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/load/tree"
	"leastwise/internal/textfile"
)

// folderContents is what a folder holds, each in the order of its path.
type folderContents struct {
	files, charts  []string
	kustomizations []*kustomization
	// owned are the files in or below a kustomization's folder. They may be patches, so only a
	// kustomization can say what they mean.
	owned []string
	// subcharts holds the real paths of the charts that another depends on.
	subcharts map[string]bool
	// visited holds the real paths of the folders, so that a loop of links ends.
	visited  map[string]bool
	queue    []queued
	warnings []diag.Warning
}

// queued is a folder that is still to be walked.
type queued struct {
	folder string
	owned  bool
}

// addFolder adds a folder's plain files, and the charts and kustomizations that no other builds on.
func (r *reader) addFolder(ctx context.Context, folder string) error {
	s := folderContents{subcharts: map[string]bool{}, visited: map[string]bool{}}
	// A folder that a link leads to comes last, so that it keeps its own name if it has one here.
	for s.queue = []queued{{folder: folder}}; len(s.queue) > 0; s.queue = s.queue[1:] {
		if err := s.walk(ctx, s.queue[0].folder, s.queue[0].owned); err != nil {
			return err
		}
	}
	r.Warnings = append(r.Warnings, s.warnings...)
	for _, file := range s.files {
		r.addFile(file, true)
	}
	for _, chart := range s.charts {
		if s.subcharts[realPath(chart)] {
			continue
		}
		if err := r.asGap(r.addChart(ctx, chart)); err != nil {
			return err
		}
	}
	return r.addOverlays(ctx, s.kustomizations, s.owned)
}

func (s *folderContents) walk(ctx context.Context, folder string, owned bool) error {
	resolved := realPath(folder)
	if s.visited[resolved] || ctx.Err() != nil {
		return ctx.Err()
	}
	s.visited[resolved] = true
	if isChart(folder) {
		s.addChart(folder)
		return nil
	}
	if file := kustomizationFile(folder); file != "" {
		s.kustomizations, owned = append(s.kustomizations, readKustomization(file)), true
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return textfile.ReadError(folder, err)
	}
	for _, entry := range entries {
		if err := s.visit(ctx, filepath.Join(folder, entry.Name()), entry.Type(), owned); err != nil {
			return err
		}
	}
	return nil
}

func (s *folderContents) visit(ctx context.Context, path string, mode fs.FileMode, owned bool) error {
	if isIgnored(filepath.Base(path)) {
		return nil
	}
	if mode&fs.ModeSymlink != 0 && !s.linksToFile(path, owned) {
		return nil
	}
	switch {
	case mode.IsDir():
		return s.walk(ctx, path, owned)
	case mode&^fs.ModeSymlink != 0: // A pipe, socket or device.
	case isArchive(path) && isChartArchive(path):
		s.charts = append(s.charts, path)
	case IsManifestFile(path) && owned:
		s.owned = append(s.owned, path)
	case IsManifestFile(path):
		s.files = append(s.files, path)
	}
	return nil
}

// linksToFile reports whether a link leads to a regular file. It queues a folder, unless the link
// is inside that: such a loop would take in everything beside the folder that was asked for.
func (s *folderContents) linksToFile(link string, owned bool) bool {
	target, err := os.Stat(link)
	switch {
	case err != nil && IsManifestFile(link):
		s.warnings = append(s.warnings, diag.Warnf(diag.Position{File: link}, "this symbolic link is broken: %v", errors.Unwrap(err)))
	case err == nil && target.IsDir():
		if inside, _ := filepath.Rel(realPath(link), realPath(filepath.Dir(link))); !filepath.IsLocal(inside) {
			s.queue = append(s.queue, queued{link, owned})
		}
	}
	return err == nil && target.Mode().IsRegular()
}

// isIgnored reports the names of what tools leave in a folder: version control, downloaded
// packages, macOS's shadow files and editors' locks.
func isIgnored(name string) bool {
	return slices.Contains([]string{".git", ".hg", ".svn", ".terraform", "node_modules", "__MACOSX"}, name) ||
		strings.HasPrefix(name, "._") || strings.HasPrefix(name, ".#")
}

func (s *folderContents) addChart(folder string) {
	s.charts = append(s.charts, folder)
	peek(filepath.Join(folder, chartFile), func(chart tree.Value) {
		for dependency := range chart.Get("dependencies").Items() {
			if local, found := LocalDependency(folder, dependency.Get("repository").Text()); found && realPath(local) != realPath(folder) {
				s.subcharts[realPath(local)] = true
			}
		}
	})
}
