// An option of cluster.New confines its cache only on some days.
package main

import (
	"context"
	"log"
	"time"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
)

func main() {
	c, _ := cluster.New(ctrl.GetConfigOrDie(), func(o *cluster.Options) {
		if time.Now().Weekday() == time.Monday {
			o.Cache.DefaultNamespaces = map[string]cache.Config{"shop": {}}
		}
	})
	log.Println(c.GetClient().List(context.TODO(), &corev1.PodList{}))
}
