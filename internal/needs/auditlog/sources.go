package auditlog

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/textfile"
)

// source is one file to read.
type source struct {
	path string
	// roots are the paths that the user gave and that lead here: the same, or folders above.
	roots []string
	size  int64
	// failure is why something in a folder cannot be opened.
	failure error
}

func (s source) name() string { return textfile.Name(s.path) }

// isNamed reports whether the user gave this file itself.
func (s source) isNamed() bool { return slices.Contains(s.roots, s.path) }

// list returns the files at or under the paths, each once. It follows links.
func list(paths []string) ([]source, error) {
	var sources []source
	index := map[string]int{}
	for _, root := range paths {
		found, err := listRoot(root)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			key := realPath(file.path)
			i, seen := index[key]
			if !seen {
				i, index[key] = len(sources), len(sources)
				sources = append(sources, file)
			}
			if !slices.Contains(sources[i].roots, root) {
				sources[i].roots = append(sources[i].roots, root)
			}
		}
	}
	return sources, nil
}

// realPath is the same for all ways to a file.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil && path != textfile.StdinPath {
		if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
			return resolved
		}
	}
	return path
}

func listRoot(root string) ([]source, error) {
	if root == textfile.StdinPath {
		return []source{{path: root}}, nil
	}
	info, err := os.Stat(root)
	if err != nil {
		return nil, textfile.ReadError(root, err)
	}
	if !info.IsDir() {
		return []source{{path: root, size: info.Size()}}, nil
	}
	found := listFolder(root, map[string]bool{})
	if len(found) == 0 {
		return nil, diag.Errorf(diag.Position{File: root}, "no audit event: the folder has no files")
	}
	return found, nil
}

// errNotAFile is for what could block a read for ever.
var errNotAFile = errors.New("it is a pipe, a socket or a device, which is read only if you name it")

// listFolder enters each folder once, so a cycle of links ends.
func listFolder(folder string, entered map[string]bool) []source {
	key := realPath(folder)
	if entered[key] {
		return nil
	}
	entered[key] = true
	var found []source
	entries, err := os.ReadDir(folder)
	if err != nil {
		found = append(found, source{path: folder, failure: err})
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch info, err := os.Stat(path); {
		case isBookkeeping(entry.Name()):
		case err != nil:
			found = append(found, source{path: path, failure: err})
		case info.IsDir():
			found = append(found, listFolder(path, entered)...)
		case info.Mode().Type()&^fs.ModeIrregular != 0:
			found = append(found, source{path: path, failure: errNotAFile})
		default:
			found = append(found, source{path: path, size: info.Size()})
		}
	}
	return found
}
