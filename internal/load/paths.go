package load

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/diag/redact"
	"leastwise/internal/textfile"
)

// This file turns each path that the user gave into parts.

func (r *reader) addPart(part *Part) {
	realPath := RealPath(part.Path)
	if r.seen[realPath] {
		r.repeated = append(r.repeated, r.argument)
		return
	}
	r.seen[realPath], part.Argument = true, r.argument
	r.parts = append(r.parts, part)
}

func (r *reader) addPath(ctx context.Context, path string) error {
	if path == textfile.StdinPath {
		return r.addStdin()
	}
	info, err := os.Stat(path)
	switch {
	case err != nil && strings.Contains(path, "://"):
		return diag.Errorf(diag.Position{File: redact.Address(path)}, "-f does not fetch URLs").WithRemedy("download it first, or pipe it to -f -")
	case err != nil:
		return textfile.ReadError(path, err)
	case !info.IsDir() && r.exclusions.excludes(path, false):
		r.ledger.skip(path, r.exclusions.reason(path, false))
		r.repeated = append(r.repeated, path)
	case !info.IsDir() && isArchive(path):
		r.ledger.add(path)
		r.addPart(&Part{Path: path, Kind: ChartPart})
	case info.IsDir() && IsChart(path):
		return r.addWithFolder(ctx, &Part{Path: path, Kind: ChartPart})
	case info.IsDir() && KustomizationFile(path) != "":
		return r.addWithFolder(ctx, &Part{Path: path, Kind: KustomizationPart})
	case info.IsDir():
		return r.addFolder(ctx, path)
	case filepath.Base(path) == ChartFile:
		r.addPart(&Part{Path: filepath.Dir(path), Kind: ChartPart})
	case IsKustomizationFile(path) && isKustomization(path):
		return r.addKustomization(ctx, filepath.Dir(path))
	default:
		r.addFile(path, false)
	}
	return nil
}

// addWithFolder is for -f, which may have been meant for every file in the folder.
func (r *reader) addWithFolder(ctx context.Context, part *Part) error {
	r.addPart(part)
	_, err := r.survey(ctx, part.Path, soleOwner)
	return err
}

func (r *reader) addStdin() error {
	if r.Stdin == nil {
		return diag.Errorf(diag.Position{}, "standard input cannot be read here").WithRemedy("name a file")
	}
	r.addPart(&Part{Path: textfile.StdinName, sources: []*source{{
		Stream: Stream{Name: textfile.StdinName, Origin: FromStdin},
		open:   func() (io.ReadCloser, error) { return io.NopCloser(r.Stdin), nil },
	}}})
	return nil
}

func (r *reader) addFile(path string, inFolder bool) {
	r.addPart(&Part{Path: path, inFolder: inFolder, sources: []*source{fileSource(path, inFolder)}})
}

func fileSource(path string, inFolder bool) *source {
	return &source{Stream: Stream{Name: path}, inFolder: inFolder, open: func() (io.ReadCloser, error) { return os.Open(path) }}
}

func (r *reader) addKustomization(_ context.Context, path string) error {
	if _, err := os.Stat(path); err != nil {
		return textfile.ReadError(path, err)
	}
	file := KustomizationFile(path)
	if file == "" {
		return diag.Errorf(diag.Position{File: path}, "not a folder with a kustomization.yaml").WithRemedy("-f reads plain manifests")
	}
	r.ledger.add(file)
	r.addPart(&Part{Path: path, Kind: KustomizationPart})
	return nil
}
