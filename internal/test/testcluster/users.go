package testcluster

import (
	"os"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// connect sets up the administrator's clients and kubeconfig.
func (c *Cluster) connect(server string) error {
	admin, err := c.authority.issueClient(time.Now().Add(certificateLife), "admin", "system:masters")
	if err != nil {
		return err
	}
	c.Admin = &rest.Config{
		Host: server, QPS: -1, WarningHandler: rest.NoWarnings{},
		TLSClientConfig: rest.TLSClientConfig{CAData: c.authority.Cert, CertData: admin.Cert, KeyData: admin.Key},
	}
	c.Client, err = kubernetes.NewForConfig(c.Admin)
	if err != nil {
		return err
	}
	c.AdminKubeconfig, err = c.writeKubeconfig(admin.AuthInfo())
	return err
}

// AuthInfo returns a kubeconfig user who presents the certificate.
func (p KeyPair) AuthInfo() *clientcmdapi.AuthInfo {
	return &clientcmdapi.AuthInfo{ClientCertificateData: p.Cert, ClientKeyData: p.Key}
}

// Certificate returns a client certificate that the server trusts until it expires.
func (c *Cluster) Certificate(t testing.TB, expires time.Time, name string, groups ...string) KeyPair {
	t.Helper()
	pair, err := c.authority.issueClient(expires, name, groups...)
	check(t, err)
	return pair
}

// UserKubeconfig returns the path of a kubeconfig with a client certificate for the user.
func (c *Cluster) UserKubeconfig(t testing.TB, name string, groups ...string) string {
	t.Helper()
	return c.Kubeconfig(t, c.Certificate(t, time.Now().Add(certificateLife), name, groups...).AuthInfo())
}

// Kubeconfig returns the path of a kubeconfig whose cluster, context and user are named "test".
func (c *Cluster) Kubeconfig(t testing.TB, user *clientcmdapi.AuthInfo) string {
	t.Helper()
	path, err := c.writeKubeconfig(user)
	check(t, err)
	return path
}

func (c *Cluster) writeKubeconfig(user *clientcmdapi.AuthInfo) (string, error) {
	const name = "test"
	file, err := os.CreateTemp(c.dir, "*.kubeconfig")
	if err != nil {
		return "", err
	}
	if err := file.Close(); err != nil {
		return "", err
	}
	return file.Name(), clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: name,
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: c.Admin.Host, CertificateAuthorityData: c.authority.Cert}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: user},
	}, file.Name())
}

// Token returns a token for a service account that exists.
func (c *Cluster) Token(t testing.TB, namespace, name string) string {
	t.Helper()
	request, err := c.Client.CoreV1().ServiceAccounts(namespace).CreateToken(t.Context(), name, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	check(t, err)
	return request.Status.Token
}

// TokenConfig returns a configuration that presents the token and nothing else.
func (c *Cluster) TokenConfig(token string) *rest.Config {
	config := rest.AnonymousClientConfig(c.Admin)
	config.BearerToken = token
	return config
}

// CertificateConfig returns a configuration that presents the certificate and nothing else.
func (c *Cluster) CertificateConfig(pair KeyPair) *rest.Config {
	config := rest.AnonymousClientConfig(c.Admin)
	config.CertData, config.KeyData = pair.Cert, pair.Key
	return config
}
