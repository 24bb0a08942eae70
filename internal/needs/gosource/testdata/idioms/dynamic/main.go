// Dynamic and metadata clients, with kinds that are constants and kinds that are not.
package main

import (
	"context"
	"os"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
)

var watched = []schema.GroupVersionResource{
	{Group: "one.example", Version: "v1", Resource: "apples"},
	{Group: "two.example", Version: "v1", Resource: "pears"},
}

func main() {
	ctx := context.Background()
	config, _ := rest.InClusterConfig()
	client := dynamic.NewForConfigOrDie(config)

	factory := dynamicinformer.NewFilteredDynamicSharedInformerFactory(client, 0, "shop", nil)
	for _, resource := range watched {
		factory.ForResource(resource).Lister() // needs: list,watch apples.one.example in shop; list,watch pears.two.example in shop
	}
	metadata.NewForConfigOrDie(config).Resource(corev1.SchemeGroupVersion.WithResource("secrets")).List(ctx, metav1.ListOptions{}) // needs: list secrets

	var mapper meta.RESTMapper = meta.NewDefaultRESTMapper(nil)
	mapping, _ := mapper.RESTMapping(schema.GroupKind{Group: "networking.k8s.io", Kind: "Ingress"})
	client.Resource(mapping.Resource).Namespace("shop").Delete(ctx, "web", metav1.DeleteOptions{}) // needs: delete ingresses.networking.k8s.io named web in shop

	client.Resource(schema.GroupVersionResource{Group: "one.example", Resource: os.Args[1]}).Watch(ctx, metav1.ListOptions{}) // gap: watch *.one.example

	manifest := &unstructured.Unstructured{}
	manifest.UnmarshalJSON([]byte(os.Args[2]))
	mapping, _ = mapper.RESTMapping(manifest.GroupVersionKind().GroupKind())
	client.Resource(mapping.Resource).Namespace(manifest.GetNamespace()).Apply(ctx, manifest.GetName(), manifest, metav1.ApplyOptions{}) // gap: create,patch *.*
}
