// split_words splits EC2 after the E.
package main

import (
	"context"

	"github.com/kelseyhightower/envconfig"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

type C struct {
	EnableEC2 bool   `split_words:"true"`
	WatchNSs  string `split_words:"true" default:"x"`
}

func main() {
	var c C
	envconfig.MustProcess("app", &c)
	pods(c.WatchNSs)
	if c.EnableEC2 {
		secrets("a")
	}
}

func client() *corev1.CoreV1Client {
	config, _ := rest.InClusterConfig()
	return corev1.NewForConfigOrDie(config)
}

func secrets(ns string) { client().Secrets(ns).List(context.TODO(), metav1.ListOptions{}) }

func pods(ns string) { client().Pods(ns).List(context.TODO(), metav1.ListOptions{}) }
