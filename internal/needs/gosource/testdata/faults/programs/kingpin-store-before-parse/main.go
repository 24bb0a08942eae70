// The variable gets a default after its flag is declared, and before it is parsed.
package main

import (
	"context"
	"os"

	kingpin "github.com/alecthomas/kingpin/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

type C struct{ NS string }

func main() {
	c := &C{}
	app := kingpin.New("app", "")
	app.Flag("namespace", "").Envar("NS").StringVar(&c.NS)
	c.NS = "dflt"
	kingpin.MustParse(app.Parse(os.Args[1:]))
	secrets(c.NS)
}

func client() *corev1.CoreV1Client {
	config, _ := rest.InClusterConfig()
	return corev1.NewForConfigOrDie(config)
}

func secrets(ns string) { client().Secrets(ns).List(context.TODO(), metav1.ListOptions{}) }
