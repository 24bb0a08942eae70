package cli_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"leastwise/internal/cli"
	"leastwise/internal/report"
	"leastwise/internal/test/testcluster"
	"leastwise/internal/test/testenv"
)

// session runs commands with one kubeconfig.
type session struct {
	testing.TB
	kubeconfig string
}

// outcome is what one command printed, and its exit status.
type outcome struct {
	testing.TB
	line, out, err string
	status         int
}

func (s session) run(line string) outcome {
	var out, err bytes.Buffer
	status := cli.Run(s.Context(), append([]string{"leastwise"}, strings.Fields(line)...), []string{"KUBECONFIG=" + s.kubeconfig},
		cli.Streams{In: strings.NewReader(""), Out: &out, Err: &err})
	return outcome{s.TB, line, out.String(), err.String(), status}
}

// want requires the status, and each phrase in the output, however that is wrapped.
func (o outcome) want(status int, phrases ...string) outcome {
	o.Helper()
	text := strings.Join(strings.Fields(o.out+o.err), " ")
	if o.status != status || slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(text, phrase) }) {
		o.Errorf("%s: want status %d and %q, got status %d:\n%.3000s%s", o.line, status, phrases, o.status, o.out, o.err)
	}
	return o
}

func decoded[Document any](o outcome) (document Document) {
	o.Helper()
	if err := json.Unmarshal([]byte(o.out), &document); err != nil {
		o.Fatalf("%s: %v\n%s", o.line, err, o.err)
	}
	return document
}

func projectFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Root(t), path))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func tempFile(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// withoutPlaces returns a JSON document without the files and lines, which only a file has.
func withoutPlaces(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key := range value {
			withoutPlaces(value[key])
			if key == "file" || key == "line" || key == "bindingAt" || key == "input" || key == "commands" {
				delete(value, key)
			}
		}
	case []any:
		for _, element := range value {
			withoutPlaces(element)
		}
	}
	return value
}

// liveLab is a cluster that holds the examples, with the token of the account in deploy/.
type liveLab struct {
	*testcluster.Cluster
	token string
}

func (l liveLab) admin(t *testing.T) session { return session{t, l.AdminKubeconfig} }

func (l liveLab) reader(t *testing.T) session {
	return session{t, l.Kubeconfig(t, &clientcmdapi.AuthInfo{Token: l.token})}
}

func (l liveLab) await(t *testing.T, status int, s session, line string) {
	t.Helper()
	l.Eventually(t, func() error {
		if o := s.run(line); o.status != status {
			return errors.New(o.out + o.err)
		}
		return nil
	})
}

func TestLiveCluster(t *testing.T) {
	t.Parallel()
	l := liveLab{Cluster: testcluster.Start(t, testcluster.Options{ControllerManager: true})}
	for _, path := range []string{"internal/snapshot/snapfile/testdata/everything.yaml", "examples/nodes.yaml", "deploy/leastwise.yaml"} {
		l.Apply(t, projectFile(t, path))
	}
	l.token = l.Token(t, "leastwise", "leastwise")
	l.await(t, 0, l.reader(t), "can group:ops get nodes/proxy --verify")

	t.Run("an ignored token", l.testIgnoredToken)
	t.Run("the shipped role", l.testShippedRole)
	t.Run("snapshots", l.testSnapshots)
	t.Run("planted values", l.testPlantedValues)
	t.Run("few rights", l.testFewRights)
	t.Run("overlay", l.testOverlay)
	t.Run("bad connections", l.testBadConnections)
	t.Run("kubelets", l.testKubelets)
}

func (l liveLab) testKubelets(t *testing.T) {
	admin, kubelet := l.admin(t), session{t, l.UserKubeconfig(t, "system:node:worker-2", "system:nodes")}
	admin.run("can node:worker-2 list secrets -A --verify").want(0, "ClusterRoleBinding kubelets", "The server agrees")
	admin.run("can node:worker-2 create pods -n default").want(0, "NodeRestriction")
	admin.run("audit --fail-on high").want(1, "kubelets")
	kubelet.run("can me list secrets -A").want(0, "node:worker-2", "ClusterRoleBinding kubelets", "cannot list roles and bindings")
	kubelet.run("can me create pods").want(0, "the Node authorizer", "NodeRestriction")
	kubelet.run("show me").want(0, "The Node authorizer is on, and RBAC adds more permissions", "ClusterRoleBinding kubelets", "covers no namespace other than")

	standings := func(o outcome) (all []string) {
		for _, held := range decoded[report.Show](o).Permissions.All() {
			all = append(all, held.Permission().String()+": "+held.NodeEffect)
		}
		return all
	}
	if own, whole := standings(kubelet.run("show me -o json")), standings(admin.run("show node:worker-2 -o json")); !slices.Equal(own, whole) {
		t.Errorf("the kubelet sees\n%q\nbut the policy says\n%q", own, whole)
	}

	if err := l.Client.RbacV1().ClusterRoleBindings().Delete(t.Context(), "kubelets", metav1.DeleteOptions{}); err != nil {
		t.Fatal(err)
	}
	l.await(t, 1, kubelet, "can me list secrets -A")
	admin.run("can node:worker-1 get secrets ledger-db -n payments --verify").want(0, "the Node authorizer", "The server agrees")
	admin.run("can node:worker-2 get secrets ledger-db -n payments --verify").want(1, "The server agrees")
	kubelet.run("show me").want(0, "The Node authorizer is on, and RBAC adds only the permissions that everyone has")
	kubelet.run("can me get secrets ledger-db -n payments --as system:node:worker-1").want(2, "refuses the impersonation")
}

func (l liveLab) testIgnoredToken(t *testing.T) {
	admin := l.admin(t)
	for _, command := range []string{"whoami", "whoami --offline"} {
		admin.run(command+" --token "+l.token).want(1, "You are user:admin", "credential the client certificate", "sa:leastwise/leastwise")
		offered := decoded[report.WhoAmI](admin.run(command + " -o json --token " + l.token)).Ignored[0].Command
		admin.run(strings.NewReplacer("leastwise ", "", `"$TOKEN"`, l.token).Replace(offered)).want(0, "You are sa:leastwise/leastwise")
	}
	for _, command := range []string{"whoami -o json", "can me list secrets -A", "who-can get pods", "audit -o json", "snapshot", "verify --limit 5"} {
		o := admin.run(command + " --token " + l.token)
		if strings.Contains(o.out+o.err, l.token) || !strings.HasPrefix(command, "whoami") && !strings.HasPrefix(o.err, "warning: --token is ignored") {
			t.Errorf("%s printed the token, or no warning: %s", command, o.err)
		}
	}
	if o := admin.run("can me list secrets -A --credential token --token "+l.token).want(1, "sa:leastwise/leastwise"); o.err != "" {
		t.Errorf("a token that counts was warned of: %s", o.err)
	}
}

func (l liveLab) testShippedRole(t *testing.T) {
	reader := l.reader(t)
	gaps := decoded[report.Header](reader.run("snapshot").want(0)).Gaps
	if len(gaps) != 1 || gaps[0].Resource != "secrets" {
		t.Errorf("got the gaps %+v", gaps)
	}
	reader.run("audit").want(0, "long-lived service account tokens")
	reader.run("audit --subject me --fail-on medium").want(0)
	reader.run("paths --from me").want(0, "sa:leastwise/leastwise")
	reader.run("can sa:shop/web delete nodes").want(1)
	if verify := decoded[report.Verify](reader.run("verify --rate 2000 -o json").want(0)); verify.Checked != 1000 || verify.Allowed < 100 || verify.Allowed > 900 {
		t.Errorf("the sample is not a mix of yes and no: %+v", verify)
	}
	reader.run("verify --subject user:system:kube-proxy --limit 7").want(0, "7 requests by 1 subject")

	l.Apply(t, projectFile(t, "deploy/leastwise-secrets.yaml"))
	l.await(t, 0, reader, "can me list secrets -A")
	if reader.run("snapshot").out != l.admin(t).run("snapshot").out {
		t.Error("with both roles, the snapshot still differs from an administrator's")
	}
}

var questions = []string{"audit", "paths", "show sa:shop/web", "show node:n1", "who-can get secrets", "can sa:shop/web create ks", "can group:ops get /metrics"}

func (l liveLab) testSnapshots(t *testing.T) {
	for _, s := range []session{l.admin(t), {t, l.UserKubeconfig(t, "nobody")}} {
		stored := s.run("snapshot --allow-gaps").want(0).out
		offline := session{t, ""}
		file := tempFile(t, stored)
		for _, question := range questions {
			live, saved := s.run(question+" -o json"), offline.run(question+" -o json -f "+file)
			if live.status != saved.status || !reflect.DeepEqual(withoutPlaces(decoded[any](live)), withoutPlaces(decoded[any](saved))) {
				t.Errorf("%s: the cluster gives status %d and\n%.2000s\nits snapshot %d and\n%.2000s", question, live.status, live.out, saved.status, saved.out)
			}
		}
		if offline.run("snapshot -f "+file).out != stored {
			t.Error("a snapshot of the snapshot differs from it")
		}
	}
}

func (l liveLab) testPlantedValues(t *testing.T) {
	admin := l.admin(t)
	lines := []string{"snapshot", "audit -o sarif", "audit -o html", "audit -o markdown"}
	for _, question := range questions {
		lines = append(lines, question+" -o json", question+" --all")
	}
	for _, line := range lines {
		if o := admin.run(line); o.status > 1 || strings.Contains(o.out+o.err, "PLANTED") {
			t.Errorf("%s failed, or shows a planted value: status %d, %s", line, o.status, o.err)
		}
	}
}

func (l liveLab) testFewRights(t *testing.T) {
	web := session{t, l.Kubeconfig(t, &clientcmdapi.AuthInfo{Token: l.Token(t, "shop", "web")})}
	web.run("can me get secrets web-login").want(0, "RoleBinding shop/web → Role web")
	web.run("can me list secrets").want(1, "the server's own answer")
	web.run("show me").want(0, "In namespace shop", "only objects named web-login", "RoleBinding shop/web → Role web")
	web.run("can user:dana list secrets").want(3, "this result is incomplete", "not allowed to list clusterrolebindings")
	web.run("can user:dana list secrets --allow-gaps").want(1)
	web.run("can user:dana list secrets --verify").want(2, "subjectaccessreviews")
	web.run("audit").want(3)
	web.run("snapshot").want(3, "gap: not allowed to list")
	web.run("show me --group ops").want(2, "--as-group")
}

func (l liveLab) testOverlay(t *testing.T) {
	admin, change := l.admin(t), " -f "+tempFile(t, `
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: web, namespace: shop},
  rules: [{apiGroups: [""], resources: [pods], verbs: [delete]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: more, labels: {monitoring: "true"}},
  rules: [{apiGroups: [""], resources: [secrets], verbs: [list]}]}`)
	admin.run("can sa:shop/web delete pods").want(1)
	admin.run("can sa:shop/web delete pods --live"+change).want(0, "RoleBinding shop/web", "input.yaml:3")
	admin.run("can sa:shop/web create jobs --live" + change).want(1)
	admin.run("can group:ops list secrets -A --live"+change).want(0, "aggregated from more")
	admin.run("can sa:shop/web delete pods --verify --live"+change).want(1, "Leastwise found a grant for this request, but the server denies it")
	admin.run("can group:ops list secrets -A -f " + tempFile(t, admin.run("snapshot --live"+change).out)).want(0)
	for _, line := range []string{"can me get pods", "can user:dana get pods --verify", "verify"} {
		admin.run(line+change).want(2, "--live")
	}
}

func (l liveLab) testBadConnections(t *testing.T) {
	closed, stranger := httptest.NewServer(nil), testcluster.Proxy(t, l.Admin, nil)
	closed.Close()
	for cause, c := range map[string]struct{ kubeconfig, flags string }{
		"no kubeconfig":              {},
		"cannot reach":               {l.AdminKubeconfig, "--server " + closed.URL},
		"401 Unauthorized":           {l.Kubeconfig(t, &clientcmdapi.AuthInfo{Token: "not-a-token"}), ""},
		"not signed by an authority": {l.AdminKubeconfig, "--server " + stranger.Host},
	} {
		for _, command := range []string{"audit", "can me get pods", "whoami", "snapshot", "verify"} {
			if o := (session{t, c.kubeconfig}).run(fmt.Sprint(command, " ", c.flags)).want(2, cause); o.out != "" || strings.Count(o.err, "\n") != 2 {
				t.Errorf("%s: want one line of cause and one of remedy, got\n%s%s", o.line, o.out, o.err)
			}
		}
	}
}
