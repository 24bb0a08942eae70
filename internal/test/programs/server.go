package programs

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leastwise/internal/test/testcluster"
	"leastwise/internal/test/testpod"
)

// server is the one API server that all programs run against.
type server struct {
	*testpod.Server
	accounts map[string]bool
}

func startServer(t testing.TB) *server {
	t.Helper()
	s := &server{Server: testpod.StartServer(t, testcluster.Options{}), accounts: map[string]bool{}}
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
