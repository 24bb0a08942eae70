// The arguments choose a nested subcommand, and a probe runs another.
package main

import (
	"context"

	"github.com/spf13/cobra"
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

func command(use string, run func(), children ...*cobra.Command) *cobra.Command {
	c := &cobra.Command{Use: use, Run: func(*cobra.Command, []string) { run() }}
	c.AddCommand(children...)
	return c
}

func main() {
	start := command("start [flags]", func() { core.Pods("").List(ctx, all) })
	root := command("app", func() { core.Nodes().List(ctx, all) },
		command("controller", func() {}, start),
		command("webhook", func() { core.Secrets("").List(ctx, all) }),
		command("health", func() { core.Services("").List(ctx, all) }))
	root.PersistentPreRun = func(*cobra.Command, []string) { core.Events("").List(ctx, all) }
	root.Execute()
}
