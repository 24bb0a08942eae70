// A new object has the whole metadata of another, with its owners.
package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func main() {
	p, _ := cs.CoreV1().ConfigMaps("ops").Get(ctx, "a", metav1.GetOptions{})
	s := &corev1.Secret{ObjectMeta: p.ObjectMeta}
	s.ResourceVersion = ""
	cs.CoreV1().Secrets("ops").Create(ctx, s, metav1.CreateOptions{})
}

var cs = kubernetes.NewForConfigOrDie(config())

var ctx = context.Background()

func config() *rest.Config { c, _ := rest.InClusterConfig(); return c }
