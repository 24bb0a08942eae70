package identity

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientauthv1 "k8s.io/client-go/pkg/apis/clientauthentication/v1"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/yaml"
)

var errPluginTimeout = errors.New("it did not finish in time")

// execPlugin sends requests with the credential that an exec plugin gives. client-go's own cannot stop a
// plugin, so one that hangs would outlast every timeout.
type execPlugin struct {
	*clientcmdapi.ExecConfig
	connection *Connection
	// forbidden says why the plugin must not run, or is nil.
	forbidden error
	// failure is why it gave no credential. It is then not run again.
	failure atomic.Pointer[error]

	running sync.Mutex
	// signed presents the last credential, until that expires or is refused.
	signed  http.RoundTripper
	expires *metav1.Time
}

func (p *execPlugin) RoundTrip(request *http.Request) (*http.Response, error) {
	signed, err := p.transport(request.Context())
	if err != nil {
		return nil, err
	}
	response, err := signed.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		p.running.Lock()
		defer p.running.Unlock()
		p.signed = nil
	}
	return response, err
}

func (p *execPlugin) transport(ctx context.Context) (http.RoundTripper, error) {
	p.running.Lock()
	defer p.running.Unlock()
	if failure := p.failure.Load(); failure != nil {
		return nil, *failure
	}
	if p.signed != nil && (p.expires == nil || time.Now().Before(p.expires.Time)) {
		return p.signed, nil
	}
	status, err := p.run(ctx)
	if err != nil {
		if !errors.Is(err, context.Canceled) {
			p.failure.Store(&err)
		}
		return nil, err
	}
	config := anonymous(p.connection.Config)
	config.BearerToken, config.CertData, config.KeyData = status.Token, []byte(status.ClientCertificateData), []byte(status.ClientKeyData)
	p.expires = status.ExpirationTimestamp
	p.signed, err = rest.TransportFor(config)
	return p.signed, err
}

func (p *execPlugin) run(ctx context.Context) (*clientauthv1.ExecCredentialStatus, error) {
	command, err := p.command(ctx)
	if err != nil {
		return nil, err
	}
	var output bytes.Buffer
	command.Stdout = &output
	err = command.Run()
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	deadline, hasDeadline := ctx.Deadline()
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return p.parse(output.Bytes())
	case hasDeadline && !time.Now().Before(deadline):
		return nil, errPluginTimeout
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case hasExited:
		return nil, fmt.Errorf("it ended with %w", exit)
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, os.ErrNotExist):
		return nil, errors.New("it is not installed")
	default:
		return nil, err
	}
}

func (p *execPlugin) command(ctx context.Context) (*exec.Cmd, error) {
	const group = "client.authentication.k8s.io/"
	isInteractive := p.InteractiveMode != clientcmdapi.NeverExecInteractiveMode && term.IsTerminal(int(os.Stdin.Fd()))
	switch {
	case p.forbidden != nil:
		return nil, p.forbidden
	case p.APIVersion != group+"v1" && p.APIVersion != group+"v1beta1":
		return nil, fmt.Errorf("its apiVersion must be %sv1 or v1beta1", group)
	case p.InteractiveMode == clientcmdapi.AlwaysExecInteractiveMode && !isInteractive:
		return nil, errors.New("it needs a terminal, and standard input is none")
	}
	info, err := p.execInfo(isInteractive)
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, p.Command, p.Args...)
	command.Env = os.Environ()
	for _, variable := range p.Env {
		command.Env = append(command.Env, variable.Name+"="+variable.Value)
	}
	command.Env = append(command.Env, "KUBERNETES_EXEC_INFO="+string(info))
	// An interrupt lets a plugin that asks for a password restore the terminal. WaitDelay later, it is killed.
	command.Cancel = func() error {
		if command.Process.Signal(os.Interrupt) != nil {
			return command.Process.Kill()
		}
		return nil
	}
	if isInteractive {
		command.Stdin = os.Stdin
	}
	// A process that the plugin leaves behind must not hold a pipe open that someone reads to its end.
	command.Stderr, command.WaitDelay = os.Stderr, time.Second/4
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		command.Stderr = struct{ io.Writer }{os.Stderr}
	}
	return command, nil
}

// execInfo is what the plugin is told. Both versions of the API have the same fields.
func (p *execPlugin) execInfo(isInteractive bool) ([]byte, error) {
	info := clientauthv1.ExecCredential{TypeMeta: metav1.TypeMeta{APIVersion: p.APIVersion, Kind: "ExecCredential"}}
	info.Spec.Interactive = isInteractive
	if p.ProvideClusterInfo {
		config := rest.CopyConfig(p.connection.Config)
		config.ExecProvider, info.Spec.Cluster = p.ExecConfig, &clientauthv1.Cluster{}
		cluster, err := rest.ConfigToExecCluster(config)
		if err != nil {
			return nil, err
		}
		if err := clientauthv1.Convert_clientauthentication_Cluster_To_v1_Cluster(cluster, info.Spec.Cluster, nil); err != nil {
			return nil, err
		}
	}
	return json.Marshal(info)
}

// parse reports no detail of an output that it cannot use, since that is a credential.
func (p *execPlugin) parse(output []byte) (*clientauthv1.ExecCredentialStatus, error) {
	var credential clientauthv1.ExecCredential
	if yaml.Unmarshal(output, &credential) != nil || credential.Status == nil {
		return nil, errors.New("its output is not an ExecCredential with a status")
	}
	status := credential.Status
	hasCertificate := status.ClientCertificateData+status.ClientKeyData != ""
	_, invalidPair := tls.X509KeyPair([]byte(status.ClientCertificateData), []byte(status.ClientKeyData))
	switch {
	case credential.APIVersion != "" && credential.APIVersion != p.APIVersion:
		return nil, fmt.Errorf("its output does not have the apiVersion %s, which the kubeconfig gives", p.APIVersion)
	case hasCertificate && invalidPair != nil:
		return nil, errors.New("its certificate and key are not a valid pair")
	case !hasCertificate && status.Token == "":
		return nil, errors.New("its output has neither a token nor a certificate")
	}
	return status, nil
}
