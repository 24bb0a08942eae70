// An object keeps its namespace when it is converted.
package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func main() {
	m, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&corev1.Secret{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}, ObjectMeta: metav1.ObjectMeta{Namespace: "billing", Name: "s"}})
	u := &unstructured.Unstructured{Object: m}
	if u.GetNamespace() == "" {
		u.SetNamespace("ops")
	}
	cl.Create(ctx, u)
}

var cl, _ = client.New(config(), client.Options{})

var ctx = context.Background()

func config() *rest.Config { c, _ := rest.InClusterConfig(); return c }
