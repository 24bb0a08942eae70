// Events go to a sink whose client impersonates.
package main

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	typedv1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"
)

func main() {
	config, _ := rest.InClusterConfig()
	config.Impersonate.UserName = "tenant"
	broadcaster := record.NewBroadcaster()
	broadcaster.StartRecordingToSink(&typedv1.EventSinkImpl{Interface: kubernetes.NewForConfigOrDie(config).CoreV1().Events("")})
	broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{}).Event(&corev1.Node{}, "Normal", "Synced", "synced")
}
