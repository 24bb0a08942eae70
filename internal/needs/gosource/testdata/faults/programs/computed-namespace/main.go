// Namespaces that are computed from a variable and from the pod's own.
package main

import (
	"context"
	"log"
	"os"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func main() {
	ctx := context.Background()
	config, _ := rest.InClusterConfig()
	clients := kubernetes.NewForConfigOrDie(config)
	own := os.Getenv("POD_NAMESPACE")
	log.Println(clients.CoreV1().Pods(strings.ToLower(os.Getenv("TEAM"))).List(ctx, metav1.ListOptions{}))
	log.Println(clients.CoreV1().Services(own+"-jobs").List(ctx, metav1.ListOptions{}))
	for _, namespace := range []string{"default", own} {
		log.Println(clients.CoreV1().ConfigMaps(namespace).List(ctx, metav1.ListOptions{}))
	}
}
