package cli_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"leastwise/internal/cli"
	"leastwise/internal/report"
	"leastwise/internal/test/testcluster"
)

const stamperDir = "testdata/stamper"

// stamperLab is a cluster with the controller of testdata/stamper installed as cluster-admin.
type stamperLab struct {
	*testcluster.Cluster
	t                         *testing.T
	binary, token, kubeconfig string
}

func newStamperLab(t *testing.T) stamperLab {
	l := stamperLab{Cluster: testcluster.Start(t, testcluster.Options{AuditLog: true}), t: t, binary: filepath.Join(t.TempDir(), "stamper")}
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-C", stamperDir, "-ldflags=-w", "-o", l.binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	l.Apply(t, projectFile(t, "internal/cli/"+stamperDir+"/install.yaml"))
	l.token = l.Token(t, "stamper", "stamper")
	l.kubeconfig = l.Kubeconfig(t, &clientcmdapi.AuthInfo{Token: l.token})
	return l
}

// handles starts the controller, gives it a ConfigMap and waits for what should become of that.
func (l stamperLab) handles(namespace, label string, done func(*corev1.ConfigMap, error) bool) {
	l.t.Helper()
	controller := exec.CommandContext(l.t.Context(), l.binary)
	controller.Env, controller.Stderr = []string{"KUBECONFIG=" + l.kubeconfig, "POD_NAMESPACE=stamper"}, l.t.Output()
	if err := controller.Start(); err != nil {
		l.t.Fatal(err)
	}
	defer func() {
		_ = controller.Process.Kill()
		_ = controller.Wait()
	}()
	l.Apply(l.t, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: work, namespace: %s, labels: {stamp: %s}}}", namespace, label))
	l.Eventually(l.t, func() error {
		if !done(l.Client.CoreV1().ConfigMaps(namespace).Get(l.t.Context(), "work", metav1.GetOptions{})) {
			return errors.New("the controller has not handled the ConfigMap")
		}
		return nil
	})
}

func stamped(configMap *corev1.ConfigMap, err error) bool {
	return err == nil && configMap.Labels["stamp"] == "approved"
}

func deleted(_ *corev1.ConfigMap, err error) bool { return apierrors.IsNotFound(err) }

// runWithGo runs a command in the test's own environment, which the go command needs.
func runWithGo(t *testing.T, line string) outcome {
	var out, err strings.Builder
	status := cli.Run(t.Context(), append([]string{"leastwise"}, strings.Fields(line)...), os.Environ(), cli.Streams{Out: &out, Err: &err})
	return outcome{t, line, out.String(), err.String(), status}
}

func TestFixedControllerStillWorks(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds and runs a controller")
	}
	l := newStamperLab(t)
	admin := session{t, l.AdminKubeconfig}
	l.handles("first", "wanted", stamped)

	const subject = " --subject sa:stamper/stamper"
	log := " --audit-log " + l.AuditLog + subject
	install := tempFile(t, projectFile(t, "internal/cli/"+stamperDir+"/install.yaml"))
	fixed := decoded[report.Fix](runWithGo(t, "fix --write -o json -f "+install+" --source "+stamperDir+log).want(0))
	if after := fixed.Subjects[0].After.Permissions; after > 12 || len(fixed.PathsClosed) == 0 || len(fixed.Delete) != 1 {
		t.Fatalf("%d permissions are left, %d paths close, and %v must be deleted", after, len(fixed.PathsClosed), fixed.Delete)
	}
	admin.run("fix -o yaml --trust-log"+log).want(0, "kind: RoleBinding", "kubectl delete clusterrolebinding stamper-admin")

	text, err := os.ReadFile(install)
	if err != nil {
		t.Fatal(err)
	}
	l.Apply(t, string(text))
	admin.run("diff cluster: "+install+subject).want(1, "sa:stamper/stamper loses", "stamper-admin")
	if err := l.Client.RbacV1().ClusterRoleBindings().Delete(t.Context(), fixed.Delete[0].Name, metav1.DeleteOptions{}); err != nil {
		t.Fatal(err)
	}
	admin.run("diff cluster: "+install+subject).want(0, "No difference")

	// The log never saw another namespace, nor a deletion: the source must have kept those.
	l.handles("second", "wanted", stamped)
	l.handles("third", "expired", deleted)
	if needs := decoded[struct{ Needs, Denied []any }](admin.run("needs -o json" + log).want(0)); len(needs.Denied) > 0 || len(needs.Needs) == 0 {
		t.Errorf("the controller made %d kinds of request, and was denied %v", len(needs.Needs), needs.Denied)
	}
	_, err = kubernetes.NewForConfigOrDie(l.TokenConfig(l.token)).CoreV1().Secrets("second").Get(t.Context(), "stamp", metav1.GetOptions{})
	if !apierrors.IsForbidden(err) {
		t.Errorf("reading another namespace's Secret is not forbidden: %v", err)
	}
}
