package launch_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"leastwise/internal/load"
	"leastwise/internal/load/kustomize"
	"leastwise/internal/needs/launch"
	"leastwise/internal/snapshot"
	"leastwise/internal/snapshot/snapfile"
)

func stored(t *testing.T, s *snapshot.Snapshot) string {
	t.Helper()
	var text bytes.Buffer
	if err := snapfile.Write(&text, s, nil); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func checkNothingIsCertain(t *testing.T, what string, l launch.Launch) {
	t.Helper()
	_, flagIsComplete := l.Flag(launch.Flag{Name: "absent"})
	_, argumentsAreComplete := l.Arguments()
	if flagIsComplete || argumentsAreComplete || variable(l, "A") != "unknown" {
		t.Errorf("%s: something is certain in %+v", what, l)
	}
}

func TestTheZeroLaunchKnowsNothing(t *testing.T) {
	var l launch.Launch
	if checkNothingIsCertain(t, "zero", l); l.Namespace().Known || l.Account().Known {
		t.Errorf("got %+v", l)
	}
}

func TestASnapshotKeepsOnlySwitches(t *testing.T) {
	whole := install(t, configMap("name: settings", "B: PLANTED"), deployment(`command: [/manager], envFrom: [{configMapRef: {name: settings}}],
        env: [{name: A, value: PLANTED}], args: [--tenant, PLANTED, --elect, --feature-gates, Fast=true, --debug=false, --token=$(B)]`))
	if l := first(whole); variable(l, "A") != "=PLANTED" || variable(l, "B") != "=PLANTED" {
		t.Fatalf("the values were not kept: %+v", l)
	}
	text := stored(t, whole)
	if strings.Contains(text, "PLANTED") || strings.Contains(text, "partial") {
		t.Errorf("want no value and no mark in %s", text)
	}
	l := first(install(t, text))
	checkNothingIsCertain(t, "snapshot", l)
	for f, want := range map[launch.Flag]string{
		{Name: "tenant"}: "?|...", {Name: "token"}: "...", {Name: "feature-gates"}: "Fast=true|...",
		{Name: "elect", Boolean: true}: "true|...", {Name: "debug", Boolean: true}: "false|...",
	} {
		if got := list(l.Flag(f)); got != want {
			t.Errorf("--%s: got %q, want %q", f.Name, got, want)
		}
	}
	if got := list([]launch.Value{l.Namespace(), l.Account()}, true); got != "shop|runner" {
		t.Errorf("got %s", got)
	}
}

func TestASnapshotsConfigMapIsNotWhole(t *testing.T) {
	text := stored(t, install(t, configMap("name: argocd-cmd-params-cm", "A: a")))
	l := first(install(t, text, deployment(`envFrom: [{configMapRef: {name: argocd-cmd-params-cm}}]`)))
	if got := variable(l, "A"); got != "unknown" {
		t.Errorf("got %s", got)
	}
}

func TestWorkloadsThatDoNotShowTheirLaunch(t *testing.T) {
	const pod = `"spec": {"containers": [{"name": "main", "env": [{"name": "A", "value": "a"}]}]}}`
	for what, files := range map[string][]string{
		"defined in two ways": {deployment(`env: [{name: A, value: a}]`), deployment(``), deployment(``)},
		"marked partial":      {deployment(`partial: true`)},
		"run by an operator":  {`{"apiVersion": "monitoring.coreos.com/v1", "kind": "Prometheus", "metadata": {"name": "p"}, ` + pod},
		"a replica":           {`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p", "ownerReferences": [{"name": "r", "controller": true}]}, ` + pod},
	} {
		checkNothingIsCertain(t, what, first(install(t, files...)))
	}

	bare := `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, ` + pod
	if got := variable(first(install(t, bare, bare)), "A"); got != "=a" {
		t.Errorf("a pod that is defined twice alike: got %s", got)
	}
	live, err := load.DecodeLive([]byte(bare))
	if err != nil {
		t.Fatal(err)
	}
	checkNothingIsCertain(t, "live", first(snapshot.New(live, snapshot.Options{})))
}

func TestOnlyConfigMapsThatSupplyVariablesAreKept(t *testing.T) {
	s := install(t, configMap("name: used", "A: a"), configMap("name: unused", "A: a"), deployment(`envFrom: [{configMapRef: {name: used}}]`))
	if len(s.Settings) != 1 || s.Settings[0].Name != "used" {
		t.Errorf("got %+v", s.Settings)
	}
}

func TestKustomizations(t *testing.T) {
	build := func(resources string) launch.Launch {
		folder := t.TempDir()
		for name, text := range map[string]string{
			"kustomization.yaml": "namespace: built\nresources: [resources.yaml]\nconfigMapGenerator: [{name: settings, literals: [A=a]}]\n",
			"resources.yaml":     resources,
		} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		input, err := load.Read(t.Context(), load.Options{Paths: []string{folder}, Kustomize: kustomize.Render})
		if err != nil {
			t.Fatal(err)
		}
		return first(snapshot.New(input.Objects, snapshot.Options{}))
	}
	manifest := deployment(`envFrom: [{configMapRef: {name: settings}}]`)
	if got := variable(build(manifest), "A"); got != "=a" {
		t.Errorf("a generated ConfigMap: got %s", got)
	}
	checkNothingIsCertain(t, "built from a snapshot", build(stored(t, install(t, manifest))))
}

func TestNeighboursKeepTheirOwnVariables(t *testing.T) {
	var pods []string
	const values = "aabacdefab"
	for i, value := range values {
		pods = append(pods, fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: p%d}, spec: {containers: [{env: [{name: A, value: %c}]}]}}", i, value))
	}
	s := install(t, "["+strings.Join(pods, ",")+"]")
	for i, w := range s.Workloads {
		if got := variable(launch.Of(s, w, w.Pod.Containers[0]), "A"); got != "="+values[i:i+1] {
			t.Errorf("%s: got %s", w.Name, got)
		}
	}
}
