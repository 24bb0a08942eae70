// Two subcommands bind a flag to one variable, and only the chosen one sets it.
package main

import (
	"context"
	"os"

	kingpin "github.com/alecthomas/kingpin/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

func main() {
	app := kingpin.New("app", "")
	var ns string
	serve := app.Command("serve", "")
	serve.Flag("namespace", "").Default("a").StringVar(&ns)
	mig := app.Command("migrate", "")
	mig.Flag("namespace", "").Default("b").StringVar(&ns)
	kingpin.MustParse(app.Parse(os.Args[1:]))
	secrets(ns)
}

func client() *corev1.CoreV1Client {
	config, _ := rest.InClusterConfig()
	return corev1.NewForConfigOrDie(config)
}

func secrets(ns string) { client().Secrets(ns).List(context.TODO(), metav1.ListOptions{}) }
