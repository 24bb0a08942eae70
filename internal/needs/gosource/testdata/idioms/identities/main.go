// Clients that act as someone else, or on another cluster.
package main

import (
	"context"
	"fmt"
	"os"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func remove(ctx context.Context, c client.Client, object client.Object) {
	c.Delete(ctx, object) // needs: delete pods // gap: delete nodes
}

func main() {
	ctx, config := context.Background(), ctrl.GetConfigOrDie()
	local, _ := client.New(config, client.Options{})
	secret := &corev1.Secret{}
	local.Get(ctx, client.ObjectKey{Namespace: "fleet", Name: "worker"}, secret) // needs: get secrets named worker in fleet

	remoteConfig, _ := clientcmd.RESTConfigFromKubeConfig(secret.Data["kubeconfig"])
	remote, _ := client.New(remoteConfig, client.Options{})
	remove(ctx, local, &corev1.Pod{})
	remove(ctx, remote, &corev1.Node{})

	byToken := kubernetes.NewForConfigOrDie(&rest.Config{Host: string(secret.Data["server"]), BearerToken: string(secret.Data["token"])})
	byToken.CoreV1().Nodes().List(ctx, metav1.ListOptions{}) // gap: list nodes

	tenant := rest.CopyConfig(config)
	tenant.Impersonate = rest.ImpersonationConfig{UserName: fmt.Sprintf("system:serviceaccount:%s:deployer", secret.Labels["tenant"])}
	kubernetes.NewForConfigOrDie(tenant).CoreV1().Services("").List(ctx, metav1.ListOptions{}) // needs: impersonate serviceaccounts

	auditor := *config
	if len(os.Args) > 1 {
		auditor.Impersonate.UserName = "auditor"
	}
	kubernetes.NewForConfigOrDie(&auditor).CoreV1().Events("").List(ctx, metav1.ListOptions{}) // needs: impersonate users named auditor // gap: list events
}
