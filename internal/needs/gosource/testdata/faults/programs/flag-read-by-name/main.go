// The program changes the variable of a flag, and then reads the flag by name.
package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

func main() {
	c := &cobra.Command{Use: "app", Run: func(c *cobra.Command, _ []string) { n, _ := c.Flags().GetString("namespace"); secrets(n) }}
	var ns string
	c.Flags().StringVar(&ns, "namespace", "a", "")
	c.PreRun = func(*cobra.Command, []string) {
		if v := os.Getenv("NS"); v != "" {
			ns = v
		}
	}
	c.Execute()
}

func client() *corev1.CoreV1Client {
	config, _ := rest.InClusterConfig()
	return corev1.NewForConfigOrDie(config)
}

func secrets(ns string) { client().Secrets(ns).List(context.TODO(), metav1.ListOptions{}) }
