// A store to the result of append changes the first slice too.
package main

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func main() {
	base := make([]string, 0, 4)
	base = append(base, "dflt")
	all := append(base, "other")
	all[0] = "billing"
	use(base[0])
}

var ctx = context.Background()

func config() *rest.Config      { c, _ := rest.InClusterConfig(); return c }
func cs() *kubernetes.Clientset { return kubernetes.NewForConfigOrDie(config()) }
func use(ns string)             { cs().CoreV1().Secrets(ns).List(ctx, metav1.ListOptions{}) }
