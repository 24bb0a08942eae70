package helm

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"leastwise/internal/diag/redact"
	"leastwise/internal/load/limit"
)

var errTooLarge = errors.New("the result would be too large")

// boundedFunctions replace the template functions that can ask for any amount of memory in one
// step, which would end the process before the memory limit is noticed.
func boundedFunctions(ctx context.Context) template.FuncMap {
	original, bounded := sprig.TxtFuncMap(), template.FuncMap{}
	bounded[stopFunction] = func() (string, error) { return "", ctx.Err() }
	for name, unit := range map[string]func(string) int{"repeat": byteCount, "indent": lineCount, "nindent": lineCount} {
		if function, ok := original[name].(func(int, string) string); ok {
			bounded[name] = func(count int, text string) (string, error) {
				if tooLarge(count, unit(text)) {
					return "", errTooLarge
				}
				return function(count, text), nil
			}
		}
	}
	for _, name := range []string{"randAlphaNum", "randAlpha", "randAscii", "randNumeric"} {
		bounded[name] = boundCount[string](original[name])
	}
	bounded["until"] = boundCount[[]int](original["until"])
	if function, ok := original["randBytes"].(func(int) (string, error)); ok {
		bounded["randBytes"] = func(count int) (string, error) {
			if count > limit.ObjectBytes {
				return "", errTooLarge
			}
			return function(count)
		}
	}
	// These are how a template doubles a string, which outruns the limit within a few steps.
	bounded["print"] = func(values ...any) (string, error) { return boundText(fmt.Sprint(values...)) }
	bounded["printf"] = func(format string, values ...any) (string, error) { return boundText(fmt.Sprintf(format, values...)) }
	bounded["replace"] = func(old, replacement, text string) (string, error) {
		if tooLarge(strings.Count(text, old), len(replacement)) {
			return "", errTooLarge
		}
		return strings.ReplaceAll(text, old, replacement), nil
	}
	return bounded
}

// boundCount bounds a function whose result has as many elements as its argument says.
func boundCount[T any](function any) any {
	generate, ok := function.(func(int) T)
	if !ok {
		return function
	}
	return func(count int) (result T, err error) {
		if count > limit.ObjectBytes {
			return result, errTooLarge
		}
		return generate(count), nil
	}
}

func boundText(text string) (string, error) {
	if len(text) > limit.ObjectBytes {
		return "", errTooLarge
	}
	return text, nil
}

func tooLarge(count, unitBytes int) bool { return unitBytes > 0 && count > limit.RenderBytes/unitBytes }

func byteCount(text string) int { return len(text) }

func lineCount(text string) int { return strings.Count(text, "\n") + 1 }

// Execute runs a Go template with Sprig's functions and some more, within the same bounds as a chart's. Like
// Helm and Argo CD, it gives no access to the environment.
func Execute(ctx context.Context, text string, data any, functions template.FuncMap, options []string) (string, error) {
	if !strings.Contains(text, "{{") {
		return text, nil
	}
	sprigs := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(sprigs, name)
	}
	parsed, err := template.New("").Funcs(sprigs).Funcs(boundedFunctions(ctx)).Funcs(functions).Option(options...).Parse(string(stoppable("", []byte(text))))
	if err != nil {
		return "", redact.Error(err, publicInTemplate(text)...)
	}
	var output strings.Builder
	if err := parsed.Execute(&output, data); err != nil {
		return "", redact.Error(err, publicInTemplate(text)...)
	}
	return output.String(), nil
}
