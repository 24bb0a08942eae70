// One resource name in two API groups.
package main

import (
	"context"
	"log"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

func main() {
	config, _ := rest.InClusterConfig()
	for _, group := range []string{"networking.k8s.io", "config.example.com"} {
		kind := schema.GroupVersionResource{Group: group, Version: "v1", Resource: "ingresses"}
		log.Println(dynamic.NewForConfigOrDie(config).Resource(kind).List(context.Background(), metav1.ListOptions{}))
	}
}
