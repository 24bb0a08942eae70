// A function returns "" with an error, and the error is only logged.
package main

import (
	"context"
	"log"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func tenant() (string, error) {
	if _, err := os.Stat("/etc/single-tenant"); err != nil {
		return "", err
	}
	return "billing", nil
}

func main() {
	ctx := context.Background()
	config, _ := rest.InClusterConfig()
	clients := kubernetes.NewForConfigOrDie(config)
	namespace, err := tenant()
	if err != nil {
		log.Println(err)
	}
	log.Println(clients.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{}))
}
