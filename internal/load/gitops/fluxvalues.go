package gitops

import (
	"cmp"
	"fmt"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/load/helm"
)

type valuesReference struct {
	dataReference
	ValuesKey  string `json:"valuesKey"`
	TargetPath string `json:"targetPath"`
	Literal    bool   `json:"literal"`
}

// defaults returns a function for the files that replace the chart's values.yaml, or nil if none is named.
func (c fluxChart) defaults(res *result, repo *repository) (func(helm.ChartFiles) (helm.Values, error), error) {
	names := c.ValuesFiles
	if c.ValuesFile != "" {
		names = append([]string{c.ValuesFile}, names...)
	}
	if len(names) == 0 {
		return nil, nil
	}
	var inRepository map[string][]byte
	if repo != nil && !strings.HasSuffix(c.Chart, ".tgz") {
		inRepository = map[string][]byte{}
		for _, name := range names {
			if path, err := repo.locate(name); err == nil {
				if inRepository[name], err = res.readValues(repo, path); err != nil {
					return nil, err
				}
			}
		}
	}
	return func(inChart helm.ChartFiles) (helm.Values, error) {
		merged := helm.Values{}
		for _, name := range names {
			text, found := inRepository[name]
			if inRepository == nil {
				text, found = inChart(name)
			}
			if !found && !c.IgnoreMissingValuesFiles {
				return nil, fmt.Errorf("the values file %s does not exist", name)
			}
			values, err := helm.ParseValues(name, text)
			if err != nil {
				return nil, err
			}
			merged = helm.Merge(merged, values)
		}
		return merged, nil
	}, nil
}

// values merges the values in Flux's order. Those that are unknown are a gap, and the chart is rendered without them.
func (h *helmRelease) values(res *result) helm.Values {
	if strings.Contains(res.specText, encryptedMark) {
		res.gap(diag.GapUnknownValues, "contains encrypted values")
	}
	merged := helm.Values{}
	for _, from := range h.ValuesFrom {
		id, key := res.resolve(from.reference), cmp.Or(from.ValuesKey, "values.yaml")
		res.use(id)
		data, unknown := res.data(from.dataReference)
		text, found := data[key]
		if strings.Contains(text, encryptedMark) {
			unknown = id.String() + ", which is encrypted"
		} else if unknown == "" && !found && !from.Optional {
			unknown = id.String() + ", which has no key " + key
		}
		if unknown != "" {
			res.gap(diag.GapUnknownValues, "takes values from %s", unknown)
		}
		if !found || strings.HasPrefix(text, encryptedMark) {
			continue
		}
		var err error
		if from.TargetPath != "" {
			// This changes maps of the inline values too, and so wins over them, as it does in Flux.
			merged = helm.Merge(merged, h.Values)
			err = from.set(merged, text)
		} else if values, invalid := helm.ParseValues(key, []byte(text)); invalid == nil {
			merged = helm.Merge(merged, values)
		} else {
			err = invalid
		}
		if err != nil {
			res.gap(diag.GapUnknownValues, "takes values from %s, whose key %s does not parse", id, key)
		}
	}
	return helm.Merge(merged, h.Values)
}

func (from valuesReference) set(values helm.Values, text string) error {
	if from.Literal {
		return helm.Set(values, from.TargetPath+"="+escaped(text, `\,[]{}`), true)
	}
	isQuoted := len(text) > 1 && text[0] == text[len(text)-1] && strings.ContainsAny(text[:1], `"'`)
	if isQuoted {
		text = strings.Trim(text, `"'`)
	}
	return helm.Set(values, from.TargetPath+"="+text, isQuoted)
}

// escaped puts a backslash before each of the characters.
func escaped(text, characters string) string {
	var pairs []string
	for _, c := range characters {
		pairs = append(pairs, string(c), `\`+string(c))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
