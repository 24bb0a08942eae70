// The program calls a ListWatch itself.
package main

import (
	"context"
	"log"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
)

func clientset() kubernetes.Interface {
	config, _ := rest.InClusterConfig()
	return kubernetes.NewForConfigOrDie(config)
}

func main() {
	lw := &toolscache.ListWatch{ListFunc: func(o metav1.ListOptions) (runtime.Object, error) {
		return clientset().CoreV1().Pods("shop").List(context.TODO(), o)
	}}
	log.Println(lw.List(metav1.ListOptions{}))
}
