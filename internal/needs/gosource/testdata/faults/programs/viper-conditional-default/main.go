// The default is set only in development.
package main

import (
	"context"
	"os"

	"github.com/spf13/viper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

func main() {
	viper.AutomaticEnv()
	if os.Getenv("DEV") != "" {
		viper.SetDefault("namespace", "dev")
	}
	secrets(viper.GetString("namespace"))
}

func client() *corev1.CoreV1Client {
	config, _ := rest.InClusterConfig()
	return corev1.NewForConfigOrDie(config)
}

func secrets(ns string) { client().Secrets(ns).List(context.TODO(), metav1.ListOptions{}) }
