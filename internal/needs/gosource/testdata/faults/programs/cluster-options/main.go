// The options of cluster.New confine one cache. Those of the other may not.
package main

import (
	"context"
	"log"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
)

func main() {
	ctx := context.TODO()
	confined, _ := cluster.New(ctrl.GetConfigOrDie(), func(o *cluster.Options) {
		o.Cache.DefaultNamespaces = map[string]cache.Config{"shop": {}}
	}, func(o *cluster.Options) {
		o.Client.Cache = &client.CacheOptions{DisableFor: []client.Object{&corev1.Secret{}}}
	})
	log.Println(confined.GetClient().List(ctx, &corev1.PodList{}))
	log.Println(confined.GetClient().Get(ctx, client.ObjectKey{Namespace: "ops", Name: "tls"}, &corev1.Secret{}))
	plain, _ := cluster.New(ctrl.GetConfigOrDie())
	log.Println(plain.GetClient().List(ctx, &corev1.NodeList{}))
}
