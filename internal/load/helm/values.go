package helm

import (
	"bytes"
	"os"
	"path/filepath"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"leastwise/internal/diag"
	"leastwise/internal/diag/redact"
	"leastwise/internal/load"
	"leastwise/internal/textfile"
)

// Values are a chart's settings.
type Values = map[string]any

// Merge returns the values with others laid over them. The result may share maps with both.
func Merge(values, over Values) Values { return loader.MergeMaps(values, over) }

// Set applies KEY=VALUE as --set does, or as --set-string does.
func Set(values Values, assignment string, asString bool) error {
	if asString {
		return strvals.ParseIntoString(assignment, values)
	}
	return strvals.ParseInto(assignment, values)
}

// ParseValues reads a values file.
func ParseValues(name string, saved []byte) (Values, error) {
	stream := load.Stream{Name: name, Text: saved}
	text, _ := stream.Decoded()
	values, err := loader.LoadValues(bytes.NewReader(text))
	if err == nil {
		return values, nil
	}
	if _, located := load.Parse(stream); located != nil {
		return nil, located
	}
	return nil, diag.Errorf(diag.Position{File: name}, "not a valid values file: it must be a map")
}

// userValues merges the --values files in order, and then each --set.
func userValues(options load.Options) (Values, error) {
	values := Values{}
	for _, path := range options.Values {
		saved, err := os.ReadFile(filepath.Clean(path))
		if err != nil {
			return nil, textfile.ReadError(path, err)
		}
		read, err := ParseValues(path, saved)
		if err != nil {
			return nil, err
		}
		values = Merge(values, read)
	}
	for i, set := range options.Set {
		if err := Set(values, set, false); err != nil {
			return nil, diag.Errorf(diag.Position{}, "--set number %d: %w", i+1, redact.Error(err)).
				WithRemedy(`write it as --set key.path=value, with \, for a comma in the value`)
		}
	}
	return values, nil
}
