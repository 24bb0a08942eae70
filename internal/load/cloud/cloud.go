// Package cloud reads what aws, gcloud and az print about who may use a cluster. It contacts no cloud.
package cloud

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/load/tree"
	"leastwise/internal/snapshot"
	"leastwise/internal/textfile"
)

const whatToExport = "docs/managed-clusters.md says what to export; use the JSON or YAML form, with no --query"

// Target is the cluster that the exports must be for.
type Target struct {
	Snapshot *snapshot.Snapshot
	// Server is that of a live cluster. A stored snapshot may name its Context too.
	Server, Context string
}

// exports gathers the documents of one cloud.
type exports interface {
	authorizer() string
	// add reports whether the document is one of this cloud's.
	add(document node) bool
	// grants may be called once, after the last document.
	grants(result *result, target Target) error
}

type reader struct {
	clouds []exports
	// found is the cloud of the first document, which is at foundAt.
	found   exports
	foundAt diag.Position
	pages   []diag.Gap
	err     error
}

// Read returns the grants in files, and in every file of folders.
func Read(paths []string, stdin io.Reader, target Target) (*snapshot.Cloud, error) {
	r := &reader{clouds: []exports{&eks{}, &gke{}, &aks{}}}
	for _, path := range paths {
		files, err := filesIn(path)
		if err != nil {
			return nil, textfile.ReadError(path, err)
		}
		for _, file := range files {
			if err := r.readFile(file, stdin); err != nil {
				return nil, err
			}
		}
	}
	if r.found == nil {
		return nil, diag.Errorf(diag.Position{File: textfile.Name(paths[0])}, "there is no export of a cloud here").WithRemedy(whatToExport)
	}
	name := r.found.authorizer()
	if managedBy, sign := target.Snapshot.ManagedBy(); managedBy != "" && managedBy != name {
		return nil, otherCluster(r.foundAt, "this export is for %s, but the cluster is on %s: %s", name, managedBy, sign.Message)
	}
	result := newResult(name, r.pages)
	if err := r.found.grants(result, target); err != nil {
		return nil, err
	}
	return result.finish(), nil
}

func otherCluster(at diag.Position, format string, args ...any) error {
	return diag.Errorf(at, format, args...).WithRemedy("give --cloud only the exports for the cluster that is read")
}

// filesIn leaves out hidden files and notes.
func filesIn(path string) (files []string, err error) {
	if info, err := os.Stat(path); path == textfile.StdinPath || err != nil || !info.IsDir() {
		return []string{path}, nil //nolint:nilerr // Reading it reports the error.
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
			return fs.SkipDir
		case !strings.HasPrefix(entry.Name(), ".") && !entry.IsDir() && !slices.Contains([]string{".md", ".sh"}, filepath.Ext(name)):
			files = append(files, filepath.Join(path, name))
		}
		return nil
	})
	return files, err
}

func (r *reader) readFile(path string, stdin io.Reader) error {
	text, err := textfile.ReadAll(path, stdin)
	if err != nil {
		return err
	}
	file, parser, isEmpty := textfile.Name(path), new(tree.Parser), true
	parse := parser.YAML
	if start := bytes.TrimSpace(text); bytes.HasPrefix(start, []byte("{")) || bytes.HasPrefix(start, []byte("[")) {
		parse = parser.JSON
	}
	err = parse(text, 1, func(document tree.Value) error {
		if document.Kind() != tree.Null {
			isEmpty = false
			r.add(node{document, file, &r.err})
		}
		return r.err
	})
	if placed := (*diag.Error)(nil); errors.As(err, &placed) {
		placed.File = file
	}
	if err == nil && isEmpty {
		return diag.Errorf(diag.Position{File: file}, "the file is empty").WithRemedy("check that the command which wrote it succeeded")
	}
	return err
}

func (r *reader) add(document node) {
	if document.Kind() == tree.List {
		for item := range document.Items() {
			r.add(document.child(item))
		}
		return
	}
	document.refuseRepeatedKeys()
	for _, key := range []string{"nextToken", "NextToken", "nextPageToken", "nextLink"} {
		if document.text(key) != "" {
			r.pages = append(r.pages, diag.GapCloudPartial.New(document.get(key).at(), "this export is one page of more: it has a %s", key))
		}
	}
	// The REST APIs of Azure and Google wrap their lists.
	for _, key := range []string{"value", "roles"} {
		if document.get(key).Kind() == tree.List {
			r.add(document.get(key))
			return
		}
	}
	i := slices.IndexFunc(r.clouds, func(cloud exports) bool { return cloud.add(document) })
	switch {
	case i < 0:
		document.fail("this is not an export of EKS access entries, a Google Cloud IAM policy or Azure role assignments")
	case r.found == nil:
		r.found, r.foundAt = r.clouds[i], document.at()
	case r.found != r.clouds[i]:
		r.err = cmp.Or(r.err, otherCluster(document.at(), "this export is for %s, but %s is for %s", r.clouds[i].authorizer(), r.foundAt, r.found.authorizer()))
	}
}
