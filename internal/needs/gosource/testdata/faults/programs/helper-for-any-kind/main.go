// Helpers that serve every kind send some requests only for some objects.
package main

import (
	"context"
	"log"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func save(c client.Client, object client.Object) {
	log.Println(c.Status().Update(context.TODO(), object))
}

func remove(c client.Client, object, before client.Object) {
	if !reflect.DeepEqual(object, before) {
		log.Println(c.Update(context.TODO(), object))
	}
}

func create(c client.Client, object runtime.Object) {
	switch object.(type) {
	case *corev1.Service, *corev1.Secret:
	case *corev1.Node:
		log.Println(c.Create(context.TODO(), &corev1.Node{}))
	}
}

func main() {
	c, _ := client.New(ctrl.GetConfigOrDie(), client.Options{})
	settings := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "a"}}
	save(c, settings)
	remove(c, settings, &corev1.ConfigMap{})
	decoded, _ := c.Scheme().ConvertToVersion(settings, corev1.SchemeGroupVersion)
	create(c, decoded)
}
