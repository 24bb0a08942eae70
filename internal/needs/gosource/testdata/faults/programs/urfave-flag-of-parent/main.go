// The arguments set the flag of the parent, and the subcommand reads its own.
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
	cmd := &cli.Command{Name: "app", Flags: []cli.Flag{&cli.StringFlag{Name: "namespace", Value: "root"}}, Commands: []*cli.Command{{Name: "serve", Flags: []cli.Flag{&cli.StringFlag{Name: "namespace", Value: "a"}}, Action: func(_ context.Context, c *cli.Command) error { secrets(c.String("namespace")); return nil }}}}
	cmd.Run(context.Background(), os.Args)
}

func client() *corev1.CoreV1Client {
	config, _ := rest.InClusterConfig()
	return corev1.NewForConfigOrDie(config)
}

func secrets(ns string) { client().Secrets(ns).List(context.TODO(), metav1.ListOptions{}) }
