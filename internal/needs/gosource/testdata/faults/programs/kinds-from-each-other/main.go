// Many objects take their kinds from each other.
package main

import (
	"context"
	"log"
	"os"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func main() {
	objects := []*unstructured.Unstructured{{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}}
	objects[0].SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Secret"))
	for i := range objects[1:] {
		objects[i+1].SetGroupVersionKind(objects[i].GroupVersionKind())
	}
	c, _ := client.New(ctrl.GetConfigOrDie(), client.Options{})
	log.Println(c.Get(context.TODO(), client.ObjectKey{Namespace: "shop", Name: "s"}, objects[len(os.Args)]))
}
