// A template calls a method that makes a manager through a function variable.
package main

import (
	"io"
	"log"
	"text/template"

	ctrl "sigs.k8s.io/controller-runtime"
)

type page struct{}

func (page) Status() (string, error) {
	_, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{LeaderElection: true, LeaderElectionID: "lock", LeaderElectionNamespace: "jobs"})
	return "started", err
}

func main() {
	log.Println(template.Must(template.New("page").Parse("{{.Status}}")).Execute(io.Discard, page{}))
}
