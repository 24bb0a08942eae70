// The variable is reset after its flag is declared, and before it is parsed.
package main

import (
	"context"
	"os"

	cli "github.com/urfave/cli/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

type C struct{ NS string }

var c C

var flags = []cli.Flag{&cli.StringFlag{Name: "namespace", Sources: cli.EnvVars("NS"), Destination: &c.NS}}

func main() {
	c = C{NS: "a"}
	cmd := &cli.Command{Name: "app", Flags: flags, Action: func(context.Context, *cli.Command) error { secrets(c.NS); return nil }}
	cmd.Run(context.Background(), os.Args)
}

func client() *corev1.CoreV1Client {
	config, _ := rest.InClusterConfig()
	return corev1.NewForConfigOrDie(config)
}

func secrets(ns string) { client().Secrets(ns).List(context.TODO(), metav1.ListOptions{}) }
