package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"leastwise/internal/lists"
	"leastwise/internal/report"
	"leastwise/internal/test/testcluster"
)

const (
	inLab     = "/api/v1/namespaces/lab/"
	rbacAPI   = "/apis/rbac.authorization.k8s.io/v1/"
	dryRun    = "?dryRun=All"
	plainPod  = `{"metadata": {"name": "new"}, "spec": {"containers": [{"name": "main", "image": "example.com/main"}]}}`
	whyObject = `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: app, namespace: lab}}
---
{apiVersion: v1, kind: Secret, metadata: {name: one, namespace: lab}}
---
{apiVersion: v1, kind: Secret, metadata: {name: two, namespace: lab}}
---
{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: lab}, spec: {containers: [{name: main, image: example.com/main}]}}
---
{apiVersion: v1, kind: Node, metadata: {name: other}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: strict, labels: {pod-security.kubernetes.io/enforce: restricted}}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: small, namespace: full}, spec: {hard: {pods: "0"}}}
---
{apiVersion: v1, kind: LimitRange, metadata: {name: small, namespace: limited}, spec: {limits: [{type: Pod, min: {cpu: "1"}}]}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec: {group: example.com, scope: Namespaced, names: {plural: widgets, kind: Widget},
  versions: [{name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object}}}]}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: w, namespace: lab}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: writer}
rules:
- {apiGroups: [rbac.authorization.k8s.io], resources: ["*"], verbs: [create]}
- {apiGroups: [""], resources: [services], verbs: [update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: mixed}
rules:
- {apiGroups: [""], resources: [nodes, pods], verbs: [get]}
- {nonResourceURLs: [/metrics], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: writers, namespace: lab}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: writer}
subjects: [{kind: Group, name: lab-writers}, {kind: User, name: upserter}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: writers}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: writer}
subjects: [{kind: Group, name: cluster-writers}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: dangling}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gone}
subjects: [{kind: User, name: dangling}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: combined}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: "yes"}}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: combined}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: combined}
subjects: [{kind: User, name: overwritten}]
`
)

// attempt is a request by a user with a certificate, in one more group if that is set.
type attempt struct{ user, group, method, path, body string }

// send returns the status and the body, which for a refusal is a Status in JSON.
func (a attempt) send(t *testing.T, cluster *testcluster.Cluster) (int, string) {
	t.Helper()
	config := cluster.CertificateConfig(cluster.Certificate(t, time.Now().Add(time.Hour), a.user, strings.Fields(a.group)...))
	if a.user == "impersonator" {
		config.Impersonate.UserName = a.body
	}
	if strings.HasPrefix(a.user, "system:serviceaccount:") {
		config = cluster.TokenConfig(cluster.Token(t, "lab", "app"))
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		t.Fatal(err)
	}
	request, err := http.NewRequestWithContext(t.Context(), a.method, config.Host+a.path, strings.NewReader(a.body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", map[bool]string{true: "application/merge-patch+json", false: "application/json"}[a.method == http.MethodPatch])
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(body)
}

// logOf returns the answers to requests that must all be forbidden.
func logOf(t *testing.T, cluster *testcluster.Cluster, attempts []attempt) string {
	t.Helper()
	var log strings.Builder
	for _, a := range attempts {
		status, body := a.send(t, cluster)
		if status != http.StatusForbidden {
			t.Fatalf("%+v: got %d %s", a, status, body)
		}
		log.WriteString(body)
	}
	return tempFile(t, log.String())
}

func TestWhyOnARealServer(t *testing.T) {
	t.Parallel()
	cluster := testcluster.Start(t, testcluster.Options{})
	cluster.Apply(t, whyObject)
	liveLab{Cluster: cluster}.await(t, 0, session{t, cluster.UserKubeconfig(t, "probe", "cluster-writers")}, "can me create clusterroles")
	session{t, cluster.AdminKubeconfig}.run("can user:overwritten list pods -A").want(1, "ClusterRole combined has an aggregationRule")
	t.Run("the grant makes each request succeed", func(t *testing.T) { testGrants(t, cluster) })
	t.Run("no grant helps against admission", func(t *testing.T) { testRefusals(t, cluster) })
}

func testGrants(t *testing.T, cluster *testcluster.Cluster) {
	role := func(rules string) string { return `{"metadata": {"name": "new"}, "rules": [` + rules + `]}` }
	const binding = `{"metadata": {"name": "new"}, "roleRef": {"kind": "ClusterRole", "name": "mixed"}}`
	denied := []attempt{
		{"system:serviceaccount:lab:app", "", "GET", inLab + "configmaps", ""},
		{"system:node:n1", "system:nodes", "GET", inLab + "secrets/one", ""},
		{"lister", "", "GET", "/apis/apps/v1/deployments", ""},
		{"getter", "", "GET", inLab + "secrets/one", ""},
		{"selector", "", "GET", inLab + "secrets?fieldSelector=metadata.name%3Done", ""},
		{"watcher", "", "GET", inLab + "services?watch=1&timeoutSeconds=1", ""},
		{"creator", "", "POST", inLab + "pods" + dryRun, plainPod},
		{"deleter", "", "DELETE", inLab + "pods/web" + dryRun, ""},
		{"sweeper", "", "DELETE", inLab + "configmaps" + dryRun, ""},
		{"upserter", "", "PUT", inLab + "services/new" + dryRun, `{"metadata": {"name": "new"}, "spec": {"clusterIP": "None"}}`},
		{"minter", "", "POST", inLab + "serviceaccounts/app/token", "{}"},
		{"custom", "", "PATCH", "/apis/example.com/v1/namespaces/lab/widgets/w/status", "{}"},
		{"node-reader", "", "GET", "/api/v1/nodes/other", ""},
		{"namespace-reader", "", "GET", "/api/v1/namespaces/lab", ""},
		{"scraper", "", "GET", "/livez/ping", ""},
		{"impersonator", "", "GET", "/version", "eve"},
		{"impersonator", "", "GET", "/version", "system:serviceaccount:lab:app"},
		{"dangling", "", "GET", inLab + "pods", ""},
		{`R&D <"CORP\nancy">: [é] #1`, "", "GET", inLab + "pods/web", ""},

		{"role-writer", "lab-writers", "POST", rbacAPI + "namespaces/lab/roles" + dryRun,
			role(`{"apiGroups": ["", "apps"], "resources": ["nodes", "deployments"], "verbs": ["get", "list"]},
				{"apiGroups": [""], "resources": ["secrets"], "resourceNames": ["one"], "verbs": ["*"]}`)},
		{"binder", "lab-writers", "POST", rbacAPI + "namespaces/lab/rolebindings" + dryRun, binding},
		{"cluster-role-writer", "cluster-writers", "POST", rbacAPI + "clusterroles" + dryRun,
			role(`{"apiGroups": ["batch"], "resources": ["*"], "verbs": ["get"]}, {"nonResourceURLs": ["/debug/*"], "verbs": ["get"]}`)},
		{"cluster-binder", "cluster-writers", "POST", rbacAPI + "clusterrolebindings" + dryRun, binding},
	}
	admin, log := session{t, cluster.AdminKubeconfig}, logOf(t, cluster, denied)
	admin.run("why --all "+log).want(1, fmt.Sprintf("%d requests are still denied", len(denied)), "the server did not find ClusterRole gone")
	cluster.Apply(t, admin.run("why -o yaml "+log).want(1).out)
	for _, a := range denied {
		cluster.Eventually(t, func() error {
			if status, body := a.send(t, cluster); status >= http.StatusMultipleChoices {
				return fmt.Errorf("%+v: got %d %s", a, status, body)
			}
			return nil
		})
	}
	admin.run("why "+log).want(0, fmt.Sprintf("%d requests are allowed now", len(denied)))

	// The grant is no wider than the requests.
	logOf(t, cluster, []attempt{
		{"system:serviceaccount:lab:app", "", "GET", "/api/v1/configmaps", ""},
		{"getter", "", "GET", inLab + "secrets/two", ""},
		{"selector", "", "GET", inLab + "secrets", ""},
		{"namespace-reader", "", "GET", "/api/v1/namespaces/strict", ""},
		{"impersonator", "", "GET", "/version", "admin"},
		{"role-writer", "lab-writers", "GET", "/api/v1/nodes", ""},
		{"role-writer", "lab-writers", "POST", rbacAPI + "namespaces/lab/roles" + dryRun, role(`{"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"]}`)},
	})
}

func testRefusals(t *testing.T, cluster *testcluster.Cluster) {
	asAdmin := func(path, body string) attempt {
		return attempt{"admin", "system:masters", "POST", path + dryRun, body}
	}
	// No controller runs that would count what the quota's namespace has.
	if status, body := (attempt{"admin", "system:masters", "PATCH", "/api/v1/namespaces/full/resourcequotas/small/status",
		`{"status": {"hard": {"pods": "0"}, "used": {"pods": "0"}}}`}).send(t, cluster); status != http.StatusOK {
		t.Fatal(body)
	}
	overQuota := asAdmin("/api/v1/namespaces/full/pods", plainPod)
	cluster.Eventually(t, func() error {
		if status, body := overQuota.send(t, cluster); status != http.StatusForbidden {
			return fmt.Errorf("got %d %s", status, body)
		}
		return nil
	})
	log := logOf(t, cluster, []attempt{
		asAdmin("/api/v1/namespaces/strict/pods", plainPod), overQuota, asAdmin("/api/v1/namespaces/limited/pods", plainPod),
		{"system:node:n1", "system:nodes", "PATCH", "/api/v1/nodes/other", `{"metadata": {"labels": {"a": "b"}}}`},
		{"aggregator", "cluster-writers", "POST", rbacAPI + "clusterroles", `{"metadata": {"name": "new"}, "aggregationRule": {"clusterRoleSelectors": [{}]}}`},
		{"admin", "system:masters", "DELETE", "/api/v1/namespaces/default", ""},
	})
	why := decoded[report.Why](session{t, cluster.AdminKubeconfig}.run("why -o json " + log).want(1))
	kinds := lists.Map(why.Refusals, func(r report.Refusal) string { return r.Kind })
	if want := []string{"pod-security", "quota", "limit-range", "node-restriction", "aggregation", "other"}; !slices.Equal(kinds, want) || len(why.Roles) > 0 {
		t.Errorf("got %q and the roles %+v, want %q and none", kinds, why.Roles, want)
	}
}
