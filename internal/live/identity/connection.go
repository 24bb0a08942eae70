package identity

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // the one auth-provider that kubectl still has
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"leastwise/internal/diag"
	"leastwise/internal/diag/redact"
)

const (
	dialTimeout    = 10 * time.Second
	requestTimeout = 30 * time.Second
	// loginTimeout leaves time for an exec plugin that has its user sign in.
	loginTimeout = 2 * time.Minute
)

// Connection is the configuration for reaching a cluster. Making one opens no socket and runs no plugin.
type Connection struct {
	Config *rest.Config
	// Server is the server's URL, fit to print.
	Server string
	// Context is the kubeconfig context and Namespace is that context's. Either may be "".
	Context   string
	Namespace string

	flags *Flags
	// user is the kubeconfig's entry before flags, and userSource says where that is.
	user        *clientcmdapi.AuthInfo
	userName    string
	userSource  string
	files       []string
	credentials []Credential
	// plugin is the kubeconfig user's exec plugin, or nil.
	plugin *execPlugin
}

// Connect reads the kubeconfig as kubectl would, with getenv for KUBECONFIG and the home folder.
// Unlike kubectl, it never guesses at a server when none is configured.
func Connect(flags *Flags, getenv func(string) string) (*Connection, error) {
	rules := &clientcmd.ClientConfigLoadingRules{ExplicitPath: flags.Kubeconfig, Precedence: kubeconfigFiles(getenv)}
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &flags.Overrides)
	c := &Connection{flags: flags, files: rules.GetLoadingPrecedence()}
	if err := flags.readExtras(); err != nil {
		return nil, err
	}
	raw, err := loader.RawConfig()
	if err == nil {
		c.Config, err = loader.ClientConfig()
	}
	if err != nil {
		return nil, c.explainKubeconfig(err, raw)
	}
	c.Server = redact.Address(c.Config.Host)
	c.readContext(raw)
	if provider := c.Config.ExecProvider; provider != nil {
		c.plugin = &execPlugin{ExecConfig: provider, connection: c, forbidden: checkPluginPolicy(provider.Command, flags.Kuberc, getenv)}
	}
	c.Config.ExecProvider = nil
	c.Config.Wrap(withoutEchoes)
	c.credentials = c.findCredentials()
	if flags.Only != "" {
		if err := c.presentOnly(Kind(flags.Only)); err != nil {
			return nil, err
		}
	}
	c.tune()
	return c, nil
}

func kubeconfigFiles(getenv func(string) string) []string {
	if list := getenv(clientcmd.RecommendedConfigPathEnvVar); list != "" {
		return filepath.SplitList(list)
	}
	if home := homeFolder(getenv); home != "" {
		return []string{filepath.Join(home, clientcmd.RecommendedHomeDir, clientcmd.RecommendedFileName)}
	}
	return nil
}

func homeFolder(getenv func(string) string) string {
	return cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
}

func (c *Connection) readContext(raw clientcmdapi.Config) {
	c.Context = cmp.Or(c.flags.Overrides.CurrentContext, raw.CurrentContext)
	context := cmp.Or(raw.Contexts[c.Context], clientcmdapi.NewContext())
	c.Namespace = context.Namespace
	c.userName = cmp.Or(c.flags.Overrides.Context.AuthInfo, context.AuthInfo)
	c.user = raw.AuthInfos[c.userName]
	if c.user != nil {
		c.userSource = fmt.Sprintf("user %q in %s", c.userName, c.user.LocationOfOrigin)
		return
	}
	// With no entry, a token file can only be the one that client-go finds inside a pod.
	c.user, c.userSource = &clientcmdapi.AuthInfo{TokenFile: c.Config.BearerTokenFile}, "this pod's service account"
}

func (c *Connection) presentOnly(kind Kind) error {
	chosen := slices.IndexFunc(c.credentials, func(credential Credential) bool { return credential.Kind == kind })
	if chosen < 0 {
		kinds := []string{}
		for _, credential := range c.credentials {
			kinds = append(kinds, string(credential.Kind))
		}
		return diag.Errorf(diag.Position{}, "--credential %s: the flags and the kubeconfig user have no credential of this kind", kind).
			WithRemedy("available credentials: %s", cmp.Or(strings.Join(slices.Compact(kinds), ", "), "none"))
	}
	if !c.usesTLS() {
		return nil // nothing is presented, and each credential says why
	}
	impersonate := c.Config.Impersonate
	c.Config = c.alone(c.credentials[chosen])
	c.Config.Impersonate = impersonate
	for i := range c.credentials {
		c.credentials[i].unsent = "--credential " + string(kind) + " excludes it"
	}
	c.credentials[chosen].unsent = ""
	return nil
}

// alone returns a configuration that presents one credential and impersonates nobody.
func (c *Connection) alone(credential Credential) *rest.Config {
	config := anonymous(c.Config)
	credential.present(config)
	return config
}

func (c *Connection) usesTLS() bool { return rest.IsConfigTransportTLS(*c.Config) }

func (c *Connection) tune() {
	c.Config.UserAgent = "leastwise"
	c.Config.WarningHandler = rest.NoWarnings{}
	c.Config.QPS = -1 // callers bound their own requests, and honour the server's 429s
	c.Config.Dial = (&net.Dialer{Timeout: dialTimeout, KeepAlive: requestTimeout}).DialContext
	timeout := requestTimeout
	for _, credential := range c.credentials {
		if credential.Kind == Exec && credential.unsent == "" {
			credential.present(c.Config)
			timeout = loginTimeout
		}
	}
	if c.flags.Overrides.Timeout == "" {
		c.Config.Timeout = timeout
	}
}

// proxy returns the address of the proxy that a flag or the kubeconfig gives, fit to print, or "".
func (c *Connection) proxy() string {
	if c.Config.Proxy == nil {
		return ""
	}
	address, err := c.Config.Proxy(&http.Request{URL: &url.URL{}})
	if err != nil || address == nil {
		return ""
	}
	return redact.Address(address.String())
}

func (c *Connection) explainKubeconfig(err error, raw clientcmdapi.Config) error {
	contexts := strings.Join(slices.Sorted(maps.Keys(raw.Contexts)), ", ")
	chosen := cmp.Or(c.flags.Overrides.CurrentContext, raw.CurrentContext)
	switch {
	case contexts != "" && chosen == "" && clientcmd.IsEmptyConfig(err):
		return diag.Errorf(diag.Position{}, "the kubeconfig has no current context").WithRemedy("choose one with --context: %s", contexts)
	case contexts != "" && chosen != "" && raw.Contexts[chosen] == nil:
		return diag.Errorf(diag.Position{}, "the kubeconfig has no context %q", chosen).WithRemedy("choose one with --context: %s", contexts)
	case clientcmd.IsEmptyConfig(err):
		return diag.Errorf(diag.Position{}, "no kubeconfig names a cluster (looked in %s)", cmp.Or(strings.Join(c.files, ", "), "$KUBECONFIG")).
			WithRemedy("give one with --kubeconfig or KUBECONFIG, or read files with -f PATH")
	default:
		return diag.Errorf(diag.Position{}, "cannot use the kubeconfig: %s", redact.Text(oneLine(err), c.publicTexts(raw)...)).
			WithRemedy("check the connection flags and %s, as `kubectl config view` shows it", strings.Join(c.files, ", "))
	}
}

// publicTexts are what an error may quote of a kubeconfig: its fields, the names of its entries, and files.
func (c *Connection) publicTexts(raw clientcmdapi.Config) []string {
	flags := c.flags.Overrides
	texts := slices.Concat(c.files, []string{
		kubeconfigWords, flags.Timeout, flags.Context.Cluster, flags.Context.AuthInfo,
		flags.ClusterInfo.CertificateAuthority, flags.AuthInfo.ClientCertificate, flags.AuthInfo.ClientKey,
	})
	for name, context := range raw.Contexts {
		texts = append(texts, name, context.Cluster, context.AuthInfo)
	}
	for _, file := range clientcmd.GetConfigFileReferences(&raw) {
		if len(*file) < longestPath { // A longer one is a key that was written under the wrong field.
			texts = append(texts, *file)
		}
	}
	return slices.AppendSeq(slices.AppendSeq(texts, maps.Keys(raw.Clusters)), maps.Keys(raw.AuthInfos))
}

const (
	kubeconfigWords = "v1 Config NamedAuthInfo AuthInfo NamedCluster Cluster NamedContext Context ExecConfig ExecEnvVar users clusters contexts exec env args token"
	longestPath     = 160
)

func oneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }

// Contexts returns the names of the kubeconfig's contexts, sorted.
func Contexts(flags *Flags, getenv func(string) string) ([]string, error) {
	rules := &clientcmd.ClientConfigLoadingRules{ExplicitPath: flags.Kubeconfig, Precedence: kubeconfigFiles(getenv)}
	raw, err := rules.Load()
	if err != nil {
		return nil, (&Connection{flags: flags, files: rules.GetLoadingPrecedence()}).explainKubeconfig(err, clientcmdapi.Config{})
	}
	return slices.Sorted(maps.Keys(raw.Contexts)), nil
}
