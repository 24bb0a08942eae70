package gitops_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/registry"
	helmregistry "helm.sh/helm/v4/pkg/registry"

	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/test/testenv"
)

// versions are those of the chart on each server. Each binds a role that is named after it.
var versions = []string{"1.0.0", "1.4.0", "2.0.0", "2.1.0-rc.1"}

func packed(version string) []byte {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	for _, file := range [][2]string{{"Chart.yaml", "{apiVersion: v2, name: db, version: " + version + "}"}, {"templates/b.yaml", binding("db", "v"+version, "db")}} {
		_ = files.WriteHeader(&tar.Header{Name: "db/" + file[0], Size: int64(len(file[1])), Mode: 0o644})
		_, _ = files.Write([]byte(file[1]))
	}
	_, _ = files.Close(), zipped.Close()
	return archive.Bytes()
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// withOwnHome gives the test its own cache and its own files of credentials.
func withOwnHome(t *testing.T) {
	t.Helper()
	testenv.InFolderWith(t, repository)
	home := t.TempDir()
	for _, variable := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData", "DOCKER_CONFIG"} {
		t.Setenv(variable, home)
	}
	t.Setenv("HELM_REPOSITORY_CONFIG", filepath.Join(home, "repositories.yaml"))
	t.Setenv("HELM_REGISTRY_CONFIG", filepath.Join(home, "registry.json"))
}

// serve asks for a password, and counts the requests.
func serve(t *testing.T, handler http.Handler) (url string, requests *atomic.Int32) {
	t.Helper()
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if user, password, _ := r.BasicAuth(); user != "me" || password != "pw" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func fromRepository(name, url, version string) string {
	return helmRelease(name, "chart: {spec: {chart: db, version: '"+version+"', sourceRef: {kind: HelmRepository, name: "+name+"}}}") + source("HelmRepository", name, "url: '"+url+"'")
}

func download(t *testing.T, objects string) outcome {
	t.Helper()
	write(t, "cluster/main.yaml", objects)
	return read(t, load.Options{AllowRemote: true})
}

// tryRepository requires the same of a Helm repository and of a registry.
func tryRepository(t *testing.T, url string, requests *atomic.Int32, logIn func()) {
	t.Helper()
	write(t, "cluster/main.yaml", fromRepository("r", url, "1.0.0"))
	before := requests.Load()
	read(t, load.Options{}).expect(t, "", "missing-chart: no copy of 1 chart: db 1.0.0")
	if requests.Load() != before {
		t.Error("a request was sent without --allow-remote")
	}
	download(t, fromRepository("r", url, "1.0.0")).expect(t, "", "missing-chart: could not be downloaded")
	logIn()
	for version, want := range map[string]string{"1.0.0": "1.0.0", "1.x": "1.4.0", "": "2.0.0", ">=2.0.0-0": "2.1.0-rc.1"} {
		download(t, fromRepository("r", url, version)).expect(t, "ops/db:db>v"+want)
	}
	download(t, fromRepository("r", url, "3.0.0")).expect(t, "", `missing-chart: no version matches "3.0.0"`)
	before = requests.Load()
	cached := download(t, fromRepository("r", url, "1.4.0"))
	cached.expect(t, "ops/db:db>v1.4.0")
	if file := cached.Objects.Bindings[0].Position.File; requests.Load() != before || file != url+"/db-1.4.0/templates/b.yaml" {
		t.Errorf("a chart in the cache took %d requests, and is shown as %s", requests.Load()-before, file)
	}

	write(t, "chart/Chart.yaml", "{apiVersion: v2, name: agent, version: 1.0.0, dependencies: [{name: db, version: 1.x, repository: '"+url+"'}]}")
	download(t, helmRelease("r", localChart)).expect(t, "ops/db:db>v1.4.0 ops/r:agents>view")
	read(t, load.Options{}).expect(t, "ops/r:agents>view", "missing-dependency: db")
}

func TestAHelmRepository(t *testing.T) {
	withOwnHome(t)
	folder, index := t.TempDir(), "apiVersion: v1\nentries:\n  db:\n"
	for _, version := range versions {
		write(t, filepath.Join(folder, "charts", "db-"+version+".tgz"), string(packed(version)))
		index += fmt.Sprintf("  - name: db\n    urls:\n    - db-%s.tgz\n    version: %[1]s\n", version)
	}
	write(t, filepath.Join(folder, "charts", "index.yaml"), index+"  other:\n  - version: 9.0.0\n    urls: [other.tgz]\n")
	url, requests := serve(t, http.FileServer(http.Dir(folder)))
	tryRepository(t, url+"/charts", requests, func() {
		write(t, os.Getenv("HELM_REPOSITORY_CONFIG"), "repositories: [{name: r, url: '"+url+"/charts/', username: me, password: pw}]")
	})
}

func TestARegistry(t *testing.T) {
	withOwnHome(t)
	url, requests := serve(t, registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	host := strings.TrimPrefix(url, "http://")
	client, err := helmregistry.NewClient(helmregistry.ClientOptPlainHTTP(), helmregistry.ClientOptBasicAuth("me", "pw"))
	if err != nil {
		t.Fatal(err)
	}
	digests := map[string]string{}
	for _, version := range versions {
		pushed, err := client.Push(packed(version), host+"/charts/db:"+version)
		if err != nil {
			t.Fatal(err)
		}
		digests[version] = pushed.Manifest.Digest
	}
	tryRepository(t, "oci://"+host+"/charts", requests, func() {
		write(t, os.Getenv("HELM_REGISTRY_CONFIG"), fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte("me:pw"))))
	})
	artifact := func(ref string) string {
		return source("OCIRepository", "o", "url: 'oci://"+host+"/charts/db', ref: {"+ref+"}")
	}
	for ref, want := range map[string]string{"tag: 2.0.0": "2.0.0", "semver: '<2'": "1.4.0", "tag: 2.0.0, digest: '" + digests["1.0.0"] + "'": "1.0.0"} {
		download(t, helmRelease("r", "chartRef: {kind: OCIRepository, name: o}")+artifact(ref)).expect(t, "ops/db:db>v"+want)
	}
	download(t, application("a", "source: {repoURL: '"+host+"/charts', chart: db, targetRevision: 1.*}")).expect(t, "web/db:db>v1.4.0")
	download(t, kustomization("k", "path: db/templates, sourceRef: {kind: OCIRepository, name: o}")+artifact("tag: 1.0.0")).expect(t, "default/db:db>v1.0.0")
}

func TestAServerThatStallsIsAskedOnce(t *testing.T) {
	withOwnHome(t)
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		<-r.Context().Done()
	}))
	defer server.Close()
	objects, want := helmRelease("local", localChart), []string(nil)
	for i := range 9 {
		objects, want = objects+fromRepository(fmt.Sprint("r", i), fmt.Sprint(server.URL, "/", i), "1.0.0"), append(want, "missing-chart: did not answer within 2s")
	}
	write(t, "cluster/main.yaml", objects)
	read(t, load.Options{AllowRemote: true, RenderTimeout: 2 * time.Second}).expect(t, "ops/local:agents>view", want...)
	if got := requests.Load(); got > 4 {
		t.Errorf("got %d requests, want only those that start together", got)
	}
}

func TestLocalCopiesOfCharts(t *testing.T) {
	withOwnHome(t)
	for _, version := range versions[:2] {
		write(t, "copies/db-"+version+".tgz", string(packed(version)))
	}
	options := load.Options{Paths: []string{"."}, Charts: []string{"copies", "chart"}, Exclude: []string{"app"}}
	for version, want := range map[string]string{"1.0.0": "1.0.0", "v1.0.0": "1.0.0", "^1": "1.4.0"} {
		write(t, "cluster/main.yaml", fromRepository("r", "https://example.com", version))
		read(t, options).expect(t, "ops/db:db>v"+want)
	}
	write(t, "cluster/main.yaml", fromRepository("r", "https://example.com", "2.0.0")+application("a", "source: {repoURL: 'https://example.com', chart: agent, targetRevision: 1.2.0}"))
	read(t, options).expect(t, "web/a:agents>view", "missing-chart: --charts has 1.0.0, 1.4.0")

	// An acceptance covers its own chart, and not one that is added later.
	options.AcceptedGaps = diag.GapAcceptances{{Kind: diag.GapMissingChart, Message: "db 2.0.0", Reason: "reviewed"}}
	read(t, options).expect(t, "web/a:agents>view")
	write(t, "cluster/more.yaml", fromRepository("s", "https://example.com", "3.0.0"))
	read(t, options).expect(t, "web/a:agents>view", "missing-chart: 1 chart: db 3.0.0")
}

func TestGitRepositories(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		testenv.Missing(t, "it needs git")
	}
	withOwnHome(t)
	other := t.TempDir()
	git := func(arguments ...string) string {
		output, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", other, "-c", "user.name=a", "-c", "user.email=a@example.com"}, arguments...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %s", arguments, output)
		}
		return strings.TrimSpace(string(output))
	}
	git("init", "--initial-branch=trunk")
	commits := map[string]string{}
	for _, version := range []string{"v1.0.0", "v1.1.0", "v2.0.0"} {
		write(t, filepath.Join(other, "deploy", "b.yaml"), binding("b", version, "b"))
		git("add", ".")
		git("commit", "-m", version)
		git("tag", "-am", version, version)
		commits[version] = git("rev-parse", "HEAD")
	}
	url := "file://" + filepath.ToSlash(other)
	objects := func(url, ref string) string {
		return kustomization("k", "path: deploy, sourceRef: {kind: GitRepository, name: g}") + source("GitRepository", "g", "url: '"+url+"', ref: {"+ref+"}")
	}
	for ref, want := range map[string]string{"": "v2.0.0", "branch: trunk": "v2.0.0", "tag: v1.0.0": "v1.0.0", "semver: 1.x": "v1.1.0", "commit: '" + commits["v1.1.0"] + "'": "v1.1.0"} {
		got := download(t, objects(url, ref))
		got.expect(t, "default/b:b>"+want)
		if b := got.Objects.Bindings[0]; b.Position.File != url+"//deploy/b.yaml" || !b.Shaped {
			t.Errorf("the binding is shown at %s", b.Position)
		}
	}
	download(t, objects(url, "branch: gone")).expect(t, "", `missing-source: no revision "gone"`)
	download(t, objects("ext::sh -c touch% ran", "")).expect(t, "", "missing-source: not allowed")

	write(t, "cluster/main.yaml", objects("https://example.com/other.git", ""))
	read(t, load.Options{Repositories: []string{"git@example.com:other=" + other}}).expect(t, "default/b:b>v2.0.0")

	// Another revision of this repository comes from the checkout, with no download.
	git("remote", "add", "origin", thisURL)
	write(t, filepath.Join(other, "cluster", "main.yaml"), objects(thisURL, "tag: v1.0.0"))
	read(t, load.Options{Paths: []string{filepath.Join(other, "cluster")}}).expect(t, "default/b:b>v1.0.0")
}
