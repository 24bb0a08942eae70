package tree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
	kubeyaml "sigs.k8s.io/yaml"

	"leastwise/internal/diag"
	"leastwise/internal/load/limit"
	"leastwise/internal/test/seeded"
	"leastwise/internal/test/testenv"
)

// describe writes everything that can be asked of a value.
func describe(v Value) string {
	var inside []string
	for key, value := range v.Fields() {
		inside = append(inside, fmt.Sprintf("%q@%d merged=%t: %s", key.Text(), key.Line(), key.Merged(), describe(value)))
	}
	for item := range v.Items() {
		inside = append(inside, describe(item))
	}
	if v.Kind() == Null {
		return "null"
	}
	return fmt.Sprintf("%s@%d %q %s", v.Kind(), v.Line(), v.Text(), inside)
}

type parse func(*Parser, []byte, int, func(Value) error) error

func documents[T any](read parse, text string, convert func(Value) T) (found []T, err error) {
	err = read(new(Parser), []byte(text), 1, func(v Value) error {
		found = append(found, convert(v))
		return nil
	})
	return found, err
}

func TestYAMLMeansWhatItDoesToKubectl(t *testing.T) {
	for _, text := range []string{
		"a: yes\nb: No\nc: 'on'\nd: off\ne: n\nf: !!str yes\ng: nope\n",
		"a: 1\nb: 1.5\nc: 1.2.3\nd: 100m\ne: '7'\nf: 2026-01-01\ng: 1e3\n",
		"a: ~\nb:\nc: null\nd: 'null'\ne: [~, '']\nf:\n-\n- x\n",
		"a: !!binary Z2V0\n",
		"a: 1\na: 2\n",
		"base: &b {v: [get], w: x}\nuse: *b\nover:\n  <<: *b\n  w: z\n",
		"base: &b {w: x}\nlate:\n  w: z\n  <<: *b\n",
		"a: &a {w: 1}\nb: &b {w: 2, v: 3}\nc:\n  <<: [*a, *b]\n",
		"a: |\n  one\n\n  # two\nb: >-\n  one\n  two\nc: one\n  two\nd: \"one\\n\n  two\"\n",
	} {
		var want any
		if err := kubeyaml.Unmarshal([]byte(text), &want); err != nil {
			t.Fatal(err)
		}
		if got, err := documents((*Parser).YAML, text, Value.Any); err != nil || !reflect.DeepEqual(got, []any{want}) {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestErrorsNameTheLineAndCause(t *testing.T) {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 9; i++ {
		laughs += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	asYAML, asJSON := (*Parser).YAML, (*Parser).JSON
	for _, c := range []struct {
		read parse
		text string
		line int
		want string
	}{
		{asYAML, "a:\n  b: 1\n  c: 2\n d: 3\ne: 4\n", 4, "invalid YAML"},
		{asYAML, strings.Repeat("a: "+strings.Repeat("x", 999)+"\n", 300) + "b: c: d\ne: 1\n", 301, "invalid YAML"},
		{asYAML, "a: 1\nb: \"open\nc: 2\n", 2, "invalid YAML"},
		{asYAML, "a:\n  b: 1\n\tc: 2\n", 3, "a tab is used to indent"},
		{asYAML, "a: 1\nverbs: [*]\n", 2, "put the wildcard in quotes"},
		{asYAML, "a:\u00A01\nb: 2\n", 2, "no-break spaces"},
		{asYAML, "// note\n{\"a\": 1}\n", 1, `"//" comments`},
		{asYAML, "a: 1\nb: *c\n", 2, "unknown anchor"},
		{asYAML, "a: 1\n<<<<<<< HEAD\nb: 2\n=======\nb: 3\n>>>>>>> topic\n", 2, "merge conflict"},
		{asYAML, "a: 1\nname: {{ .Release.Name }}\n", 2, "unrendered template"},
		{asYAML, "a: 1\nname: {{ .Release.Name }}-x\n", 2, "unrendered template"},
		{asYAML, "# note\n{{- if .Values.rbac }}\na: 1\n{{- end }}\n", 2, "unrendered template"},
		{asYAML, "a: |\n  {{ $labels.job }}\nb: c: d\n", 3, "invalid YAML"},
		{asYAML, laughs, 6, "alias expansion limit"},
		{asYAML, "a: &a\n  b: *a\n", 2, "alias expansion limit"},
		{asYAML, "a: &a\n  <<: *a\n", 2, "alias expansion limit"},
		{asYAML, "a: &a " + strings.Repeat("x", limit.MiB/4) + "\nb: [" + strings.Repeat("*a,", 100) + "]", 2, "alias expansion limit"},
		{asYAML, "a: 1\nb: " + strings.Repeat("[", 600) + strings.Repeat("]", 600), 2, "nesting limit"},
		{asYAML, "a: 1\nb: " + strings.Repeat("[", 2_000_000), 2, "nesting limit"},
		{asYAML, "a: [" + strings.Repeat("1,", limit.ObjectValues) + "]", 1, "object size limit"},
		{asJSON, "{\n\"a\": 1\n\"b\": 2}", 3, `found '"' where ',' or '}' should be`},
		{asJSON, "{\n\"a\": [1,\n", 3, "cut short"},
		{asJSON, "{\n\"a\": \"\\d\"}", 2, "an escape"},
		{asJSON, "{\"a\": 1,\n}", 2, "a key in double quotes"},
		{asJSON, "{\"a\"\n1}", 2, "where ':' should be"},
		{asJSON, "{}\n[1,\n]", 3, "where a value should be"},
		{asJSON, "[\n\"a\n\"]", 2, "a closing"},
		{asJSON, "[\n\"\xc3", 2, "cut short"},
		{asJSON, "\n" + strings.Repeat("[", 600), 2, "nesting limit"},
		{asJSON, "[" + strings.Repeat("1,", limit.ObjectValues+1) + "1]", 1, "object size limit"},
	} {
		_, err := documents(c.read, c.text, Value.Kind)
		located, ok := errors.AsType[*diag.Error](err)
		if !ok || located.Line != c.line || !strings.Contains(located.Error()+located.Remedy, c.want) {
			t.Errorf("%.60q: got %#v (%v), want line %d and %q", c.text, located, err, c.line, c.want)
		}
	}
}

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"a":[1,-2.5e3,true,null,{}],"b\u00e9":"\ud83d\ude00\n"}`, `[01]`, `{"a":1,}`, `"\u12"`, "\"\xff\"", `{"a":1,"a":2}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkJSONScanner(t, text)
		got, err := documents((*Parser).JSON, text, Value.Any)
		accepted := err == nil && len(got) == 1
		if errors.Is(err, limit.ErrExceeded) || strings.Contains(text, byteOrderMark) {
			return
		}
		if accepted != json.Valid([]byte(text)) {
			t.Fatalf("accepted is %t (%v), unlike encoding/json", accepted, err)
		}
		var want any
		if json.Unmarshal([]byte(text), &want) == nil && !reflect.DeepEqual(got[0], want) {
			t.Fatalf("got %v, want %v", got[0], want)
		}
	})
}

// checkAgainstLibrary reports whether the block scanner read the text, and fails if the library reads it otherwise.
func checkAgainstLibrary(t interface{ Fatalf(string, ...any) }, text string) bool {
	var p Parser
	if !p.scanBlocks([]byte(text), 1) {
		return false
	}
	p.text = p.scalars
	got := describe(Value{&p, 0})
	if want, err := documents((*Parser).anyYAML, text, describe); err != nil || len(want) != 1 || got != want[0] {
		t.Fatalf("%q\nscanner: %s\nlibrary: %s, %v", text, got, want, err)
	}
	return true
}

const dump = `---
apiVersion: v1
items:
- metadata:
    annotations:
      last-applied: |
        {"a": 1}
    managedFields:
    - fieldsV1:
        k:{"name":"main"}:
          .: {}
  # a comment
  spec:
    args:
      - --port=80
      - '*'
      -
    verbs: [get, "list"]
    message: 'containers with unready status: [main], and more
      on a second line'
    ip: 10.0.0.1
    port: 8080
    on: off
    empty:
kind: List
`

func FuzzYAML(f *testing.F) {
	f.Add(dump)
	f.Add("a: &a {b: 1}\nc:\n  <<: *a\n? d\n: e\n")
	f.Add("- a:\n  - b\n  c: \"d\"\n-\n  - e # f\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := documents((*Parser).YAML, text, Value.Kind); err != nil {
			if located, ok := errors.AsType[*diag.Error](err); !ok || located.Line < 1 {
				t.Fatalf("the error has no line: %v", err)
			}
		}
		checkAgainstLibrary(t, text)
	})
}

func TestScannerAgreesWithLibraryOnRandomLines(t *testing.T) {
	var (
		indents = rapid.SampledFrom([]string{"", "", "", "  ", "  ", " ", "    ", "\t"})
		starts  = rapid.SampledFrom([]string{"a:", "b:", "a:", "- a:", "-", "-", "", "'k':", "<<:", "- -", "?", "#", "a b:", "---", "&x k:", "a:b:"})
		values  = rapid.SampledFrom([]string{
			"", "", "", " x", " x", " 1", " no", " 'q'", ` "q"`, " 'open", " close'", " |", " >+", " |2", " [", " ]", " [a]", " {}", " &x", " *x",
			" x # c", " #c", " x: y", " x:", " ", " !t", " --f", " - x", "\tx", " .5", " ~",
		})
		line = rapid.Custom(func(t *rapid.T) string {
			return indents.Draw(t, "indent") + starts.Draw(t, "start") + values.Draw(t, "value")
		})
	)
	seeded.Check(t, func(t *rapid.T) {
		for range 50 {
			checkAgainstLibrary(t, strings.Join(rapid.SliceOfN(line, 1, 5).Draw(t, "lines"), "\n"))
		}
	})
}

func TestScannerReadsADump(t *testing.T) {
	for _, text := range []string{dump, strings.ReplaceAll(dump, "\n", "\r\n")} {
		if !checkAgainstLibrary(t, text) {
			t.Errorf("the scanner gave up on %q", text)
		}
	}
}

func TestScannerAgreesWithLibraryOnRealInstalls(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testenv.Corpus(t, "installs"), "*.yaml"))
	read, all := 0, 0
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for document := range bytes.SplitSeq(text, []byte("\n---\n")) {
			all++
			if checkAgainstLibrary(t, string(document)) {
				read++
			}
		}
	}
	if read <= all*3/4 {
		t.Errorf("the scanner read %d of %d documents", read, all)
	}
}
