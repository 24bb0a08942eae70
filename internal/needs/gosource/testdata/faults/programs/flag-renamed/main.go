// A flag gets another name before it is parsed.
package main

import (
	"context"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func main() {
	fs := pflag.NewFlagSet("x", 0)
	ns := fs.String("ns", "ops", "")
	fs.VisitAll(func(f *pflag.Flag) { f.Name = "namespace"; pflag.CommandLine.AddFlag(f) })
	pflag.Parse()
	cs.CoreV1().Secrets(*ns).Get(ctx, "s", metav1.GetOptions{})
}

var cs = kubernetes.NewForConfigOrDie(config())

var ctx = context.Background()

func config() *rest.Config { c, _ := rest.InClusterConfig(); return c }
