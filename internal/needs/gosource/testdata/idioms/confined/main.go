// A cache that is confined for one kind, by options that travel a long way to the manager.
package main

import (
	"context"
	"encoding/json"
	"os"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type configuration struct{ Home *string }

var secretKey = new(corev1.Secret)

func confine(options *ctrl.Options, c *configuration) {
	if c.Home == nil {
		return
	}
	if options.Cache.ByObject == nil {
		options.Cache.ByObject = map[client.Object]cache.ByObject{}
	}
	options.Cache.ByObject[secretKey] = cache.ByObject{Namespaces: map[string]cache.Config{*c.Home: {}}}
}

func load() (ctrl.Options, configuration, error) {
	options, c := ctrl.Options{}, configuration{}
	text, err := os.ReadFile("/etc/shop.json")
	if err != nil {
		return options, c, err
	}
	err = json.Unmarshal(text, &c)
	confine(&options, &c)
	return options, c, err
}

func main() {
	ctx := context.Background()
	options, c, _ := load()
	options.HealthProbeBindAddress = ":8081"
	mgr, _ := ctrl.NewManager(ctrl.GetConfigOrDie(), options)

	secret, key := &corev1.Secret{}, client.ObjectKey{Namespace: *c.Home, Name: "certificate"}
	mgr.GetClient().Get(ctx, key, secret)              // needs: list,watch secrets in ? when its configuration file asks for it; list,watch secrets when the code leaves the namespace empty
	mgr.GetClient().Update(ctx, secret)                // needs: update secrets named certificate in ?
	mgr.GetClient().Get(ctx, key, &corev1.ConfigMap{}) // needs: list,watch configmaps

	unknown := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: os.Args[1], Kind: os.Args[2]}}
	mgr.GetClient().Get(ctx, key, unknown) // gap: list,watch *.*

	bySelector, _ := cache.New(mgr.GetConfig(), cache.Options{ByObject: map[client.Object]cache.ByObject{
		&corev1.Endpoints{}: {Field: fields.OneTermEqualSelector("metadata.namespace", *c.Home)},
	}})
	bySelector.List(ctx, &corev1.EndpointsList{}) // needs: list,watch endpoints in ?

	own, _ := cache.New(mgr.GetConfig(), cache.Options{DefaultNamespaces: map[string]cache.Config{"a": {}, "b": {}}})
	own.List(ctx, &corev1.ServiceList{}) // needs: list,watch services in a; list,watch services in b
	own.List(ctx, &corev1.NodeList{})    // needs: list,watch nodes

	direct, _ := client.New(mgr.GetConfig(), client.Options{})
	direct.List(ctx, &corev1.PodList{})                                       // needs: list pods
	client.NewNamespacedClient(direct, "shop").List(ctx, &corev1.EventList{}) // needs: list events in shop
}
