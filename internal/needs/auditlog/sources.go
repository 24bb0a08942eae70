package auditlog

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/textfile"
)

// source is one file to read.
type source struct {
	path string
	// root is the path that the user gave: the same, or a folder above.
	root string
	size int64
}

func (s source) name() string { return textfile.Name(s.path) }

// list returns the files at or under the paths, each once. Hidden files in folders are left out.
func list(paths []string) ([]source, error) {
	var sources []source
	seen := map[string]bool{}
	for _, root := range paths {
		found, err := listRoot(root)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			key := file.path
			if resolved, err := filepath.EvalSymlinks(key); err == nil && key != textfile.StdinPath {
				key, _ = filepath.Abs(resolved)
			}
			if !seen[key] {
				seen[key] = true
				sources = append(sources, file)
			}
		}
	}
	return sources, nil
}

func listRoot(root string) ([]source, error) {
	if root == textfile.StdinPath {
		return []source{{path: root, root: root}}, nil
	}
	info, err := os.Stat(root)
	if err != nil {
		return nil, textfile.ReadError(root, err)
	}
	if !info.IsDir() {
		return []source{{root, root, info.Size()}}, nil
	}
	var found []source
	// The separator makes the walk enter a root that is a link.
	top := root + string(filepath.Separator)
	err = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch hidden := err == nil && path != top && strings.HasPrefix(entry.Name(), "."); {
		case err != nil:
			return textfile.ReadError(path, err)
		case hidden && entry.IsDir():
			return filepath.SkipDir
		case hidden || entry.IsDir():
			return nil
		}
		info, err := os.Stat(path)
		if err != nil {
			return textfile.ReadError(path, err)
		}
		if info.Mode().IsRegular() {
			found = append(found, source{path, root, info.Size()})
		}
		return nil
	})
	if err == nil && len(found) == 0 {
		err = diag.Errorf(diag.Position{File: root}, "no audit event: the folder has no files")
	}
	return found, err
}
