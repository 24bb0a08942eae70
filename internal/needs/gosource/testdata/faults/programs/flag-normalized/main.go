// A function of the program's maps an old flag name to a new one.
package main

import (
	"context"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func main() {
	ns := pflag.String("namespace", "ops", "")
	pflag.CommandLine.SetNormalizeFunc(func(f *pflag.FlagSet, n string) pflag.NormalizedName {
		if n == "tenant" {
			n = "namespace"
		}
		return pflag.NormalizedName(n)
	})
	pflag.Parse()
	cs.CoreV1().Secrets(*ns).Get(ctx, "s", metav1.GetOptions{})
}

var cs = kubernetes.NewForConfigOrDie(config())

var ctx = context.Background()

func config() *rest.Config { c, _ := rest.InClusterConfig(); return c }
