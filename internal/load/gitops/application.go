package gitops

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"leastwise/internal/diag"
	"leastwise/internal/diag/redact"
	"leastwise/internal/load"
	"leastwise/internal/load/fetch"
	"leastwise/internal/load/helm"
	"leastwise/internal/load/kustomize"
)

// application is the spec of Argo CD's Application.
type application struct {
	Project     string `json:"project"`
	Destination struct {
		Server, Name, Namespace string
	} `json:"destination"`
	Source         *argoSource  `json:"source"`
	Sources        []argoSource `json:"sources"`
	SourceHydrator struct {
		DrySource *argoSource `json:"drySource"`
	} `json:"sourceHydrator"`
}

type argoSource struct {
	RepoURL        string `json:"repoURL"`
	Path           string `json:"path"`
	TargetRevision string `json:"targetRevision"`
	Chart          string `json:"chart"`
	Ref            string `json:"ref"`
	argoTools
}

// argoTools has the settings of the tool that renders a source.
type argoTools struct {
	Helm      helm.Values `json:"helm"`
	Kustomize helm.Values `json:"kustomize"`
	Directory helm.Values `json:"directory"`
	Plugin    helm.Values `json:"plugin"`
}

func (a *application) names(*object) (identity, []identity) { return identity{}, nil }

func (a *application) sources() []argoSource {
	if one := cmp.Or(a.SourceHydrator.DrySource, a.Source); len(a.Sources) == 0 && one != nil {
		return []argoSource{*one}
	}
	return a.Sources
}

// remoteChart returns the source's chart. A registry's address may have no scheme, or name the chart itself.
func (s *argoSource) remoteChart() (fetch.Chart, bool) {
	chart := fetch.Chart{Repository: s.RepoURL, Name: s.Chart, Version: s.TargetRevision}
	if !strings.Contains(s.RepoURL, "://") {
		chart.Repository = "oci://" + s.RepoURL
	}
	if strings.HasPrefix(s.RepoURL, "oci://") && (s.Chart == "" || path.Base(s.RepoURL) == s.Chart) {
		source := fluxSource{URL: s.RepoURL}
		if source.Ref.Tag = s.TargetRevision; strings.HasPrefix(s.TargetRevision, "sha256:") {
			source.Ref.Tag, source.Ref.Digest = "", s.TargetRevision
		}
		return source.artifact(), s.Chart != "" || len(s.Helm) > 0
	}
	return chart, s.Chart != ""
}

func (a *application) remoteCharts() (charts []fetch.Chart) {
	for _, source := range a.sources() {
		if chart, isChart := source.remoteChart(); isChart {
			charts = append(charts, chart)
		}
	}
	return charts
}

func (a *application) install(ctx context.Context, res *result) error {
	res.Namespace = a.Destination.Namespace
	if cluster := strings.TrimSuffix(cmp.Or(a.Destination.Name, redact.Address(a.Destination.Server)), "/"); !isInCluster(cluster) {
		res.destination = cluster
	}
	if len(a.sources()) == 0 {
		res.installsNothing("source")
	}
	for _, source := range a.sources() {
		if err := res.absorb(ctx, a.installSource(ctx, res, source)); err != nil {
			return err
		}
	}
	return nil
}

func isInCluster(cluster string) bool {
	host := strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(cluster, "https://"), ":443"), ".cluster.local")
	return slices.Contains([]string{"", inCluster, "kubernetes.default.svc", "kubernetes.default"}, host)
}

func (a *application) installSource(ctx context.Context, res *result, source argoSource) error {
	if chart, isChart := source.remoteChart(); isChart && source.Plugin == nil {
		return a.installChart(ctx, res, source, nil, func() (helm.Install, bool) { return res.remoteChart(ctx, chart) })
	}
	if source.Ref != "" && source.Path == "" {
		return nil
	}
	if source.Plugin != nil {
		res.gap(diag.GapNotFollowed, "uses a plugin, which Leastwise does not run")
		return nil
	}
	repo := res.argoRepository(ctx, source, source.Path)
	if repo == nil {
		return nil
	}
	folder, found := res.folder(repo, source.Path)
	if !found {
		return nil
	}
	if err := res.addOverrides(&source, repo, folder); err != nil {
		return err
	}
	switch isExplicit := !isZero(source.Helm) || !isZero(source.Kustomize) || !isZero(source.Directory); {
	case source.Plugin != nil:
		res.gap(diag.GapNotFollowed, "uses a plugin, which Leastwise does not run")
		return nil
	case !isZero(source.Kustomize), !isExplicit && load.KustomizationFile(folder) != "":
		return a.installKustomization(ctx, res, source, repo, folder)
	case !isZero(source.Helm), !isExplicit && load.IsChart(folder):
		return a.installChart(ctx, res, source, repo, func() (helm.Install, bool) { return helm.Install{Path: folder, Repository: repo.realPath}, true })
	default:
		return installDirectory(res, source, repo, folder)
	}
}

// isZero reports whether a tool's settings are all at their defaults. Argo CD then detects the tool.
func isZero(value any) bool {
	switch value := value.(type) {
	case fields:
		return !slices.ContainsFunc(slices.Collect(maps.Values(value)), func(inner any) bool { return !isZero(inner) })
	case []any:
		return len(value) == 0
	default:
		return value == nil || value == "" || value == false
	}
}

// globMatches matches as Argo CD does: * also matches a slash, and a broken pattern matches nothing.
func globMatches(pattern, name string) (matches bool) {
	defer func() { _ = recover() }() // The library compiles some broken patterns, and then panics.
	compiled, err := glob.Compile(pattern)
	return err == nil && compiled.Match(name)
}

func (res *result) argoRepository(ctx context.Context, source argoSource, path string) *repository {
	if artifact, _ := source.remoteChart(); strings.HasPrefix(source.RepoURL, "oci://") && res.checkouts.given[normalisedURL(source.RepoURL)] == "" {
		return res.artifactRepository(ctx, artifact)
	}
	return res.gitRepository(ctx, gitSource{url: source.RepoURL, revision: source.TargetRevision}, path)
}

// addOverrides merges the files in which a folder changes the settings of the Applications that use it.
func (res *result) addOverrides(source *argoSource, repo *repository, folder string) error {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + res.name + ".yaml"} {
		file := filepath.Join(folder, name)
		if !exists(file) {
			continue
		}
		text, err := res.readValues(repo, file)
		if err != nil {
			return err
		}
		overrides, err := helm.ParseValues(file, text)
		if err != nil {
			return err
		}
		var settings helm.Values
		tools := argoTools{}
		if err := cmp.Or(convert(source.argoTools, &settings), convert(helm.Merge(settings, overrides), &tools)); err != nil {
			return diag.Errorf(diag.Position{File: file}, "%w", err)
		}
		source.argoTools = tools
	}
	return nil
}

// convert decodes a value as another type.
func convert(value, into any) error { return decodeJSON(jsonText(value), into) }

// expand replaces the variables that Argo CD gives to a tool. Any other is empty, as it is there.
func (a *application) expand(res *result, source argoSource, text string) string {
	variables := map[string]string{
		"$": "$", "ARGOCD_APP_NAME": res.name, "ARGOCD_APP_NAMESPACE": res.Namespace, "ARGOCD_APP_PROJECT_NAME": a.Project,
		"ARGOCD_APP_SOURCE_REPO_URL": source.RepoURL, "ARGOCD_APP_SOURCE_PATH": source.Path, "ARGOCD_APP_SOURCE_TARGET_REVISION": source.TargetRevision,
	}
	return os.Expand(text, func(name string) string {
		if strings.HasPrefix(name, "ARGOCD_APP_REVISION") {
			return "unknown" // A commit's hash is never empty, and no chart tests its digits.
		}
		return variables[name]
	})
}

func (a *application) installKustomization(ctx context.Context, res *result, source argoSource, repo *repository, folder string) error {
	var settings struct {
		kustomize.Edits
		Namespace               string            `json:"namespace"`
		CommonLabels            map[string]string `json:"commonLabels"`
		IgnoreMissingComponents bool              `json:"ignoreMissingComponents"`
	}
	if err := convert(source.Kustomize, &settings); err != nil {
		return err
	}
	if settings.IgnoreMissingComponents {
		settings.Components = existing(folder, settings.Components)
	}
	for key, value := range settings.CommonLabels {
		settings.CommonLabels[key] = a.expand(res, source, value)
	}
	streams, err := res.build(ctx, repo, folder, kustomize.Overlay{Edits: settings.Edits, Namespace: settings.Namespace, Labels: settings.CommonLabels})
	for _, stream := range streams {
		res.addStream(stream, streamNote{})
	}
	return err
}

func installDirectory(res *result, source argoSource, repo *repository, folder string) error {
	var settings struct {
		Recurse          bool
		Include, Exclude string
	}
	if err := convert(source.Directory, &settings); err != nil {
		return err
	}
	if strings.Count(settings.Include, "{") != strings.Count(settings.Include, "}") {
		return errors.New("the braces in directory.include do not match")
	}
	return walk(folder, func(relative string, entry fs.DirEntry) error {
		file := filepath.Join(folder, relative)
		switch extension := path.Ext(relative); {
		case entry.IsDir() && !settings.Recurse:
			return fs.SkipDir
		case entry.IsDir():
			res.checkSubmodule(repo, file)
		case isFolder(file), !globMatches(cmp.Or(settings.Include, "*"), relative), globMatches(settings.Exclude, relative):
		case extension == ".jsonnet":
			res.files = append(res.files, load.RealPath(file))
			res.gap(diag.GapNotFollowed, "installs %s, and Leastwise does not run Jsonnet", file)
		case slices.Contains([]string{".yaml", ".yml", ".json"}, extension):
			text, err := res.readFile(repo, file)
			if err != nil {
				res.fail(err)
			} else if !bytes.Contains(text, []byte("+argocd:skip-file-rendering")) {
				res.addStream(load.Stream{Name: file, Text: text}, streamNote{})
			}
		}
		return nil
	})
}
