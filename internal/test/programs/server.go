package programs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leastwise/internal/test/testcluster"
)

// server is the one API server that all programs run against.
type server struct {
	*testcluster.Cluster
	audit    *auditLog
	accounts map[string]bool
	barriers int
}

func startServer(t testing.TB) *server {
	t.Helper()
	policy := filepath.Join(t.TempDir(), "policy.yaml")
	check(t, os.WriteFile(policy, []byte(auditPolicy), 0o600))
	s := &server{accounts: map[string]bool{}, Cluster: testcluster.Start(t, testcluster.Options{AuditLog: true, Flags: []string{
		"--enable-admission-plugins=NodeRestriction,OwnerReferencesPermissionEnforcement", "--audit-policy-file=" + policy,
	}})}
	log, err := os.Open(s.AuditLog)
	check(t, err)
	t.Cleanup(func() { _ = log.Close() })
	s.audit = &auditLog{file: log, byUser: map[string][]event{}}

	manifests := widgetDefinition + fmt.Sprintf(`---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: impersonated}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: User, name: %q}, {kind: User, name: %q}]
`, impersonatedUser, impersonatedAccount)
	all := slices.Concat(otherNamespaces, homeNamespaces)
	for _, home := range homeNamespaces {
		all = append(all, home+"-jobs")
	}
	for _, name := range all {
		manifests += "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: " + name + "}\n"
	}
	// Applying a Widget waits until they are served.
	s.Apply(t, manifests+"---\napiVersion: example.com/v1\nkind: Widget\nmetadata: {name: first}\n")
	return s
}

func (s *server) token(ctx context.Context, p *Program) (string, error) {
	request, err := s.Client.CoreV1().ServiceAccounts(p.Namespace).CreateToken(ctx, p.Name, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	return request.Status.Token, nil
}

func (s *server) create(ctx context.Context, objects []object) error {
	return inParallel(objects, func(o object) error {
		err := s.Client.Discovery().RESTClient().Post().AbsPath(o.collection).SetHeader("Content-Type", "application/json").Body([]byte(o.json)).Do(ctx).Error()
		if err != nil {
			return fmt.Errorf("creating %s/%s: %w", o.collection, o.name, err)
		}
		return nil
	})
}

// grant creates all the RBAC that it can, and any namespace that only the RBAC names.
func (s *server) grant(ctx context.Context, rbac policy) error {
	named := map[string]bool{}
	for _, o := range rbac {
		if ns := o.Metadata.Namespace; ns != "" && !named[ns] {
			named[ns] = true
			// It may exist. If it cannot, creating the RBAC says so.
			_, _ = s.Client.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: ns}}, metav1.CreateOptions{})
		}
	}
	return s.create(ctx, rbac.objects())
}

func (s *server) remove(ctx context.Context, objects []object) error {
	return inParallel(objects, func(o object) error {
		err := s.Client.Discovery().RESTClient().Delete().AbsPath(o.collection, o.name).Do(ctx).Error()
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("deleting %s/%s: %w", o.collection, o.name, err)
		}
		return nil
	})
}

// awaitRBAC returns once the authorizer has seen every change so far. It follows each of the four
// kinds in order, so one new object of each kind shows that it has caught up.
func (s *server) awaitRBAC(t testing.TB) {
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

// inParallel uses more workers than cores, because the work is mostly waiting.
func inParallel[T any](items []T, do func(T) error) error {
	var group errgroup.Group
	group.SetLimit(8)
	for _, item := range items {
		group.Go(func() error { return do(item) })
	}
	return group.Wait()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
