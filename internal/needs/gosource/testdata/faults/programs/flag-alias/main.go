// A long and a short flag set one variable.
package main

import (
	"context"
	"flag"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func main() {
	var ns string
	flag.StringVar(&ns, "namespace", "ops", "")
	flag.StringVar(&ns, "n", "ops", "shorthand")
	flag.Parse()
	cs.CoreV1().Secrets(ns).Get(ctx, "s", metav1.GetOptions{})
}

var cs = kubernetes.NewForConfigOrDie(config())

var ctx = context.Background()

func config() *rest.Config { c, _ := rest.InClusterConfig(); return c }
