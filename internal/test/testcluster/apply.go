package testcluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/restmapper"
)

// Apply creates or updates the objects in YAML or JSON manifests, as the administrator. Objects
// that name no namespace go into "default", and missing namespaces are created. It returns once
// the objects are stored; the authorizers see them a moment later, so follow it with Eventually.
func (c *Cluster) Apply(t testing.TB, manifests string) {
	t.Helper()
	client, err := dynamic.NewForConfig(c.Admin)
	check(t, err)
	a := applier{cluster: c, client: client, mapper: restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(c.Client.Discovery()))}
	decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(manifests), 4096)
	for {
		var document unstructured.Unstructured
		err := decoder.Decode(&document.Object)
		if errors.Is(err, io.EOF) {
			return
		}
		check(t, err)
		if document.IsList() {
			check(t, document.EachListItem(func(item runtime.Object) error { return a.apply(t.Context(), item.(*unstructured.Unstructured)) }))
		} else if len(document.Object) > 0 {
			check(t, a.apply(t.Context(), &document))
		}
	}
}

// Eventually fails the test unless condition soon returns nil.
func (c *Cluster) Eventually(t testing.TB, condition func() error) {
	t.Helper()
	check(t, c.await(t.Context(), func(context.Context) error { return condition() }))
}

type applier struct {
	cluster *Cluster
	client  dynamic.Interface
	mapper  *restmapper.DeferredDiscoveryRESTMapper
}

// apply waits out what the server has yet to catch up with: a new CRD, namespace or account.
func (a applier) apply(ctx context.Context, object *unstructured.Unstructured) error {
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(100 * time.Millisecond) {
		err := a.applyOnce(ctx, object)
		switch {
		case err == nil:
			return nil
		case time.Now().After(deadline):
		case meta.IsNoMatchError(err):
			a.mapper.Reset()
			continue
		case apierrors.IsNotFound(err):
			namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: object.GetNamespace()}}
			_, _ = a.cluster.Client.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{}) // the retry tells
			continue
		case strings.Contains(err.Error(), "error looking up service account"):
			continue
		}
		return fmt.Errorf("applying %s %s: %w", object.GetKind(), object.GetName(), err)
	}
}

func (a applier) applyOnce(ctx context.Context, object *unstructured.Unstructured) error {
	kind := object.GroupVersionKind()
	mapping, err := a.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return err
	}
	namespace := ""
	if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		namespace = cmp.Or(object.GetNamespace(), metav1.NamespaceDefault)
	}
	object.SetNamespace(namespace)
	_, err = a.client.Resource(mapping.Resource).Namespace(namespace).
		Apply(ctx, object.GetName(), object, metav1.ApplyOptions{FieldManager: "testcluster", Force: true})
	return err
}
