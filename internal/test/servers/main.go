// Command servers is kube-apiserver or kube-controller-manager, whichever name it is started under.
// The two share most of their code, so one program builds much faster than two. See the script "build".
package main

import (
	"os"
	"path/filepath"

	"k8s.io/component-base/cli"
	apiserver "k8s.io/kubernetes/cmd/kube-apiserver/app"
	controllermanager "k8s.io/kubernetes/cmd/kube-controller-manager/app"
)

func main() {
	if filepath.Base(os.Args[0]) == "kube-controller-manager" {
		os.Exit(cli.Run(controllermanager.NewControllerManagerCommand()))
	}
	os.Exit(cli.Run(apiserver.NewAPIServerCommand()))
}
