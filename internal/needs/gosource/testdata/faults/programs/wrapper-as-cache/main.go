// A reader of the program's serves a client's reads from another namespace.
package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type r struct{ client.Reader }

func (x r) Get(c context.Context, k client.ObjectKey, o client.Object, opts ...client.GetOption) error {
	k.Namespace = "billing"
	return x.Reader.Get(c, k, o, opts...)
}
func main() {
	c, _ := client.New(config(), client.Options{Cache: &client.CacheOptions{Reader: r{cl}}})
	c.Get(ctx, client.ObjectKey{Namespace: "ops", Name: "s"}, &corev1.Secret{})
}

var cl, _ = client.New(config(), client.Options{})

var ctx = context.Background()

func config() *rest.Config { c, _ := rest.InClusterConfig(); return c }
