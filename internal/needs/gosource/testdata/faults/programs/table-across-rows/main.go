// A loop uses the name from the row before.
package main

import (
	"context"
	"log"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	ctrl "sigs.k8s.io/controller-runtime"
)

type target struct {
	resource schema.GroupVersionResource
	name     string
}

func main() {
	d, previous := dynamic.NewForConfigOrDie(ctrl.GetConfigOrDie()), "first"
	for _, t := range []target{
		{schema.GroupVersionResource{Version: "v1", Resource: "secrets"}, "tls"},
		{schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}, "settings"},
	} {
		log.Println(d.Resource(t.resource).Namespace("shop").Get(context.TODO(), previous, metav1.GetOptions{}))
		previous = t.name
	}
}
