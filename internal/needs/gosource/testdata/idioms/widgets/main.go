// A whole controller, confined to its own namespace. A test runs it under the role inferred here.
package main

import (
	"context"
	"log"
	"os"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"idioms/api"
)

func main() {
	own := os.Getenv("POD_NAMESPACE")
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{ // needs: create leases.coordination.k8s.io in ?; get,update leases.coordination.k8s.io named widgets in ?; create events in ?; patch events in ? when it records the same event twice
		LeaderElection: true, LeaderElectionID: "widgets", LeaderElectionNamespace: own,
		Cache:   cache.Options{DefaultNamespaces: map[string]cache.Config{own: {}}},
		Client:  client.Options{Cache: &client.CacheOptions{DisableFor: []client.Object{&corev1.Secret{}}}},
		Metrics: server.Options{BindAddress: "0"},
	})
	must(err)
	must(api.AddToScheme(mgr.GetScheme()))
	must(ctrl.NewControllerManagedBy(mgr).
		For(&api.Widget{}). // needs: list,watch widgets.shop.example in ?
		Complete(reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
			return ctrl.Result{}, client.IgnoreNotFound(publish(ctx, mgr, request))
		})))
	must(mgr.Start(ctrl.SetupSignalHandler()))
}

func publish(ctx context.Context, mgr ctrl.Manager, request ctrl.Request) error {
	c, widget, secret := mgr.GetClient(), &api.Widget{}, &corev1.Secret{}
	if err := c.Get(ctx, request.NamespacedName, widget); err != nil { // needs: list,watch widgets.shop.example in ?
		return err
	}
	if err := c.Get(ctx, client.ObjectKey{Namespace: widget.Namespace, Name: "prices"}, secret); err != nil { // needs: get secrets named prices in ?
		return err
	}
	label := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: widget.Namespace, Name: widget.Name}}
	_, err := controllerutil.CreateOrUpdate(ctx, c, label, func() error { // needs: list,watch,create,update configmaps in ?
		label.Data = map[string]string{"price": string(secret.Data[widget.Name])}
		return ctrl.SetControllerReference(widget, label, c.Scheme()) // needs: update widgets.shop.example/finalizers in ? when admission plugin OwnerReferencesPermissionEnforcement is on
	})
	if err != nil {
		return err
	}
	mgr.GetEventRecorder("widgets").Eventf(widget, nil, "Normal", "Published", "Publish", "published") // needs: create,patch events.events.k8s.io in ? // gap: create,patch events.events.k8s.io in default
	widget.Status.Ready = true
	return c.Status().Update(ctx, widget) // needs: update widgets.shop.example/status in ?
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
