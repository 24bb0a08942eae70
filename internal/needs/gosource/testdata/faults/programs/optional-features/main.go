// An object's field, discovery and a configuration file each turn a feature on.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"

	corev1 "k8s.io/api/core/v1"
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

func hasWidgets() bool {
	_, err := kubernetes.NewForConfigOrDie(config).Discovery().ServerResourcesForGroupVersion("example.com/v1")
	return err == nil
}

func reconcile(service *corev1.Service) error {
	if service.Spec.Selector == nil {
		return errors.New("it needs a selector")
	}
	if service.Spec.ExternalName != "" {
		core.Secrets("").List(ctx, all)
	}
	if service.Annotations["paused"] == "true" {
		return nil
	}
	if service.DeletionTimestamp != nil {
		core.Endpoints("").List(ctx, all)
	}
	_, err := core.Pods("").List(ctx, all)
	return err
}

func main() {
	var file struct{ Events bool }
	text, _ := os.ReadFile("/etc/app.json")
	json.Unmarshal(text, &file)
	if file.Events {
		core.Events("").List(ctx, all)
	}
	if hasWidgets() {
		core.ConfigMaps("").List(ctx, all)
	} else {
		core.Nodes().List(ctx, all)
	}
	service, _ := core.Services("shop").Get(ctx, "web", metav1.GetOptions{})
	log.Println(reconcile(service))
}
