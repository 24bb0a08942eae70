package load

import (
	"archive/tar"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leastwise/internal/load/limit"
	"leastwise/internal/load/tree"
)

// ChartFile makes a folder a chart.
const ChartFile = "Chart.yaml"

var kustomizationFiles = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// IsManifestFile reports whether a file's name says that it is YAML or JSON.
func IsManifestFile(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

// IsKustomizationFile reports whether a file has a name that Kustomize looks for.
func IsKustomizationFile(path string) bool {
	return slices.Contains(kustomizationFiles, filepath.Base(path))
}

// LocalDependency returns the folder of a chart's dependency whose repository is file://.
func LocalDependency(chart, repository string) (folder string, found bool) {
	relative, isLocal := strings.CutPrefix(repository, "file://")
	folder = filepath.Join(chart, relative)
	return folder, isLocal && IsChart(folder)
}

func isArchive(path string) bool {
	return strings.HasSuffix(path, ".tgz") || strings.HasSuffix(path, ".tar.gz")
}

// isChartArchive tells a packaged chart from any other archive.
func isChartArchive(path string) bool {
	_, found := packedChartFile(path)
	return found
}

func packedChartFile(path string) (text []byte, found bool) {
	file, err := os.Open(path)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, false
	}
	for archive := tar.NewReader(io.LimitReader(unzipped, limit.ChartBytes)); ; {
		header, err := archive.Next()
		if err != nil {
			return nil, false
		}
		if _, inChart, _ := strings.Cut(header.Name, "/"); inChart == ChartFile {
			text, _ = io.ReadAll(io.LimitReader(archive, limit.MiB))
			return text, true
		}
	}
}

// ChartIdentity returns the name and version of the chart in a folder or an archive.
func ChartIdentity(path string) (name, version string, found bool) {
	var text []byte
	if isArchive(path) && isRegular(path) {
		text, _ = packedChartFile(path)
	} else if IsChart(path) {
		text, _ = readStart(filepath.Join(path, ChartFile), limit.MiB)
	}
	peekText(text, func(chart tree.Value) { name, version = chart.Get("name").Text(), chart.Get("version").Text() })
	return name, version, name != ""
}

// IsChart reports whether a folder is a chart.
func IsChart(folder string) bool { return isRegular(filepath.Join(folder, ChartFile)) }

// KustomizationFile returns the folder's, or "".
func KustomizationFile(folder string) string {
	for _, name := range kustomizationFiles {
		if path := filepath.Join(folder, name); isRegular(path) && isKustomization(path) {
			return path
		}
	}
	return ""
}

// isKustomization tells Kustomize's file from a manifest of the same name, as Flux's Kustomization often is.
func isKustomization(path string) bool {
	isManifest := false
	peek(path, func(document tree.Value) {
		apiVersion := document.Get("apiVersion").Text()
		isManifest = isManifest || apiVersion != "" && !strings.HasPrefix(apiVersion, "kustomize.config.k8s.io/") && !document.Get("metadata", "name").Is("")
	})
	return !isManifest
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// RealPath is the one name that every route to a file shares.
func RealPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// IsWithin reports whether a path is the folder or is below it. Both must be real paths.
func IsWithin(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

func withoutCompression(path string) string {
	if extension := filepath.Ext(path); slices.Contains([]string{".gz", ".zst", ".xz", ".bz2"}, extension) {
		return strings.TrimSuffix(path, extension)
	}
	return path
}

// isTemplateFile reports whether a file is in a language that manifests are often generated from.
func isTemplateFile(path string) bool {
	isDocument := slices.Contains([]string{".md", ".adoc", ".rst", ".html"}, filepath.Ext(strings.TrimSuffix(path, filepath.Ext(path))))
	return !isDocument && slices.Contains([]string{
		".cue", ".dhall", ".envsubst", ".erb", ".gotmpl", ".in", ".j2", ".jinja", ".jinja2", ".jsonnet", ".libsonnet", ".pkl", ".sed",
		".template", ".tf", ".tftpl", ".tmpl", ".tpl",
	}, strings.ToLower(filepath.Ext(path)))
}

// peek visits the documents of a small YAML file. What is wrong with it is for its real reader to say.
func peek(path string, visit func(tree.Value)) {
	saved, _ := readStart(path, limit.MiB)
	peekText(saved, visit)
}

func peekText(saved []byte, visit func(tree.Value)) {
	if len(saved) == 0 {
		return
	}
	text, _ := (&Stream{Text: saved}).Decoded()
	_ = new(tree.Parser).YAML(text, 1, func(document tree.Value) error {
		visit(document)
		return nil
	})
}
