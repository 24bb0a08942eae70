// The entry point of the image may choose "controller", so "run" may be either command.
package main

import (
	"context"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

func main() {
	root := &cobra.Command{Use: "app"}
	g := &cobra.Command{Use: "controller"}
	g.AddCommand(&cobra.Command{Use: "run", Run: func(*cobra.Command, []string) { secrets("a") }})
	root.AddCommand(g, &cobra.Command{Use: "run", Run: func(*cobra.Command, []string) { pods("b") }})
	root.Execute()
}

func client() *corev1.CoreV1Client {
	config, _ := rest.InClusterConfig()
	return corev1.NewForConfigOrDie(config)
}

func secrets(ns string) { client().Secrets(ns).List(context.TODO(), metav1.ListOptions{}) }

func pods(ns string) { client().Pods(ns).List(context.TODO(), metav1.ListOptions{}) }
