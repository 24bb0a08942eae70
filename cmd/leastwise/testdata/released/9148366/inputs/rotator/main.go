// Command rotator calls each function that stored/models.yaml describes.
package main

import (
	"example.com/kube"
	"example.com/kube/helper"
)

// controller-gen ignores a marker in a doc comment.
// +kubebuilder:rbac:groups="",resources=endpoints,verbs=get
func main() {
	prune := kube.Switch("prune", false)
	client := kube.New(kube.Load())
	client.Rotate(kube.Key{Namespace: "certs", Name: "tls"})
	helper.Scale(client.In("web"))
	client.Raw("GET", "/healthz/etcd")
	client.Lock("leases")
	client.Apply("state")
	client.Follow()
	if *prune {
		client.Prune()
	}
	client.Approve()
}
