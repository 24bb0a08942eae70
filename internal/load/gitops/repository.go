package gitops

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/diag/redact"
	"leastwise/internal/load"
	"leastwise/internal/load/fetch"
	"leastwise/internal/load/limit"
	"leastwise/internal/textfile"
)

// repository is the files of a source.
type repository struct {
	// path is its folder as it is shown, and realPath is its real path.
	path, realPath string
	// label is set for a download, and replaces path.
	label string
	// originals is set for a generated repository. It has the files that each of its own was made from.
	originals map[string][]string
}

// gitSource is a git repository as a GitOps object names it.
type gitSource struct {
	url, revision string
	// isThis is set if it is this repository whatever its URL is.
	isThis bool
}

// defaultRevisions are what the working tree stands for in every checkout. A pull request is checked out
// under no such name, but it is about to become one of them.
var defaultRevisions = []string{"", "HEAD", "main", "master"}

// gitRepository returns the files of a source, or nil with a gap. path is what the object wants from it.
func (res *result) gitRepository(ctx context.Context, source gitSource, path string) *repository {
	if folder := res.checkouts.given[normalisedURL(source.url)]; folder != "" && source.url != "" {
		return &repository{path: folder, realPath: load.RealPath(folder)}
	}
	revision := fetch.Revision{URL: source.url, Name: source.revision}
	in := res.checkouts.around(load.RealPath(cmp.Or(res.checkouts.given[""], filepath.Dir(res.start.MainFile()))))
	bootstrap := res.bootstrapSource()
	isBootstrap := bootstrap.url != "" && normalisedURL(bootstrap.url) == normalisedURL(source.url)
	if !source.isThis && !isBootstrap && (in == nil || !slices.Contains(in.remotes, normalisedURL(source.url))) {
		repo, err := res.download(ctx, revision)
		res.noteMissing(source.url, err)
		return repo
	}
	workingTree := res.workingTree(path)
	branch := strings.TrimPrefix(source.revision, "refs/heads/")
	if source.isThis || slices.Contains(defaultRevisions, branch) || in != nil && slices.Contains(in.branches, branch) || isBootstrap && source.revision == bootstrap.revision {
		return workingTree
	}
	if in != nil && !res.options.AllowRemote {
		revision.URL, revision.IsLocal = in.top, true
	}
	repo, err := res.download(ctx, revision)
	if repo != nil {
		repo.label = redact.Address(source.url) + "/" + source.revision + "/"
	}
	if err == nil {
		return repo
	}
	// The working tree is a guess at that revision. It may raise an alarm, and the gap keeps it from passing.
	gap := res.gap(diag.GapMissingSource, "installs revision %s of this repository, which is not checked out: %v", source.revision, err)
	gap.Remedy = "fetch that revision, or use --allow-remote; if it is the working tree, give --repository " + res.relabel(source.url) + "=" + workingTree.path
	if filepath.Clean("./"+path) == "." || !exists(filepath.Join(workingTree.realPath, path)) {
		return nil
	}
	return workingTree
}

// download returns neither files nor an error in a survey.
func (res *result) download(ctx context.Context, revision fetch.Revision) (*repository, error) {
	if res.isSurvey {
		return nil, nil
	}
	folder, err := res.store.Checkout(ctx, revision)
	if err != nil {
		return nil, err
	}
	return res.downloaded(folder, revision.URL), nil
}

func (res *result) downloaded(folder, url string) *repository {
	repo := &repository{path: load.RealPath(folder), realPath: load.RealPath(folder), label: redact.Address(url) + "/"}
	res.downloads = append(res.downloads, repo)
	return repo
}

func (res *result) noteMissing(url string, err error) {
	if errors.Is(err, fetch.ErrOffline) {
		res.gap(diag.GapMissingSource, "installs from %s, which was not read", redact.Address(url))
	} else if err != nil {
		res.gap(diag.GapMissingSource, "installs from %s, which could not be downloaded: %v", redact.Address(url), err).
			Remedy = "check the revision and your credentials, or give a checkout with --repository URL=DIR"
	}
}

// workingTree is this repository. Its path is relative if the user's was.
func (res *result) workingTree(path string) *repository {
	repo := &repository{realPath: res.checkouts.rootFor(res.start, path)}
	repo.path = repo.realPath
	if relative, err := filepath.Rel(load.RealPath(res.start.Argument), repo.realPath); err == nil {
		if shown := filepath.Join(res.start.Argument, relative); load.RealPath(shown) == repo.realPath {
			repo.path = shown
		}
	}
	return repo
}

// locate returns the place of a path of the repository. It fails for a path that leaves the repository.
func (repo *repository) locate(path string) (string, error) {
	place := filepath.Join(repo.path, filepath.FromSlash(path))
	if !filepath.IsLocal(filepath.Join(".", path)) || exists(place) && !load.IsWithin(repo.realPath, load.RealPath(place)) {
		return "", errors.New("leaves the repository")
	}
	if !exists(place) {
		return "", errNotInRepository
	}
	return place, nil
}

var errNotInRepository = errors.New("is not in the repository")

// folder is locate for the path that an object installs, with a gap in place of the error.
func (res *result) folder(repo *repository, path string) (string, bool) {
	place, err := repo.locate(path)
	if entries, unlisted := os.ReadDir(place); err == nil && unlisted == nil && len(entries) == 0 {
		err = errors.New("is an empty folder, such as a submodule that is not checked out")
	}
	if err != nil {
		gap := res.gap(diag.GapMissingSource, "names the path %s, which %v", cmp.Or(path, "."), err)
		gap.Remedy = "correct the path, or give the top of the repository with --repository DIR"
	}
	return place, err == nil
}

// readFile reads a file that a walk of the repository found.
func (res *result) readFile(repo *repository, path string) ([]byte, error) {
	realPath, at := load.RealPath(path), diag.Position{File: path}
	info, err := os.Stat(realPath)
	switch {
	case err != nil:
		return nil, textfile.ReadError(path, err)
	case !load.IsWithin(repo.realPath, realPath):
		return nil, diag.Errorf(at, "this link leaves the repository")
	case !info.Mode().IsRegular():
		return nil, diag.Errorf(at, "not a regular file")
	case info.Size() > limit.RenderBytes/4:
		return nil, limit.RenderMemory(at)
	}
	return os.ReadFile(realPath)
}

// readValues is readFile for a file that configures an install.
func (res *result) readValues(repo *repository, path string) ([]byte, error) {
	res.valueFiles = append(res.valueFiles, load.RealPath(path))
	return res.readFile(repo, path)
}

// walk visits what is below a folder, with paths that are relative to it and have slashes.
func walk(folder string, visit func(relative string, entry fs.DirEntry) error) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(relative string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return textfile.ReadError(filepath.Join(folder, relative), err)
		case relative == ".":
			return nil
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		}
		return visit(relative, entry)
	})
}

// checkSubmodule gives a gap for a folder that a controller would fill, and that is empty here.
func (res *result) checkSubmodule(repo *repository, folder string) {
	if entries, err := os.ReadDir(folder); err != nil || len(entries) > 0 {
		return
	}
	relative, _ := filepath.Rel(repo.path, folder)
	if modules, _ := os.ReadFile(filepath.Join(repo.realPath, ".gitmodules")); slices.Contains(strings.Fields(string(modules)), filepath.ToSlash(relative)) {
		res.gap(diag.GapMissingSource, "installs the submodule %s, which is not checked out", relative).Remedy = "run git submodule update --init --recursive"
	}
}

// chartFiles returns the real paths of what a chart is rendered from.
func chartFiles(chart string) []string {
	files := []string{load.RealPath(filepath.Join(chart, load.ChartFile))}
	for _, folder := range []string{"templates", "crds", "charts"} {
		_ = walk(filepath.Join(chart, folder), func(relative string, _ fs.DirEntry) error { // The folder need not exist.
			files = append(files, load.RealPath(filepath.Join(chart, folder, relative)))
			return nil
		})
	}
	return files
}
