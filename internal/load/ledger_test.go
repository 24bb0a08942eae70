package load_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/load/gitops"
	"leastwise/internal/load/helm"
	"leastwise/internal/load/kustomize"
	"leastwise/internal/snapshot"
	"leastwise/internal/test/seeded"
	"leastwise/internal/test/testenv"
)

// adminBinding is on one line, so that it can stand inside anything.
func adminBinding(user string) string {
	return `{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding", "metadata": {"name": "` + user +
		`"}, "roleRef": {"kind": "ClusterRole", "name": "cluster-admin"}, "subjects": [{"kind": "User", "name": "` + user + `"}]}`
}

// disguises are the ways for a file to hold a binding, or to stand for one. %s is the binding.
var disguises = []string{
	"%s", "[%s]", "WARNING: a: b: c\n---\n%s", "{apiVersion: v1, kind: List, items: [%s]}",
	"{apiVersion: template.openshift.io/v1, kind: Template, metadata: {name: t}, objects: [%s]}",
	"{apiVersion: example.com/v1, kind: Bundle, metadata: {name: b}, spec: {deep: [{objects: [%s]}]}}",
	"{apiVersion: example.com/v1, kind: Bundle, metadata: {name: b}, spec: {text: '%s'}}",
	"- tasks: [{k8s: {definition: %s}}]", "a: b: c\n---\n%s", "{%% if x %%}\n%s",
	"version https://git-lfs.github.com/spec/v1\noid sha256:0\n%.0s", "404: Not Found%.0s", "<html>\n<p>a: b: c</p>%.0s", "../real.yaml%.0s",
	"Error from server (Forbidden): no%.0s", `{"message": "Not Found"}%.0s`, "\x00GITCRYPT\x00%.0s",
}

func readAll(t *testing.T, options load.Options) (*load.Input, error) {
	t.Helper()
	options.Helm, options.Kustomize, options.GitOps = helm.Render, kustomize.Render, gitops.Follow
	return load.Read(t.Context(), options)
}

// randomProject writes folders of every sort, and returns its files with one secret binding in some place.
func randomProject(t *rapid.T) map[string]string {
	files, folders := map[string]string{"LICENSE": "", "own.yaml": account("own")}, []string{"."}
	for i := range rapid.IntRange(0, 4).Draw(t, "folders") {
		folder := filepath.Join(rapid.SampledFrom(folders).Draw(t, "parent"), fmt.Sprint("d", i))
		folders, files[filepath.Join(folder, "a.yaml")] = append(folders, folder), account(fmt.Sprint("a", i))
		switch rapid.IntRange(0, 6).Draw(t, "sort") {
		case 0:
			files[filepath.Join(folder, "Chart.yaml")] = "{apiVersion: v2, name: c, version: 1.0.0}"
			files[filepath.Join(folder, "templates", "a.yaml")] = account(fmt.Sprint("c", i))
			folders = append(folders, filepath.Join(folder, "templates"))
		case 1:
			files[filepath.Join(folder, "kustomization.yaml")] = "resources: [a.yaml]"
		case 2:
			files[filepath.Join(folder, "kustomization.yaml")] = "resources: [a.yaml, secret.yaml]"
		case 3:
			files[fmt.Sprint("flux", i, ".yaml")] = fmt.Sprintf("{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: k%d}, "+
				"spec: {path: %s, targetNamespace: t, sourceRef: {kind: GitRepository, name: flux-system}}}", i, filepath.ToSlash(folder))
		case 4:
			files[fmt.Sprint("argo", i, ".yaml")] = fmt.Sprintf("{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a%d}, "+
				"spec: {source: {repoURL: https://example.com/r, path: %s}}}", i, filepath.ToSlash(folder))
		}
	}
	name := rapid.SampledFrom([]string{"secret.yaml", "secret.YML", "secret.json"}).Draw(t, "name")
	files[filepath.Join(rapid.SampledFrom(folders).Draw(t, "place"), name)] = fmt.Sprintf(rapid.SampledFrom(disguises).Draw(t, "disguise"), adminBinding("eve"))
	return files
}

func TestNoBindingPassesUnread(t *testing.T) {
	top := t.TempDir()
	seeded.Check(t, func(rt *rapid.T) {
		folder, _ := os.MkdirTemp(top, "")
		files := randomProject(rt)
		for name, text := range files {
			_ = os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o755)
			if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644); err != nil {
				rt.Fatal(err)
			}
		}
		input, err := readAll(t, load.Options{Paths: []string{folder}, Repositories: []string{folder, "https://example.com/r=" + folder}})
		if err != nil {
			rt.Fatalf("one file ended the reading: %v", err)
		}
		isRead := slices.ContainsFunc(input.Objects.Bindings, func(b *snapshot.Binding) bool { return b.Name == "eve" })
		if !isRead && !diag.AnyUnreadable(input.Objects.Gaps) {
			rt.Fatalf("the binding is neither read nor a gap: %q\n%v", files, input.Files)
		}
		for name := range files {
			listed := slices.ContainsFunc(input.Files, func(f load.FileStatus) bool { return f.File == filepath.Join(folder, name) && f.Status != "" })
			if !listed && name != "LICENSE" {
				rt.Fatalf("%s is not accounted for in %v", name, input.Files)
			}
		}
	})
}

func TestWhatIsLeftOutOfAKustomization(t *testing.T) {
	role := func(name, labels string) string {
		return rbacV1 + "kind: ClusterRole\nmetadata: {name: " + name + ", labels: {" + labels + "}}\nrules: [{apiGroups: [a], resources: [b], verbs: [get]}]\n"
	}
	for text, isGap := range map[string]bool{
		adminBinding("eve"): true, role("bound", ""): true, role("unbound", ""): false, account("a"): false, "replicas: {{ .N }}": false,
		role("a", `rbac.authorization.k8s.io/aggregate-to-view: "true"`): true, role("a", `rbac.authorization.k8s.io/aggregate-to-admin: "true"`): false,
		"{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: r}}": true,
	} {
		testenv.InFolderWith(t, "-- kustomization.yaml --\nresources: [in.yaml]\n-- sub/out.yaml --\n"+text+"\n-- in.yaml --\n"+
			strings.Replace(adminBinding("a"), "cluster-admin", "bound", 1)+"\n---\n"+strings.Replace(adminBinding("b"), "cluster-admin", "edit", 1))
		for name, c := range map[string]struct {
			load.Options
			isGap bool
		}{
			"-f":                    {load.Options{Paths: []string{"."}}, isGap},
			"-k":                    {load.Options{Kustomizations: []string{"."}}, false},
			"named too":             {load.Options{Paths: []string{".", "sub/out.yaml"}}, false},
			"--exclude":             {load.Options{Paths: []string{"."}, Exclude: []string{"sub"}}, false},
			"accepted":              {load.Options{Paths: []string{"."}, AcceptedGaps: diag.GapAcceptances{{Kind: diag.GapLeftOut, File: "**/out.yaml", Reason: "a sample"}}}, false},
			"another file accepted": {load.Options{Paths: []string{"."}, AcceptedGaps: diag.GapAcceptances{{Kind: diag.GapLeftOut, File: "out.yaml", Reason: "a sample"}}}, isGap},
		} {
			if name == "named too" && strings.Contains(text, "{{") {
				continue
			}
			if input, err := readAll(t, c.Options); err != nil || diag.AnyUnreadable(input.Objects.Gaps) != c.isGap {
				t.Errorf("%s with %s: got %+v, %v", name, text, input, err)
			}
		}
	}
}

func TestOtherKindsAreAGapOnlyIfTheyMayGrant(t *testing.T) {
	for spec, isGap := range map[string]bool{
		"rbacBindings: [{clusterRoleBindings: [{clusterRole: admin}]}]":                  true,
		"additionalRoleBindings: [{clusterRoleName: admin}]":                             true,
		"generate: {data: {roleRef: {kind: ClusterRole, name: admin}}}":                  true,
		"rbac: {rules: [{apiGroups: [a], resources: [b], verbs: [get]}]}":                true,
		"validate: {pattern: {roleRef: {kind: ClusterRole, name: '!a'}}}":                false,
		"parameters: {clusterRole: admin}":                                               true,
		"generate: {kind: RoleBinding, clone: {name: a}}":                                true,
		"manifest: {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, spec: {}}": true,
		"match: {clusterRoles: [admin]}":                                                 false,
		"role: primary, roleRef: {name: an-iam-role}, rules: [{host: a}]":                false,
		"policy: {rules: [{level: None, resources: [], verbs: [watch]}]}":                false,
		"createClusterRole: true, resources: {limits: {memory: 1Gi}}":                    false,
	} {
		if gaps := parse(t, "{apiVersion: example.com/v1, kind: Team, metadata: {name: a}, spec: {"+spec+"}}").Gaps; diag.AnyUnreadable(gaps) != isGap {
			t.Errorf("%s: got %v", spec, gaps)
		}
	}
}

func TestAWholeProjectIsQuietAboutWhatCannotGrant(t *testing.T) {
	testenv.InFolderWith(t, "-- go.mod --\n-- own.yaml --\n"+account("own")+`
-- docs/broken.yaml --
kind: SparkApplication
a: b: c
-- docs/README.md.tpl --
roleRef: a
-- www/404.json --
{"message": "Not Found"}
-- samples/kustomization.yaml --
resources: [a.yaml, b.yaml]
-- samples/a.yaml --
`+account("twice")+`-- samples/b.yaml --
`+account("twice")+`-- optional/kustomization.yaml --
resources: [../own.yaml]
`)
	if input, err := readAll(t, load.Options{Paths: []string{"."}}); err != nil || len(input.Objects.Gaps) > 0 {
		t.Fatalf("got %+v, %v", input, err)
	}
	if err := os.WriteFile("samples/b.yaml", []byte(account("twice")+"---\n"+adminBinding("eve")), 0o644); err != nil {
		t.Fatal(err)
	}
	if input, err := readAll(t, load.Options{Paths: []string{"."}}); err != nil || !diag.AnyUnreadable(input.Objects.Gaps) {
		t.Errorf("with a binding in the kustomization that fails: got %+v, %v", input, err)
	}
}

func TestAProjectsFileThatCannotBeSeenWholeIsAGap(t *testing.T) {
	for name, text := range map[string]string{"a.yaml.gz": "\x1f\x8b\x08", "a.json": `{"kind": "Application", "spec": {`} {
		testenv.InFolderWith(t, "-- go.mod --\n-- own.yaml --\n"+account("own")+"-- "+name+" --\n"+text)
		if input, err := readAll(t, load.Options{Paths: []string{"."}}); err != nil || !diag.AnyUnreadable(input.Objects.Gaps) {
			t.Errorf("%s: got %+v, %v", name, input, err)
		}
	}
}
