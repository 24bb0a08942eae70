// An anonymous copy of the configuration gets the pod's token back.
package main

import (
	"context"
	"log"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func main() {
	own, _ := rest.InClusterConfig()
	config := rest.AnonymousClientConfig(own)
	config.BearerTokenFile = own.BearerTokenFile
	log.Println(kubernetes.NewForConfigOrDie(config).CoreV1().Pods("").List(context.Background(), metav1.ListOptions{}))
}
