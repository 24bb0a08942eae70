// A namespace's own selector replaces the one that would confine the cache.
package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func main() {
	mgr, _ := ctrl.NewManager(config(), ctrl.Options{Cache: cache.Options{
		ByObject: map[client.Object]cache.ByObject{&corev1.Secret{}: {Field: fields.OneTermEqualSelector("metadata.namespace", "ops"), Namespaces: map[string]cache.Config{cache.AllNamespaces: {FieldSelector: fields.Everything()}}}}}})
	go mgr.Start(ctx)
	mgr.GetClient().List(ctx, &corev1.SecretList{})
}

var ctx = context.Background()

func config() *rest.Config { c, _ := rest.InClusterConfig(); return c }
