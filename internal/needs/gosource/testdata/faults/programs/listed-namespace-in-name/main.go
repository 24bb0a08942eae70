// A name is made from the namespace of an item that was listed in all namespaces.
package main

import (
	"context"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func main() {
	l, _ := cs.CoreV1().Pods(os.Getenv("WATCH_NAMESPACE")).List(ctx, metav1.ListOptions{})
	for _, p := range l.Items {
		cs.CoreV1().ConfigMaps("ops").Get(ctx, "quota-"+p.Namespace, metav1.GetOptions{})
	}
}

var cs = kubernetes.NewForConfigOrDie(config())

var ctx = context.Background()

func config() *rest.Config { c, _ := rest.InClusterConfig(); return c }
