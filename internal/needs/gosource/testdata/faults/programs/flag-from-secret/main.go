// The namespace comes from a Secret, whose value Leastwise never reads.
package main

import (
	"context"
	"flag"
	"log"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func main() {
	tenant := flag.String("tenant", "", "")
	flag.Parse()
	ctx := context.Background()
	config, _ := rest.InClusterConfig()
	clients := kubernetes.NewForConfigOrDie(config)
	log.Println(clients.CoreV1().Pods(*tenant).List(ctx, metav1.ListOptions{}))
}
