// A library wraps a client of the program's, which sends another request.
package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type w struct{ client.Client }

func (x w) Delete(c context.Context, o client.Object, opts ...client.DeleteOption) error {
	x.Client.Create(c, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "audit", GenerateName: "d-"}})
	return x.Client.Delete(c, o, opts...)
}
func main() {
	client.NewNamespacedClient(w{cl}, "ops").Delete(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "s"}})
}

var cl, _ = client.New(config(), client.Options{})

var ctx = context.Background()

func config() *rest.Config { c, _ := rest.InClusterConfig(); return c }
