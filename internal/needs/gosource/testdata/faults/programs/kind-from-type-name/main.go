// A kind is named after its Go type, as crossplane's providers do.
package main

import (
	"context"
	"log"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var (
	secretKind  = corev1.SchemeGroupVersion.WithKind(reflect.TypeOf(corev1.Secret{}).Name())
	serviceKind = corev1.SchemeGroupVersion.WithKind(reflect.TypeFor[corev1.Service]().Name())
)

func main() {
	c, _ := client.New(ctrl.GetConfigOrDie(), client.Options{})
	for _, kind := range []schema.GroupVersionKind{secretKind, serviceKind} {
		object, _ := c.Scheme().New(kind)
		log.Println(c.Get(context.TODO(), client.ObjectKey{Namespace: "shop", Name: "a"}, object.(client.Object)))
	}
}
