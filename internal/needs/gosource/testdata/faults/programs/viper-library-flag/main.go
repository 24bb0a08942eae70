// A library declares the flag that the key is bound to.
package main

import (
	"context"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

func main() {
	var o clientcmd.ConfigOverrides
	clientcmd.BindOverrideFlags(&o, pflag.CommandLine, clientcmd.RecommendedConfigOverrideFlags(""))
	pflag.Parse()
	viper.BindPFlags(pflag.CommandLine)
	viper.SetDefault("namespace", "a")
	secrets(viper.GetString("namespace"))
}

func client() *corev1.CoreV1Client {
	config, _ := rest.InClusterConfig()
	return corev1.NewForConfigOrDie(config)
}

func secrets(ns string) { client().Secrets(ns).List(context.TODO(), metav1.ListOptions{}) }
