// kong runs the subcommand that the arguments choose, with its flags in the fields.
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

type start struct {
	WatchNamespace string `default:"default"`
	Nodes          bool
}

func (s *start) Run() error {
	log.Println(clientset().CoreV1().Pods(s.WatchNamespace).List(context.TODO(), metav1.ListOptions{}))
	if s.Nodes {
		log.Println(clientset().CoreV1().Nodes().List(context.TODO(), metav1.ListOptions{}))
	}
	return nil
}

type serve struct{}

func (serve) Run() error {
	return clientset().CoreV1().Secrets("ops").Delete(context.TODO(), "tls", metav1.DeleteOptions{})
}

func main() {
	var commands struct {
		Webhook    serve `cmd:"" default:"1"`
		Controller struct {
			Start start `cmd:""`
		} `cmd:""`
	}
	log.Println(kong.Parse(&commands).Run())
}
