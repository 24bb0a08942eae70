// A loop over nil sends nothing, and an optional boolean is false only if somebody sets it.
package main

import (
	"context"
	"log"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func clientset() kubernetes.Interface {
	config, _ := rest.InClusterConfig()
	return kubernetes.NewForConfigOrDie(config)
}

func watchAll(names []string) {
	for _, name := range names {
		log.Println(clientset().CoreV1().Secrets("shop").Get(context.TODO(), name, metav1.GetOptions{}))
	}
}

func main() {
	watchAll(nil)
	pod, _ := clientset().CoreV1().Pods("shop").Get(context.TODO(), "a", metav1.GetOptions{})
	if links := pod.Spec.EnableServiceLinks; links != nil && !*links {
		log.Println(clientset().CoreV1().Nodes().List(context.TODO(), metav1.ListOptions{}))
	}
}
