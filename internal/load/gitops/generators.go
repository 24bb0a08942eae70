package gitops

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/load/helm"
	"leastwise/internal/load/limit"
)

type generator struct {
	List *struct {
		Elements     []fields
		ElementsYaml string
	}
	Git    *gitGenerator
	Matrix *struct{ Generators []fields }
	// Selector chooses among the parameter sets that the generator makes.
	Selector *metav1.LabelSelector
}

type gitGenerator struct {
	RepoURL, Revision, PathParamPrefix string
	Directories, Files                 []pathPattern
	Values                             map[string]string
}

type pathPattern struct {
	Path    string
	Exclude bool
}

// generate returns the parameters for each Application. A generator that asks a cluster or a service is a gap.
func (s *applicationSet) generate(ctx context.Context, res *result, written fields) (sets []fields, err error) {
	var g generator
	if err := convert(written, &g); err != nil {
		return nil, err
	}
	switch {
	case g.List != nil:
		sets, err = fromYAML[[]fields](g.List.ElementsYaml)
		sets = append(g.List.Elements, sets...)
		for i := range sets {
			sets[i] = s.asParameters(sets[i])
		}
	case g.Git != nil:
		sets, err = s.fromGit(ctx, res, g.Git)
	case g.Matrix != nil:
		sets, err = s.matrix(ctx, res, g.Matrix.Generators)
	default:
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(written)), func(name string) bool { return name == "selector" })
		res.gap(diag.GapNotFollowed, "uses the generator %s; Leastwise follows only list, git and matrix", strings.Join(names, ", "))
	}
	if g.Selector == nil || err != nil {
		return sets, err
	}
	// Parameters need not be valid labels, so the selector is not checked.
	return slices.DeleteFunc(sets, func(set fields) bool { return !selects(g.Selector, flattened(set)) }), nil
}

func selects(selector *metav1.LabelSelector, parameters fields) bool {
	set := labels.Set{}
	for key, value := range parameters {
		set[key], _ = value.(string)
	}
	return labels.SelectorFromValidatedSet(selector.MatchLabels).Matches(set) &&
		!slices.ContainsFunc(selector.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool {
			holds := set.Has(e.Key) && (len(e.Values) == 0 || slices.Contains(e.Values, set[e.Key]))
			return holds != (e.Operator == metav1.LabelSelectorOpIn || e.Operator == metav1.LabelSelectorOpExists)
		})
}

// asParameters gives a plain template its one level of dotted names.
func (s *applicationSet) asParameters(nested fields) fields {
	if s.GoTemplate {
		return helm.Merge(nested, nil)
	}
	return flattened(nested)
}

func flattened(nested fields) fields {
	flat := fields{}
	var add func(name string, value any)
	add = func(name string, value any) {
		switch value := value.(type) {
		case fields:
			for key, inner := range value {
				add(strings.TrimPrefix(name+"."+key, "."), inner)
			}
		case []any:
			for i, inner := range value {
				add(name+"."+strconv.Itoa(i), inner)
			}
		default:
			flat[name] = fmt.Sprint(value)
		}
	}
	add("", nested)
	return flat
}

// matrix pairs the sets of two generators. The second may use the parameters of the first.
func (s *applicationSet) matrix(ctx context.Context, res *result, generators []fields) (sets []fields, err error) {
	if len(generators) != 2 {
		return nil, errors.New("a matrix must have two generators")
	}
	firsts, err := s.generate(ctx, res, generators[0])
	if err != nil {
		return nil, err
	}
	for _, first := range firsts {
		var second any
		if err := contained(ctx, res, func(ctx context.Context) (_ []load.Stream, err error) {
			second, err = s.fill(ctx, withoutValues(generators[1]), first)
			return nil, err
		}); err != nil {
			return nil, err
		}
		filled, _ := second.(fields)
		seconds, err := s.generate(ctx, res, helm.Merge(generators[1], filled))
		if err != nil {
			return nil, err
		}
		for _, parameters := range seconds {
			sets = append(sets, helm.Merge(parameters, first))
		}
		if len(sets) > limit.Installs {
			return nil, limit.Exceeded(res.installer.Position, "GitOps object", strconv.Itoa(limit.Installs))
		}
	}
	return sets, nil
}

// withoutValues leaves out a git generator's values, which use its own parameters.
func withoutValues(generator fields) fields {
	git, isGit := generator["git"].(fields)
	if !isGit {
		return generator
	}
	generator, git = maps.Clone(generator), maps.Clone(git)
	delete(git, "values")
	generator["git"] = git
	return generator
}

func (s *applicationSet) fromGit(ctx context.Context, res *result, g *gitGenerator) (sets []fields, err error) {
	patterns, wantsFolders := slices.Concat(g.Directories, g.Files), len(g.Directories) > 0
	if len(patterns) == 0 {
		return nil, errors.New("a git generator must have directories or files")
	}
	fixed, _ := doublestar.SplitPattern(patterns[0].Path)
	repo := res.gitRepository(ctx, gitSource{url: g.RepoURL, revision: g.Revision}, fixed)
	if repo == nil {
		return nil, nil
	}
	err = walk(repo.path, func(relative string, entry fs.DirEntry) error {
		if wantsFolders && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if entry.IsDir() != wantsFolders || !isChosen(patterns, relative, wantsFolders) {
			return nil
		}
		contents, place := []fields{{}}, fields{}
		if !wantsFolders {
			if contents, err = res.parameterFile(repo, filepath.Join(repo.path, relative)); err != nil {
				return err
			}
			place["filename"], place["filenameNormalized"], relative = entry.Name(), normalize(entry.Name()), path.Dir(relative)
		}
		for _, content := range contents {
			sets = append(sets, helm.Merge(s.asParameters(content), s.pathParameters(g.PathParamPrefix, relative, maps.Clone(place))))
		}
		return nil
	})
	if err != nil || len(g.Values) == 0 {
		return sets, err
	}
	return sets, contained(ctx, res, func(ctx context.Context) (_ []load.Stream, err error) {
		for _, set := range sets {
			values := fields{}
			for _, key := range slices.Sorted(maps.Keys(g.Values)) {
				if values[key], err = s.replace(ctx, g.Values[key], set); err != nil {
					return nil, err
				}
			}
			maps.Copy(set, s.asParameters(fields{"values": values}))
		}
		return nil, nil
	})
}

// isChosen matches a folder as Go does, and a file as git does: there, * also matches a slash.
func isChosen(patterns []pathPattern, name string, isFolder bool) bool {
	chosen := false
	for _, pattern := range patterns {
		matches, _ := path.Match(pattern.Path, name)
		if !isFolder {
			matches = globMatches(path.Clean(pattern.Path), name) || strings.HasPrefix(name, path.Clean(pattern.Path)+"/")
		}
		if matches && pattern.Exclude {
			return false
		}
		chosen = chosen || matches
	}
	return chosen
}

// parameterFile reads a map, or a list of maps.
func (res *result) parameterFile(repo *repository, file string) ([]fields, error) {
	text, err := res.readValues(repo, file)
	if err != nil {
		return nil, err
	}
	if one, err := helm.ParseValues(file, text); err == nil {
		return []fields{one}, nil
	}
	several, err := fromYAML[[]fields](string(text))
	if err != nil {
		return nil, diag.Errorf(diag.Position{File: file}, "%w", err)
	}
	return several, nil
}

// pathParameters adds the parameters about a folder to those about a file in it.
func (s *applicationSet) pathParameters(prefix, folder string, place fields) fields {
	place["basename"], place["basenameNormalized"] = path.Base(folder), normalize(path.Base(folder))
	if s.GoTemplate {
		place["path"], place["segments"] = folder, strings.Split(folder, "/")
		if prefix != "" {
			return fields{prefix: fields{"path": place}}
		}
		return fields{"path": place}
	}
	name := strings.TrimPrefix(prefix+".path", ".")
	parameters := flattened(fields{name: place})
	parameters[name] = folder
	for i, segment := range strings.Split(folder, "/") {
		parameters[name+"["+strconv.Itoa(i)+"]"] = segment
	}
	return parameters
}
