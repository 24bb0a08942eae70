// The flag that is read belongs to a subcommand that does not run.
package main

import (
	"context"
	"os"

	cli "github.com/urfave/cli/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

func run(_ context.Context, c *cli.Command) error { secrets(c.String("namespace")); return nil }

func main() {
	cmd := &cli.Command{Name: "app", Commands: []*cli.Command{{Name: "cluster", Action: run},
		{Name: "single", Flags: []cli.Flag{&cli.StringFlag{Name: "namespace", Value: "b"}}, Action: run}}}
	cmd.Run(context.Background(), os.Args)
}

func client() *corev1.CoreV1Client {
	config, _ := rest.InClusterConfig()
	return corev1.NewForConfigOrDie(config)
}

func secrets(ns string) { client().Secrets(ns).List(context.TODO(), metav1.ListOptions{}) }
