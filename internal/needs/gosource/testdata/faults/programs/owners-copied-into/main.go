// DeepCopyInto gives a new object the owners of another.
package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func main() {
	p, _ := cs.AppsV1().StatefulSets("ops").Get(ctx, "a", metav1.GetOptions{})
	s := &corev1.Secret{}
	p.ObjectMeta.DeepCopyInto(&s.ObjectMeta)
	s.ResourceVersion = ""
	cs.CoreV1().Secrets("ops").Create(ctx, s, metav1.CreateOptions{})
}

var cs = kubernetes.NewForConfigOrDie(config())

var ctx = context.Background()

func config() *rest.Config { c, _ := rest.InClusterConfig(); return c }
