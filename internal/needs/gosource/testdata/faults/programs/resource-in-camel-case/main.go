// client-go puts the name of a resource in lower case (as Reloader relies on).
package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	kcache "k8s.io/client-go/tools/cache"
)

func main() {
	kcache.NewSharedInformer(kcache.NewListWatchFromClient(cs.CoreV1().RESTClient(), "configMaps", "ops", fields.Everything()), &corev1.ConfigMap{}, 0).Run(nil)
}

var cs = kubernetes.NewForConfigOrDie(config())

var ctx = context.Background()

func config() *rest.Config { c, _ := rest.InClusterConfig(); return c }
