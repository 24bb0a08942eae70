package kustomize_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"leastwise/internal/load"
	"leastwise/internal/load/kustomize"
	"leastwise/internal/test/testenv"
)

func read(t *testing.T, allowRemote bool) (*load.Input, error) {
	t.Helper()
	return load.Read(t.Context(), load.Options{Kustomizations: []string{"prod"}, Kustomize: kustomize.Render, AllowRemote: allowRemote, KeepStreams: true})
}

func TestObjectsKeepTheLinesOfTheirOriginFiles(t *testing.T) {
	testenv.InFolderWith(t, `
-- base/kustomization.yaml --
resources: [rbac.yaml]
-- base/rbac.yaml --
{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: read}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader}
rules:
- {apiGroups: [""], resources: [pods], verbs: [get]}
- {apiGroups: [""], resources: [events], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: readers}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects:
- {kind: Group, name: team}
- {kind: ServiceAccount, name: web}
-- prod/kustomization.yaml --
namespace: shop
namePrefix: prod-
bases: [../base]
patches:
- target: {kind: Role, name: reader}
  patch: '- {op: add, path: /rules/0, value: {apiGroups: [""], resources: [secrets], verbs: [get]}}'
`)
	input, err := read(t, false)
	if err != nil {
		t.Fatal(err)
	}
	role, binding := input.Objects.Roles[1], input.Objects.Bindings[0]
	got := fmt.Sprint(role.Ref(), " ", filepath.ToSlash(role.Position.String()))
	for _, rule := range role.Rules {
		got += fmt.Sprintf(" %s@%d", rule.Resources[0], rule.Position.Line)
	}
	for _, bound := range binding.Subjects {
		got += fmt.Sprintf(" %s@%d", bound.Subject, bound.Position.Line)
	}
	if want := "shop/prod-reader base/rbac.yaml:5 secrets@0 pods@9 events@10 group:team@17 sa:shop/prod-web@18"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if text := string(input.Streams[0].Text); strings.Contains(text, "annotations") {
		t.Errorf("the rendering has gained annotations:\n%s", text)
	}
}

func TestNothingIsFetchedUnlessAllowed(t *testing.T) {
	const account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}\n"
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		fmt.Fprint(w, account)
	}))
	defer server.Close()
	for _, kustomization := range []string{
		"resources: [URL]",
		"resources: [account.yaml]\npatches: [{path: URL}]",
		"resources: [account.yaml]\ntransformers: ['{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: \"URL\"}']",
	} {
		requests.Store(0)
		testenv.InFolderWith(t, "-- prod/account.yaml --\n"+account+"-- prod/kustomization.yaml --\n"+strings.Replace(kustomization, "URL", server.URL+"/a/b.yaml", 1))
		if _, err := read(t, false); err == nil || !strings.Contains(err.Error(), "--allow-remote") || requests.Load() > 0 {
			t.Errorf("%s: got %v after %d requests", kustomization, err, requests.Load())
		}
		if _, err := read(t, true); err != nil || requests.Load() == 0 {
			t.Errorf("%s, allowed: got %v after %d requests", kustomization, err, requests.Load())
		}
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	const plugin = `
-- prod/plugin.sh --
#!/bin/sh
touch ran
-- prod/plugin.yaml --
apiVersion: example.com/v1
kind: Generator
metadata: {name: g, annotations: {config.kubernetes.io/function: "exec: {path: ./plugin.sh}"}}
`
	for files, want := range map[string]string{
		"generators: [plugin.yaml]" + plugin:                              "prod: the kustomization needs a plugin",
		"helmCharts: [{name: a}]":                                         "prod: the kustomization needs a plugin or the helm program",
		"resources:\n- file:///no/such/repository//base":                  "prod/kustomization.yaml:2: file:///no/such/repository//base is remote",
		"resources: [../a.yaml]\n-- a.yaml --":                            "from outside its folder",
		"namespace: a\nresources: [absent.yaml]":                          "prod/kustomization.yaml:2: absent.yaml does not exist",
		"resource: []":                                                    `prod/kustomization.yaml: invalid Kustomization: json: unknown field "resource"`,
		"resources: [a.yaml]\n-- prod/a.yaml --\na: 1\n---\nb: c: d":      "prod/a.yaml:3: invalid YAML",
		"resources: [a.yaml]\n-- prod/a.yaml --\na: &a\n  b: *a":          "prod/a.yaml:2: exceeds the YAML alias expansion limit",
		"resources: [../b]\n-- b/kustomization.yaml --\nbases: [../prod]": "prod: the kustomization does not build: cycle detected",
	} {
		testenv.InFolderWith(t, "-- prod/kustomization.yaml --\n"+files)
		_ = os.Chmod("prod/plugin.sh", 0o700)
		if _, err := read(t, false); err == nil || !strings.Contains(filepath.ToSlash(err.Error()), want) {
			t.Errorf("%.50q: got %v\nwant %s", files, err, want)
		}
		if _, err := os.Stat("prod/ran"); err == nil {
			t.Error("the plugin ran")
		}
	}
}
