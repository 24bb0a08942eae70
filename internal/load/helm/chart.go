package helm

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"leastwise/internal/diag"
	"leastwise/internal/diag/redact"
	"leastwise/internal/load"
	"leastwise/internal/load/fetch"
	"leastwise/internal/load/limit"
)

// loadChart loads a chart and the dependencies that `helm dependency build` would copy into it. Parents are
// the charts that depend on it in that way.
func (r *release) loadChart(ctx context.Context, path string, parents []string) (*chart.Chart, error) {
	at := diag.Position{File: cmp.Or(r.Label, path)}
	if unpacksPastLimit(path) {
		return nil, chartTooLarge(at)
	}
	loaded, err := loader.Load(path)
	switch {
	case err == nil:
	case strings.Contains(err.Error(), "maximum") && strings.Contains(err.Error(), "size"):
		return nil, chartTooLarge(at)
	case strings.Contains(err.Error(), "excessive aliasing"):
		exceeded := limit.AliasExpansion(0)
		exceeded.Position = at
		return nil, exceeded.WithRemedy("look in the values.yaml of the chart and of its dependencies")
	case errors.Is(err, syscall.ELOOP), strings.Contains(err.Error(), "too many links"):
		return nil, diag.Errorf(at, "the chart's symbolic links form a loop").WithRemedy("remove the link, or list it in .helmignore")
	default:
		return nil, unreadable(at, path, err)
	}
	if r.leavesRepository(path, loaded) {
		return nil, diag.Errorf(at, "the chart has a link that leaves the repository")
	}
	r.files = append(r.files, renderedFiles(path, loaded)...)
	for _, dependency := range loaded.Metadata.Dependencies {
		if hasDependency(loaded, dependency.Name) {
			continue
		}
		folder, found := load.LocalDependency(path, dependency.Repository)
		if found && r.Repository != "" && !load.IsWithin(r.Repository, load.RealPath(folder)) {
			return nil, diag.Errorf(at, "the chart's dependency %s is outside the repository", dependency.Name)
		}
		if !found {
			folder, found = r.fetchDependency(ctx, loaded, dependency)
		}
		if !found {
			continue
		}
		if slices.Contains(parents, folder) {
			return nil, diag.Errorf(at, "the chart and its dependency %s depend on each other", dependency.Name)
		}
		local, err := r.loadChart(ctx, folder, append(parents, folder))
		if err != nil {
			return nil, err
		}
		loaded.AddDependency(local)
	}
	return loaded, nil
}

// unreadable gives a mistake in values.yaml its line.
func unreadable(at diag.Position, path string, err error) error {
	if saved, unread := os.ReadFile(filepath.Join(path, "values.yaml")); unread == nil {
		_, invalid := ParseValues(filepath.Join(at.File, "values.yaml"), saved)
		if located, ok := errors.AsType[*diag.Error](invalid); ok {
			return diag.Errorf(located.Position, "not a readable chart: %s", located.Cause.Error())
		}
	}
	return diag.Errorf(at, "not a readable chart: %w", redact.Error(err, fileNames(path)...))
}

// fileNames lists what is in a chart's folder, for an error to name.
func fileNames(path string) []string {
	names := []string{path, load.RealPath(path), "Chart.yaml Chart.lock values.yaml requirements.yaml"}
	_ = filepath.WalkDir(path, func(name string, _ fs.DirEntry, _ error) error {
		names = append(names, name)
		return nil
	})
	return names
}

// leavesRepository is for a chart in the repository. A dependency from the Store is not one.
func (r *release) leavesRepository(path string, c *chart.Chart) bool {
	return r.Repository != "" && load.IsChart(path) && load.IsWithin(r.Repository, load.RealPath(path)) &&
		slices.ContainsFunc(c.Raw, func(file *common.File) bool {
			return !load.IsWithin(r.Repository, load.RealPath(filepath.Join(path, file.Name)))
		})
}

// renderedFiles returns the real paths of the files that become objects or decide them.
func renderedFiles(path string, c *chart.Chart) []string {
	if !load.IsChart(path) {
		return []string{load.RealPath(path)}
	}
	var files []string
	for _, file := range c.Raw {
		if renderedFile.MatchString(file.Name) {
			files = append(files, load.RealPath(filepath.Join(path, file.Name)))
		}
	}
	return files
}

var renderedFile = regexp.MustCompile(`^(charts/[^/]+/)*(templates/|crds/|(Chart|values|requirements)\.yaml$|charts/[^/]+\.tgz$)`)

// fetchDependency takes the version in Chart.lock, if that has one.
func (r *release) fetchDependency(ctx context.Context, parent *chart.Chart, dependency *chart.Dependency) (path string, found bool) {
	wanted := fetch.Chart{Repository: dependency.Repository, Name: dependency.Name, Version: dependency.Version}
	if parent.Lock != nil {
		for _, locked := range parent.Lock.Dependencies {
			if locked.Name == wanted.Name && locked.Repository == wanted.Repository && chartutil.IsCompatibleRange(cmp.Or(wanted.Version, "*"), locked.Version) {
				wanted.Version = locked.Version
			}
		}
	}
	copied, err := r.Store.Chart(ctx, wanted)
	if err != nil && !errors.Is(err, fetch.ErrOffline) {
		r.unfetched[cmp.Or(dependency.Alias, dependency.Name)] = err
	}
	return copied.Path, err == nil
}

func hasDependency(c *chart.Chart, name string) bool {
	return slices.ContainsFunc(c.Dependencies(), func(present *chart.Chart) bool { return present.Name() == name })
}

// missingDependencies names those that the values enable and the chart does not hold.
func missingDependencies(c *chart.Chart) []string {
	var missing []string
	for _, dependency := range c.Metadata.Dependencies {
		if dependency.Enabled && !hasDependency(c, dependency.Name) {
			missing = append(missing, dependency.Name)
		}
	}
	for _, present := range c.Dependencies() {
		missing = append(missing, missingDependencies(present)...)
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}
