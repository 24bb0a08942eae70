// Each row of a table pairs one kind with one name.
package main

import (
	"context"
	"log"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type target struct {
	resource schema.GroupVersionResource
	name     string
}

var targets = []target{
	{schema.GroupVersionResource{Version: "v1", Resource: "secrets"}, "tls"},
	{schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}, "settings"},
}

func main() {
	ctx, config := context.TODO(), ctrl.GetConfigOrDie()
	d := dynamic.NewForConfigOrDie(config)
	for _, t := range targets {
		log.Println(d.Resource(t.resource).Namespace("shop").Get(ctx, t.name, metav1.GetOptions{}))
	}
	for i := range targets {
		log.Println(d.Resource(targets[i].resource).Namespace("shop").Delete(ctx, targets[i].name, metav1.DeleteOptions{}))
	}
	c, _ := client.New(config, client.Options{})
	for name, object := range map[string]client.Object{"web": &corev1.Service{}, "runner": &corev1.ServiceAccount{}} {
		log.Println(c.Get(ctx, client.ObjectKey{Namespace: "shop", Name: name}, object))
	}
}
