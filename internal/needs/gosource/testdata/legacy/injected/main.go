// The ways in which controller-runtime v0.8 differs: options, sources, injection and the lock.
package main

import (
	"context"
	"flag"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/scheme"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

type reconciler struct{ client client.Client }

func (r *reconciler) InjectClient(c client.Client) error {
	r.client = c
	return nil
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	gadget := &Gadget{}
	r.client.Get(ctx, request.NamespacedName, gadget)                                     // needs: list,watch gadgets.old.example in shop // gap: get gadgets.old.example in shop; get gadgets.old.example
	r.client.Get(ctx, client.ObjectKey{Namespace: "shop", Name: "key"}, &corev1.Secret{}) // needs: get secrets named key in shop // gap: list,watch secrets in shop
	return ctrl.Result{}, r.client.Status().Update(ctx, gadget)                           // needs: update gadgets.old.example/status in shop
}

func main() {
	elect := flag.Bool("leader-elect", true, "")
	flag.Parse()
	(&scheme.Builder{GroupVersion: schema.GroupVersion{Group: "old.example", Version: "v1"}}).Register(&Gadget{})

	mgr, _ := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{ // needs: create leases.coordination.k8s.io in shop; get,update leases.coordination.k8s.io named old in shop; create configmaps in shop; get,update configmaps named old in shop; create events in shop; patch events in shop when it records the same event twice
		Namespace: "shop", ClientDisableCacheFor: []client.Object{&corev1.Secret{}},
		LeaderElection: *elect, LeaderElectionID: "old", LeaderElectionNamespace: "shop",
	})
	ctrl.NewControllerManagedBy(mgr).
		For(&Gadget{}).                                                                     // needs: list,watch gadgets.old.example in shop
		Watches(&source.Kind{Type: &corev1.Service{}}, &handler.EnqueueRequestForObject{}). // needs: list,watch services in shop
		Watches(&source.Channel{}, &handler.EnqueueRequestForObject{}).                     // needs: nothing
		Complete(&reconciler{})

	plain, _ := controller.New("plain", mgr, controller.Options{})
	plain.Watch(&source.Kind{Type: &appsv1.Deployment{}}, &handler.EnqueueRequestForObject{}) // needs: list,watch deployments.apps in shop
	mgr.GetAPIReader().List(context.Background(), &corev1.NodeList{})                         // needs: list nodes
}

type Gadget struct {
	metav1.TypeMeta
	metav1.ObjectMeta
}

func (g *Gadget) DeepCopyObject() runtime.Object { return g }
