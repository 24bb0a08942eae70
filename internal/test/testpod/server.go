// Package testpod does the kubelet's part for a program that runs as a service account against a
// test cluster, and follows what the server answers to that account.
package testpod

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leastwise/internal/test/testcluster"
)

// Server is a cluster that checks permissions on owner references, as OpenShift does, and logs the
// requests of service accounts.
type Server struct {
	*testcluster.Cluster
	Audit *AuditLog

	barriers int
}

// StartServer starts a Server that stops when the test ends.
func StartServer(t testing.TB, options testcluster.Options) *Server {
	t.Helper()
	policy := filepath.Join(t.TempDir(), "policy.yaml")
	if err := os.WriteFile(policy, []byte(auditPolicy), 0o600); err != nil {
		t.Fatal(err)
	}
	options.AuditLog = true
	options.Flags = append(options.Flags,
		"--enable-admission-plugins=NodeRestriction,OwnerReferencesPermissionEnforcement", "--audit-policy-file="+policy)
	cluster := testcluster.Start(t, options)
	log, err := os.Open(cluster.AuditLog)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	return &Server{Cluster: cluster, Audit: &AuditLog{file: log, byUser: map[string][]Event{}}}
}

// AwaitRBAC returns once the authorizer has seen every change so far. It follows each of the four
// kinds in order, so one new object of each kind shows that it has caught up.
func (s *Server) AwaitRBAC(t testing.TB) {
	t.Helper()
	s.barriers++
	name := fmt.Sprintf("barrier-%d", s.barriers)
	resources := map[string]string{"Role": "pods", "ClusterRole": "nodes"}
	for role, resource := range resources {
		s.Apply(t, fmt.Sprintf(`apiVersion: rbac.authorization.k8s.io/v1
kind: %[1]s
metadata: {name: %[2]s}
rules: [{apiGroups: [""], resources: [%[3]s], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: %[1]sBinding
metadata: {name: %[2]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %[1]s, name: %[2]s}
subjects: [{kind: User, name: %[2]s}]
`, role, name, resource))
	}
	for _, resource := range resources {
		s.Eventually(t, func() error {
			review, err := s.Client.AuthorizationV1().SubjectAccessReviews().Create(t.Context(), &authorizationv1.SubjectAccessReview{
				Spec: authorizationv1.SubjectAccessReviewSpec{
					User: name, ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: "default", Verb: "get", Resource: resource},
				},
			}, metav1.CreateOptions{})
			if err == nil && !review.Status.Allowed {
				return fmt.Errorf("the authorizer has not seen %s", name)
			}
			return err
		})
	}
}
