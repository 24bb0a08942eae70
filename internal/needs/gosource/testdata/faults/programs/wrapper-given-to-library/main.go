// CreateOrPatch is given a client of the program's, which sends another request.
package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

type w struct{ client.Client }

func (x w) Patch(c context.Context, o client.Object, _ client.Patch, _ ...client.PatchOption) error {
	return x.Client.Update(c, o)
}
func main() {
	controllerutil.CreateOrPatch(ctx, w{cl}, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "ops", Name: "s"}}, func() error { return nil })
}

var cl, _ = client.New(config(), client.Options{})

var ctx = context.Background()

func config() *rest.Config { c, _ := rest.InClusterConfig(); return c }
