// kingpin's flags have defaults, short names and variables.
package main

import (
	"context"
	"os"

	"github.com/alecthomas/kingpin/v2"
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
	app := kingpin.New("my-app", "").DefaultEnvars()
	kept := "kept"
	app.Flag("kept", "").StringVar(&kept)
	pods := app.Flag("pods", "").Default("unused").Short('p').String()
	secrets := app.Flag("secret-namespace", "").Default("unused").String()
	services := app.Flag("services", "").Envar("SERVICES").Strings()
	nodes := app.Flag("nodes", "").Default("true").Bool()
	events := app.Flag("events", "").Bool()
	kingpin.MustParse(app.Parse(os.Args[1:]))
	core.ConfigMaps(kept).List(ctx, all)
	core.Pods(*pods).List(ctx, all)
	core.Secrets(*secrets).List(ctx, all)
	for _, namespace := range *services {
		core.Services(namespace).List(ctx, all)
	}
	if *nodes {
		core.Nodes().List(ctx, all)
	}
	if *events {
		core.Events("").List(ctx, all)
	}
}
