// A request without Name takes its name from the suffix.
package main

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func main() {
	cs().CoreV1().RESTClient().Get().Namespace("billing").Resource("secrets").Suffix("x").Do(ctx)
}

var ctx = context.Background()

func config() *rest.Config      { c, _ := rest.InClusterConfig(); return c }
func cs() *kubernetes.Clientset { return kubernetes.NewForConfigOrDie(config()) }
func use(ns string)             { cs().CoreV1().Secrets(ns).List(ctx, metav1.ListOptions{}) }
