package program

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// Main is a main package that was found without the go command.
type Main struct {
	Path, Dir string
	Module    Module
}

// auxiliary are the folders whose own modules hold no program that is installed.
var auxiliary = []string{"hack", "tools", "test", "tests", "e2e", "examples", "docs", "site", "third_party"}

// Find returns the main packages that a folder stands for, also those in modules below it. It reports
// no error, since Load explains what is wrong with a folder.
func Find(dir string) []Main {
	dir, below := strings.CutSuffix(filepath.ToSlash(dir), "/...")
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil
	}
	var mains []Main
	onlyRoot := !below && hasMainFile(root)
	_ = fs.WalkDir(os.DirFS(root), ".", func(relative string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil //nolint:nilerr // The go command reports what cannot be read.
		}
		folder, name := filepath.Join(root, relative), entry.Name()
		if relative != "." && (onlyRoot || name == "vendor" || name == "testdata" || strings.ContainsAny(name[:1], "._") || isAuxiliaryModule(folder, relative)) {
			return fs.SkipDir
		}
		if !hasMainFile(folder) {
			return nil
		}
		if module := moduleOf(folder); module.Path != "" {
			within, _ := filepath.Rel(module.Dir, folder) // Both are absolute.
			mains = append(mains, Main{Path: path.Join(module.Path, filepath.ToSlash(within)), Dir: folder, Module: module})
		}
		return nil
	})
	return mains
}

func isAuxiliaryModule(folder, relative string) bool {
	_, err := os.Stat(filepath.Join(folder, "go.mod"))
	return err == nil && slices.ContainsFunc(strings.Split(relative, "/"), func(name string) bool { return slices.Contains(auxiliary, name) })
}

func moduleOf(folder string) Module {
	for {
		if text, err := os.ReadFile(filepath.Join(folder, "go.mod")); err == nil {
			return Module{Path: modfile.ModulePath(text), Dir: folder}
		}
		if filepath.Dir(folder) == folder {
			return Module{}
		}
		folder = filepath.Dir(folder)
	}
}
