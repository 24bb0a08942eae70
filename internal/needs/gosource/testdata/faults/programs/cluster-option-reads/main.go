// An option of cluster.New reads a field that a later one sets.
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
	c, _ := cluster.New(ctrl.GetConfigOrDie(), func(o *cluster.Options) {
		if o.Cache.DefaultNamespaces == nil {
			o.Client.Cache = &client.CacheOptions{DisableFor: []client.Object{&corev1.Secret{}}}
		}
	}, func(o *cluster.Options) { o.Cache.DefaultNamespaces = map[string]cache.Config{"shop": {}} })
	log.Println(c.GetClient().Get(context.TODO(), client.ObjectKey{Namespace: "ops", Name: "s"}, &corev1.Secret{}))
}
