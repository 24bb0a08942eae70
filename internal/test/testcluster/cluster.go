// Package testcluster starts a real Kubernetes control plane on loopback, with no nodes and no
// containers, so that claims about Kubernetes can be put to the API server itself.
package testcluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"leastwise/internal/test/testenv"
)

// readyTimeout is how long a server may take to get ready on a busy machine.
const readyTimeout = 3 * time.Minute

const (
	auditPolicyFile = "audit-policy.yaml"
	auditPolicy     = "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: Metadata}]\n"
)

// Options say which control plane to start. The zero value is the version Newest with the Node and
// RBAC authorizers and NodeRestriction.
type Options struct {
	// Version is a minor version, such as "1.31".
	Version string
	// Flags are added to kube-apiserver's. One with the name of a usual flag replaces it.
	Flags []string
	// AuditLog has every request written to Cluster.AuditLog, at Metadata level.
	AuditLog bool
	// ControllerManager also runs role aggregation, service accounts and their token Secrets, CSR
	// approval and signing, and the workload controllers. Without it, ServiceAccount admission is
	// off: a pod's account need not exist, and no token volume is added.
	ControllerManager bool
	// GarbageCollector adds that controller to the ControllerManager. It takes up to 30 seconds to
	// notice a new CRD.
	GarbageCollector bool
}

// EveryFeature are the Flags that turn on every alpha and beta API and feature.
var EveryFeature = []string{"--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true"}

// Cluster is a running control plane.
type Cluster struct {
	// Version is the minor version.
	Version string
	// Admin and Client act as the user "admin" in system:masters, with no rate limit.
	Admin  *rest.Config
	Client kubernetes.Interface
	// AdminKubeconfig is the path of a kubeconfig for the same user.
	AdminKubeconfig string
	// AuditLog is the path of the audit log, if one was asked for.
	AuditLog string

	dir       string
	authority *authority
	processes []*process
}

// Start launches a control plane that stops when the test ends. If its programs can be neither
// found nor installed, the test is skipped, or failed under CI=true.
func Start(t testing.TB, options Options) *Cluster {
	t.Helper()
	cluster, err := Launch(t.Context(), options)
	Require(t, err)
	t.Cleanup(cluster.Stop)
	return cluster
}

// Require handles Launch's error as Start does, for tests that share one cluster.
func Require(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrUnavailable) {
		testenv.Missing(t, "%v", err)
	}
	check(t, err)
}

// Launch starts a control plane and waits until it is ready. Its servers end with Stop, or with
// this process, however that ends.
func Launch(ctx context.Context, options Options) (_ *Cluster, err error) {
	c := &Cluster{Version: cmp.Or(options.Version, Newest)}
	programs, err := findPrograms(ctx, c.Version, options.ControllerManager)
	if err != nil {
		return nil, err
	}
	c.dir, err = os.MkdirTemp("", "testcluster-")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			c.Stop()
		}
	}()
	c.authority, err = newAuthority(c.dir)
	if err != nil {
		return nil, err
	}
	if err = os.WriteFile(c.path(auditPolicyFile), []byte(auditPolicy), 0o600); err != nil {
		return nil, err
	}
	// A port that was free may be taken before the server binds it.
	for range 3 {
		if err = c.startAPIServer(ctx, programs, options); err == nil || !strings.Contains(err.Error(), "address already in use") {
			break
		}
		c.stopProcesses()
	}
	if err == nil && options.ControllerManager {
		err = c.startControllerManager(ctx, programs[controllerManager], options)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Stop ends the servers and removes their files.
func (c *Cluster) Stop() {
	c.stopProcesses()
	_ = os.RemoveAll(c.dir)
}

func (c *Cluster) stopProcesses() {
	for _, p := range slices.Backward(c.processes) {
		p.stop()
	}
	c.processes = nil
}

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *Cluster) startAPIServer(ctx context.Context, programs map[string]string, options Options) error {
	ports, err := FreePorts(3)
	if err != nil {
		return err
	}
	store, peer := "http://127.0.0.1:"+ports[0], "http://127.0.0.1:"+ports[1]
	if err := c.connect("https://127.0.0.1:" + ports[2]); err != nil {
		return err
	}
	if err := c.run(programs[etcd], "--data-dir="+c.path("etcd-"+ports[0]),
		"--listen-client-urls="+store, "--advertise-client-urls="+store,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer); err != nil {
		return err
	}
	flags := append(c.apiServerFlags(options), "--etcd-servers="+store, "--secure-port="+ports[2])
	if err := c.run(programs[apiServer], overrideFlags(flags, options.Flags)...); err != nil {
		return err
	}
	return c.await(ctx, func(ctx context.Context) error {
		if err := c.Client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error(); err != nil {
			return err
		}
		// The built-in namespaces are made in the background, "default" last.
		_, err := c.Client.CoreV1().Namespaces().Get(ctx, metav1.NamespaceDefault, metav1.GetOptions{})
		return err
	})
}

func (c *Cluster) apiServerFlags(options Options) []string {
	flags := []string{
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--service-cluster-ip-range=10.96.0.0/16", "--allow-privileged=true",
		"--tls-cert-file=" + c.path(serverCertFile), "--tls-private-key-file=" + c.path(serverKeyFile),
		"--client-ca-file=" + c.path(caCertFile),
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + c.path(tokenKeyFile), "--service-account-signing-key-file=" + c.path(tokenKeyFile),
		"--authorization-mode=Node,RBAC", "--enable-admission-plugins=NodeRestriction",
	}
	if !options.ControllerManager {
		flags = append(flags, "--disable-admission-plugins=ServiceAccount")
	}
	if options.AuditLog {
		c.AuditLog = c.path("audit.log")
		flags = append(flags, "--audit-policy-file="+c.path(auditPolicyFile), "--audit-log-path="+c.AuditLog, "--audit-log-maxsize=0")
	}
	return flags
}

// overrideFlags drops the usual flags that extra names, because the server joins repeated lists.
func overrideFlags(usual, extra []string) []string {
	name := func(flag string) string {
		name, _, _ := strings.Cut(flag, "=")
		return name
	}
	kept := slices.DeleteFunc(usual, func(flag string) bool {
		return slices.ContainsFunc(extra, func(other string) bool { return name(other) == name(flag) })
	})
	return append(kept, extra...)
}

func (c *Cluster) startControllerManager(ctx context.Context, program string, options Options) error {
	controllers := "clusterrole-aggregation,serviceaccount,serviceaccount-token,namespace,csrsigning,csrapproving," +
		"deployment,replicaset,daemonset,statefulset,job,cronjob"
	if options.GarbageCollector {
		controllers += ",garbagecollector"
	}
	if err := c.run(program, "--kubeconfig="+c.AdminKubeconfig, "--secure-port=0", "--leader-elect=false",
		"--kube-api-qps=500", "--kube-api-burst=500",
		"--root-ca-file="+c.path(caCertFile), "--service-account-private-key-file="+c.path(tokenKeyFile),
		"--cluster-signing-cert-file="+c.path(caCertFile), "--cluster-signing-key-file="+c.path(caKeyFile),
		"--controllers="+controllers); err != nil {
		return err
	}
	return c.await(ctx, func(ctx context.Context) error {
		if _, err := c.Client.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Get(ctx, "default", metav1.GetOptions{}); err != nil {
			return err
		}
		admin, err := c.Client.RbacV1().ClusterRoles().Get(ctx, "admin", metav1.GetOptions{})
		if err != nil {
			return err
		}
		// pods/log reaches admin last, through view and then edit.
		for _, rule := range admin.Rules {
			if slices.Contains(rule.Resources, "pods/log") {
				return nil
			}
		}
		return errors.New("roles are not aggregated yet")
	})
}

// await polls until ready succeeds, a server exits or readyTimeout passes.
func (c *Cluster) await(ctx context.Context, ready func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	for {
		err := ready(ctx)
		if err == nil {
			return nil
		}
		for _, p := range c.processes {
			if p.hasExited() {
				return fmt.Errorf("%s exited:\n%s", p.name, p.logTail())
			}
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("gave up waiting for the cluster: %w", err)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// FreePorts returns different ports that are free on loopback now.
func FreePorts(count int) ([]string, error) {
	var ports []string
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close() // held to the end, so that the ports differ
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		ports = append(ports, port)
	}
	return ports, nil
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
