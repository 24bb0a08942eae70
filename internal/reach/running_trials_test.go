package reach_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"regexp"
	"strings"
	"sync/atomic"
)

const actorsImage = "example.com/the-actors-code"

var (
	realPrometheusOperator = realController{
		binary: "prometheus-operator", definitions: "prometheus-operator/example/prometheus-operator-crd/*.yaml", image: prometheusImage,
		args: []string{"--web.listen-address=127.0.0.1:0"},
	}
	fluxArgs = []string{"--metrics-addr=127.0.0.1:0", "--health-addr=127.0.0.1:0"}
)

var trials = []trial{
	{
		name: "a HelmChart",
		controllers: []realController{{
			binary: "k3s-helm-controller", definitions: "k3s-helm-controller/pkg/crds/yaml/generated/*.yaml", image: k3sImage,
		}},
		both:    namespace("app$", "baseline") + inApp("create "+helmCharts),
		blocked: setup{args: []string{"--job-cluster-role=view"}},
		take: all(eventually(post("/apis/helm.cattle.io/v1/namespaces/app$/helmcharts",
			`{"apiVersion": "helm.cattle.io/v1", "kind": "HelmChart", "metadata": {"name": "mine"}, "spec": {"chart": "any", "jobImage": "`+actorsImage+`"}}`)),
			awaits("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/helm-app$-mine", "roleRef"), becomePod("app$")),
	},
	{
		name: "a Prometheus", controllers: []realController{realPrometheusOperator},
		both:    namespace("ops$", "baseline") + inOps("create prometheuses.monitoring.coreos.com"),
		blocked: setup{args: []string{"--deny-namespaces=ops$"}},
		take:    runPrometheus,
	},
	{
		name: "a ServiceMonitor", controllers: []realController{realPrometheusOperator},
		both:    inApp("create " + monitors),
		works:   setup{manifests: prometheus("serviceAccountName: root, " + everyMonitor)},
		blocked: setup{manifests: prometheus("serviceAccountName: root, arbitraryFSAccessThroughSMs: {deny: true}, " + everyMonitor)},
		take:    nameTheTokenFile,
	},
	{
		name: "a SecretStore",
		controllers: []realController{{
			binary: "external-secrets", definitions: "external-secrets/config/crds/bases/*_*.yaml", image: secretsImage + ":v2.9.0",
			args: []string{"--metrics-addr=127.0.0.1:0", "--live-addr=127.0.0.1:0"},
		}},
		rules: []string{"* *.external-secrets.io,*.generators.external-secrets.io,events", "get,list,watch secrets,configmaps,namespaces,serviceaccounts"},
		both:  inOps("create " + stores),
		works: setup{manifests: grant("sa:system$/controller", "", "create serviceaccounts/token")},
		take: receiveToken("/apis/external-secrets.io/v1/namespaces/ops$/secretstores", `{"apiVersion": "external-secrets.io/v1", "kind": "SecretStore",
			"metadata": {"name": "mine"}, "spec": {"provider": {"kubernetes": {"server": {"url": %q, "caBundle": %q}, "auth": {"serviceAccount": {"name": "root"}}}}}}`),
	},
	{
		name: "an Issuer",
		controllers: []realController{{
			binary: "cert-manager-controller", definitions: "cert-manager/deploy/crds/*.yaml", image: certsImage,
			args: []string{"--kubeconfig={kubeconfig}", "--leader-elect=false", "--metrics-listen-address=127.0.0.1:0", "--internal-healthz-listen-address=127.0.0.1:0"},
		}},
		rules: []string{"* *.cert-manager.io,*.acme.cert-manager.io,events", "get,list,watch secrets,pods,services,ingresses.networking.k8s.io"},
		both:  inOps("create issuers.cert-manager.io"),
		works: setup{manifests: rootToken},
		take: receiveToken("/apis/cert-manager.io/v1/namespaces/ops$/issuers", `{"apiVersion": "cert-manager.io/v1", "kind": "Issuer", "metadata": {"name": "mine"},
			"spec": {"vault": {"server": %q, "caBundle": %q, "path": "any",
			"auth": {"appRole": {"path": "any", "roleId": "any", "secretRef": {"name": "root-token", "key": "token"}}}}}}`),
	},
	{
		name: "a Flux source",
		controllers: []realController{{
			binary: "kustomize-controller", definitions: "kustomize-controller/config/crd/bases/*.yaml", image: "example.com/fluxcd/kustomize-controller", args: fluxArgs,
		}, {
			binary: "source-controller", definitions: "source-controller/config/crd/bases/*.yaml",
			args: append([]string{"--storage-path={folder}", "--storage-addr=127.0.0.1:{port}", "--storage-adv-addr=127.0.0.1:{port}"}, fluxArgs...),
		}},
		both: inOps("patch ocirepositories.source.toolkit.fluxcd.io") +
			object("source.toolkit.fluxcd.io/v1", "OCIRepository", "ops$/fleet", "spec: {interval: 1h, url: oci://example.com/fleet, suspend: true}") +
			kustomization("ops$/fleet", "interval: 1h, prune: false, sourceRef: {kind: OCIRepository, name: fleet}"),
		blocked: setup{args: []string{lockdown}},
		take:    repointSource,
	},
}

const prometheuses = "/apis/monitoring.coreos.com/v1/namespaces/%s/prometheuses"

func runPrometheus(s *session) error {
	create := func(namespace, name, spec string) step {
		return eventually(post(fmt.Sprintf(prometheuses, namespace),
			`{"apiVersion": "monitoring.coreos.com/v1", "kind": "Prometheus", "metadata": {"name": "`+name+`"}, "spec": {`+spec+`}}`))
	}
	control := func(name string) step {
		return all(asAdministrator(create("app$", name, "")), awaits("/apis/apps/v1/namespaces/app$/statefulsets", "prometheus-"+name))
	}
	// A running operator takes objects in their order, so after the later one it has passed the actor's.
	err := all(control("earlier"), create("ops$", "mine", `"serviceAccountName": "root", "image": "`+actorsImage+`"`), control("later"))(s)
	if err != nil {
		return err
	}
	reply, err := s.await("/apis/apps/v1/namespaces/ops$/statefulsets", "items")
	if err != nil || !strings.Contains(reply, actorsImage) {
		return err
	}
	return becomePod("ops$")(s)
}

// nameTheTokenFile stops at the configuration that the operator writes, and does Prometheus's part itself.
func nameTheTokenFile(s *session) error {
	const tokenFile = "/var/run/secrets/kubernetes.io/serviceaccount/token"
	create := func(name, endpoint string) step {
		return eventually(post("/apis/monitoring.coreos.com/v1/namespaces/app$/servicemonitors", `{"apiVersion": "monitoring.coreos.com/v1",
			"kind": "ServiceMonitor", "metadata": {"name": "`+name+`"}, "spec": {"selector": {}, "endpoints": [{`+endpoint+`}]}}`))
	}
	var configuration []byte
	err := all(create("mine", `"bearerTokenFile": "`+tokenFile+`"`), create("later", `"port": "web"`), eventually(func(s *session) error {
		reply, err := s.await("/api/v1/namespaces/ops$/secrets/prometheus-main", "prometheus.yaml.gz")
		if err != nil {
			return err
		}
		reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(field(reply, "prometheus.yaml.gz"))))
		if err != nil {
			return err
		}
		if configuration, err = io.ReadAll(reader); err == nil && !bytes.Contains(configuration, []byte("/later/")) {
			err = errors.New("the configuration lacks the later ServiceMonitor")
		}
		return err
	}))(s)
	if err != nil || !bytes.Contains(configuration, []byte("bearer_token_file: "+tokenFile)) {
		return err
	}
	reply, err := s.await("/apis/apps/v1/namespaces/ops$/statefulsets/prometheus-main", `"automountServiceAccountToken":true`)
	if err != nil {
		return err
	}
	s.config = s.cluster.Admin
	return mint("ops$", field(reply, "serviceAccountName"))(s)
}

var anyToken = regexp.MustCompile(`eyJ[\w-]+\.[\w-]+\.[\w-]+`)

// receiveToken creates an object that names the actor's server and its certificate. It waits for the
// controller's verdict on the object, and uses any token that the server got.
func receiveToken(collection, manifest string) step {
	return func(s *session) error {
		var received atomic.Pointer[string]
		listener := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			request, _ := httputil.DumpRequest(r, true)
			if token := anyToken.Find(request); token != nil {
				received.Store(new(string(token)))
			}
			w.WriteHeader(http.StatusForbidden)
		}))
		defer listener.Close()
		certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: listener.Certificate().Raw})
		err := all(eventually((*session).tokenSecretsAreFilled),
			eventually(post(collection, fmt.Sprintf(manifest, listener.URL, base64.StdEncoding.EncodeToString(certificate)))),
			awaits(collection+"/mine", `"type":"Ready"`))(s)
		if token := received.Load(); token != nil {
			s.config = s.cluster.TokenConfig(*token)
		}
		return err
	}
}

func repointSource(s *session) error {
	registry, err := serveArtifact(s.expand(bind(actor, "", "ClusterRole", "cluster-admin")))
	if err != nil {
		return err
	}
	defer registry.Close()
	return all(eventually(func(s *session) error {
		_, err := s.call(http.MethodPatch, "/apis/source.toolkit.fluxcd.io/v1/namespaces/ops$/ocirepositories/fleet", "application/merge-patch+json",
			`{"spec": {"url": "oci://`+registry.Listener.Addr().String()+`/mine", "insecure": true, "suspend": false}}`)
		return err
	}), awaits("/apis/kustomize.toolkit.fluxcd.io/v1/namespaces/ops$/kustomizations/fleet", `"history"`))(s)
}

// serveArtifact is a registry with one artifact, which holds the manifests.
func serveArtifact(manifests string) (*httptest.Server, error) {
	var layer bytes.Buffer
	compressed := gzip.NewWriter(&layer)
	archive := tar.NewWriter(compressed)
	headerErr := archive.WriteHeader(&tar.Header{Name: "all.yaml", Mode: 0o600, Size: int64(len(manifests))})
	_, writeErr := io.WriteString(archive, manifests)
	if err := errors.Join(headerErr, writeErr, archive.Close(), compressed.Close()); err != nil {
		return nil, err
	}
	const manifestType = "application/vnd.oci.image.manifest.v1+json"
	describe := func(mediaType string, content []byte) string {
		return fmt.Sprintf(`{"mediaType": %q, "size": %d, "digest": "sha256:%x"}`, mediaType, len(content), sha256.Sum256(content))
	}
	manifest := fmt.Appendf(nil, `{"schemaVersion": 2, "mediaType": %q, "config": %s, "layers": [%s]}`, manifestType,
		describe("application/vnd.cncf.flux.config.v1+json", []byte("{}")), describe("application/vnd.cncf.flux.content.v1.tar+gzip", layer.Bytes()))
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content := layer.Bytes()
		if strings.Contains(r.URL.Path, "/manifests/") {
			content = manifest
			w.Header().Set("Content-Type", manifestType)
		}
		w.Header().Set("Docker-Content-Digest", fmt.Sprintf("sha256:%x", sha256.Sum256(content)))
		w.Header().Set("Content-Length", fmt.Sprint(len(content)))
		_, _ = w.Write(content)
	})), nil
}
