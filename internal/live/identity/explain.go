package identity

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"leastwise/internal/diag"
	"leastwise/internal/diag/redact"
)

// Explain turns the error of a request over the connection into one line of cause and one of remedy.
func (c *Connection) Explain(err error) error {
	var explained *diag.Error
	if err != nil && c.plugin != nil && c.plugin.failure.Load() != nil {
		return c.explainPlugin(*c.plugin.failure.Load())
	}
	if err == nil || errors.Is(err, context.Canceled) || errors.As(err, &explained) {
		return err
	}
	if errors.Is(err, ErrNoIdentity) {
		return diag.Errorf(diag.Position{}, "%w%s", ErrNoIdentity, c.redact(strings.TrimPrefix(oneLine(err), ErrNoIdentity.Error()))).
			WithRemedy("check that %s is a Kubernetes API server; `leastwise whoami --offline` works without a server", c.Server)
	}
	cause, remedy := c.diagnose(err)
	return diag.Errorf(diag.Position{}, "%s", c.redact(cause)).WithRemedy("%s", remedy)
}

func (c *Connection) explainPlugin(failure error) error {
	plugin := Credential{Kind: Exec, Source: c.userSource, Detail: c.plugin.Command}
	switch {
	case c.plugin.forbidden != nil:
		return diag.Errorf(diag.Position{}, "%s may not run: %w", plugin, failure).WithRemedy("change the policy in that file, or use another credential")
	case errors.Is(failure, errPluginTimeout):
		return diag.Errorf(diag.Position{}, "%s did not finish within %s", plugin, c.Config.Timeout).
			WithRemedy("sign in with it until `kubectl auth whoami` works, or increase --request-timeout")
	default:
		return diag.Errorf(diag.Position{}, "%s failed: %w", plugin, failure).WithRemedy("install the plugin or sign in with it, until `kubectl auth whoami` works")
	}
}

func (c *Connection) diagnose(err error) (cause, remedy string) {
	var (
		request   *url.Error
		untrusted x509.UnknownAuthorityError
		wrongHost x509.HostnameError
		invalid   x509.CertificateInvalidError
		timeout   net.Error
		socket    *net.OpError
	)
	if errors.As(err, &request) {
		err = request.Err // the rest repeats the URL
	}
	const checkAddress = "check that the cluster is running, that your network or VPN works, and that --context and --server are correct"
	switch text := oneLine(err); {
	case apierrors.IsUnauthorized(err):
		return c.diagnoseUnauthorized()
	case errors.As(err, &untrusted):
		return fmt.Sprintf("the certificate of %s is not signed by an authority that the kubeconfig trusts", c.Server),
			"fetch the cluster's kubeconfig again, or give its authority with --certificate-authority"
	case errors.As(err, &wrongHost):
		return fmt.Sprintf("the certificate of %s is for another name: %v", c.Server, wrongHost),
			"use one of those names in --server, or give it with --tls-server-name"
	case errors.As(err, &invalid):
		return fmt.Sprintf("the certificate of %s is not valid: %v", c.Server, invalid), "check this machine's clock, or renew the server's certificate"
	case errors.As(err, &socket) && (socket.Op == "proxyconnect" || strings.HasPrefix(socket.Op, "socks")):
		return fmt.Sprintf("cannot reach %s through the proxy %s: %v", c.Server, cmp.Or(c.proxy(), "of the environment"), socket.Err),
			"check that the proxy is running, and --proxy-url, the kubeconfig's proxy-url or HTTPS_PROXY"
	case errors.As(err, &socket) && socket.Op == "dial":
		return fmt.Sprintf("cannot reach %s: %v", c.Server, socket.Err), checkAddress
	case errors.As(err, &timeout) && timeout.Timeout():
		return fmt.Sprintf("%s did not answer in time", c.Server), "increase --request-timeout, or " + checkAddress
	case refusesImpersonation(err):
		return "the server refuses the impersonation: " + text, "remove --as and the --as-* flags, or use credentials that are allowed to impersonate"
	case apierrors.IsForbidden(err):
		return "the server refuses: " + text, "use credentials that have this permission; `leastwise whoami` shows which credentials you use"
	case request == nil && apierrors.ReasonForError(err) == "":
		return fmt.Sprintf("cannot use %s: %s", c.Server, text), "check the kubeconfig's credentials, and that this address is a Kubernetes API server"
	case request != nil && c.Config.AuthProvider != nil: // Its errors quote the identity provider's answers.
		return fmt.Sprintf("a request to %s with %s failed: %s", c.Server, c.Predict().Credential, redact.Text(text)), "sign in again, until `kubectl auth whoami` works"
	default:
		return fmt.Sprintf("a request to %s failed: %s", c.Server, text), "try again, and " + checkAddress
	}
}

func refusesImpersonation(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), "cannot impersonate")
}

func (c *Connection) diagnoseUnauthorized() (cause, remedy string) {
	var sent []string
	for _, credential := range c.credentials {
		switch {
		case credential.unsent != "":
		case credential.refused != "":
			sent = append(sent, fmt.Sprintf("%s (%s)", credential, credential.refused))
		default:
			sent = append(sent, credential.String())
		}
	}
	if len(sent) == 0 {
		return c.Server + " answered 401 Unauthorized: it requires a credential, and none was sent",
			"choose a kubeconfig user with --user, or give --token; `leastwise whoami --offline` shows what is sent"
	}
	return fmt.Sprintf("%s answered 401 Unauthorized to %s", c.Server, strings.Join(sent, " and ")),
		"sign in again or renew the credential; `leastwise whoami --offline` shows what is sent"
}

// redact removes the connection's own credentials. The rest of the text is the server's or the network's.
func (c *Connection) redact(text string) string {
	// A shorter value is no secret, and replacing it would garble ordinary words.
	const shortestSecret = 8
	secrets := []string{c.Config.BearerToken, c.flags.Overrides.AuthInfo.Token, c.user.Token, c.user.Password}
	return redact.About(c.Config.Host, redact.Values(text, slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < shortestSecret })...))
}
