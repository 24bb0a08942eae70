package testcluster_test

import (
	"os"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"leastwise/internal/test/testcluster"
)

func TestClusterAuthorizesAuditsAndStops(t *testing.T) {
	cluster := testcluster.Start(t, testcluster.Options{AuditLog: true, ControllerManager: true})
	cluster.Apply(t, `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: web, namespace: shop}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: web, namespace: shop}
roleRef: {kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: web}]
`)
	web := kubernetes.NewForConfigOrDie(cluster.TokenConfig(cluster.Token(t, "shop", "web"))).CoreV1()
	cluster.Eventually(t, func() error {
		_, err := web.Pods("shop").List(t.Context(), metav1.ListOptions{})
		return err
	})
	if _, err := web.Secrets("shop").List(t.Context(), metav1.ListOptions{}); !apierrors.IsForbidden(err) {
		t.Errorf("view listed Secrets: %v", err)
	}
	if log, err := os.ReadFile(cluster.AuditLog); err != nil || !strings.Contains(string(log), "system:serviceaccount:shop:web") {
		t.Errorf("the audit log lacks the account's requests (%v)", err)
	}
	cluster.Stop()
	if _, err := cluster.Client.Discovery().ServerVersion(); err == nil {
		t.Error("the server still answers after Stop")
	}
}
