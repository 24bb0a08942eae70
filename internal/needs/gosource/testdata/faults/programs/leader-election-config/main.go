// The manager impersonates, and its leader election does not.
package main

import (
	"context"

	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
)

func main() {
	c := config()
	c.Impersonate.UserName = "bob"
	mgr, _ := ctrl.NewManager(c, ctrl.Options{LeaderElection: true, LeaderElectionID: "l", LeaderElectionConfig: config()})
	mgr.Start(ctx)
}

var ctx = context.Background()

func config() *rest.Config { c, _ := rest.InClusterConfig(); return c }
