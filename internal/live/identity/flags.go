// Package identity connects to a cluster by kubectl's rules, and works out which of the credentials in a
// kubeconfig and its flags the server uses. Nothing that it returns for display contains a token or a key.
package identity

import (
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"

	"leastwise/internal/diag"
	"leastwise/internal/diag/redact"
)

// Flags are kubectl's connection flags, but for --namespace, which each command defines itself.
type Flags struct {
	Kubeconfig, Kuberc string
	Overrides          clientcmd.ConfigOverrides
	// Only names the one Kind of credential to present. kubectl has no such flag.
	Only string

	extras []string
	set    *pflag.FlagSet
}

// Bind adds the flags to a set.
func (f *Flags) Bind(set *pflag.FlagSet) {
	f.set = set
	cluster, user, context := &f.Overrides.ClusterInfo, &f.Overrides.AuthInfo, &f.Overrides.Context
	set.StringVar(&f.Kubeconfig, "kubeconfig", "", "the kubeconfig `FILE`, instead of $KUBECONFIG or ~/.kube/config")
	set.StringVar(&f.Kuberc, "kuberc", "", "the `FILE` that says which exec plugins may run, instead of $KUBERC or ~/.kube/kuberc")
	set.StringVar(&f.Overrides.CurrentContext, "context", "", "the kubeconfig context `NAME`")
	set.StringVar(&context.Cluster, "cluster", "", "the kubeconfig cluster `NAME`")
	set.StringVar(&context.AuthInfo, "user", "", "the kubeconfig user `NAME`")
	set.StringVarP(&cluster.Server, "server", "s", "", "the API server's `URL`")
	set.StringVar(&cluster.ProxyURL, "proxy-url", "", "the `URL` of an HTTP or SOCKS5 proxy to reach the server through")
	set.StringVar(&cluster.CertificateAuthority, "certificate-authority", "", "the `FILE` of the authority that signed the server's certificate")
	set.StringVar(&cluster.TLSServerName, "tls-server-name", "", "the `NAME` to expect in the server's certificate")
	set.BoolVar(&cluster.InsecureSkipTLSVerify, "insecure-skip-tls-verify", false, "do not check the server's certificate")
	set.BoolVar(&cluster.DisableCompression, "disable-compression", false, "ask for uncompressed responses")
	set.StringVar(&user.ClientCertificate, "client-certificate", "", "a client certificate `FILE`")
	set.StringVar(&user.ClientKey, "client-key", "", "the client certificate's key `FILE`")
	set.StringVar(&user.Token, "token", "", "a bearer `TOKEN`")
	set.StringVar(&user.Impersonate, "as", "", "the `USER` to impersonate")
	set.StringVar(&user.ImpersonateUID, "as-uid", "", "the `UID` to impersonate")
	set.StringArrayVar(&user.ImpersonateGroups, "as-group", nil, "a `GROUP` to impersonate (repeatable)")
	set.StringArrayVar(&f.extras, "as-user-extra", nil, "an extra field of the user to impersonate, as `KEY=VALUE` (repeatable)")
	set.StringVar(&f.Overrides.Timeout, "request-timeout", "", "the longest `DURATION` of one request; 0 means no limit (default 30s)")
	set.StringVar(&f.Only, "credential", "", "send only this `KIND` of credential: certificate, token, token-file, exec or auth-provider")
	set.String("cache-dir", "", "has no effect, because Leastwise has no cache")
	set.Lookup("cache-dir").Hidden = true
}

// readExtras refuses what kubectl would leave out in silence, since the answer would be about another user.
func (f *Flags) readExtras() error {
	extras := map[string][]string{}
	for _, extra := range f.extras {
		key, value, found := strings.Cut(extra, "=")
		if !found || key == "" {
			return diag.Usagef("--as-user-extra must be written as KEY=VALUE")
		}
		extras[key] = append(extras[key], value)
	}
	if len(extras) > 0 {
		f.Overrides.AuthInfo.ImpersonateUserExtra = extras
	}
	return nil
}

// givenEmpty reports whether a flag was given with no value, as an unset shell variable leaves it.
func (f *Flags) givenEmpty(name string) bool {
	return f.set != nil && f.set.Changed(name) && f.set.Lookup(name).Value.String() == ""
}

// commandFor returns the command that presents a credential alone to the same server.
func (f *Flags) commandFor(credential Credential) string {
	command := f.whoami()
	if credential.ByFlag {
		command += f.credentialFlags(credential.Kind)
	}
	return command + option("credential", string(credential.Kind))
}

// commandAs returns the command that keeps the credentials, and impersonates a user with groups.
func (f *Flags) commandAs(user string, groups []string) string {
	var command strings.Builder
	command.WriteString(f.whoami() + f.credentialFlags(Certificate) + f.credentialFlags(Token) + option("credential", f.Only) + option("as", user))
	for _, group := range groups {
		command.WriteString(option("as-group", group))
	}
	for _, extra := range f.extras {
		command.WriteString(option("as-user-extra", extra))
	}
	return command.String()
}

// whoami returns the start of a command that reaches the same server with the same kubeconfig user.
func (f *Flags) whoami() string {
	cluster, context := f.Overrides.ClusterInfo, f.Overrides.Context
	command := "whoami" + option("kubeconfig", f.Kubeconfig) + option("context", f.Overrides.CurrentContext) +
		option("cluster", context.Cluster) + option("user", context.AuthInfo) + option("server", redact.Address(cluster.Server)) +
		option("proxy-url", redact.Address(cluster.ProxyURL)) + option("kuberc", f.Kuberc) +
		option("certificate-authority", cluster.CertificateAuthority) + option("tls-server-name", cluster.TLSServerName)
	if cluster.InsecureSkipTLSVerify {
		command += " --insecure-skip-tls-verify"
	}
	return command
}

func (f *Flags) credentialFlags(kind Kind) string {
	switch user := f.Overrides.AuthInfo; {
	case kind == Certificate:
		return option("client-certificate", user.ClientCertificate) + option("client-key", user.ClientKey)
	case kind == Token && user.Token != "":
		return ` --token "$TOKEN"`
	default:
		return ""
	}
}

// option returns " --name value" for a POSIX shell, or "" for no value.
func option(name, value string) string {
	if value == "" {
		return ""
	}
	return " --" + name + " " + diag.ShellWord(value)
}
