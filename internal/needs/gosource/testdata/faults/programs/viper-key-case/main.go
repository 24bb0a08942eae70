// A key has no case, and its flag has.
package main

import (
	"context"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

func main() {
	pflag.String("watchNamespace", "a", "")
	pflag.Parse()
	viper.BindPFlags(pflag.CommandLine)
	viper.SetDefault("watchnamespace", "a")
	secrets(viper.GetString("watchnamespace"))
}

func client() *corev1.CoreV1Client {
	config, _ := rest.InClusterConfig()
	return corev1.NewForConfigOrDie(config)
}

func secrets(ns string) { client().Secrets(ns).List(context.TODO(), metav1.ListOptions{}) }
