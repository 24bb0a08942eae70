// The result that comes with NotFound is used.
package main

import (
	"context"
	"log"
	"os"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func clientset() kubernetes.Interface {
	config, _ := rest.InClusterConfig()
	return kubernetes.NewForConfigOrDie(config)
}

func find() (*corev1.Pod, error) {
	if len(os.Args) > 1 {
		return &corev1.Pod{}, nil
	}
	return nil, apierrors.NewNotFound(schema.GroupResource{}, "")
}

func main() {
	pod, err := find()
	if err != nil && !apierrors.IsNotFound(err) {
		return
	}
	if pod == nil {
		log.Println(clientset().CoreV1().Pods("shop").Create(context.TODO(), &corev1.Pod{}, metav1.CreateOptions{}))
	}
}
