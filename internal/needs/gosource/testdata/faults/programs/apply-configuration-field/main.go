// The name of an apply configuration is assigned.
package main

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
)

func main() {
	a := corev1ac.ConfigMap("a", "ops")
	a.Name = ptr.To("b")
	cs.CoreV1().ConfigMaps("ops").Apply(ctx, a, metav1.ApplyOptions{FieldManager: "x"})
}

var cs = kubernetes.NewForConfigOrDie(config())

var ctx = context.Background()

func config() *rest.Config { c, _ := rest.InClusterConfig(); return c }
