package gitops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"leastwise/internal/diag"
	"leastwise/internal/diag/redact"
	"leastwise/internal/load/helm"
)

// argoHelm is the Helm settings of an Application's source.
type argoHelm struct {
	ReleaseName, Namespace, KubeVersion string
	APIVersions, ValueFiles             []string
	IgnoreMissingValueFiles             bool
	Values                              string
	ValuesObject                        helm.Values
	Parameters                          []struct {
		Name, Value string
		ForceString bool
	}
	FileParameters []struct{ Name, Path string }
}

// valueFile is a file that is read already, or else a file to look for in a packaged chart.
type valueFile struct {
	Name   string
	Text   []byte
	IsRead bool
}

func (f valueFile) read(inChart helm.ChartFiles) ([]byte, bool) {
	if f.IsRead {
		return f.Text, true
	}
	return inChart(f.Name)
}

// installChart takes the repository that the chart is a folder of, or nil.
func (a *application) installChart(ctx context.Context, res *result, source argoSource, repo *repository, find func() (helm.Install, bool)) error {
	var settings argoHelm
	if err := convert(source.Helm, &settings); err != nil {
		return err
	}
	var files, parameterFiles []valueFile
	for _, name := range settings.ValueFiles {
		files = append(files, a.valueFiles(ctx, res, source, repo, name, settings.IgnoreMissingValueFiles)...)
	}
	for _, parameter := range settings.FileParameters {
		found := append(a.valueFiles(ctx, res, source, repo, parameter.Path, false), valueFile{IsRead: true})
		parameterFiles = append(parameterFiles, found[0])
	}
	for i := range settings.Parameters {
		settings.Parameters[i].Value = a.expand(res, source, settings.Parameters[i].Value)
	}
	if strings.Contains(jsonText(source.Helm), encryptedMark) || slices.ContainsFunc(files, func(f valueFile) bool { return strings.Contains(string(f.Text), encryptedMark) }) {
		res.gap(diag.GapUnknownValues, "has encrypted values")
	}
	install, found := find()
	if !found {
		return nil
	}
	install.Release, install.Namespace = cmp.Or(settings.ReleaseName, res.name), cmp.Or(settings.Namespace, res.Namespace)
	install.KubeVersion, install.APIVersions = settings.KubeVersion, settings.APIVersions
	install.Values = func(inChart helm.ChartFiles) (helm.Values, error) {
		return settings.merge(files, parameterFiles, inChart)
	}
	streams, err := res.renderChart(ctx, install, jsonText([]any{settings, files, parameterFiles}))
	for _, stream := range streams {
		res.addStream(stream, streamNote{isForeign: install.Label != ""})
	}
	return err
}

// valueFiles returns the files that a name or a pattern stands for. "$name/" starts a path in another source.
func (a *application) valueFiles(ctx context.Context, res *result, source argoSource, repo *repository, name string, mayLack bool) []valueFile {
	if strings.Contains(name, "://") {
		res.gap(diag.GapUnknownValues, "takes values from %s, which was not read", redact.Address(name)).Remedy = "put the values in the repository, or accept this gap in .leastwise.yaml"
		return nil
	}
	first, rest, _ := strings.Cut(name, "/")
	inRepository := a.expand(res, source, name)
	if i := slices.IndexFunc(a.sources(), func(other argoSource) bool { return other.Ref != "" && "$"+other.Ref == first }); i >= 0 {
		inRepository = a.expand(res, source, rest)
		// A pattern, or a file that may be missing, does not show where the top of the repository is.
		fixed, _ := doublestar.SplitPattern(inRepository)
		if repo = res.argoRepository(ctx, a.sources()[i], fixed); repo == nil {
			return nil
		}
	} else if repo == nil {
		return []valueFile{{Name: inRepository}}
	} else if !path.IsAbs(inRepository) {
		inRepository = path.Join(source.Path, inRepository)
	}
	paths := []string{inRepository}
	if strings.ContainsAny(inRepository, "*?[") {
		matches, _ := doublestar.Glob(os.DirFS(repo.realPath), strings.TrimPrefix(path.Clean(inRepository), "/"), doublestar.WithNoFollow())
		if len(matches) > 0 {
			paths = matches
		}
	}
	var files []valueFile
	for _, match := range paths {
		place, err := repo.locate(match)
		file := valueFile{Name: filepath.Clean(place), IsRead: true}
		if err == nil {
			file.Text, err = res.readValues(repo, place)
		}
		if err == nil {
			files = append(files, file)
		} else if !mayLack || !errors.Is(err, errNotInRepository) {
			res.gap(diag.GapUnknownValues, "takes values from %s, which %v", name, err).Remedy = "correct the path"
		}
	}
	return files
}

var unescapedComma = regexp.MustCompile(`\\?,`)

// merge follows the order of the flags that Argo CD gives to Helm.
func (h *argoHelm) merge(files, parameterFiles []valueFile, inChart helm.ChartFiles) (helm.Values, error) {
	inline := valueFile{Name: "values", Text: []byte(h.Values), IsRead: true}
	if h.ValuesObject != nil {
		inline.Text = []byte(jsonText(h.ValuesObject))
	}
	merged := helm.Values{}
	for _, file := range append(slices.Clip(files), inline) {
		text, found := file.read(inChart)
		if !found && !h.IgnoreMissingValueFiles {
			return nil, fmt.Errorf("the chart has no values file %s", file.Name)
		}
		values, err := helm.ParseValues(file.Name, text)
		if err != nil {
			return nil, err
		}
		merged = helm.Merge(merged, values)
	}
	for _, asString := range []bool{false, true} {
		for i, parameter := range h.Parameters {
			value := parameter.Value
			if isList := strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}"); !isList {
				value = unescapedComma.ReplaceAllLiteralString(value, `\,`)
			}
			if parameter.ForceString == asString && helm.Set(merged, parameter.Name+"="+value, asString) != nil {
				return nil, fmt.Errorf("its Helm parameter number %d does not parse", i+1)
			}
		}
	}
	for i, parameter := range h.FileParameters {
		text, found := parameterFiles[i].read(inChart)
		if !found || helm.Set(merged, parameter.Name+"="+escaped(string(text), `\,[]{}`), true) != nil {
			return nil, fmt.Errorf("the file parameter %s cannot be set", parameter.Name)
		}
	}
	return merged, nil
}
