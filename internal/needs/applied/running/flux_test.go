package running

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"leastwise/internal/rbac"
	"leastwise/internal/test/testenv"
)

// flux is a lab with one of Flux's controllers. The test stands in for source-controller.
type flux struct{ *lab }

func startFlux(t *testing.T, controller string) *flux {
	binary, definitions := testenv.Operator(t, controller), testenv.Corpus(t, "installs", "flux.yaml")
	f := &flux{startLab(t)}
	for _, o := range readObjects(t, definitions, "") {
		if o.GetKind() == "CustomResourceDefinition" {
			text, err := o.MarshalJSON()
			must(t, err)
			f.Apply(t, string(text))
		}
	}
	must(t, f.run(t, f.AdminKubeconfig, steps{{f.kubectl, "wait", "--for=condition=Established", "crd", "--all"}}))
	var log bytes.Buffer
	command := exec.CommandContext(t.Context(), binary, "--metrics-addr=0", "--health-addr=0", "--max-retry-delay=2s")
	command.Env, command.Stderr = []string{"KUBECONFIG=" + f.AdminKubeconfig, "RUNTIME_NAMESPACE=default", "HOME=" + f.home}, &log
	must(t, command.Start())
	t.Cleanup(func() {
		if _ = command.Wait(); t.Failed() {
			t.Logf("the output of %s ends with:\n%s", controller, log.Bytes()[max(0, log.Len()-4000):])
		}
	})
	return f
}

// publish makes an archive the artifact of a source in flux-system, once that source exists.
func (f *flux) publish(t *testing.T, source, revision string, archive []byte) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive) }))
	t.Cleanup(server.Close)
	status := fmt.Sprintf(`{"status": {"observedGeneration": 1, "artifact": {"url": %q, "path": "a.tgz", "revision": %q, "digest": "sha256:%x", "lastUpdateTime": "2026-01-01T00:00:00Z"},
		"conditions": [{"type": "Ready", "status": "True", "reason": "Succeeded", "message": "", "observedGeneration": 1, "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`,
		server.URL+"/a.tgz", revision, sha256.Sum256(archive))
	f.Eventually(t, func() error {
		return f.run(t, f.AdminKubeconfig, steps{{f.kubectl, "patch", "-n", "flux-system", source, "--subresource=status", "--type=merge", "-p", status}})
	})
}

func archiveOf(t *testing.T, folder string, edit func(fstest.MapFS), prefix string) []byte {
	files := fstest.MapFS{}
	must(t, filepath.WalkDir(folder, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		files[prefix+filepath.ToSlash(strings.TrimPrefix(path, folder+string(filepath.Separator)))] = &fstest.MapFile{Data: data, Mode: 0o644}
		return err
	}))
	edit(files)
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	writer := tar.NewWriter(compressed)
	must(t, writer.AddFS(files))
	must(t, writer.Close())
	must(t, compressed.Close())
	return archive.Bytes()
}

// awaitStatus waits until the status of the object "app" has all the texts.
func (f *flux) awaitStatus(t *testing.T, kind string, texts ...string) {
	t.Helper()
	f.Eventually(t, func() error {
		status, err := f.output(t, f.AdminKubeconfig, []string{f.kubectl, "get", "-n", "tenant", kind, "app", "-o", "jsonpath={.status}"})
		for _, text := range texts {
			if err != nil || !strings.Contains(status, text) {
				return fmt.Errorf("no %q in %s: %w", text, status, err)
			}
		}
		return nil
	})
}

// TestFluxControllers needs the controllers among LEASTWISE_OPERATORS. The account first gets a role that
// lacks one permission, and then the whole role.
func TestFluxControllers(t *testing.T) {
	const cluster = `---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: installer, namespace: tenant}}
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: flux-system, namespace: flux-system}, spec: {}}
`
	replace := func(name, old, replacement string) func(fstest.MapFS) {
		return func(files fstest.MapFS) {
			files[name].Data = bytes.ReplaceAll(files[name].Data, []byte(old), []byte(replacement))
		}
	}
	for _, test := range []struct {
		controller, kind, folder, prefix, source string
		upgrade                                  func(fstest.MapFS)
		revisions, done                          [2]string
		lacks                                    rbac.Permission
		refusal                                  string
	}{
		{
			controller: "kustomize-controller", kind: "Kustomization", folder: "testdata/flux/app", prefix: "flux/app/", source: "GitRepository/flux-system",
			upgrade: replace("flux/app/app.yaml", "settings-a", "settings-b"), revisions: [2]string{"one", "two"},
			done:  [2]string{`"lastAppliedRevision":"one"`, `"lastAppliedRevision":"two"`},
			lacks: rbac.Permission{Verb: "bind", Group: rbac.APIGroup, Resource: "roles", Scope: rbac.InNamespace("shop"), Name: "web"}, refusal: "RoleBinding/shop/web not found",
		},
		{
			controller: "helm-controller", kind: "HelmRelease", folder: "testdata/chart", prefix: "blog/", source: "HelmChart/tenant-app",
			upgrade: replace("blog/Chart.yaml", "1.0.0", "1.0.1"), revisions: [2]string{"1.0.0", "1.0.1"},
			done:  [2]string{"Helm install succeeded", "Helm upgrade succeeded"},
			lacks: rbac.Permission{Verb: "list", Resource: "secrets", Scope: rbac.InNamespace("tenant")}, refusal: "secrets is forbidden",
		},
	} {
		t.Run(test.controller, func(t *testing.T) {
			f := startFlux(t, test.controller)
			object := filepath.Join("testdata", "flux", "for-"+test.controller+".yaml")
			account, input := rbac.ServiceAccount("tenant", "installer"), []string{"-f", object, "--repository", "testdata"}
			certain, conditional := needsOf(t, input...)
			// The chart's lookup is the only condition that holds here.
			certain = certain.Union(conditional.Filter(func(p rbac.Permission) bool { return p.Resource == "resourcequotas" }))
			lacking := rolesFor(t, account, certain.Difference(rbac.NewSet(test.lacks)).Slice())
			leastwise(t, 1, append([]string{"check", "-f", writeFile(t, "roles.yaml", lacking)}, input...)...)
			f.Apply(t, lacking+cluster)
			f.awaitRBAC(t)
			must(t, f.run(t, f.AdminKubeconfig, steps{{f.kubectl, "apply", "-f", object}}))
			f.publish(t, test.source, test.revisions[0], archiveOf(t, test.folder, func(fstest.MapFS) {}, test.prefix))
			f.awaitStatus(t, test.kind, test.refusal)

			f.Apply(t, rolesFor(t, account, certain.Slice()))
			f.awaitStatus(t, test.kind, test.done[0])
			f.publish(t, test.source, test.revisions[1], archiveOf(t, test.folder, test.upgrade, test.prefix))
			f.awaitStatus(t, test.kind, test.done[1])
			must(t, f.run(t, f.AdminKubeconfig, steps{{f.kubectl, "delete", "--timeout=2m", "-n", "tenant", test.kind, "app"}}))
			if left, err := f.output(t, f.AdminKubeconfig, []string{f.kubectl, "get", "-A", "deployments", "-o", "name"}); err != nil || left != "" {
				t.Errorf("the removal left %s: %v", left, err)
			}
		})
	}
}
