// A helper returns an error unless a flag is on.
package main

import (
	"context"
	"errors"
	"flag"
	"log"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func clientset() kubernetes.Interface {
	config, _ := rest.InClusterConfig()
	return kubernetes.NewForConfigOrDie(config)
}

var allowed = flag.Bool("allow-nodes", false, "")

func validate() error {
	if !*allowed {
		return errors.New("nodes are off")
	}
	return nil
}

func listNodes() {
	if err := validate(); err != nil {
		log.Println(err)
		return
	}
	log.Println(clientset().CoreV1().Nodes().List(context.TODO(), metav1.ListOptions{}))
}

func main() {
	flag.Parse()
	listNodes()
}
