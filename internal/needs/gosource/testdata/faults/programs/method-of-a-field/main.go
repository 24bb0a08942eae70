// A library finds a method by reflection, on a struct that is only in a field.
package main

import (
	"context"
	"log"

	"github.com/alecthomas/kong"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func clientset() kubernetes.Interface {
	config, _ := rest.InClusterConfig()
	return kubernetes.NewForConfigOrDie(config)
}

type prune struct{}

func (*prune) Run() error {
	return clientset().CoreV1().Secrets("shop").Delete(context.TODO(), "old", metav1.DeleteOptions{})
}

func main() {
	var commands struct {
		Prune prune `kong:"cmd"`
	}
	log.Println(kong.Parse(&commands).Run())
}
