// Only another instance has a prefix.
package main

import (
	"context"
	"log"

	"github.com/spf13/viper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

func main() {
	a := viper.New()
	a.SetEnvPrefix("log")
	a.AutomaticEnv()
	log.Print(a.GetString("level"))
	viper.AutomaticEnv()
	viper.SetDefault("namespace", "a")
	secrets(viper.GetString("namespace"))
}

func client() *corev1.CoreV1Client {
	config, _ := rest.InClusterConfig()
	return corev1.NewForConfigOrDie(config)
}

func secrets(ns string) { client().Secrets(ns).List(context.TODO(), metav1.ListOptions{}) }
