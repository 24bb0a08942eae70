// A default is a map, and the key leads into it.
package main

import (
	"context"

	"github.com/spf13/viper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

func main() {
	viper.SetDefault("secrets", map[string]any{"enabled": true})
	pods("b")
	if viper.GetBool("secrets.enabled") {
		secrets("a")
	}
}

func client() *corev1.CoreV1Client {
	config, _ := rest.InClusterConfig()
	return corev1.NewForConfigOrDie(config)
}

func secrets(ns string) { client().Secrets(ns).List(context.TODO(), metav1.ListOptions{}) }

func pods(ns string) { client().Pods(ns).List(context.TODO(), metav1.ListOptions{}) }
