package gitops_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/load/gitops"
	"leastwise/internal/load/helm"
	"leastwise/internal/load/kustomize"
	"leastwise/internal/snapshot"
	"leastwise/internal/test/testenv"
)

// repository has a binding in app, and a chart whose values choose a binding's role and subject.
const repository = `
-- .git/config --
[remote "origin"]
	url = git@git.example.com:team/fleet.git
[submodule "theme"]
	url = https://git.example.com/team/theme
-- app/kustomization.yaml --
resources: [rbac.yaml]
-- app/rbac.yaml --
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: devs, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: Group, name: devs}]
-- chart/Chart.yaml --
{apiVersion: v2, name: agent, version: 1.2.0}
-- chart/values.yaml --
{role: view, who: {group: agents}}
-- chart/values-admin.yaml --
{role: admin, who: {group: admins}}
-- chart/templates/rbac.yaml --
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: {{ .Release.Name }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ required "a role is required" .Values.role }}}
subjects: [{kind: Group, name: {{ .Values.who.group | quote }}}]
`

const (
	thisURL    = "https://git.example.com/team/fleet"
	thisSource = "sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}"
	localChart = "chart: {spec: {chart: ./chart, " + thisSource + "}}"
)

func object(apiVersion, kind, name, body string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: ops}, %s}\n", apiVersion, kind, name, body)
}

func kustomization(name, spec string) string {
	return object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, "spec: {"+spec+"}")
}

func helmRelease(name, spec string) string {
	return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, "spec: {"+spec+"}")
}

func source(kind, name, spec string) string {
	return object("source.toolkit.fluxcd.io/v1", kind, name, "spec: {"+spec+"}")
}

func application(name, spec string) string {
	return object("argoproj.io/v1alpha1", "Application", name, "spec: {destination: {name: in-cluster, namespace: web}, "+spec+"}")
}

func binding(name, role, group string) string {
	return fmt.Sprintf("---\napiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nmetadata:\n  name: %s\n"+
		"roleRef:\n  kind: ClusterRole\n  name: %s\nsubjects:\n- kind: Group\n  name: %s\n", name, role, group)
}

// outcome is the bindings that a read finds, and its gaps that are not accepted.
type outcome struct {
	*load.Input
	bindings string
	gaps     []diag.Gap
}

func read(t *testing.T, options load.Options) outcome {
	t.Helper()
	options.Helm, options.Kustomize, options.GitOps, options.KeepStreams = helm.Render, kustomize.Render, gitops.Follow, true
	if options.Paths == nil {
		options.Paths = []string{"cluster"}
	}
	input, err := load.Read(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	s := snapshot.New(input.Objects, snapshot.Options{})
	var bindings []string
	for _, b := range s.Bindings {
		if !b.Implied {
			bindings = append(bindings, fmt.Sprintf("%s:%s>%s", b.Ref(), b.Subjects[0].Subject.Name, b.RoleRef.Name))
		}
	}
	return outcome{input, strings.Join(bindings, " "), slices.DeleteFunc(s.Gaps, func(gap diag.Gap) bool { return !gap.Unreadable })}
}

// expect takes each gap as "KIND: part of its message".
func (o outcome) expect(t *testing.T, bindings string, gaps ...string) {
	t.Helper()
	if o.bindings != bindings {
		t.Errorf("got the bindings %q, want %q", o.bindings, bindings)
	}
	matches := slices.EqualFunc(o.gaps, gaps, func(gap diag.Gap, want string) bool {
		kind, message, _ := strings.Cut(want, ": ")
		return string(gap.Kind) == kind && gap.File != "" && strings.Contains(filepath.ToSlash(gap.Message+fmt.Sprint(gap.Details)), message)
	})
	if !matches {
		t.Errorf("want the gaps %q", gaps)
		for _, gap := range o.gaps {
			t.Errorf("got %s: %s (%s)", gap.Kind, gap.Message, gap.Position)
		}
	}
}

// sample is the objects of cluster/main.yaml, which more files may follow, and what they install.
type sample struct {
	objects, bindings string
	gaps              []string
}

func gaps(texts ...string) []string { return texts }

func trySamples(t *testing.T, samples map[string]sample) {
	t.Helper()
	for name, s := range samples {
		t.Run(name, func(t *testing.T) {
			testenv.InFolderWith(t, repository+"-- cluster/main.yaml --\n"+s.objects)
			read(t, load.Options{}).expect(t, s.bindings, s.gaps...)
		})
	}
}
