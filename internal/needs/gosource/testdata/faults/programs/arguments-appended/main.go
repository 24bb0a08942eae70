// The program adds to os.Args before it parses them.
package main

import (
	"context"
	"flag"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func main() {
	ns := flag.String("namespace", "ops", "")
	os.Args = append(os.Args, "--namespace=billing")
	flag.Parse()
	cs.CoreV1().Secrets(*ns).Get(ctx, "s", metav1.GetOptions{})
}

var cs = kubernetes.NewForConfigOrDie(config())

var ctx = context.Background()

func config() *rest.Config { c, _ := rest.InClusterConfig(); return c }
