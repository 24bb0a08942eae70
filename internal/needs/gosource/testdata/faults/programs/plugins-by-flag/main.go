// A repeated flag chooses among many cases of a switch, and among the entries of a map.
package main

import (
	"context"
	"flag"
	"log"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func clientset() kubernetes.Interface {
	config, _ := rest.InClusterConfig()
	return kubernetes.NewForConfigOrDie(config)
}

type list []string

func (l *list) String() string         { return strings.Join(*l, ",") }
func (l *list) Set(value string) error { *l = append(*l, value); return nil }

func start(source string) {
	ctx, core := context.TODO(), clientset().CoreV1()
	switch source {
	case "a", "b", "c", "d", "e", "f", "g", "h", "i", "j":
	case "secrets":
		log.Println(core.Secrets("shop").List(ctx, metav1.ListOptions{}))
	case "pods":
		log.Println(core.Pods("shop").List(ctx, metav1.ListOptions{}))
	}
}

var sinks = map[string]func(){
	"nodes":  func() { log.Println(clientset().CoreV1().Nodes().List(context.TODO(), metav1.ListOptions{})) },
	"spaces": func() { log.Println(clientset().CoreV1().Namespaces().List(context.TODO(), metav1.ListOptions{})) },
}

func main() {
	var sources list
	flag.Var(&sources, "source", "")
	sink := flag.String("sink", "", "")
	every := flag.Duration("prune-every", 0, "")
	workers := flag.Int("workers", 2, "")
	flag.Parse()
	for i := 0; i < *workers; i++ {
		for _, source := range sources {
			start(source)
		}
	}
	sinks[*sink]()
	if *every > 0 {
		log.Println(clientset().CoreV1().Events("shop").List(context.TODO(), metav1.ListOptions{}))
	}
}
