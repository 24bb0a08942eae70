package helm

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/load/limit"
	"leastwise/internal/textfile"
)

// loadChart loads a chart and the file:// dependencies that `helm dependency build` would copy
// into it. Parents are the charts that depend on it in that way.
func loadChart(path string, parents []string) (*chart.Chart, error) {
	at := diag.Position{File: path}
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
		return nil, diag.Errorf(at, "not a readable chart: %w", err)
	}
	for _, dependency := range loaded.Metadata.Dependencies {
		folder, isLocal := load.LocalDependency(path, dependency.Repository)
		if !isLocal || hasDependency(loaded, dependency.Name) {
			continue
		}
		if slices.Contains(parents, folder) {
			return nil, diag.Errorf(at, "the chart and its dependency %s depend on each other", dependency.Name)
		}
		local, err := loadChart(folder, append(parents, folder))
		if err != nil {
			return nil, err
		}
		loaded.AddDependency(local)
	}
	return loaded, nil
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

// userValues merges the --values files in order, and then each --set.
func userValues(options load.Options) (map[string]any, error) {
	values := map[string]any{}
	for _, path := range options.Values {
		saved, err := os.ReadFile(filepath.Clean(path))
		if err != nil {
			return nil, textfile.ReadError(path, err)
		}
		stream := load.Stream{Name: path, Text: saved}
		text, _ := stream.Decoded()
		read, err := loader.LoadValues(bytes.NewReader(text))
		if err != nil {
			if _, located := load.Parse(stream); located != nil {
				return nil, located
			}
			return nil, diag.Errorf(diag.Position{File: path}, "not a valid values file: %w", err)
		}
		values = loader.MergeMaps(values, read)
	}
	for _, set := range options.Set {
		if err := strvals.ParseInto(set, values); err != nil {
			return nil, diag.Errorf(diag.Position{}, "--set: %w", err).WithRemedy("write it as --set key.path=value")
		}
	}
	return values, nil
}
