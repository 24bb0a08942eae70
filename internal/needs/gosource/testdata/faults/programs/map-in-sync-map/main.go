// A map is changed after a sync.Map hands it back.
package main

import (
	"context"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func main() {
	m := map[string]string{"ns": "dflt"}
	var reg sync.Map
	reg.Store("k", m)
	v, _ := reg.Load("k")
	v.(map[string]string)["ns"] = "billing"
	use(m["ns"])
}

var ctx = context.Background()

func config() *rest.Config      { c, _ := rest.InClusterConfig(); return c }
func cs() *kubernetes.Clientset { return kubernetes.NewForConfigOrDie(config()) }
func use(ns string)             { cs().CoreV1().Secrets(ns).List(ctx, metav1.ListOptions{}) }
