package gitops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/load/helm"
)

// artifactGenerator is the spec of Flux's ArtifactGenerator, which makes ExternalArtifacts from parts of other sources.
type artifactGenerator struct {
	Sources []struct {
		reference
		Alias string `json:"alias"`
	}
	Artifacts []struct {
		Name string
		Copy []copyStep
	}
}

type copyStep struct {
	From, To, Strategy string
	Exclude            []string
}

// generatedArtifacts returns the ExternalArtifacts that an object makes.
func (o *object) generatedArtifacts() (ids []identity) {
	var spec artifactGenerator
	if o.kind == "ArtifactGenerator" && o.spec(&spec) == nil {
		for _, artifact := range spec.Artifacts {
			ids = append(ids, identity{o.cluster, "ExternalArtifact", o.namespace, artifact.Name})
		}
	}
	return ids
}

// generatedRepository copies an artifact's files to a scratch folder, or returns nil with a gap.
func (res *result) generatedRepository(ctx context.Context, generator *object, name string) *repository {
	var spec artifactGenerator
	scratch, err := os.MkdirTemp("", "leastwise")
	if err == nil {
		scratch = load.RealPath(scratch)
		res.scratches, err = append(res.scratches, scratch), generator.spec(&spec)
	}
	repo := &repository{path: scratch, realPath: scratch, label: "@" + name, originals: map[string][]string{}}
	res.generated = append(res.generated, repo)
	for _, artifact := range spec.Artifacts {
		for i := 0; artifact.Name == name && i < len(artifact.Copy) && err == nil; i++ {
			err = res.copyInto(ctx, repo, generator, &spec, artifact.Copy[i])
		}
	}
	if err != nil && !errors.Is(err, errSourceIsGap) {
		res.gap(diag.GapNotFollowed, "installs from %s, which could not be followed: %v", generator, err)
	}
	if err != nil {
		return nil
	}
	return repo
}

var errSourceIsGap = errors.New("the source has a gap of its own")

func (res *result) copyInto(ctx context.Context, repo *repository, generator *object, spec *artifactGenerator, step copyStep) error {
	alias, pattern, _ := strings.Cut(strings.TrimPrefix(step.From, "@"), "/")
	var id identity
	for _, source := range spec.Sources {
		if source.Alias == alias {
			id = generator.resolve(source.reference)
		}
	}
	if id.name == "" || id.kind == "ExternalArtifact" || step.Strategy == "Extract" {
		return fmt.Errorf("%s is an archive, or is not in a repository", step.From)
	}
	pattern = path.Clean(pattern)
	start, _ := doublestar.SplitPattern(pattern)
	if !strings.ContainsAny(pattern, "*?[") {
		start = pattern
	}
	from := res.fluxRepository(ctx, id, start)
	if from == nil {
		return errSourceIsGap
	}
	place, err := from.locate(start)
	if err != nil {
		return fmt.Errorf("%s %w", step.From, err)
	}
	copyFile := func(file string) error {
		target, isCopied := step.target(repo, pattern, start, file)
		if !isCopied || isIgnored(from, res.source(id), file) {
			return nil
		}
		original := filepath.Join(from.path, file)
		text, err := res.readFile(from, original)
		return cmp.Or(err, repo.write(target, original, text, step.Strategy == "Merge"))
	}
	if !isFolder(place) {
		return copyFile(start)
	}
	return walk(place, func(relative string, _ fs.DirEntry) error {
		if isFolder(filepath.Join(place, relative)) {
			return nil
		}
		return copyFile(path.Join(start, relative))
	})
}

// target returns where a file below start goes, as cp would put it.
func (step copyStep) target(repo *repository, pattern, start, file string) (target string, isCopied bool) {
	matches := func(pattern, name string) bool {
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
	}
	to, below := strings.TrimPrefix(step.To, "@artifact/"), strings.TrimPrefix(file, start+"/")
	if slices.ContainsFunc(step.Exclude, func(excluded string) bool {
		return matches(excluded, file) || matches(excluded, below) || matches(excluded, path.Base(file))
	}) {
		return "", false
	}
	switch {
	case file == pattern && !strings.HasSuffix(step.To, "/") && !isFolder(filepath.Join(repo.realPath, to)):
		return to, true
	case start == pattern:
		return path.Join(to, strings.TrimPrefix(file, path.Dir(start)+"/")), true
	case pattern == start+"/**":
		return path.Join(to, below), true
	default:
		return path.Join(to, file), matches(pattern, file)
	}
}

// write adds a file to a generated repository. With merge, it is laid over the values that are there.
func (repo *repository) write(name, original string, text []byte, merge bool) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("%s leaves the artifact", name)
	}
	file := filepath.Join(repo.realPath, name)
	if earlier, err := os.ReadFile(file); merge && err == nil {
		values, err := helm.ParseValues(original, earlier)
		over, invalid := helm.ParseValues(original, text)
		if err := cmp.Or(err, invalid); err != nil {
			return err
		}
		text = []byte(jsonText(helm.Merge(values, over)))
	} else {
		delete(repo.originals, file)
	}
	repo.originals[file] = append(repo.originals[file], original)
	return cmp.Or(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, text, 0o600))
}

// originalsOf returns the files that a file of a generated repository was made from, or else the file itself.
func (res *result) originalsOf(file string) []string {
	for _, repo := range res.generated {
		if originals := repo.originals[file]; originals != nil {
			return originals
		}
	}
	return []string{file}
}

// realOriginals is originalsOf for real paths.
func (res *result) realOriginals(files []string) (originals []string) {
	if len(res.generated) == 0 {
		return files
	}
	for _, file := range files {
		for _, original := range res.originalsOf(file) {
			originals = append(originals, load.RealPath(original))
		}
	}
	return originals
}
