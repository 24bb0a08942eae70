package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"sigs.k8s.io/yaml"
)

// scriptFacts gathers what one script's fields and values commands find.
type scriptFacts struct{ found facts }

// testScripts runs each script beside a copy of the release's inputs and stored files.
func (r release) testScripts(t *testing.T) {
	t.Parallel()
	for _, script := range mustGlob(t, r.dir, "scripts", "*.txtar") {
		name := strings.TrimSuffix(filepath.Base(script), ".txtar")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := scriptFacts{facts{}}
			// The script is a parallel subtest, so it has ended only by the time of the cleanup.
			t.Cleanup(func() {
				if len(s.found) > 0 && !t.Failed() {
					r.require(t, name, s.found)
				}
			})
			testscript.Run(t, testscript.Params{
				Files: []string{script},
				Setup: r.copyFiles,
				Cmds: map[string]func(*testscript.TestScript, bool, []string){
					"exits": exits, "serve": serveReplies, "has": hasJSON, "repeats": repeatsJSON, "fields": s.fields, "values": s.values,
				},
			})
		})
	}
}

func (r release) copyFiles(env *testscript.Env) error {
	for _, folder := range []string{"inputs", "stored"} {
		if err := os.CopyFS(filepath.Join(env.WorkDir, folder), os.DirFS(filepath.Join(r.dir, folder))); err != nil {
			return err
		}
	}
	return nil
}

// fields notes the path and type of everything in the output: fields HEADING [PREFIX...]
// The prefixes leave out parts that a corrected result may lack.
func (s scriptFacts) fields(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: fields HEADING [PREFIX...]")
	}
	walkJSON("", decodeJSON(ts, "stdout"), func(path string, value any) {
		leftOut := slices.ContainsFunc(args[1:], func(prefix string) bool { return strings.HasPrefix(path, prefix) })
		if path != "" && !leftOut {
			s.found.add(args[0], path+" "+jsonTypeOf(value))
		}
	})
}

// values notes some fields of each object at a path in the output: values HEADING PATH FIELD...
func (s scriptFacts) values(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 3 {
		ts.Fatalf("usage: values HEADING PATH FIELD...")
	}
	objects := valuesAt(decodeJSON(ts, "stdout"), args[1])
	if len(objects) == 0 {
		ts.Fatalf("the output has nothing at %s", args[1])
	}
	for _, object := range objects {
		var words []string
		for _, field := range args[2:] {
			for _, value := range valuesAt(object, field) {
				words = append(words, fmt.Sprintf("%s=%v", field[strings.LastIndex(field, ".")+1:], value))
			}
		}
		s.found.add(args[0], strings.Join(words, " "))
	}
}

// hasJSON requires that the output contains a pattern, which is written in YAML: [!] has PATTERN
func hasJSON(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) != 1 {
		ts.Fatalf("usage: has PATTERN")
	}
	var pattern any
	ts.Check(yaml.Unmarshal([]byte(args[0]), &pattern))
	switch lack := lackOf("", decodeJSON(ts, "stdout"), pattern); {
	case negated && lack == "":
		ts.Fatalf("the output has %s", args[0])
	case !negated && lack != "":
		ts.Fatalf("the output lacks %s", lack)
	}
}

// repeatsJSON requires that the output contains all of a file, but for some fields: repeats FILE [FIELD...]
func repeatsJSON(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: repeats FILE [FIELD...]")
	}
	stored := decodeJSON(ts, args[0])
	walkJSON("", stored, func(_ string, value any) {
		if object, ok := value.(map[string]any); ok {
			maps.DeleteFunc(object, func(name string, _ any) bool { return slices.Contains(args[1:], name) })
		}
	})
	if lack := lackOf("", decodeJSON(ts, "stdout"), stored); lack != "" {
		ts.Fatalf("the output lacks this part of %s: %s", args[0], lack)
	}
}

func decodeJSON(ts *testscript.TestScript, file string) any {
	var document any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(file)), &document))
	return document
}

// lackOf describes the first part of want that got lacks, or returns "". An object in got may have
// more fields, and a list more elements in any order.
func lackOf(path string, got, want any) string {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		if !ok {
			return "the object " + path
		}
		for _, name := range slices.Sorted(maps.Keys(want)) {
			if lack := lackOf(childPath(path, name), object[name], want[name]); lack != "" {
				return lack
			}
		}
	case []any:
		list, ok := got.([]any)
		if !ok {
			return "the list " + path
		}
		for _, wanted := range want {
			if !slices.ContainsFunc(list, func(element any) bool { return lackOf("", element, wanted) == "" }) {
				text, _ := json.Marshal(wanted) // It was decoded from JSON.
				return fmt.Sprintf("%s[] = %s", path, text)
			}
		}
	default:
		if got != want {
			return fmt.Sprintf("%s = %v", path, want)
		}
	}
	return ""
}

// walkJSON visits a value and then all that is in it, with paths such as findings[].rule.
func walkJSON(path string, value any, visit func(path string, value any)) {
	visit(path, value)
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			walkJSON(childPath(path, name), field, visit)
		}
	case []any:
		for _, element := range value {
			walkJSON(path+"[]", element, visit)
		}
	}
}

func valuesAt(document any, wanted string) []any {
	var values []any
	walkJSON("", document, func(path string, value any) {
		if path == wanted {
			values = append(values, value)
		}
	})
	return values
}

func childPath(parent, name string) string {
	return strings.TrimPrefix(parent+"."+name, ".")
}

func jsonTypeOf(value any) string {
	switch value.(type) {
	case map[string]any:
		return "object"
	case []any:
		return "list"
	case string:
		return "string"
	case float64:
		return "number"
	case bool:
		return "boolean"
	default:
		return "null"
	}
}
