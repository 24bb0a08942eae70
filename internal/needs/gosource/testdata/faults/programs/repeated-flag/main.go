// A flag with its own Set method is repeated, and a switch looks at each value.
package main

import (
	"context"
	"flag"
	"strings"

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

type sources []string

func (s *sources) String() string { return strings.Join(*s, ",") }

func (s *sources) Set(value string) error {
	*s = append(*s, value)
	return nil
}

func main() {
	var chosen sources
	flag.Var(&chosen, "source", "")
	flag.Parse()
	for _, source := range chosen {
		switch source {
		case "pod":
			core.Pods("").List(ctx, all)
		case "service":
			core.Services("").List(ctx, all)
		case "node":
			core.Nodes().List(ctx, all)
		}
	}
}
