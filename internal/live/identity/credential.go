package identity

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"leastwise/internal/diag/redact"
	"leastwise/internal/rbac"
)

// Kind is a kind of credential.
type Kind string

// The kinds of credential. Impersonation is not one, but it can be ignored as they can.
const (
	None          Kind = "none"
	Certificate   Kind = "certificate"
	Token         Kind = "token"
	TokenFile     Kind = "token-file"
	Password      Kind = "password"
	AuthProvider  Kind = "auth-provider"
	Exec          Kind = "exec"
	Impersonation Kind = "impersonation"
	Groups        Kind = "groups"
)

// Credential is something that a client can present.
type Credential struct {
	Kind Kind
	// Source is the flag, or the kubeconfig user and file, that it comes from.
	Source string
	ByFlag bool
	// Detail is a token file's path, or the name of a plugin.
	Detail string
	// Subject is whose it is, where the credential or the server tells.
	Subject rbac.Subject
	Expires time.Time

	groups []string
	// unsent says why the client does not send it, and refused why the server does not accept it.
	unsent, refused string
	present         func(*rest.Config)
}

// String reads as `the client certificate from user "admin" in /home/me/.kube/config`.
func (c Credential) String() string {
	if c.Kind == None {
		return "no credential"
	}
	name := map[Kind]string{
		Certificate: "client certificate", TokenFile: "token file", AuthProvider: "auth provider", Exec: "exec plugin",
	}[c.Kind]
	return "the " + strings.TrimSpace(cmp.Or(name, string(c.Kind))+" "+c.Detail) + " from " + c.Source
}

// findCredentials returns every credential in the order in which they take precedence.
func (c *Connection) findCredentials() []Credential {
	credentials := append(c.certificates(), c.tokens()...)
	if c.user.Username != "" {
		credentials = append(credentials, Credential{
			Kind: Password, Source: c.userSource, refused: "API servers have not read passwords since Kubernetes 1.19",
			present: func(config *rest.Config) { config.Username, config.Password = c.user.Username, c.user.Password },
		})
	}
	credentials = append(credentials, c.plugins(credentials)...)
	if !c.usesTLS() {
		for i := range credentials {
			credentials[i].unsent = "credentials are never sent to an http:// server"
		}
	}
	return credentials
}

func (c *Connection) certificates() []Credential {
	var found []Credential
	flags := c.flags.Overrides.AuthInfo
	if flags.ClientCertificate != "" {
		found = append(found, certificate(&flags, "--client-certificate", c.Config.TLSClientConfig))
		found[0].ByFlag = true
	}
	if c.user.ClientCertificate != "" || len(c.user.ClientCertificateData) > 0 {
		own := certificate(c.user, c.userSource, rest.TLSClientConfig{
			KeyFile: cmp.Or(c.user.ClientKey, flags.ClientKey), KeyData: c.user.ClientKeyData})
		if len(found) > 0 {
			own.unsent = "--client-certificate replaces it"
		}
		found = append(found, own)
	}
	return found
}

func certificate(user *clientcmdapi.AuthInfo, source string, key rest.TLSClientConfig) Credential {
	credential := Credential{Kind: Certificate, Source: source, present: func(config *rest.Config) {
		config.CertFile, config.CertData = user.ClientCertificate, user.ClientCertificateData
		config.KeyFile, config.KeyData = key.KeyFile, key.KeyData
	}}
	chain, err := cert.ParseCertsPEM(user.ClientCertificateData)
	if user.ClientCertificate != "" {
		chain, err = cert.CertsFromFile(user.ClientCertificate)
	}
	if err != nil {
		credential.refused = "it cannot be read: " + redact.Text(err.Error(), user.ClientCertificate)
		return credential
	}
	leaf := chain[0]
	credential.Subject = rbac.FromUsername(leaf.Subject.CommonName)
	credential.groups = slices.Concat(leaf.Subject.Organization, []string{rbac.GroupAuthenticated})
	credential.validBetween(leaf.NotBefore, leaf.NotAfter)
	return credential
}

func (c *Credential) validBetween(start, end time.Time) {
	c.Expires = end.UTC()
	switch now := time.Now(); {
	case now.After(end):
		c.refused = "it expired at " + c.Expires.Format(time.RFC3339)
	case now.Before(start):
		c.refused = "it is not valid until " + start.UTC().Format(time.RFC3339)
	}
}

// tokens follows client-go: a token file that can be read beats any other token, even a flag's.
func (c *Connection) tokens() []Credential {
	var found []Credential
	beaten := ""
	if path := c.user.TokenFile; path != "" {
		content, _ := os.ReadFile(path) // an unreadable file counts as an empty one
		file := token(strings.TrimSpace(string(content)), c.userSource)
		file.Kind, file.Detail = TokenFile, path
		file.present = func(config *rest.Config) { config.BearerTokenFile = path }
		if strings.TrimSpace(string(content)) == "" {
			file.unsent = "the file is empty or unreadable"
		} else {
			beaten = "the kubeconfig's tokenFile is sent instead"
		}
		found = append(found, file)
	}
	if value := c.flags.Overrides.AuthInfo.Token; value != "" {
		flag := token(value, "--token")
		flag.ByFlag, flag.unsent = true, beaten
		found = append(found, flag)
		beaten = cmp.Or(beaten, "--token replaces it")
	}
	if c.user.Token != "" {
		inline := token(c.user.Token, c.userSource)
		inline.unsent = beaten
		found = append(found, inline)
	}
	return found
}

// token reads a JWT's claims without checking its signature. Only a service account's token tells
// whose it is; the server maps any other by rules that a client cannot see.
func token(value, source string) Credential {
	credential := Credential{Kind: Token, Source: source, present: func(config *rest.Config) { config.BearerToken = value }}
	parts := strings.Split(value, ".")
	if len(parts) != 3 {
		return credential
	}
	var claims struct {
		Subject string `json:"sub"`
		Expires int64  `json:"exp"`
	}
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil || json.Unmarshal(payload, &claims) != nil {
		return credential
	}
	if account := rbac.FromUsername(claims.Subject); account.Kind == rbac.KindServiceAccount {
		credential.Subject, credential.groups = account, account.User().Groups
	}
	if claims.Expires != 0 {
		credential.validBetween(time.Time{}, time.Unix(claims.Expires, 0))
	}
	return credential
}

// plugins follows client-go: an exec plugin is not run beside any static credential, even an
// expired one, and an auth provider yields to a token.
func (c *Connection) plugins(static []Credential) []Credential {
	var anyStatic, header string
	for _, credential := range static {
		if credential.unsent == "" {
			anyStatic = cmp.Or(anyStatic, credential.String())
			if credential.Kind != Certificate {
				header = credential.String()
			}
		}
	}
	stoppedBy := func(other string) string {
		if other == "" {
			return ""
		}
		return other + " stops it from running"
	}
	var found []Credential
	merged := *c.Config
	if provider := c.user.AuthProvider; provider != nil {
		found = append(found, Credential{Kind: AuthProvider, Source: c.userSource, Detail: provider.Name, unsent: stoppedBy(header),
			present: func(config *rest.Config) {
				config.AuthProvider, config.AuthConfigPersister = merged.AuthProvider, merged.AuthConfigPersister
			}})
	}
	if plugin := c.user.Exec; plugin != nil {
		// Its arguments and environment may hold secrets, so only the command is shown.
		credential := Credential{Kind: Exec, Source: c.userSource, Detail: plugin.Command, unsent: stoppedBy(anyStatic),
			present: func(config *rest.Config) {
				config.WrapTransport = func(http.RoundTripper) http.RoundTripper { return c.plugin }
			}}
		if c.plugin != nil && c.plugin.forbidden != nil {
			credential.refused = "it may not run: " + c.plugin.forbidden.Error()
		}
		found = append(found, credential)
	}
	return found
}
