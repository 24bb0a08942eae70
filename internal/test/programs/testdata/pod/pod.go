// Package pod lets a program run outside a pod, with the pod's files under its working directory.
package pod

import (
	"log"
	"net"
	"os"
	"time"

	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
)

const account = "./var/run/secrets/kubernetes.io/serviceaccount/"

// Run runs the program that the environment names. The timer ends one whose test was killed.
func Run(programs map[string]func()) {
	time.AfterFunc(5*time.Minute, func() { log.Fatal("abandoned") })
	programs[os.Getenv("GENERATED_PROGRAM")]()
}

func InClusterConfig() (*rest.Config, error) {
	token, err := os.ReadFile(account + "token")
	return &rest.Config{
		Host:            "https://" + net.JoinHostPort(os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT")),
		TLSClientConfig: rest.TLSClientConfig{CAFile: account + "ca.crt"},
		BearerToken:     string(token),
		BearerTokenFile: account + "token",
	}, err
}

// BuildConfigFromFlags does what clientcmd's does in a pod that sets neither flag.
func BuildConfigFromFlags(_, _ string) (*rest.Config, error) { return InClusterConfig() }

func NewManager(cfg *rest.Config, options ctrl.Options) (ctrl.Manager, error) {
	if options.LeaderElection && options.LeaderElectionNamespace == "" {
		namespace, err := os.ReadFile(account + "namespace")
		if err != nil {
			return nil, err
		}
		options.LeaderElectionNamespace = string(namespace)
	}
	return ctrl.NewManager(cfg, options)
}
