// controller-runtime's client, cache and builders, with a cache that spans the cluster.
package main

import (
	"context"
	"flag"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	applycore "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/component-base/featuregate"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"idioms/api"
)

const (
	cacheSecrets featuregate.Feature = "CacheSecrets"
	routes       featuregate.Feature = "Routes"
)

var gates = featuregate.NewFeatureGate()

func main() {
	gates.Add(map[featuregate.Feature]featuregate.FeatureSpec{cacheSecrets: {Default: false}, routes: {Default: true}})
	elect := flag.Bool("leader-elect", false, "")
	flag.Parse()

	uncached := []client.Object{&corev1.ConfigMap{}}
	if !gates.Enabled(cacheSecrets) {
		uncached = append(uncached, &corev1.Secret{})
	}
	options := ctrl.Options{
		LeaderElection: *elect, LeaderElectionID: "shop",
		Client:  client.Options{Cache: &client.CacheOptions{DisableFor: uncached}},
		Cache:   cache.Options{ByObject: map[client.Object]cache.ByObject{&corev1.Pod{}: {Label: labels.Nothing()}, &corev1.Node{}: {}}},
		Metrics: server.Options{FilterProvider: filters.WithAuthenticationAndAuthorization},
	}
	mgr, _ := ctrl.NewManager(ctrl.GetConfigOrDie(), options) // needs: create tokenreviews.authentication.k8s.io; create subjectaccessreviews.authorization.k8s.io; create leases.coordination.k8s.io in ? when --leader-elect=true; get,update leases.coordination.k8s.io named shop in ? when --leader-elect=true; create events in ? when --leader-elect=true; patch events in ? when --leader-elect=true and it records the same event twice
	api.AddToScheme(mgr.GetScheme())
	r := &reconciler{Client: mgr.GetClient(), live: mgr.GetAPIReader(), recorder: mgr.GetEventRecorder("shop")}

	mgr.GetFieldIndexer().IndexField(context.Background(), &batchv1.Job{}, "owner", nil) // needs: list,watch jobs.batch
	ctrl.NewWebhookManagedBy(mgr, &batchv1.CronJob{}).WithDefaulter(r).Complete()        // needs: nothing
	ctrl.NewControllerManagedBy(mgr).
		For(&api.Widget{}).                                                                   // needs: list,watch widgets.shop.example
		Owns(&appsv1.Deployment{}).                                                           // needs: list,watch deployments.apps
		WatchesMetadata(&corev1.ConfigMap{}, handler.EnqueueRequestsFromMapFunc(r.affected)). // needs: list,watch configmaps
		WatchesRawSource(source.Kind(mgr.GetCache(), &api.Cactus{}, nil)).                    // needs: list,watch cacti.shop.example
		WatchesRawSource(source.Channel(make(chan event.GenericEvent), nil)).                 // needs: nothing
		Complete(r)
	mgr.Start(ctrl.SetupSignalHandler())
}

type reconciler struct {
	client.Client
	live     client.Reader
	recorder events.EventRecorder
}

func (r *reconciler) Default(ctx context.Context, _ *batchv1.CronJob) error {
	return r.live.List(ctx, &corev1.LimitRangeList{}, client.InNamespace("shop")) // needs: list limitranges in shop
}

func (r *reconciler) affected(ctx context.Context, _ client.Object) []ctrl.Request {
	r.List(ctx, &corev1.PodList{}, client.InNamespace("shop")) // needs: list,watch pods
	return nil
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	widget := &api.Widget{}
	r.Get(ctx, request.NamespacedName, widget)                                                            // needs: list,watch widgets.shop.example
	r.Get(ctx, client.ObjectKey{Namespace: "shop", Name: "prices"}, &corev1.ConfigMap{})                  // needs: get configmaps named prices in shop
	r.Get(ctx, client.ObjectKey{Namespace: widget.Namespace, Name: widget.Spec.Secret}, &corev1.Secret{}) // needs: get secrets; list,watch secrets when feature gate CacheSecrets is on
	r.live.Get(ctx, client.ObjectKey{Name: "main"}, &api.Cactus{})                                        // needs: get cacti.shop.example named main
	r.write(ctx, widget)
	r.untyped(ctx, widget)
	r.recorder.Eventf(widget, nil, "Normal", "Ready", "Reconcile", "") // needs: create,patch events.events.k8s.io
	return ctrl.Result{}, r.Status().Update(ctx, widget)               // needs: update widgets.shop.example/status
}

func (r *reconciler) write(ctx context.Context, widget *api.Widget) {
	meta := metav1.ObjectMeta{Namespace: widget.Namespace, Name: widget.Name}
	deployment := &appsv1.Deployment{ObjectMeta: meta}
	controllerutil.CreateOrUpdate(ctx, r.Client, deployment, func() error { // needs: list,watch,create,update deployments.apps
		return ctrl.SetControllerReference(widget, deployment, r.Scheme()) // needs: update widgets.shop.example/finalizers when admission plugin OwnerReferencesPermissionEnforcement is on
	})
	r.Patch(ctx, widget, client.MergeFrom(widget))                                                                 // needs: patch widgets.shop.example
	r.Patch(ctx, &corev1.Service{ObjectMeta: meta}, client.Apply)                                                  // needs: patch,create services
	r.Apply(ctx, applycore.ResourceQuota("limit", "shop"))                                                         // needs: patch resourcequotas named limit in shop; create resourcequotas in shop
	client.NewDryRunClient(r.Client).Create(ctx, &corev1.Pod{ObjectMeta: meta})                                    // needs: create pods
	r.SubResource("token").Create(ctx, &corev1.ServiceAccount{ObjectMeta: meta}, &authenticationv1.TokenRequest{}) // needs: create serviceaccounts/token
	r.DeleteAllOf(ctx, &batchv1.Job{}, client.InNamespace("shop"))                                                 // needs: deletecollection jobs.batch in shop
	if gates.Enabled(routes) {
		r.Delete(ctx, &networkingv1.Ingress{ObjectMeta: meta}) // needs: delete ingresses.networking.k8s.io
	}
}

func (r *reconciler) untyped(ctx context.Context, widget *api.Widget) {
	key := client.ObjectKeyFromObject(widget)
	policy := &unstructured.Unstructured{}
	policy.SetGroupVersionKind(schema.GroupVersionKind{Group: "guard.example", Version: "v1", Kind: "Policy"})
	r.Get(ctx, key, policy) // needs: get policies.guard.example

	r.Create(ctx, &unstructured.Unstructured{Object: map[string]any{ // needs: create gateways.guard.example in shop
		"apiVersion": "guard.example/v1", "kind": "Gateway", "metadata": map[string]any{"namespace": "shop"},
	}})

	partial := &metav1.PartialObjectMetadata{}
	partial.SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind("DaemonSet"))
	r.Get(ctx, key, partial) // needs: list,watch daemonsets.apps

	named := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "guard.example/v1", Kind: widget.Spec.Kind}}
	r.Patch(ctx, named, client.MergeFrom(named)) // gap: patch *.guard.example
}
