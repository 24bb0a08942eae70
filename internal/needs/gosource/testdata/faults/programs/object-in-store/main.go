// An object is changed after a store hands it back.
package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func main() {
	c, _ := client.New(config(), client.Options{})
	cm := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "x", Namespace: "dflt"}}
	store := cache.NewStore(cache.MetaNamespaceKeyFunc)
	store.Add(cm)
	for _, o := range store.List() {
		o.(*corev1.ConfigMap).Namespace = "billing"
	}
	c.Create(ctx, cm)
}

var ctx = context.Background()

func config() *rest.Config      { c, _ := rest.InClusterConfig(); return c }
func cs() *kubernetes.Clientset { return kubernetes.NewForConfigOrDie(config()) }
func use(ns string)             { cs().CoreV1().Secrets(ns).List(ctx, metav1.ListOptions{}) }
