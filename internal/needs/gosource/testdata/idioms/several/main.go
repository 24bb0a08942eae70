// A cache for the namespaces in a list, or for all of them if the list is empty.
package main

import (
	"context"
	"flag"
	"os"
	"strings"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
)

func cacheFor(list string) cache.Cache {
	namespaces := map[string]cache.Config{}
	for _, namespace := range strings.Split(list, ",") {
		if namespace = strings.TrimSpace(namespace); namespace != "" {
			namespaces[namespace] = cache.Config{}
		}
	}
	c, _ := cache.New(ctrl.GetConfigOrDie(), cache.Options{DefaultNamespaces: namespaces})
	return c
}

func main() {
	list := flag.String("namespaces", "", "")
	flag.Parse()
	cacheFor(*list).List(context.Background(), &corev1.PodList{})                             // needs: list,watch pods; list,watch pods in ? when --namespaces is set
	cacheFor(os.Getenv("TENANT_NAMESPACES")).List(context.Background(), &corev1.SecretList{}) // needs: list,watch secrets; list,watch secrets in ? when $TENANT_NAMESPACES is set
}
