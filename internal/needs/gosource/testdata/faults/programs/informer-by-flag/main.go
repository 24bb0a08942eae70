// An informer selects the one name that a flag gives, and another may select none.
package main

import (
	"context"
	"flag"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/informers"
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
	name := flag.String("secret", "", "")
	flag.Parse()
	clients := kubernetes.NewForConfigOrDie(config)
	informers.NewSharedInformerFactoryWithOptions(clients, 0, informers.WithNamespace("ops"), informers.WithTweakListOptions(func(o *metav1.ListOptions) {
		o.FieldSelector = fields.OneTermEqualSelector("metadata.name", *name).String()
	})).Core().V1().Secrets().Informer()
	informers.NewFilteredSharedInformerFactory(clients, 0, "ops", func(o *metav1.ListOptions) {
		if o.Watch {
			o.FieldSelector = "metadata.name=web"
		}
	}).Core().V1().Pods().Informer()
}
