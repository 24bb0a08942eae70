// A flag's value is registered again under a longer name.
package main

import (
	"context"
	"flag"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func main() {
	fs := flag.NewFlagSet("x", 0)
	ns := fs.String("namespace", "ops", "")
	fs.VisitAll(func(f *flag.Flag) { flag.Var(f.Value, "store."+f.Name, f.Usage) })
	flag.Parse()
	cs.CoreV1().Secrets(*ns).Get(ctx, "s", metav1.GetOptions{})
}

var cs = kubernetes.NewForConfigOrDie(config())

var ctx = context.Background()

func config() *rest.Config { c, _ := rest.InClusterConfig(); return c }
