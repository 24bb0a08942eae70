// The program itself calls a method of a field by its name.
package main

import (
	"context"
	"log"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func clientset() kubernetes.Interface {
	config, _ := rest.InClusterConfig()
	return kubernetes.NewForConfigOrDie(config)
}

type prune struct{}

func (*prune) Run() {
	log.Println(clientset().CoreV1().Secrets("shop").Delete(context.TODO(), "old", metav1.DeleteOptions{}))
}

type commands struct{ Prune prune }

func main() {
	reflect.ValueOf(&commands{}).Elem().Field(0).Addr().MethodByName("Run").Call(nil)
}
