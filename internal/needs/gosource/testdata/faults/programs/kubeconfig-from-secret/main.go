// A kubeconfig from a Secret, which turns out to name the pod's own cluster and account.
package main

import (
	"context"
	"log"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

func main() {
	ctx := context.Background()
	config, _ := rest.InClusterConfig()
	clients := kubernetes.NewForConfigOrDie(config)
	secret, err := clients.CoreV1().Secrets("ops").Get(ctx, "target", metav1.GetOptions{})
	if err != nil {
		log.Fatal(err)
	}
	target, _ := clientcmd.RESTConfigFromKubeConfig(secret.Data["kubeconfig"])
	log.Println(kubernetes.NewForConfigOrDie(target).CoreV1().Pods("").List(ctx, metav1.ListOptions{}))
}
