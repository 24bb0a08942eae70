// A ConfigMap names the kind to delete, and that turns out to be a built-in kind.
package main

import (
	"context"
	"log"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func main() {
	ctx := context.Background()
	config, _ := rest.InClusterConfig()
	clients := kubernetes.NewForConfigOrDie(config)
	order, err := clients.CoreV1().ConfigMaps("ops").Get(ctx, "order", metav1.GetOptions{})
	if err != nil {
		log.Fatal(err)
	}
	kind := schema.GroupVersionResource{Group: order.Data["group"], Version: order.Data["version"], Resource: order.Data["resource"]}
	log.Println(dynamic.NewForConfigOrDie(config).Resource(kind).Namespace("ops").Delete(ctx, order.Data["name"], metav1.DeleteOptions{}))
}
