package gitops

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"sigs.k8s.io/yaml"

	"leastwise/internal/load"
	"leastwise/internal/load/contain"
	"leastwise/internal/load/helm"
)

// applicationSet is the spec of Argo CD's ApplicationSet.
type applicationSet struct {
	Generators        []fields `json:"generators"`
	Template          fields   `json:"template"`
	TemplatePatch     string   `json:"templatePatch"`
	GoTemplate        bool     `json:"goTemplate"`
	GoTemplateOptions []string `json:"goTemplateOptions"`
}

// fields is an object of JSON, such as the parameters for one Application.
type fields = map[string]any

func (s *applicationSet) names(*object) (identity, []identity) { return identity{}, nil }

// install yields the Applications, which are then followed like any others.
func (s *applicationSet) install(ctx context.Context, res *result) error {
	if len(s.Generators) == 0 {
		res.installsNothing("generator")
	}
	for _, generator := range s.Generators {
		if err := res.absorb(ctx, s.installGenerated(ctx, res, generator)); err != nil {
			return err
		}
	}
	return nil
}

func (s *applicationSet) installGenerated(ctx context.Context, res *result, generator fields) error {
	parameterSets, err := s.generate(ctx, res, generator)
	if err != nil {
		return err
	}
	merged := s.Template
	for _, settings := range generator {
		if settings, isMap := settings.(fields); isMap {
			own, _ := settings["template"].(fields)
			merged = helm.Merge(merged, withoutEmpty(own))
		}
	}
	return contained(ctx, res, func(ctx context.Context) (streams []load.Stream, err error) {
		for _, parameters := range parameterSets {
			generated, err := s.application(ctx, merged, parameters, res.namespace)
			if err != nil {
				return nil, err
			}
			at := res.installer.Position
			streams = append(streams, load.Stream{Name: at.File, Origin: load.FromHelm, Text: []byte(jsonText(generated)), Lines: map[int]int{1: at.Line}})
		}
		return streams, nil
	})
}

// contained runs the input's templates within the limits, and adds the streams that they make.
func contained(ctx context.Context, res *result, render func(context.Context) ([]load.Stream, error)) error {
	rendering, err := contain.Run(ctx, res.installer.File, res.options, func(ctx context.Context, _ *contain.Memory) (*load.Rendering, error) {
		streams, err := render(ctx)
		return &load.Rendering{Streams: streams}, err
	})
	if err != nil {
		return err
	}
	for _, stream := range rendering.Streams {
		res.addStream(stream, streamNote{})
	}
	return nil
}

// withoutEmpty drops the fields that a generator's template must have, but does not mean to set.
func withoutEmpty(template fields) fields {
	kept := fields{}
	for key, value := range template {
		if inner, isMap := value.(fields); isMap {
			kept[key] = withoutEmpty(inner)
		} else if value != nil && value != "" {
			kept[key] = value
		}
	}
	return kept
}

func (s *applicationSet) application(ctx context.Context, template, parameters fields, namespace string) (fields, error) {
	filled, err := s.fill(ctx, template, parameters)
	if err != nil {
		return nil, err
	}
	generated, _ := filled.(fields)
	if s.TemplatePatch != "" {
		text, err := s.replace(ctx, s.TemplatePatch, parameters)
		if err != nil {
			return nil, err
		}
		patch, err := helm.ParseValues("templatePatch", []byte(text))
		if err != nil {
			return nil, err
		}
		generated = helm.Merge(generated, patch)
	}
	if metadata, _ := generated["metadata"].(fields); metadata["name"] == nil || metadata["name"] == "" {
		return nil, errors.New("its template gives an Application no name")
	}
	return helm.Merge(generated, fields{"apiVersion": load.ArgoGroup + "/v1alpha1", "kind": "Application", "metadata": fields{"namespace": namespace}}), nil
}

// fill replaces the parameters in each string and key of a value.
func (s *applicationSet) fill(ctx context.Context, value any, parameters fields) (filled any, err error) {
	switch value := value.(type) {
	case string:
		return s.replace(ctx, value, parameters)
	case []any:
		items := make([]any, len(value))
		for i := 0; i < len(value) && err == nil; i++ {
			items[i], err = s.fill(ctx, value[i], parameters)
		}
		return items, err
	case fields:
		inner := fields{}
		for _, written := range slices.Sorted(maps.Keys(value)) {
			key, err := s.replace(ctx, written, parameters)
			if err != nil {
				return nil, err
			}
			if inner[key], err = s.fill(ctx, value[written], parameters); err != nil {
				return nil, err
			}
		}
		return inner, nil
	default:
		return value, nil
	}
}

var plainParameter = regexp.MustCompile(`\{\{.*?\}\}`)

// replace leaves an unknown parameter of a plain template as it is, as Argo CD does.
func (s *applicationSet) replace(ctx context.Context, text string, parameters fields) (string, error) {
	if s.GoTemplate {
		// Sprig's set and merge change their argument.
		return helm.Execute(ctx, text, maps.Clone(parameters), argoFunctions, s.GoTemplateOptions)
	}
	return plainParameter.ReplaceAllStringFunc(text, func(tag string) string {
		if value, known := parameters[strings.TrimSpace(tag[2:len(tag)-2])].(string); known {
			return value
		}
		return tag
	}), nil
}

// argoFunctions are those that Argo CD adds to Sprig's.
var argoFunctions = template.FuncMap{
	"normalize": normalize,
	"slugify":   slugify,
	"toYaml": func(value any) (string, error) {
		text, err := yaml.Marshal(value)
		return strings.TrimSuffix(string(text), "\n"), err
	},
	"fromYaml":      fromYAML[fields],
	"fromYamlArray": fromYAML[[]any],
}

func fromYAML[T any](text string) (value T, err error) {
	if yaml.Unmarshal([]byte(text), &value) != nil {
		err = errors.New("the text is not YAML of the expected type")
	}
	return value, err
}

var (
	notInName = regexp.MustCompile(`[^-a-z0-9.]`)
	notInSlug = regexp.MustCompile(`[^a-z0-9]+`)
)

func normalize(name string) string {
	const longest = 253
	name = notInName.ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), longest)], "-.")
}

// slugify takes a name, after an optional length and whether to cut it between words.
func slugify(arguments ...any) string {
	name, longest, atWord := "", 50, true
	for _, argument := range arguments {
		switch argument := argument.(type) {
		case int:
			longest = max(argument, 0)
		case bool:
			atWord = argument
		default:
			name = fmt.Sprint(argument)
		}
	}
	name = strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(name), "-"), "-")
	if len(name) > longest {
		if end := strings.LastIndexByte(name[:longest+1], '-'); atWord && end > 0 {
			longest = end
		}
		name = name[:longest]
	}
	return strings.Trim(name, "-")
}
