// A controller for the whole cluster that a flag confines to its own namespace.
package main

import (
	"context"
	"flag"
	"os"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type flags struct{ everywhere bool }

func namespace(f flags) string {
	if f.everywhere {
		return ""
	}
	return os.Getenv("POD_NAMESPACE")
}

func main() {
	var f flags
	flag.BoolVar(&f.everywhere, "all-namespaces", true, "")
	flag.Parse()

	var options ctrl.Options
	if only := namespace(f); only != "" {
		options.Cache.DefaultNamespaces = map[string]cache.Config{only: {}}
	}
	mgr, _ := ctrl.NewManager(ctrl.GetConfigOrDie(), options)
	ctrl.NewControllerManagedBy(mgr).
		For(&corev1.Pod{}). // needs: list,watch pods; list,watch pods in ? when --all-namespaces=false
		Complete(reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
			service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: request.Namespace}}
			return ctrl.Result{}, mgr.GetClient().Create(ctx, service) // needs: create services
		}))
}
