package identity_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"leastwise/internal/test/testcluster"
	"leastwise/internal/test/testenv"
)

// answer returns the subject that the server sees, or else the error.
func answer(t *testing.T, getenv func(string) string, args ...string) string {
	t.Helper()
	connection, err := connect(getenv, args...)
	if err != nil {
		return err.Error()
	}
	id, err := connection.Observe(t.Context())
	if err != nil {
		return err.Error()
	}
	return id.Subject.String()
}

// printing returns a script that prints an ExecCredential.
func printing(status map[string]string) string {
	text, _ := json.Marshal(map[string]any{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status})
	return "printf %s '" + string(text) + "'"
}

func (l lab) withPlugin(t *testing.T, config *clientcmdapi.ExecConfig) string {
	return "--kubeconfig=" + l.Kubeconfig(t, &clientcmdapi.AuthInfo{Exec: config})
}

func (l lab) testPlugins(t *testing.T) {
	dir := t.TempDir()
	echoing := testcluster.Proxy(t, l.Admin, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "message": "bad header %s"}`, r.Header.Get("Authorization"))
	})
	token := printing(map[string]string{"token": l.web})
	for _, c := range []struct {
		script, want string
		args         []string
	}{
		{script: printing(map[string]string{"clientCertificateData": string(l.admin.Cert), "clientKeyData": string(l.admin.Key)}), want: "user:admin"},
		{script: printing(map[string]string{"clientKeyData": l.web}), want: "not a valid pair"},
		{script: printing(nil), want: "not an ExecCredential"},
		{script: "echo " + l.web, want: "not an ExecCredential"},
		{script: strings.Replace(token, "/v1", "/v1beta1", 1), want: "does not have the apiVersion"},
		{script: token, args: []string{"--server", echoing.Host, "--insecure-skip-tls-verify"}, want: "bad header Bearer ***"},
		{script: "echo $$ >" + dir + "/pid; exec sleep 600", args: []string{"--request-timeout=500ms"}, want: "did not finish within 500ms"},
	} {
		got := answer(t, noEnvironment, append(c.args, l.withPlugin(t, plugin(c.script)))...)
		if !strings.Contains(got, c.want) || strings.Contains(got, l.web) || strings.Contains(got, "finish") && !strings.HasPrefix(got, "the exec plugin sh") {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
	if exec.CommandContext(t.Context(), "sh", "-c", `! test -s "$0" || test -e /proc/$(cat "$0")`, dir+"/pid").Run() == nil {
		t.Error("the plugin that hung never started, or still runs")
	}

	// client-go is the reference for what a plugin is told, and for how often it runs.
	for _, expires := range []string{"2001-01-01T00:00:00Z", "2101-01-01T00:00:00Z"} {
		log := filepath.Join(t.TempDir(), "log")
		recording := plugin(`echo "$SETTING" $KUBERNETES_EXEC_INFO >>` + log + ";" + printing(map[string]string{"token": l.web, "expirationTimestamp": expires}))
		recording.ProvideClusterInfo, recording.Env = true, []clientcmdapi.ExecEnvVar{{Name: "SETTING", Value: "on"}}
		connection, err := connect(noEnvironment, l.withPlugin(t, recording))
		if err != nil {
			t.Fatal(err)
		}
		reference := rest.AnonymousClientConfig(connection.Config)
		reference.ExecProvider = recording
		var runs [2][]string
		for i, config := range []*rest.Config{connection.Config, reference} {
			client := kubernetes.NewForConfigOrDie(config)
			whoAmI(t, client)
			whoAmI(t, client)
			text, _ := os.ReadFile(log)
			runs[i] = strings.Split(strings.TrimSpace(string(text)), "\n")
			_ = os.Remove(log)
		}
		if runs[0][0] != runs[1][0] || !strings.HasPrefix(runs[0][0], "on {") || (len(runs[0]) > 1) != (len(runs[1]) > 1) {
			t.Errorf("until %s, got the runs\n%q\nand with client-go\n%q", expires, runs[0], runs[1])
		}
	}
}

func whoAmI(t *testing.T, client kubernetes.Interface) authenticationv1.UserInfo {
	t.Helper()
	review, err := client.AuthenticationV1().SelfSubjectReviews().Create(t.Context(), &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return review.Status.UserInfo
}

func (l lab) testPluginPolicy(t *testing.T) {
	const (
		head      = "apiVersion: kubectl.config.k8s.io/v1beta1\nkind: Preference\n"
		deny      = head + "credentialPluginPolicy: DenyAll\n"
		allowlist = head + "credentialPluginPolicy: Allowlist\ncredentialPluginAllowlist: "
		runs      = "sa:shop/web"
	)
	for _, c := range []struct {
		kuberc, want string
		env          map[string]string
		args         []string
	}{
		{kuberc: "", want: runs},
		{kuberc: head + "aliases: [{name: a, command: get}]", want: runs},
		{kuberc: deny, want: "kuberc: credentialPluginPolicy is DenyAll"},
		{kuberc: "\uFEFF" + strings.ReplaceAll("apiVersion: other/v2\n---\n"+deny, "\n", "\r\n"), want: "DenyAll"},
		{kuberc: deny, env: map[string]string{"KUBERC": "off"}, want: runs},
		{kuberc: deny, env: map[string]string{"KUBECTL_KUBERC": "false"}, want: runs},
		{kuberc: deny, args: []string{"--token", l.batch}, want: "sa:shop/batch"},
		{env: map[string]string{"KUBERC": writeFile(t, deny)}, want: "DenyAll"},
		{env: map[string]string{"KUBERC": writeFile(t, head)}, args: []string{"--kuberc", writeFile(t, deny)}, want: "DenyAll"},
		{env: map[string]string{"KUBERC": filepath.Join(t.TempDir(), "gone")}, want: "may not run"},
		{kuberc: allowlist + "[{command: sh}]", want: runs},
		{kuberc: allowlist + "[{name: other}, {name: " + testenv.Program(t, "sh") + "}]", want: runs},
		{kuberc: allowlist + "[{command: /other/sh}]", want: "does not have this plugin"},
		{kuberc: allowlist + "[{command: sh, name: other}]", want: "not valid"},
		{kuberc: allowlist + "[]", want: "not valid"},
		{kuberc: allowlist + "[", want: "not valid"},
		{kuberc: head + "credentialPluginPolicy: Denyall", want: "not valid"},
	} {
		home := t.TempDir()
		if err := os.Mkdir(filepath.Join(home, ".kube"), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.Rename(writeFile(t, c.kuberc), filepath.Join(home, ".kube", "kuberc")); err != nil {
			t.Fatal(err)
		}
		getenv := func(name string) string { return map[string]string{"HOME": home}[name] + c.env[name] }
		got := answer(t, getenv, append(c.args, l.withPlugin(t, plugin("touch "+home+"/ran;"+printing(map[string]string{"token": l.web}))))...)
		if _, err := os.Stat(filepath.Join(home, "ran")); !strings.Contains(got, c.want) || (err == nil) != (c.want == runs) {
			t.Errorf("%+v: got %s; the plugin ran: %v", c, got, err == nil)
		}
	}
}

func (l lab) testProxy(t *testing.T) {
	server := strings.TrimPrefix(l.Admin.Host, "https://")
	var tunnels atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Authorization", r.Header.Get("Proxy-Authorization"))
		if _, password, _ := r.BasicAuth(); r.Method != http.MethodConnect || r.Host != server || password != "swordfish" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		upstream, err := net.Dial("tcp", server)
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		defer upstream.Close()
		client, _, _ := http.NewResponseController(w).Hijack()
		defer client.Close()
		tunnels.Add(1)
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(upstream, client) }()
		_, _ = io.Copy(client, upstream)
	}))
	defer proxy.Close()
	closed := httptest.NewServer(nil)
	closed.Close()
	admin := "--kubeconfig=" + l.AdminKubeconfig
	as := func(user, address string) string {
		return "--proxy-url=" + strings.Replace(address, "//", "//"+user+"@", 1)
	}
	for _, c := range []struct{ kubeconfig, flag, want string }{
		{admin, as("me:swordfish", proxy.URL), "user:admin"},
		{l.withPlugin(t, plugin(printing(map[string]string{"token": l.web}))), as("me:swordfish", proxy.URL), "sa:shop/web"},
		{admin, as("me:swordfish2", proxy.URL), "Proxy Authentication Required"},
		{admin, as("me:swordfish", closed.URL), "through the proxy " + closed.URL},
		{admin, as("me:swordfish/2", closed.URL), "invalid 'proxy-url'"},
	} {
		before := tunnels.Load()
		got := answer(t, noEnvironment, c.kubeconfig, c.flag)
		if !strings.Contains(got, c.want) || strings.Contains(got, "swordfish") || (tunnels.Load() > before) != (got == c.want) {
			t.Errorf("%s: got %s after %d tunnels, want %s", c.flag, got, tunnels.Load()-before, c.want)
		}
	}
}

func (l lab) testExtras(t *testing.T) {
	admin := "--kubeconfig=" + l.AdminKubeconfig
	connection, err := connect(noEnvironment, admin, "--as=bob", "--as-user-extra=example.com/scope=a=b,c", "--as-user-extra=example.com/scope=d")
	if err != nil {
		t.Fatal(err)
	}
	if got := whoAmI(t, kubernetes.NewForConfigOrDie(connection.Config)); !slices.Equal(got.Extra["example.com/scope"], []string{"a=b,c", "d"}) {
		t.Errorf("the server sees %+v", got)
	}
	for flag, want := range map[string]string{"--as-user-extra=scope": "KEY=VALUE", "--as-user-extra=a=b": "without impersonating a user"} {
		if got := answer(t, noEnvironment, admin, flag); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", flag, got)
		}
	}
}
