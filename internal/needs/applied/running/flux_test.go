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
	"strings"
	"testing"
	"testing/fstest"

	"leastwise/internal/rbac"
	"leastwise/internal/test/testenv"
)

// flux is a lab with kustomize-controller. The test stands in for source-controller.
type flux struct{ *lab }

func startFlux(t *testing.T) *flux {
	const controller = "kustomize-controller"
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

// publish makes the manifests the artifact of the source.
func (f *flux) publish(t *testing.T, revision string, manifests []byte) {
	archive := archiveOf(t, manifests)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive) }))
	t.Cleanup(server.Close)
	status := fmt.Sprintf(`{"status": {"observedGeneration": 1, "artifact": {"url": %q, "path": "a.tgz", "revision": %q, "digest": "sha256:%x", "lastUpdateTime": "2026-01-01T00:00:00Z"},
		"conditions": [{"type": "Ready", "status": "True", "reason": "Succeeded", "message": "", "observedGeneration": 1, "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`,
		server.URL+"/a.tgz", revision, sha256.Sum256(archive))
	must(t, f.run(t, f.AdminKubeconfig, steps{{f.kubectl, "patch", "-n", "flux-system", "gitrepository/flux-system", "--subresource=status", "--type=merge", "-p", status}}))
}

func archiveOf(t *testing.T, manifests []byte) []byte {
	files := fstest.MapFS{"flux/app/app.yaml": {Data: manifests, Mode: 0o644}}
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	writer := tar.NewWriter(compressed)
	must(t, writer.AddFS(files))
	must(t, writer.Close())
	must(t, compressed.Close())
	return archive.Bytes()
}

// awaitStatus waits until the Kustomization's status has the text.
func (f *flux) awaitStatus(t *testing.T, text string) {
	t.Helper()
	f.Eventually(t, func() error {
		status, err := f.output(t, f.AdminKubeconfig, []string{f.kubectl, "get", "-n", "tenant", "kustomization/app", "-o", "jsonpath={.status}"})
		if err != nil || !strings.Contains(status, text) {
			return fmt.Errorf("no %q in %s: %w", text, status, err)
		}
		return nil
	})
}

// TestKustomizeController needs that controller among LEASTWISE_OPERATORS. The account first gets a role that
// lacks one permission, and then exactly the needs that have no condition.
func TestKustomizeController(t *testing.T) {
	const (
		object  = "testdata/flux/sync.yaml"
		cluster = `---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: installer, namespace: tenant}}
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: flux-system, namespace: flux-system}, spec: {}}
`
	)
	f := startFlux(t)
	account, input := rbac.ServiceAccount("tenant", "installer"), []string{"-f", object, "--repository", "testdata"}
	certain, _ := needsOf(t, input...)
	bind := rbac.Permission{Verb: "bind", Group: rbac.APIGroup, Resource: "roles", Scope: rbac.InNamespace("shop"), Name: "web"}
	lacking := rolesFor(t, account, certain.Difference(rbac.NewSet(bind)).Slice())
	leastwise(t, 1, append([]string{"check", "-f", writeFile(t, "roles.yaml", lacking)}, input...)...)
	manifests, err := os.ReadFile("testdata/flux/app/app.yaml")
	must(t, err)

	f.Apply(t, lacking+cluster)
	f.awaitRBAC(t)
	f.publish(t, "one", manifests)
	must(t, f.run(t, f.AdminKubeconfig, steps{{f.kubectl, "apply", "-f", object}}))
	f.awaitStatus(t, "RoleBinding/shop/web not found")

	f.Apply(t, rolesFor(t, account, certain.Slice()))
	f.awaitStatus(t, `"lastAppliedRevision":"one"`)
	// The upgrade adds one ConfigMap, and prunes the other.
	f.publish(t, "two", bytes.ReplaceAll(manifests, []byte("settings-a"), []byte("settings-b")))
	f.awaitStatus(t, `"lastAppliedRevision":"two"`)
	must(t, f.run(t, f.AdminKubeconfig, steps{{f.kubectl, "delete", "--timeout=2m", "-f", object}}))
	left, err := f.output(t, f.AdminKubeconfig, []string{f.kubectl, "get", "-A", "deployments,configmaps,clusterroles", "-l", "kustomize.toolkit.fluxcd.io/name", "-o", "name"})
	if err != nil || left != "" {
		t.Errorf("the removal left %s: %v", left, err)
	}
}
