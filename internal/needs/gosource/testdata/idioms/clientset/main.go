// Typed clients, informers, events, leader election and requests built by hand.
package main

import (
	"context"
	"flag"
	"os"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	extensions "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	applyapps "k8s.io/client-go/applyconfigurations/apps/v1"
	"k8s.io/client-go/informers"
	batchinformers "k8s.io/client-go/informers/batch/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/client-go/tools/record"
)

var (
	only    = flag.String("only", "", "the one namespace to look at")
	cleanUp = flag.Bool("clean-up", false, "delete old jobs")
)

func main() {
	flag.Parse()
	ctx := context.Background()
	config, _ := rest.InClusterConfig()
	client := kubernetes.NewForConfigOrDie(config)
	typed(ctx, client)
	watch(ctx, client)
	byHand(ctx, client)
	extensions.NewForConfigOrDie(config).ApiextensionsV1().CustomResourceDefinitions().List(ctx, metav1.ListOptions{}) // needs: list customresourcedefinitions.apiextensions.k8s.io

	lock := &resourcelock.LeaseLock{LeaseMeta: metav1.ObjectMeta{Namespace: "locks", Name: "shop"}, Client: client.CoordinationV1()}
	lock.LockConfig.Identity, _ = os.Hostname()
	leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{ // needs: create leases.coordination.k8s.io in locks; get,update leases.coordination.k8s.io named shop in locks
		Lock: lock, LeaseDuration: time.Minute, RenewDeadline: 10 * time.Second, RetryPeriod: time.Second,
		Callbacks: leaderelection.LeaderCallbacks{OnStoppedLeading: func() {}, OnStartedLeading: func(ctx context.Context) {
			client.CoreV1().Namespaces().List(ctx, metav1.ListOptions{}) // needs: list namespaces
		}},
	})
}

func typed(ctx context.Context, client kubernetes.Interface) {
	own := os.Getenv("POD_NAMESPACE")
	settings, _ := client.CoreV1().ConfigMaps(own).Get(ctx, "settings", metav1.GetOptions{})                                         // needs: get configmaps named settings in ?
	client.CoreV1().ConfigMaps(settings.Namespace).Update(ctx, settings, metav1.UpdateOptions{})                                     // needs: update configmaps named settings in ?
	client.CoreV1().Secrets("vault").Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "key"}}, metav1.CreateOptions{}) // needs: create secrets in vault
	client.CoreV1().Secrets(settings.Data["namespace"]).Get(ctx, settings.Data["name"], metav1.GetOptions{})                         // needs: get secrets
	client.CoreV1().Services(*only).List(ctx, metav1.ListOptions{})                                                                  // needs: list services; list services in ? when --only is set
	client.CoreV1().Nodes().Patch(ctx, os.Getenv("NODE"), types.MergePatchType, nil, metav1.PatchOptions{}, "status")                // needs: patch nodes/status
	client.AppsV1().Deployments("shop").Apply(ctx, applyapps.Deployment("web", "shop"), metav1.ApplyOptions{})                       // needs: patch deployments.apps named web in shop; create deployments.apps in shop
	client.AppsV1().StatefulSets("shop").GetScale(ctx, "db", metav1.GetOptions{})                                                    // needs: get statefulsets.apps/scale named db in shop
	client.CoreV1().Pods("shop").GetLogs("web", nil).Stream(ctx)                                                                     // needs: get pods/log named web in shop
	client.CoreV1().Pods("shop").EvictV1(ctx, &policyv1.Eviction{})                                                                  // needs: create pods/eviction in shop
	client.Discovery().ServerVersion()                                                                                               // needs: nothing
	describe(ctx, client, "web")
	if *cleanUp {
		describe(ctx, client, "old")
		client.BatchV1().Jobs("shop").DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}) // needs: deletecollection jobs.batch in shop when --clean-up=true
	}
}

func watch(ctx context.Context, client kubernetes.Interface) {
	recorder := record.NewBroadcaster().NewRecorder(scheme.Scheme, corev1.EventSource{})
	everywhere := informers.NewSharedInformerFactory(client, 0)
	everywhere.Core().V1().Pods().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{ // needs: list,watch pods
		AddFunc: func(object any) {
			pod := object.(*corev1.Pod)
			client.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{}) // needs: update pods/status
			recorder.Event(pod, "Normal", "Seen", "")                                          // needs: create,patch events
		},
	})
	everywhere.Core().V1().Endpoints() // needs: nothing

	confined := informers.NewSharedInformerFactoryWithOptions(client, 0, informers.WithNamespace("shop"))
	confined.Apps().V1().DaemonSets().Lister().DaemonSets("shop").Get("agent")                                                               // needs: list,watch daemonsets.apps in shop
	batchinformers.NewCronJobInformer(client, "shop", 0, nil)                                                                                // needs: list,watch cronjobs.batch in shop
	cache.NewListWatchFromClient(client.AppsV1().RESTClient(), "replicasets", "shop", fields.Everything())                                   // needs: list,watch replicasets.apps in shop
	cache.NewListWatchFromClient(client.CoreV1().RESTClient(), "configmaps", "shop", fields.OneTermEqualSelector("metadata.name", "prices")) // needs: list,watch configmaps named prices in shop
}

func byHand(ctx context.Context, client kubernetes.Interface) {
	exec := client.CoreV1().RESTClient().Post().Resource("pods").Namespace("shop").Name(os.Args[1])
	exec.SubResource("exec")
	exec.URL()                                                                                                         // needs: create pods/exec in shop
	client.CoreV1().RESTClient().Get().Resource("nodes").Name(os.Args[1]).SubResource("proxy").Suffix("stats").Do(ctx) // needs: get nodes/proxy
	client.Discovery().RESTClient().Get().AbsPath("/metrics").DoRaw(ctx)                                               // needs: get /metrics
	client.Discovery().RESTClient().Get().AbsPath("/apis/metrics.k8s.io/v1beta1", "nodes").DoRaw(ctx)                  // needs: list nodes.metrics.k8s.io
	client.Discovery().RESTClient().Get().AbsPath("/apis/shop.example/v1/" + os.Args[1]).DoRaw(ctx)                    // gap: get,list,watch *.shop.example
}

func neverCalled(ctx context.Context, client kubernetes.Interface) {
	client.CoreV1().Nodes().Delete(ctx, "", metav1.DeleteOptions{}) // needs: nothing
}

func describe(ctx context.Context, client kubernetes.Interface, name string) {
	client.CoreV1().PodTemplates("shop").Get(ctx, name, metav1.GetOptions{}) // needs: get podtemplates named web in shop; get podtemplates named old in shop when --clean-up=true
}
