package helm_test

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"leastwise/internal/load"
	"leastwise/internal/load/helm"
	"leastwise/internal/test/testenv"
)

const shop = `
-- shop/Chart.yaml --
apiVersion: v2
name: shop
version: 1.0.0
dependencies:
- {name: common, version: 1.0.0, repository: "file://../common"}
- {name: cache, version: 1.0.0, repository: "https://charts.example.com", condition: cache.enabled}
-- shop/values.yaml --
cache: {enabled: false}
debug: false
resources: [pods]
extraRules: []
-- shop/values.schema.json --
{"$ref": "file:///no/such/schema.json"}
-- shop/crds/widgets.yaml --
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: w}, spec: {group: example.com, names: {plural: widgets}}}
-- shop/templates/NOTES.txt --
Run this: now: please
-- shop/templates/role.yaml --
{{- /* The first rule looks like the second. */ -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "common.name" . }}-{{ .Capabilities.KubeVersion.Minor }}
  namespace: {{ .Release.Namespace }}
  annotations: {random: {{ randAlphaNum 8 | quote }}}
rules:
{{- if .Values.debug }}
- apiGroups: [""]
  resources: [pods]
  verbs: [get]
{{- end }}
{{- range .Values.resources }}
- apiGroups: [""]
  resources: [{{ . }}]
  verbs: [get]
{{- end }}
{{- with .Values.extraRules }}
{{ toYaml . }}
{{- end }}
-- common/Chart.yaml --
{apiVersion: v2, name: common, version: 1.0.0, type: library}
-- common/templates/_name.tpl --
{{- define "common.name" }}{{ .Release.Name }}{{ end }}
-- more.yaml --
resources: [secrets]
extraRules: [{apiGroups: [apps], resources: [deployments], verbs: [get]}]
`

func read(t *testing.T, path string, options load.Options) (*load.Input, error) {
	t.Helper()
	options.Paths, options.Helm = []string{path}, helm.Render
	return load.Read(t.Context(), options)
}

func describe(input *load.Input) string {
	role := input.Objects.Roles[0]
	text := fmt.Sprint(role.Ref(), " ", filepath.ToSlash(role.Position.String()))
	for _, rule := range role.Rules {
		text += fmt.Sprintf(" %s@%d", rule.Resources[0], rule.Position.Line)
	}
	return text
}

func TestARuleHasALineOnlyIfItsTemplateWritesIt(t *testing.T) {
	testenv.InFolderWith(t, shop)
	for want, options := range map[string]load.Options{
		"default/shop-30 shop/templates/role.yaml:2 pods@15":                  {KubeVersion: "1.30"},
		"default/shop-31 shop/templates/role.yaml:2 secrets@15 deployments@0": {KubeVersion: "v1.31.2-eks-1", Values: []string{"more.yaml"}},
		"team/blue-30 shop/templates/role.yaml:2 pods@10 a@15 b@15 deployments@0": {
			KubeVersion: "1.30", Release: "blue", Namespace: "team", Values: []string{"more.yaml"}, Set: []string{"debug=true,resources={a,b}"},
		},
	} {
		input, err := read(t, "shop", options)
		if err != nil {
			t.Fatal(err)
		}
		if o := input.Objects; describe(input) != want || len(o.APIResources) != 1 || len(o.Gaps)+len(o.Warnings) > 0 {
			t.Errorf("got %s, %v, %v, %v\nwant %s", describe(input), o.APIResources, o.Gaps, o.Warnings, want)
		}
	}
}

func TestDocumentsStartWhereHelmStartsThem(t *testing.T) {
	const role = "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata: {name: r}\nrules:\n- {apiGroups: [''], resources: [pods], verbs: [get]}\n"
	const account = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: a}\n"
	for start, ruleLine := range map[string]int{
		account + "---\n{{- if true -}}\n":            10,
		account + "---\n{{- if true -}}\n# A role.\n": 11,
		account + "---\n\n  {{ if true }}":            10,
		"  {{ if true }}":                             5,
		" ---{{ if true }}":                           5,
	} {
		testenv.InFolderWith(t, "-- c/Chart.yaml --\n{apiVersion: v2, name: c, version: 1.0.0}\n-- c/templates/r.yaml --\n"+start+role+"{{ end }}\n")
		input, err := read(t, "c", load.Options{})
		if err != nil || len(input.Objects.Roles) != 1 {
			t.Fatalf("after %q, the role is not read: %v", start, err)
		}
		if got := input.Objects.Roles[0].Rules[0].Position.Line; got != ruleLine {
			t.Errorf("after %q, the rule is on line %d, want %d", start, got, ruleLine)
		}
	}
}

func TestAnEnabledDependencyThatIsMissingIsAGap(t *testing.T) {
	testenv.InFolderWith(t, shop)
	input, err := read(t, "shop", load.Options{Set: []string{"cache.enabled=true"}})
	if err != nil {
		t.Fatal(err)
	}
	if gaps := input.Objects.Gaps; len(gaps) != 1 || !gaps[0].Unreadable || !strings.Contains(gaps[0].Message, "cache") {
		t.Errorf("got %v", gaps)
	}
}

// pack writes an archive of the current folder, and then the header of a file of extra bytes.
func pack(t *testing.T, extra int64) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "chart.tgz"))
	if err != nil {
		t.Fatal(err)
	}
	zipped := gzip.NewWriter(file)
	archive := tar.NewWriter(zipped)
	if err := errors.Join(archive.AddFS(os.DirFS(".")), archive.WriteHeader(&tar.Header{Name: "c/extra", Size: extra}), zipped.Close(), file.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

const minimal = "-- c/Chart.yaml --\n{apiVersion: v2, name: c, version: 1.0.0}\n-- c/templates/t.yaml --\n"

func TestArchives(t *testing.T) {
	testenv.InFolderWith(t, minimal+"{apiVersion: v1, kind: Namespace, metadata: {name: a}}\n")
	archive := pack(t, 0)
	for _, path := range []string{archive, filepath.Dir(archive)} {
		input, err := read(t, path, load.Options{})
		if err != nil || input.Objects.Namespaces[0].Position.String() != filepath.Join(archive, "templates", "t.yaml:1") {
			t.Errorf("%s: got %+v, %v", path, input, err)
		}
	}
	if _, err := read(t, pack(t, 1<<30), load.Options{}); err == nil || !strings.Contains(err.Error(), "unpacked chart size limit of 100 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestFailuresNameTheTemplateAndCause(t *testing.T) {
	for template, want := range map[string]string{
		"a: 1\nb: {{ required \"give b\" .Values.b }}":                "c/templates/t.yaml:2: the chart does not render: give b",
		"a: 1\nb: {{ .Values.b.c }}":                                  "c/templates/t.yaml:2: the chart does not render: nil pointer",
		`{{ $m := "Kindly set a.b (one of [x, y])" }}{{ $m | fail }}`: "c/templates/t.yaml:1: the chart does not render: Kindly set a.b (one of [x, y])",
		"a: {{ nosuch }}":                       `c/templates/t.yaml:1: the chart does not render: function "nosuch" not defined`,
		"{{- if true }}\n\n{{- end }}\na: b: c": "c/templates/t.yaml:4: invalid YAML",
		"a: 1\n{{ \"b: c: d\" }}":               "c/templates/t.yaml: line 2 of its rendered output: invalid YAML",
		`{{ repeat 999999999999 "x" }}`:         "c/templates/t.yaml:1: exceeds the rendering memory limit",
		`{{ $s := "x" }}{{ range until 60 }}{{ $s = print $s $s }}{{ end }}`: "c/templates/t.yaml:1: exceeds the rendering memory limit",
		`{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`:    "c/templates/t.yaml:1: the chart does not render: ",
	} {
		testenv.InFolderWith(t, minimal+template)
		if _, err := read(t, "c", load.Options{}); err == nil || !strings.HasPrefix(filepath.ToSlash(err.Error()), want) || len(err.Error()) > 300 {
			t.Errorf("%q: got %.400v\nwant %s", template, err, want)
		}
	}
}
