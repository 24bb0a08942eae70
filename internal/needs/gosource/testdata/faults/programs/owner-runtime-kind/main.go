// A blocking owner reference whose kind is read from the owner's own owner.
package main

import (
	"context"
	"log"
	"os"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func main() {
	ctx := context.Background()
	config, _ := rest.InClusterConfig()
	clients := kubernetes.NewForConfigOrDie(config)
	pod, err := clients.CoreV1().Pods("ops").Get(ctx, os.Getenv("HOSTNAME"), metav1.GetOptions{})
	if err != nil {
		log.Fatal(err)
	}
	owner, blocks := pod.OwnerReferences[0], true
	log.Println(clients.CoreV1().ConfigMaps("ops").Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		Name:            "state",
		OwnerReferences: []metav1.OwnerReference{{APIVersion: owner.APIVersion, Kind: owner.Kind, Name: owner.Name, UID: owner.UID, BlockOwnerDeletion: &blocks}},
	}}, metav1.CreateOptions{}))
}
