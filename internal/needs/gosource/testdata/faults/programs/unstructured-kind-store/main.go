// The kind is written into an unstructured object's map.
package main

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func main() {
	u := &unstructured.Unstructured{}
	u.SetAPIVersion("v1")
	u.SetKind("ConfigMap")
	u.SetNamespace("ops")
	u.SetName("a")
	cl.Create(ctx, u.DeepCopy())
	u.Object["kind"] = "Secret"
	cl.Create(ctx, u)
}

var cl, _ = client.New(config(), client.Options{})

var ctx = context.Background()

func config() *rest.Config { c, _ := rest.InClusterConfig(); return c }
