// viper takes a flag before a variable, and a variable before a default.
package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/viper"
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
	root := &cobra.Command{Use: "app", Run: func(*cobra.Command, []string) {
		core.Pods(viper.GetString("pods")).List(ctx, all)
		core.Secrets(viper.GetString("secret-namespace")).List(ctx, all)
		core.Services(viper.GetString("services")).List(ctx, all)
		if viper.GetBool("nodes") {
			core.Nodes().List(ctx, all)
		}
	}}
	root.Flags().String("pods", "", "")
	root.Flags().String("secret-namespace", "", "")
	root.Flags().Bool("nodes", false, "")
	viper.SetDefault("services", "by-default")
	viper.SetEnvPrefix("app")
	viper.SetEnvKeyReplacer(strings.NewReplacer("-", "_"))
	viper.AutomaticEnv()
	viper.BindPFlags(root.Flags())
	root.Execute()
}
