package gitops_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/load"
	"leastwise/internal/snapshot"
	"leastwise/internal/test/testcluster"
	"leastwise/internal/test/testenv"
)

// rbacOf lists the roles and bindings in full, without their places.
func rbacOf(objects *snapshot.Objects, namespace string) []string {
	s := snapshot.New(objects, snapshot.Options{InstallNamespace: namespace})
	var lines []string
	for _, role := range s.Roles {
		for _, rule := range role.Written {
			if !role.Implied {
				lines = append(lines, fmt.Sprint(role.Title(), role.Labels, rule.Rule))
			}
		}
	}
	for _, b := range s.Bindings {
		for _, bound := range b.Subjects {
			if !b.Implied {
				lines = append(lines, fmt.Sprint(b.Title(), b.RoleRef, bound.Subject))
			}
		}
	}
	return lines
}

// TestRealChartsGiveHelmsRBAC renders each HelmRelease of a real repository whose chart is at hand, and
// compares the result with that of the helm program.
func TestRealChartsGiveHelmsRBAC(t *testing.T) {
	top, charts := testenv.GitOps(t, "repository"), testenv.GitOps(t, "charts")
	program := testcluster.ClientProgram(t, "helm")
	input, compared := read(t, load.Options{Paths: []string{top}, Charts: []string{charts}}), map[string]int{}
	values := map[string]any{}
	for _, install := range input.Installs {
		documents, _ := install.Decode(t.Context())
		for _, document := range slices.Concat(documents...) {
			if spec, _ := document.Fields["spec"].(map[string]any); document.Kind == "HelmRelease" {
				values[document.Namespace+"/"+document.Name] = spec["values"]
			}
		}
	}
	for _, install := range input.Installs {
		if install.By == nil || install.Release == nil || len(install.Streams) == 0 || install.Spec["valuesFrom"] != nil || install.Spec["postRenderers"] != nil {
			continue
		}
		written, isInstalled := values[install.By.Namespace+"/"+install.By.Name]
		if !isInstalled {
			continue
		}
		chart, _, _ := strings.Cut(install.Streams[0].Name, ".tgz")
		chart += ".tgz"
		given, _ := json.Marshal(written)
		command := exec.CommandContext(t.Context(), program, "template", install.Release.Name, chart, "--namespace", install.Namespace,
			"--include-crds", "--skip-schema-validation", "--kube-version", snapshot.NewestVersion.String()+".0", "--values", "-")
		command.Stdin = strings.NewReader(string(given))
		output, err := command.Output()
		if err != nil {
			t.Fatalf("%s: %v", command, err)
		}
		theirs, err := load.Parse(load.Stream{Name: "helm", Text: output})
		if err != nil {
			t.Fatal(err)
		}
		ours, _ := load.Parse(install.Streams...)
		got, want := rbacOf(ours, "elsewhere"), rbacOf(theirs, install.Namespace)
		if !slices.Equal(got, want) {
			t.Errorf("%s:\ngot  %q\nwant %q", install.By.Title(), got, want)
		}
		if len(want) > 0 {
			compared[filepath.Base(chart)] += len(want)
		}
	}
	if t.Logf("rules and subjects compared: %v", compared); len(compared) < 10 {
		t.Errorf("only %d charts have RBAC to compare", len(compared))
	}
}
