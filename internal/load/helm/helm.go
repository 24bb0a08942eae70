// Package helm renders a chart as `helm template --include-crds` would, with Helm's own library
// and no cluster.
package helm

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"leastwise/internal/diag"
	"leastwise/internal/diag/redact"
	"leastwise/internal/load"
	"leastwise/internal/load/contain"
	"leastwise/internal/load/fetch"
	"leastwise/internal/snapshot"
)

// Render is a load.Renderer for a chart's folder or archive.
func Render(ctx context.Context, path string, options load.Options) (*load.Rendering, error) {
	return Install{
		Path: path, Release: options.Release, Namespace: options.Namespace, Store: fetch.NewStore(options),
		Values: func(ChartFiles) (Values, error) { return userValues(options) },
	}.Render(ctx, options)
}

// Install is a chart with what it is installed with.
type Install struct {
	// Path is the chart's folder or archive.
	Path string
	// Label is set for a chart that is not the user's to edit. It replaces Path in positions, and no line is traced.
	Label string
	// Repository, if it is set, is the real path of the folder that the chart and its links must stay in.
	Repository         string
	Release, Namespace string
	// KubeVersion, if it is set, replaces that of the options. APIVersions are added to Kubernetes' own.
	KubeVersion string
	APIVersions []string
	// InCluster adds GROUP/VERSION/KIND for Kubernetes' own kinds, as discovery does and `helm template` does not.
	InCluster bool
	IsUpgrade bool
	// Values returns the user's values. Defaults, if it is set, returns values in place of the chart's own.
	Values, Defaults func(ChartFiles) (Values, error)
	// Store supplies the dependencies that the chart does not hold.
	Store *fetch.Store
}

// ChartFiles returns a file of the chart by its path in the chart.
type ChartFiles func(name string) (text []byte, found bool)

// Render renders the chart within the limits.
func (i Install) Render(ctx context.Context, options load.Options) (*load.Rendering, error) {
	r := &release{Install: i, path: cmp.Or(i.Label, i.Path), options: options}
	return contain.Run(ctx, r.path, options, func(ctx context.Context, _ *contain.Memory) (*load.Rendering, error) {
		if err := r.prepare(ctx); err != nil {
			return nil, err
		}
		return r.render(ctx)
	})
}

// release is an Install that is being rendered.
type release struct {
	Install
	// path is how the chart is shown.
	path    string
	options load.Options

	chart        *chart.Chart
	files        []string
	values       Values
	capabilities *common.Capabilities
	// unfetched says why the Store did not supply a dependency, by its name.
	unfetched map[string]error
}

func (r *release) prepare(ctx context.Context) (err error) {
	r.unfetched = map[string]error{}
	if r.chart, err = r.loadChart(ctx, r.Path, nil); err != nil {
		return err
	}
	if r.Defaults != nil {
		if r.chart.Values, err = r.Defaults(r.chartFile); err != nil {
			return err
		}
	}
	if r.values, err = r.Values(r.chartFile); err != nil {
		return err
	}
	if err := chartutil.ProcessDependencies(r.chart, r.values); err != nil {
		return diag.Errorf(r.at("Chart.yaml"), "%w", redact.Error(err, publicTexts(r.chart)...))
	}
	version := cmp.Or(r.KubeVersion, r.options.KubeVersion, snapshot.NewestVersion.String())
	if strings.Count(version, ".") == 1 {
		version += ".0"
	}
	kubeVersion, err := common.ParseKubeVersion(version)
	if err != nil {
		return diag.Errorf(diag.Position{File: r.path}, "the Kubernetes version to render for is not valid: %w", redact.Error(err))
	}
	r.capabilities = common.DefaultCapabilities.Copy()
	r.capabilities.KubeVersion = *kubeVersion
	r.capabilities.APIVersions = slices.Concat(r.capabilities.APIVersions, r.APIVersions)
	if r.InCluster {
		r.capabilities.APIVersions = append(r.capabilities.APIVersions, builtInKinds()...)
	}
	return nil
}

// builtInKinds pairs each of Kubernetes' kinds with the stable versions of its group.
var builtInKinds = sync.OnceValue(func() (kinds []string) {
	for _, resource := range snapshot.New(&snapshot.Objects{}, snapshot.Options{}).Catalog.All() {
		for _, version := range []string{"v1", "v2"} {
			if apiVersion := path.Join(resource.Group, version); common.DefaultVersionSet.Has(apiVersion) {
				kinds = append(kinds, apiVersion+"/"+resource.Kind)
			}
		}
	}
	return kinds
})

func (r *release) chartFile(name string) ([]byte, bool) {
	i := slices.IndexFunc(r.chart.Raw, func(file *common.File) bool { return file.Name == filepath.ToSlash(filepath.Clean(name)) })
	if i < 0 {
		return nil, false
	}
	return r.chart.Raw[i].Data, true
}

func (r *release) render(ctx context.Context) (*load.Rendering, error) {
	missing := missingDependencies(r.chart)
	lookups, conditionals := r.lookups(), r.conditionals()
	editTemplates(r.chart, stoppable)
	outputs, err := r.execute(ctx)
	if err != nil {
		return nil, r.explain(err, missing)
	}
	rendering := &load.Rendering{Release: &load.Release{Name: cmp.Or(r.Release, r.chart.Name()), Lookups: lookups, Conditionals: conditionals}, Files: r.files}
	for _, name := range missing {
		gap := diag.GapMissingDependency.New(r.at("Chart.yaml"), "the chart's dependency %s has not been fetched, so what it installs is unknown", name)
		if err := r.unfetched[name]; err != nil {
			gap.Message += ": " + err.Error()
		}
		rendering.Gaps = append(rendering.Gaps, gap.WithRemedy(r.fetchRemedy()))
	}
	if wanted := r.chart.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, r.capabilities.KubeVersion.String()) {
		rendering.Warnings = append(rendering.Warnings, diag.Warnf(r.at("Chart.yaml"),
			"the chart requires Kubernetes %s but was rendered for %s; choose the version with --kube-version", wanted, r.capabilities.KubeVersion.Version))
	}
	for _, crd := range r.chart.CRDObjects() {
		rendering.Streams = append(rendering.Streams, load.Stream{Name: r.file(crd.Filename), Origin: load.FromHelm, Text: crd.File.Data, ChartCRDs: true})
	}
	var marked map[string]string
	if r.Label == "" {
		editTemplates(r.chart, markTemplate)
		marked, _ = r.execute(ctx) // If the marks break a template, no line is known.
	}
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if output := outputs[name]; !strings.HasSuffix(name, "NOTES.txt") && strings.TrimSpace(output) != "" {
			text, lines := asHelmSplits(output, traceLines(name, output, marked[name]))
			rendering.Streams = append(rendering.Streams, load.Stream{Name: r.file(name), Origin: load.FromHelm, Text: []byte(text), Lines: lines})
		}
	}
	return rendering, nil
}

// execute returns each template's output by Helm's name for it. It skips the values' schema, whose
// references Helm would fetch.
func (r *release) execute(ctx context.Context) (map[string]string, error) {
	revision := 1
	if r.IsUpgrade {
		revision++
	}
	values, err := util.ToRenderValuesWithSchemaValidation(r.chart, r.values, common.ReleaseOptions{
		Name: cmp.Or(r.Release, r.chart.Name()), Namespace: cmp.Or(r.Namespace, "default"),
		Revision: revision, IsInstall: !r.IsUpgrade, IsUpgrade: r.IsUpgrade,
	}, r.capabilities, true)
	if err != nil {
		return nil, err
	}
	return engine.Engine{CustomTemplateFuncs: boundedFunctions(ctx)}.RenderWithContext(ctx, r.chart, values)
}

// file turns Helm's name for a template, which starts with the chart's name, into a path.
func (r *release) file(name string) string {
	_, inChart, _ := strings.Cut(filepath.ToSlash(name), "/")
	return r.at(inChart).File
}

func (r *release) at(inChart string) diag.Position {
	if r.Label != "" {
		return diag.Position{File: r.Label + "/" + inChart}
	}
	return diag.Position{File: filepath.Join(r.path, inChart)}
}

func (r *release) fetchRemedy() string {
	return "run `helm dependency build " + r.path + "`, or use --charts or --allow-remote"
}
