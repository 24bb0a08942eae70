// A condition over seven flags, none of which is given.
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
	a, b, c, d := flag.Bool("a", false, ""), flag.Bool("b", false, ""), flag.Bool("c", false, ""), flag.Bool("d", false, "")
	e, f, g := flag.Bool("e", false, ""), flag.Bool("f", false, ""), flag.Bool("g", false, "")
	flag.Parse()
	ctx := context.Background()
	config, _ := rest.InClusterConfig()
	clients := kubernetes.NewForConfigOrDie(config)
	confined := *a || *b || *c || *d || *e || *f || *g
	namespace := "ops"
	if !confined {
		namespace = ""
	}
	log.Println(clients.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{}))
}
