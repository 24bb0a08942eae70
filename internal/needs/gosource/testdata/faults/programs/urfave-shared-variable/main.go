// Two subcommands bind a flag to one variable, and only the chosen one sets it.
package main

import (
	"context"
	"os"

	cli "github.com/urfave/cli/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

func main() {
	var ns string
	cmd := &cli.Command{Name: "app", Commands: []*cli.Command{
		{Name: "serve", Flags: []cli.Flag{&cli.StringFlag{Name: "namespace", Value: "a", Destination: &ns}}, Action: func(context.Context, *cli.Command) error { secrets(ns); return nil }},
		{Name: "migrate", Flags: []cli.Flag{&cli.StringFlag{Name: "namespace", Value: "b", Destination: &ns}}, Action: func(context.Context, *cli.Command) error { pods(ns); return nil }}}}
	cmd.Run(context.Background(), os.Args)
}

func client() *corev1.CoreV1Client {
	config, _ := rest.InClusterConfig()
	return corev1.NewForConfigOrDie(config)
}

func secrets(ns string) { client().Secrets(ns).List(context.TODO(), metav1.ListOptions{}) }

func pods(ns string) { client().Pods(ns).List(context.TODO(), metav1.ListOptions{}) }
