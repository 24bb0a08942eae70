// urfave/cli has subcommands, and flags with aliases, variables and destinations.
package main

import (
	"context"
	"log"
	"os"

	"github.com/urfave/cli/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

var (
	ctx       = context.Background()
	config, _ = rest.InClusterConfig()
	core      = kubernetes.NewForConfigOrDie(config).CoreV1()
	all       = metav1.ListOptions{}
)

func main() {
	var secrets string
	serve := &cli.Command{
		Name: "serve",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "pods", Aliases: []string{"workers"}},
			&cli.StringFlag{Name: "secrets", Sources: cli.EnvVars("SECRETS"), Destination: &secrets},
		},
		Action: func(_ context.Context, c *cli.Command) error {
			core.Pods(c.String("pods")).List(ctx, all)
			_, err := core.Secrets(secrets).List(ctx, all)
			return err
		},
	}
	clean := &cli.Command{Name: "clean", Action: func(context.Context, *cli.Command) error {
		return core.Nodes().Delete(ctx, "old", metav1.DeleteOptions{})
	}}
	log.Println((&cli.Command{Name: "app", Commands: []*cli.Command{serve, clean}}).Run(ctx, os.Args))
}
