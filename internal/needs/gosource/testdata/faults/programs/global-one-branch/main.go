// Only one branch sets a package-level namespace, so it can stay empty.
package main

import (
	"context"
	"log"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

var namespace string

func main() {
	ctx := context.Background()
	config, _ := rest.InClusterConfig()
	clients := kubernetes.NewForConfigOrDie(config)
	if time.Now().Weekday() == time.Sunday {
		namespace = "ops"
	}
	log.Println(clients.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{}))
}
