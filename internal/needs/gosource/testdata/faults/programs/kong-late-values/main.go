// kong sets a flag after the code has, under a prefix, and through a bound pointer.
package main

import (
	"context"
	"log"
	"os"

	"github.com/alecthomas/kong"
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

type options struct {
	First  string
	Second string `prefix:"kube-" default:"unused"`
	Third  string `default:"unused"`
	Start  start  `cmd:""`
}

type start struct{}

func (start) Run(o *options) error {
	o.Third = "third"
	return nil
}

func main() {
	var o options
	parser := kong.Must(&o)
	o.First = "unused"
	parsed, _ := parser.Parse(os.Args[1:])
	log.Println(parsed.Run(&o))
	getSecret(o.First)
	getSecret(o.Third)
	log.Println(clientset().CoreV1().ConfigMaps(o.Second).Get(context.TODO(), "s", metav1.GetOptions{}))
}
