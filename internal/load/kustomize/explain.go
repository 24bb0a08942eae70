package kustomize

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/diag/redact"
	"leastwise/internal/load"
	"leastwise/internal/load/contain"
	"leastwise/internal/load/tree"
)

// nothingToMerge captures the kind and the name that a generator looks for.
var nothingToMerge = regexp.MustCompile(`Kind:"(\w+)".* Name:"([^"]*)".* does not exist; cannot merge or replace`)

// explain finds the cause in Kustomize's error, which nests the whole way to it.
func explain(err error, files *fileSystem) error {
	at, text := diag.Position{File: files.path}, strings.Join(strings.Fields(err.Error()), " ")
	if strings.Contains(strings.ToLower(text), "yaml: ") || strings.Contains(text, "map key") {
		for _, file := range slices.Backward(files.order) {
			if _, located := load.Parse(files.read[file]); located != nil {
				return located
			}
		}
	}
	const prerender = "build it with kustomize yourself and pipe the result to -f -"
	switch missing := nothingToMerge.FindStringSubmatch(strings.ReplaceAll(text, `\`, "")); {
	case errors.Is(err, contain.ErrRemote), strings.Contains(text, contain.ErrRemote.Error()):
		return diag.Errorf(at, "the kustomization names a file by URL, and %w", contain.ErrRemote)
	case strings.Contains(text, "plugins disabled"), strings.Contains(text, "--enable-helm"):
		return diag.Errorf(at, "the kustomization needs a plugin or the helm program, and Leastwise runs neither").WithRemedy(prerender)
	case strings.Contains(text, "is not in or below"):
		_, file, _ := strings.Cut(text, "security; ")
		file, _, _ = strings.Cut(file, " is not in or below")
		return diag.Errorf(at, "the kustomization takes %s from outside its folder, which kubectl refuses too", file).WithRemedy(prerender)
	case missing != nil:
		return diag.Errorf(at, "a generator merges into or replaces %s %s, which no base has", missing[1], missing[2]).
			WithRemedy("correct the generator's name and namespace, or remove its behavior")
	default:
		return diag.Errorf(at, "the kustomization does not build: %s", redact.Text(innermost(text), files.publicTexts()...))
	}
}

// innermost drops the steps that only say which base was being read.
func innermost(text string) string {
	for _, step := range []string{"recursed accumulation of path", "accumulateDirectory"} {
		if i := strings.LastIndex(text, step); i >= 0 {
			_, text, _ = strings.Cut(text[i:], ": ")
		}
	}
	if i := strings.LastIndex(text, "must resolve to a file': "); i >= 0 {
		_, text, _ = strings.Cut(text[i:], ": ")
	}
	// A file that cannot be used is tried as a folder next, which fails for no reason of interest.
	text, _, _ = strings.Cut(text, "': must build at directory")
	return strings.TrimPrefix(strings.TrimPrefix(text, "accumulating resources: "), "accumulation err='")
}

// publicTexts are what an error may quote of the files that were read.
func (f *fileSystem) publicTexts() []string {
	texts := slices.Concat(f.used, f.order, []string{string(f.root)}, namesIn(f.rootText))
	for _, stream := range f.read {
		texts = append(texts, namesIn(stream.Text)...)
	}
	return texts
}

var (
	fieldName = regexp.MustCompile(`^[a-z][a-zA-Z]*$`)
	// plainName has none of the marks of a KEY=VALUE that slipped into the wrong list.
	plainName = regexp.MustCompile(`^[^=:\s]*$`)
	fileName  = regexp.MustCompile(`[^=\s]*\.[a-z]+$`)

	valueFields = []string{"data", "stringData", "binaryData", "literals", "value", "values", "valuesInline", "annotations"}
	nameFields  = []string{"apiVersion", "group", "version", "kind", "name", "namespace", "behavior", "op", "path", "fieldPath", "fieldPaths",
		"resources", "bases", "components", "crds", "configurations", "generators", "transformers"}
)

// namesIn returns the names of the fields, objects and files in a manifest or a kustomization, as far as it parses.
func namesIn(text []byte) []string {
	// Kustomize writes these for the missing parts of a name.
	names := []string{"noGrp noVer noKind noName noNs"}
	var visit func(field string, v tree.Value)
	visit = func(field string, v tree.Value) {
		for item := range v.Items() {
			visit(field, item)
		}
		for key, value := range v.Fields() {
			if fieldName.MatchString(key.Text()) && value.Kind() != tree.Null {
				if names = append(names, key.Text()); !slices.Contains(valueFields, key.Text()) {
					visit(key.Text(), value)
				}
			}
		}
		switch value := v.Text(); {
		case field == "patch" && v.Kind() == tree.String:
			names = append(names, namesIn([]byte(value))...)
		case field == "files", field == "envs":
			names = append(names, fileName.FindString(value))
		case slices.Contains(nameFields, field) && !strings.ContainsAny(redact.Address(value), "= \n"):
			names = append(names, redact.Address(value))
		}
	}
	_ = new(tree.Parser).YAML(text, 1, func(document tree.Value) error {
		visit("", document)
		return nil
	})
	return names
}
