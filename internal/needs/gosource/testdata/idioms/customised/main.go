// A manager with its own client and cache constructors, and the less usual ways to get work done.
package main

import (
	"context"
	"flag"
	"net/http"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

type guard struct{ client.Client }

func (g *guard) Handle(ctx context.Context, _ admission.Request) admission.Response {
	g.Create(ctx, &authorizationv1.SubjectAccessReview{}) // needs: create subjectaccessreviews.authorization.k8s.io
	return admission.Allowed("")
}

type typed struct{ client.Client }

func (t typed) Reconcile(ctx context.Context, job *batchv1.Job) (ctrl.Result, error) {
	return ctrl.Result{}, t.Delete(ctx, job) // needs: delete jobs.batch
}

type janitor struct{ work chan client.Object }

func main() {
	flag.Parse()
	ctx := context.Background()
	mgr, _ := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{
		NewCache: func(config *rest.Config, options cache.Options) (cache.Cache, error) {
			options.DefaultNamespaces = map[string]cache.Config{"shop": {}}
			return cache.New(config, options)
		},
		NewClient: func(config *rest.Config, options client.Options) (client.Client, error) {
			options.Cache.DisableFor = append(options.Cache.DisableFor, &corev1.Secret{})
			c, err := client.New(config, options)
			return client.WithFieldOwner(c, "shop"), err
		},
	})
	c := mgr.GetClient()
	c.List(ctx, &corev1.PodList{})    // needs: list,watch pods in shop
	c.List(ctx, &corev1.SecretList{}) // needs: list secrets

	mgr.GetWebhookServer().Register("/guard", &webhook.Admission{Handler: &guard{c}})
	ctrl.NewControllerManagedBy(mgr).For(&batchv1.Job{}).Complete(reconcile.AsReconciler(c, typed{c})) // needs: list,watch jobs.batch in shop
	mgr.AddReadyzCheck("nodes", func(*http.Request) error { return c.List(ctx, &corev1.NodeList{}) })  // needs: list,watch nodes

	j := janitor{make(chan client.Object)}
	mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		wait.UntilWithContext(ctx, func(context.Context) { j.work <- &appsv1.ReplicaSet{} }, time.Minute)
		return nil
	}))
	go func() {
		for object := range j.work {
			retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.Delete(ctx, object) }) // needs: delete replicasets.apps
		}
	}()
	defer c.SubResource("eviction").Create(ctx, &corev1.Pod{}, &policyv1.Eviction{}) // needs: create pods/eviction

	budget := &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Namespace: "shop"}}
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(budget)
	c.Update(ctx, &unstructured.Unstructured{Object: content}) // needs: update poddisruptionbudgets.policy in shop

	routes := &unstructured.UnstructuredList{}
	routes.SetAPIVersion("net.example/v1")
	routes.SetKind("RouteList")
	c.List(ctx, routes, client.InNamespace("shop")) // needs: list routes.net.example in shop
	for i := range routes.Items {
		c.Delete(ctx, &routes.Items[i]) // needs: delete routes.net.example in shop
	}

	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "till"}}
	controllerutil.CreateOrPatch(ctx, c, account, nil) // needs: list,watch,create serviceaccounts in shop; patch serviceaccounts named till in shop // gap: patch serviceaccounts/status named till in shop
}
