// Command agent makes one request of each sort that saved needs can describe.
package main

import (
	"context"
	"flag"
	"os"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func main() {
	prune := flag.Bool("prune", false, "")
	report := flag.Bool("report", true, "")
	flag.Parse()
	ctx := context.Background()
	config, _ := rest.InClusterConfig()
	client := kubernetes.NewForConfigOrDie(config)

	informers.NewSharedInformerFactory(client, 0).Core().V1().Pods().Informer()
	readKeys(ctx, client)
	client.CoreV1().ConfigMaps(os.Getenv("POD_NAMESPACE")).List(ctx, metav1.ListOptions{})
	client.CoreV1().RESTClient().Get().AbsPath("/metrics").Do(ctx)
	if *prune {
		client.BatchV1().Jobs("shop").Delete(ctx, "old", metav1.DeleteOptions{})
	}
	if *report {
		client.CoreV1().Events("shop").Create(ctx, &corev1.Event{}, metav1.CreateOptions{})
	}
	if os.Getenv("NODE_NAME") == "" {
		client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	}
	role := &rbacv1.Role{Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"services"}, Verbs: []string{"get"}}}}
	client.RbacV1().Roles("shop").Create(ctx, role, metav1.CreateOptions{})

	resource, _ := schema.ParseResourceArg(flag.Arg(0))
	dynamic.NewForConfigOrDie(config).Resource(*resource).Create(ctx, &unstructured.Unstructured{}, metav1.CreateOptions{})

	tenant := rest.CopyConfig(config)
	tenant.Impersonate.UserName = flag.Arg(1)
	kubernetes.NewForConfigOrDie(tenant).CoreV1().Namespaces().List(ctx, metav1.ListOptions{})
}

func readKeys(ctx context.Context, client kubernetes.Interface) {
	client.CoreV1().Secrets("shop").Get(ctx, "keys", metav1.GetOptions{})
}
