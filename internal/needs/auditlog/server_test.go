package auditlog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"leastwise/internal/test/testcluster"
)

const danasRole = `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: dana, namespace: default}
rules:
- {apiGroups: [""], resources: [configmaps], verbs: [list, create]}
- {apiGroups: [rbac.authorization.k8s.io], resources: [roles], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: dana, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: dana}
subjects: [{kind: User, name: dana}]
`

// readCut relies on the order of a real server's fields, and on when it records a body.
func TestARealServersLogCutInEveryBody(t *testing.T) {
	skipIfShort(t)
	policy := filepath.Join(writeFolder(t, map[string]string{"policy": "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: RequestResponse, users: [admin]}]\n"}), "policy")
	cluster := testcluster.Start(t, testcluster.Options{AuditLog: true, Flags: []string{"--audit-policy-file=" + policy}})
	cluster.Apply(t, danasRole)
	config := rest.CopyConfig(cluster.Admin)
	config.Impersonate.UserName = "dana"
	dana, ctx, named := kubernetes.NewForConfigOrDie(config), t.Context(), metav1.ObjectMeta{Name: "a"}
	cluster.Eventually(t, func() error {
		_, err := dana.CoreV1().ConfigMaps("default").List(ctx, metav1.ListOptions{})
		return err
	})
	must(dana.CoreV1().ConfigMaps("default").Create(ctx, &corev1.ConfigMap{ObjectMeta: named}, metav1.CreateOptions{}))
	_, escalation := dana.RbacV1().Roles("default").Create(ctx,
		&rbacv1.Role{ObjectMeta: named, Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"get"}}}}, metav1.CreateOptions{})
	_, denial := dana.CoreV1().Secrets("default").Create(ctx, &corev1.Secret{ObjectMeta: named}, metav1.CreateOptions{})
	if !apierrors.IsForbidden(escalation) || !apierrors.IsForbidden(denial) {
		t.Fatalf("got %v and %v", escalation, denial)
	}
	var log string
	cluster.Eventually(t, func() error {
		if log = string(must(os.ReadFile(cluster.AuditLog))); !strings.Contains(log, "secrets is forbidden") || !strings.HasSuffix(log, "\n") {
			return errors.New("the last request is not logged yet")
		}
		return nil
	})
	cut := regexp.MustCompile(`("(?:request|response)Object":.).*`).ReplaceAllString(log, "$1")
	whole, got := mustRead(t, log), mustRead(t, cut)
	expect(t, summary(got), summary(whole))
	expect(t, fmt.Sprint(got.Gaps), fmt.Sprint(whole.Gaps))
	for _, want := range []string{"\ndana create roles", "\ndenied: dana create secrets"} {
		if !strings.Contains(summary(got), want) || len(cut) == len(log) {
			t.Errorf("no %q in\n%s", want, summary(got))
		}
	}
}
