// kingpin returns the name of the chosen subcommand. A default one needs no name.
package main

import (
	"context"
	"log"
	"os"

	"github.com/alecthomas/kingpin/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func clientset() kubernetes.Interface {
	config, _ := rest.InClusterConfig()
	return kubernetes.NewForConfigOrDie(config)
}

func main() {
	ctx, core, app := context.TODO(), clientset().CoreV1(), kingpin.New("app", "")
	envoy := app.Command("envoy", "")
	drain, bootstrap := envoy.Command("drain", "").Default(), envoy.Command("bootstrap", "")
	serve := app.Command("serve", "")
	switch kingpin.MustParse(app.Parse(os.Args[1:])) {
	case drain.FullCommand():
		log.Println(core.Pods("shop").List(ctx, metav1.ListOptions{}))
	case bootstrap.FullCommand():
		log.Println(core.Secrets("shop").List(ctx, metav1.ListOptions{}))
	case serve.FullCommand():
		log.Println(core.Nodes().List(ctx, metav1.ListOptions{}))
	}
}
