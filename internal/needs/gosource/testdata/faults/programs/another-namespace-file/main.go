// A mounted file has a path that ends like that of the pod's namespace file.
package main

import (
	"context"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func main() {
	b, _ := os.ReadFile("/tenant/var/run/secrets/kubernetes.io/serviceaccount/namespace")
	cs.CoreV1().Secrets(string(b)).Get(ctx, "s", metav1.GetOptions{})
}

var cs = kubernetes.NewForConfigOrDie(config())

var ctx = context.Background()

func config() *rest.Config { c, _ := rest.InClusterConfig(); return c }
