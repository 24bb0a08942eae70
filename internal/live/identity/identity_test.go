package identity_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"leastwise/internal/diag"
	"leastwise/internal/live/identity"
	"leastwise/internal/test/testcluster"
)

func noEnvironment(string) string { return "" }

func connect(getenv func(string) string, args ...string) (*identity.Connection, error) {
	var flags identity.Flags
	set := pflag.NewFlagSet("test", pflag.ContinueOnError)
	flags.Bind(set)
	if err := set.Parse(args); err != nil {
		return nil, err
	}
	return identity.Connect(&flags, getenv)
}

func observe(t *testing.T, args ...string) (predicted, observed *identity.Identity) {
	t.Helper()
	connection, err := connect(noEnvironment, args...)
	if err == nil {
		observed, err = connection.Observe(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return connection.Predict(), observed
}

func writeFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// summary reads as "user:admin by certificate, not token!", where ! marks a flag.
func summary(id *identity.Identity) string {
	text := fmt.Sprintf("%s by %s", id.Subject, id.Credential.Kind)
	for _, ignored := range id.Ignored {
		text += ", not " + string(ignored.Kind)
		if ignored.ByFlag {
			text += "!"
		}
	}
	return text
}

func plugin(script string) *clientcmdapi.ExecConfig {
	return &clientcmdapi.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
		Command: "sh", Args: []string{"-c", script},
	}
}

// lab is a cluster with one credential of each kind.
type lab struct {
	*testcluster.Cluster
	admin, expired, foreign testcluster.KeyPair
	web, batch              string
}

func TestAgainstAServer(t *testing.T) {
	l := lab{Cluster: testcluster.Start(t, testcluster.Options{})}
	l.Apply(t, `{"apiVersion": "v1", "kind": "List", "items": [
		{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"namespace": "shop", "name": "web"}},
		{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"namespace": "shop", "name": "batch"}}]}`)
	l.web, l.batch = l.Token(t, "shop", "web"), l.Token(t, "shop", "batch")
	l.admin = l.Certificate(t, time.Now().Add(time.Hour), "admin", "system:masters")
	l.expired = l.Certificate(t, time.Now().Add(-time.Hour), "admin", "system:masters")
	var err error
	if l.foreign.Cert, l.foreign.Key, err = cert.GenerateSelfSignedCertKey("stranger", nil, nil); err != nil {
		t.Fatal(err)
	}
	t.Run("precedence", l.testPrecedence)
	t.Run("older servers", l.testOlderServers)
	t.Run("failures", l.testFailures)
	t.Run("plugins", l.testPlugins)
	t.Run("plugin policy", l.testPluginPolicy)
	t.Run("proxy", l.testProxy)
	t.Run("extra fields", l.testExtras)
}

func (l lab) testPrecedence(t *testing.T) {
	batchPlugin := plugin(`echo '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"` + l.batch + `"}}'`)
	with := func(pair testcluster.KeyPair, user clientcmdapi.AuthInfo) clientcmdapi.AuthInfo {
		user.ClientCertificateData, user.ClientKeyData = pair.Cert, pair.Key
		return user
	}
	admin, webFlag := *l.admin.AuthInfo(), []string{"--token", l.web}
	bob := l.Certificate(t, time.Now().Add(time.Hour), "bob", "ops")
	for _, c := range []struct {
		name  string
		user  clientcmdapi.AuthInfo
		flags []string
		want  string
		// offline is set where the kubeconfig alone cannot give the same answer.
		offline string
		// offered is who the command for the first ignored credential turns out to be.
		offered string
	}{
		{name: "nothing", want: "user:system:anonymous by none"},
		{name: "certificate over token", user: admin, flags: webFlag, want: "user:admin by certificate, not token!", offered: "sa:shop/web"},
		{name: "certificate over garbage", user: admin, flags: []string{"--token", "garbage-garbage"}, want: "user:admin by certificate, not token!"},
		{name: "empty flag", user: clientcmdapi.AuthInfo{Token: l.batch}, flags: []string{"--token="}, want: "sa:shop/batch by token, not token!"},
		{name: "expired certificate", user: *l.expired.AuthInfo(), flags: webFlag, want: "sa:shop/web by token, not certificate"},
		{name: "foreign certificate", user: *l.foreign.AuthInfo(), flags: webFlag, want: "sa:shop/web by token, not certificate",
			offline: "by certificate, not token!"},
		{name: "token file over flag", user: clientcmdapi.AuthInfo{TokenFile: writeFile(t, l.batch+"\n")}, flags: webFlag,
			want: "sa:shop/batch by token-file, not token!", offered: "sa:shop/web"},
		{name: "missing token file", user: clientcmdapi.AuthInfo{TokenFile: filepath.Join(t.TempDir(), "gone")}, flags: webFlag,
			want: "sa:shop/web by token, not token-file"},
		{name: "flag over inline token", user: clientcmdapi.AuthInfo{Token: l.batch}, flags: webFlag,
			want: "sa:shop/web by token, not token", offered: "sa:shop/batch"},
		{name: "plugin", user: clientcmdapi.AuthInfo{Exec: batchPlugin}, want: "sa:shop/batch by exec", offline: " by exec"},
		{name: "token stops plugin", user: clientcmdapi.AuthInfo{Exec: batchPlugin}, flags: webFlag,
			want: "sa:shop/web by token, not exec", offered: "sa:shop/batch"},
		{name: "certificate stops plugin", user: with(l.admin, clientcmdapi.AuthInfo{Exec: batchPlugin}),
			want: "user:admin by certificate, not exec", offered: "sa:shop/batch"},
		{name: "flag over inline certificate", user: admin,
			flags: []string{"--client-certificate", writeFile(t, string(bob.Cert)), "--client-key", writeFile(t, string(bob.Key))},
			want:  "user:bob by certificate, not certificate", offered: "user:admin"},
		{name: "password", user: clientcmdapi.AuthInfo{Username: "admin", Password: "swordfish"}, want: "user:system:anonymous by none, not password"},
		{name: "as an account", user: admin, flags: []string{"--as", "system:serviceaccount:shop:web"}, want: "sa:shop/web by certificate"},
		{name: "as an account with a group", user: admin, flags: []string{"--as", "system:serviceaccount:shop:web", "--as-group", "ops"},
			want: "sa:shop/web by certificate, not groups", offered: "sa:shop/web"},
		{name: "as a node", user: admin, flags: []string{"--as", "system:node:n1"}, want: "node:n1 by certificate, not groups", offered: "node:n1"},
		{name: "as anonymous", user: admin, flags: []string{"--as", "system:anonymous"}, want: "user:system:anonymous by certificate"},
		{name: "as-group replaces as-groups", user: with(l.admin, clientcmdapi.AuthInfo{Impersonate: "bob", ImpersonateGroups: []string{"dev"}}),
			flags: []string{"--as-group", "ops"}, want: "user:bob by certificate, not groups", offered: "user:bob"},
	} {
		t.Run(c.name, func(t *testing.T) {
			predicted, observed := observe(t, append([]string{"--kubeconfig", l.Kubeconfig(t, &c.user)}, c.flags...)...)
			if got := summary(observed); got != c.want {
				t.Errorf("observed %q, want %q", got, c.want)
			}
			switch got := summary(predicted); {
			case c.offline != "" && !strings.HasSuffix(got, c.offline):
				t.Errorf("predicted %q, want it to end in %q", got, c.offline)
			case c.offline == "" && (got != c.want || !slices.Equal(predicted.Groups, observed.Groups)):
				t.Errorf("predicted %q in %v, but the server sees %q in %v", got, predicted.Groups, c.want, observed.Groups)
			}
			if c.offered == "" {
				return
			}
			command := observed.Ignored[0].Command
			if strings.Contains(command, l.web) {
				t.Fatal("the offered command holds the token")
			}
			_, again := observe(t, strings.Fields(strings.ReplaceAll(command, `"$TOKEN"`, l.web))[1:]...)
			if again.Subject.String() != c.offered || len(again.IgnoredFlags()) > 0 || strings.Contains(summary(again), "not groups") {
				t.Errorf("%s gives %q, want %s", command, summary(again), c.offered)
			}
		})
	}
}

func (l lab) testOlderServers(t *testing.T) {
	for _, c := range []struct {
		name           string
		upstream       *rest.Config
		subject, group string
		method         string
	}{
		{"with rights", l.Admin, "user:admin", "system:masters", "dry-run"},
		{"without rights", l.TokenConfig(l.web), "sa:shop/web", "system:serviceaccounts:shop", "refusal"},
	} {
		t.Run(c.name, func(t *testing.T) {
			proxy := testcluster.Proxy(t, c.upstream, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				if strings.HasSuffix(r.URL.Path, "/selfsubjectreviews") {
					http.NotFound(w, r)
					return
				}
				server.ServeHTTP(w, r)
			})
			_, id := observe(t, "--server", proxy.Host, "--certificate-authority", writeFile(t, string(proxy.CAData)))
			if id.Subject.String() != c.subject || !slices.Contains(id.Groups, c.group) || !strings.Contains(id.Method, c.method) {
				t.Errorf("got %s in %v from %s", id.Subject, id.Groups, id.Method)
			}
		})
	}
	if stored, err := l.Client.CertificatesV1().CertificateSigningRequests().List(t.Context(), metav1.ListOptions{}); err != nil || len(stored.Items) > 0 {
		t.Errorf("asking left something in the cluster: %v, %v", stored, err)
	}
}

func (l lab) testFailures(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	silent := testcluster.Proxy(t, l.Admin, func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() })
	echoing := testcluster.Proxy(t, l.Admin, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Error(w, "bad header "+r.Header.Get("Authorization"), http.StatusBadRequest)
	})
	admin, nobody := "--kubeconfig="+l.AdminKubeconfig, "--kubeconfig="+l.Kubeconfig(t, &clientcmdapi.AuthInfo{})
	for want, args := range map[string][]string{
		"no kubeconfig names a cluster": nil,
		"no such file":                  {"--kubeconfig", filepath.Join(t.TempDir(), "gone")},
		"cannot use the kubeconfig":     {"--kubeconfig", writeFile(t, "clusters: [")},
		`no context "prod"`:             {admin, "--context", "prod"},
		"no credential of this kind":    {admin, "--credential", "exec"},
		"cannot reach":                  {admin, "--server", strings.Replace(closed.URL, "http", "https", 1)},
		"did not answer in time":        {"--server", silent.Host, "--insecure-skip-tls-verify", "--request-timeout", "200ms"},
		"not signed by an authority":    {admin, "--server", silent.Host},
		"is for another name":           {admin, "--tls-server-name", "other.invalid"},
		"401 Unauthorized to the token": {nobody, "--token", l.web + "x"},
		"(it expired at":                {"--kubeconfig", l.Kubeconfig(t, l.expired.AuthInfo())},
		"refuses the impersonation":     {nobody, "--token", l.web, "--as", "admin"},
		"the exec plugin sh from":       {"--kubeconfig", l.Kubeconfig(t, &clientcmdapi.AuthInfo{Exec: plugin("exit 7")})},
		"does not say who you are":      {"--server", echoing.Host, "--insecure-skip-tls-verify", "--token", l.web},
	} {
		connection, err := connect(noEnvironment, args...)
		if err == nil {
			_, err = connection.Observe(t.Context())
		}
		var explained *diag.Error
		if !errors.As(err, &explained) || !strings.Contains(err.Error(), want) || explained.Remedy == "" {
			t.Errorf("got %v, want %q and a remedy", err, want)
		} else if text := err.Error() + explained.Remedy; strings.Contains(text, "\n") || strings.Contains(text, l.web) {
			t.Errorf("%q has a second line or the token", text)
		}
	}
}

const twoUsers = `
current-context: main
contexts: [{name: main, context: {cluster: main, user: me, namespace: shop}}]
clusters: [{name: main, cluster: {server: "%s"}}]
users: [{name: me, user: {token: %s}}]`

func TestTheFirstFileInKubeconfigWins(t *testing.T) {
	first, second := writeFile(t, fmt.Sprintf(twoUsers, "https://first.invalid", "one")), writeFile(t, fmt.Sprintf(twoUsers, "https://second.invalid", "two"))
	list := strings.Join([]string{filepath.Join(t.TempDir(), "gone"), first, second}, string(filepath.ListSeparator))
	connection, err := connect(func(name string) string { return map[string]string{"KUBECONFIG": list}[name] })
	if err != nil {
		t.Fatal(err)
	}
	id := connection.Predict()
	if connection.Namespace != "shop" || !strings.HasSuffix(id.Credential.Source, first) || len(id.Notes) != 1 || !strings.HasPrefix(id.Notes[0], second) {
		t.Errorf("got namespace %q, %s and the notes %q", connection.Namespace, id.Credential, id.Notes)
	}
}

func TestPlainHTTPGetsNoCredentials(t *testing.T) {
	connection, err := connect(noEnvironment, "--kubeconfig", writeFile(t, fmt.Sprintf(twoUsers, "http://me:swordfish@plain.invalid", "one")), "--token", "two")
	if err != nil {
		t.Fatal(err)
	}
	if got := summary(connection.Predict()); got != "user:system:anonymous by none, not token!, not token" || connection.Server != "http://plain.invalid" {
		t.Errorf("got %q at %s", got, connection.Server)
	}
}

func TestAPasswordInTheAddressIsNotShown(t *testing.T) {
	for server, want := range map[string]string{
		"me:swordfish@plain.invalid:6443":      "plain.invalid:6443",
		"https://me:sword@fish@plain.invalid":  "https://plain.invalid",
		"https://plain.invalid/clusters/a@b/c": "https://plain.invalid/clusters/a@b/c",
	} {
		connection, err := connect(noEnvironment, "--kubeconfig", writeFile(t, fmt.Sprintf(twoUsers, "https://other.invalid", "one")), "--server", server)
		if err != nil {
			t.Fatal(err)
		}
		if connection.Server != want {
			t.Errorf("%s is shown as %s", server, connection.Server)
		}
	}
}
