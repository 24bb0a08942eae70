// A cache for several namespaces, and a client with no cache, as controller-runtime v0.8 makes them.
package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func main() {
	var options ctrl.Options
	options.NewCache = cache.MultiNamespacedCacheBuilder([]string{"a", "b"})
	mgr, _ := ctrl.NewManager(ctrl.GetConfigOrDie(), options)
	mgr.GetClient().List(context.Background(), &corev1.PodList{}) // needs: list,watch pods in a; list,watch pods in b

	direct, _ := client.New(mgr.GetConfig(), client.Options{})
	direct.List(context.Background(), &corev1.SecretList{}) // needs: list secrets
}
