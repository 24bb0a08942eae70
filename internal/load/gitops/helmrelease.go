package gitops

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"leastwise/internal/load"
	"leastwise/internal/load/fetch"
	"leastwise/internal/load/helm"
	"leastwise/internal/load/kustomize"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// helmRelease is the spec of Flux's HelmRelease.
type helmRelease struct {
	fluxTarget
	Chart struct {
		Spec fluxChart `json:"spec"`
	} `json:"chart"`
	ChartRef           reference         `json:"chartRef"`
	ReleaseName        string            `json:"releaseName"`
	StorageNamespace   string            `json:"storageNamespace"`
	Values             helm.Values       `json:"values"`
	ValuesFrom         []valuesReference `json:"valuesFrom"`
	PostRenderStrategy string            `json:"postRenderStrategy"`
	PostRenderers      []struct {
		Kustomize patchSet `json:"kustomize"`
	} `json:"postRenderers"`
}

// fluxChart is the spec of a HelmChart, which a HelmRelease may also hold.
type fluxChart struct {
	Chart                    string    `json:"chart"`
	Version                  string    `json:"version"`
	SourceRef                reference `json:"sourceRef"`
	ValuesFile               string    `json:"valuesFile"`
	ValuesFiles              []string  `json:"valuesFiles"`
	IgnoreMissingValuesFiles bool      `json:"ignoreMissingValuesFiles"`
}

func (h *helmRelease) names(o *object) (source identity, data []identity) {
	for _, from := range h.ValuesFrom {
		data = append(data, o.resolve(from.reference))
	}
	return o.resolve(cmp.Or(h.ChartRef, h.Chart.Spec.SourceRef)), data
}

// chart returns the chart's spec, and its source. A reference to a HelmChart that is not known stays the source.
func (h *helmRelease) chart(res *result) (fluxChart, identity) {
	source, _ := h.names(res.object)
	var chart fluxChart
	if named := res.lookup(source); source.kind == "HelmChart" && named != nil && named.spec(&chart) == nil {
		return chart, named.resolve(chart.SourceRef)
	}
	return h.Chart.Spec, source
}

// remoteChartOf returns the chart that a source of charts supplies. Its Repository is "" if the source is not known.
func (res *result) remoteChartOf(chart fluxChart, source identity) (remote fetch.Chart, isRemote bool) {
	switch spec := res.source(source); {
	case source.kind == "OCIRepository" && spec != nil && chart.Chart == "":
		return spec.artifact(), true
	case source.kind == "HelmRepository" && spec != nil:
		return fetch.Chart{Repository: spec.URL, Name: chart.Chart, Version: chart.Version, PlainHTTP: spec.Insecure}, true
	default:
		return fetch.Chart{Name: chart.Chart, Version: chart.Version}, source.kind == "HelmRepository"
	}
}

// downloadCharts fetches the charts of a batch side by side. The store keeps the results and the errors.
func (r *run) downloadCharts(ctx context.Context, batch []*object) {
	if r.isSurvey || !r.options.AllowRemote {
		return
	}
	const mostAtOnce = 4
	var downloads errgroup.Group
	downloads.SetLimit(mostAtOnce)
	for _, o := range batch {
		var charts []fetch.Chart
		switch p, _ := planOf(o); p := p.(type) {
		case *helmRelease:
			res := r.newResult(o)
			if chart, isRemote := res.remoteChartOf(p.chart(res)); isRemote {
				charts = append(charts, chart)
			}
		case *application:
			charts = p.remoteCharts()
		}
		for _, chart := range charts {
			downloads.Go(func() error {
				_, err := r.store.Chart(ctx, chart)
				return err
			})
		}
	}
	_ = downloads.Wait()
}

func (h *helmRelease) install(ctx context.Context, res *result) error {
	h.setDestination(res)
	res.Namespace = cmp.Or(h.TargetNamespace, res.namespace)
	res.Release = &load.Release{Name: h.releaseName(res.object), StorageNamespace: cmp.Or(h.StorageNamespace, res.namespace)}
	chart, source := h.chart(res)
	install, repo, found := h.findChart(ctx, res, chart, source)
	if !found {
		return nil
	}
	values := h.values(res)
	var err error
	install.Release, install.Namespace = res.Release.Name, res.Namespace
	install.Values = func(helm.ChartFiles) (helm.Values, error) { return values, nil }
	if install.Defaults, err = chart.defaults(res, repo); err != nil {
		return err
	}
	distinction := jsonText([]any{chart, values})
	streams, err := h.render(ctx, res, install, distinction)
	if slices.ContainsFunc(res.Release.Conditionals, func(c load.Conditional) bool { return c.OnUpgrade && snapshot.IsRBACKind(c.Kind) }) {
		// Flux upgrades the release at its next change. A chart that then needs a cluster to render adds nothing.
		install.IsUpgrade = true
		upgraded, _ := h.render(ctx, res, install, distinction)
		for _, stream := range upgraded {
			isNew := !slices.ContainsFunc(streams, func(installed load.Stream) bool { return bytes.Equal(installed.Text, stream.Text) })
			if isNew && bytes.Contains(stream.Text, []byte(rbac.APIGroup)) {
				streams = append(streams, stream)
			}
		}
	}
	for _, stream := range streams {
		stream.Shaped = true
		res.addStream(stream, streamNote{taint{hasSecret: res.sawSecret}, install.Label != ""})
	}
	return err
}

// render returns the chart's own output if a post-renderer fails, since that may still raise an alarm.
func (h *helmRelease) render(ctx context.Context, res *result, install helm.Install, distinction string) ([]load.Stream, error) {
	streams, err := res.renderChart(ctx, install, distinction)
	var overlays []kustomize.Overlay
	for _, renderer := range h.PostRenderers {
		overlays = append(overlays, renderer.Kustomize.overlay())
	}
	for _, overlay := range append(overlays, kustomize.Overlay{Labels: h.CommonMetadata.Labels}) {
		if err != nil || !overlay.Changes() {
			continue
		}
		changed, hooks := streams, []load.Stream(nil)
		if h.PostRenderStrategy == "nohooks" {
			changed, hooks = helm.WithoutHooks(streams)
		}
		if changed, err = kustomize.PostRender(ctx, cmp.Or(install.Label, install.Path), changed, overlay, res.options); err == nil {
			streams = slices.Concat(changed, hooks)
		}
	}
	return streams, err
}

// releaseName shortens a long name as Flux does, since charts name their objects after it.
func (h *helmRelease) releaseName(o *object) string {
	const longest, hashLength = 53, 12
	name := o.name
	if h.TargetNamespace != "" {
		name = h.TargetNamespace + "-" + name
	}
	if name = cmp.Or(h.ReleaseName, name); len(name) > longest {
		return fmt.Sprintf("%s-%x", name[:longest-hashLength-1], sha256.Sum256([]byte(name)))[:longest]
	}
	return name
}

// findChart also returns the repository that the chart is a folder of, if it is.
func (h *helmRelease) findChart(ctx context.Context, res *result, chart fluxChart, source identity) (install helm.Install, repo *repository, found bool) {
	if source.name == "" {
		res.installsNothing("chart")
		return install, nil, false
	}
	if h.ChartRef.Kind == "HelmChart" {
		res.use(res.resolve(h.ChartRef))
	}
	remote, isRemote := res.remoteChartOf(chart, source)
	switch {
	case isRemote:
		res.use(source)
		// For a copy under --charts, the repository's address does not matter.
		if remote.Repository == "" && !res.hasCopy(ctx, remote) {
			res.lacksChart(remote, source.String()+", which is not in the input")
			return install, nil, false
		}
		install, found = res.remoteChart(ctx, remote)
		return install, nil, found
	case chart.Chart == "" && res.lookup(source) == nil:
		res.lacksSource(source)
		return install, nil, false
	}
	if repo = res.fluxRepository(ctx, source, chart.Chart); repo != nil {
		install.Repository = repo.realPath
		install.Path, found = res.folder(repo, chart.Chart)
	}
	return install, repo, found
}

func (res *result) hasCopy(ctx context.Context, chart fetch.Chart) bool {
	_, err := res.store.Chart(ctx, chart)
	return err == nil
}
