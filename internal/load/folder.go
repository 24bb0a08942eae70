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

// survey is what a folder holds, each in the order of its path. Every file that it meets goes into the ledger.
type survey struct {
	*reader
	files, charts  []string
	kustomizations []*kustomization
	// subcharts holds the real paths of the charts that another depends on.
	subcharts map[string]bool
	// visited holds the real paths of the folders, so that a loop of links ends.
	visited map[string]bool
	queue   []queued
}

// queued is a folder that is still to be walked.
type queued struct {
	folder string
	owner
}

// owner says what a file is below.
type owner uint8

const (
	noOwner owner = iota
	// A file below a kustomization may be a patch, so only a kustomization can say what it means.
	kustomizationOwner
	// Below a chart, or below the kustomization that the user named, nothing else is rendered.
	soleOwner
)

// addFolder adds a folder's plain files, and the charts and kustomizations that no other builds on.
func (r *reader) addFolder(ctx context.Context, folder string) error {
	s, err := r.survey(ctx, folder, noOwner)
	if err != nil {
		return err
	}
	for _, file := range s.files {
		r.addFile(file, true)
	}
	for _, chart := range s.charts {
		if !s.subcharts[RealPath(chart)] {
			r.addPart(&Part{Path: chart, Kind: ChartPart, inFolder: true})
		}
	}
	r.addOverlays(s.kustomizations)
	return nil
}

func (r *reader) survey(ctx context.Context, folder string, top owner) (*survey, error) {
	s := &survey{reader: r, subcharts: map[string]bool{}, visited: map[string]bool{}}
	// A folder that a link leads to comes last, so that it keeps its own name if it has one here.
	for s.queue = []queued{{folder, top}}; len(s.queue) > 0; s.queue = s.queue[1:] {
		if err := s.walk(ctx, s.queue[0].folder, s.queue[0].owner); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *survey) walk(ctx context.Context, folder string, below owner) error {
	resolved := RealPath(folder)
	if s.visited[resolved] || ctx.Err() != nil {
		return ctx.Err()
	}
	s.visited[resolved] = true
	switch file := KustomizationFile(folder); {
	case below == soleOwner:
	case IsChart(folder):
		s.addChart(folder)
		below = soleOwner
	case file != "":
		s.kustomizations, below = append(s.kustomizations, readKustomization(file)), kustomizationOwner
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return textfile.ReadError(folder, err)
	}
	for _, entry := range entries {
		if err := s.visit(ctx, filepath.Join(folder, entry.Name()), entry.Type(), below); err != nil {
			return err
		}
	}
	return nil
}

func (s *survey) visit(ctx context.Context, path string, mode fs.FileMode, below owner) error {
	if isIgnored(filepath.Base(path)) {
		return nil
	}
	if reason := s.exclusions.reason(path, mode.IsDir()); reason != "" {
		s.ledger.skip(path, reason)
		return nil
	}
	if mode&fs.ModeSymlink != 0 && !s.linksToFile(path, below) {
		return nil
	}
	switch {
	case mode.IsDir():
		return s.walk(ctx, path, below)
	case mode&^fs.ModeSymlink != 0: // A pipe, socket or device.
		return nil
	case below != soleOwner && isArchive(path) && isChartArchive(path):
		s.charts = append(s.charts, path)
	case below == noOwner && IsManifestFile(withoutCompression(path)):
		s.files = append(s.files, path)
	}
	s.ledger.add(path)
	return nil
}

// linksToFile reports whether a link leads to a regular file. It queues a folder, unless the link
// is inside that: such a loop would take in everything beside the folder that was asked for.
func (s *survey) linksToFile(link string, below owner) bool {
	target, err := os.Stat(link)
	switch {
	case err != nil && IsManifestFile(link):
		s.gaps = append(s.gaps, diag.GapStandIn.New(diag.Position{File: link}, "this symbolic link is broken: %v", errors.Unwrap(err)))
		s.ledger.skip(link, "")
	case err == nil && target.IsDir():
		if !IsWithin(RealPath(link), RealPath(filepath.Dir(link))) {
			s.queue = append(s.queue, queued{link, below})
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

func (s *survey) addChart(folder string) {
	s.charts = append(s.charts, folder)
	peek(filepath.Join(folder, ChartFile), func(chart tree.Value) {
		for dependency := range chart.Get("dependencies").Items() {
			if local, found := LocalDependency(folder, dependency.Get("repository").Text()); found && RealPath(local) != RealPath(folder) {
				s.subcharts[RealPath(local)] = true
			}
		}
	})
}
