// A struct of a type that is in very many places holds a pointer to the namespace.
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

type reference struct{ To *string }

var (
	namespace = struct{ name string }{"first"}
	current   = reference{&namespace.name}
	others    = []*reference{
		{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {},
		{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {},
	}
)

func set(r reference) { *r.To = "second" }

func change() { set(current) }

func main() {
	for _, other := range others {
		log.Println(other)
	}
	change()
	getSecret(namespace.name)
}
