// envconfig names variables after fields and tags.
package main

import (
	"context"

	"github.com/kelseyhightower/envconfig"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

var (
	ctx       = context.Background()
	config, _ = rest.InClusterConfig()
	core      = kubernetes.NewForConfigOrDie(config).CoreV1()
	all       = metav1.ListOptions{}
)

func main() {
	var settings struct {
		PodNamespace string `split_words:"true"`
		Secrets      string `envconfig:"VAULT"`
		Services     string `default:"by-default"`
		Nodes        bool
	}
	envconfig.MustProcess("app", &settings)
	core.Pods(settings.PodNamespace).List(ctx, all)
	core.Secrets(settings.Secrets).List(ctx, all)
	core.Services(settings.Services).List(ctx, all)
	if settings.Nodes {
		core.Nodes().List(ctx, all)
	}
}
