// A field called Kind is a number, and its first value is the zero value.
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

func getSecret(namespace string) {
	log.Println(clientset().CoreV1().Secrets(namespace).Get(context.TODO(), "s", metav1.GetOptions{}))
}

type mode int

const full mode = iota

type choice struct {
	Kind mode
	Name string
}

func main() {
	if (choice{Name: "a"}) == (choice{Kind: full, Name: "a"}) {
		getSecret("shop")
	}
}
