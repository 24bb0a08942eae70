// An error carries a closure, which errors.As takes out.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

type retry struct{ again func() }

func (retry) Error() string { return "try again" }

func main() {
	ctx := context.Background()
	config, _ := rest.InClusterConfig()
	clients := kubernetes.NewForConfigOrDie(config)
	err := fmt.Errorf("sync: %w", retry{func() { log.Println(clients.CoreV1().Pods("").List(ctx, metav1.ListOptions{})) }})
	var later retry
	if errors.As(err, &later) {
		later.again()
	}
}
