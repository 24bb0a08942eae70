// The program calls an event sink itself.
package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	typedv1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

func main() {
	s := &typedv1.EventSinkImpl{Interface: cs.CoreV1().Events("")}
	s.Create(&corev1.Event{ObjectMeta: metav1.ObjectMeta{Namespace: "billing", Name: "e"}})
}

var cs = kubernetes.NewForConfigOrDie(config())

var ctx = context.Background()

func config() *rest.Config { c, _ := rest.InClusterConfig(); return c }
