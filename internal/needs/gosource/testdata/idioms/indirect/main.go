// Objects and clients that arrive by way of generics, interfaces, wrappers and libraries.
package main

import (
	"context"
	"net/http"
	"reflect"
	"sync"
	"sync/atomic"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

func fetch[T any, P interface {
	*T
	client.Object
}](ctx context.Context, c client.Reader) {
	c.Get(ctx, client.ObjectKey{}, P(new(T))) // needs: get nodes; get namespaces
}

type framework interface{ Object() client.Object }

type (
	jobs        struct{}
	cronJobs    struct{}
	neverListed struct{}
)

func (jobs) Object() client.Object        { return &batchv1.Job{} }
func (cronJobs) Object() client.Object    { return &batchv1.CronJob{} }
func (neverListed) Object() client.Object { return &appsv1.DaemonSet{} }

var frameworks = map[string]framework{}

func init() {
	frameworks["jobs"], frameworks["cronjobs"] = jobs{}, cronJobs{}
	var _ framework = neverListed{}
}

// creator is the program's own view of a client, and counting a wrapper around one.
type creator interface {
	Create(context.Context, client.Object, ...client.CreateOption) error
}

type counting struct {
	client.Client
	created int
}

func (c *counting) Create(ctx context.Context, object client.Object, options ...client.CreateOption) error {
	c.created++
	return c.Client.Create(ctx, object, options...) // needs: create services
}

func ensure(ctx context.Context, c client.Client, object client.Object, replace bool) {
	if replace {
		c.Delete(ctx, object) // needs: delete pods
	}
	c.Update(ctx, object) // needs: update pods; update secrets
}

type sweeper struct{ client client.Client }

func (s *sweeper) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	s.client.DeleteAllOf(r.Context(), &corev1.Event{}) // needs: deletecollection events
}

// Unwanted is exported and its type is in an interface, but nothing calls it.
func (s *sweeper) Unwanted(ctx context.Context) {
	s.client.DeleteAllOf(ctx, &corev1.Node{}) // needs: nothing
}

type task struct{ run func() }

type clientKey struct{}

func main() {
	ctx := context.Background()
	c, _ := client.New(ctrl.GetConfigOrDie(), client.Options{})

	fetch[corev1.Node](ctx, c)
	fetch[corev1.Namespace](ctx, c)
	for _, f := range frameworks {
		c.Status().Update(ctx, f.Object()) // needs: update jobs.batch/status; update cronjobs.batch/status
	}
	creator(&counting{Client: c}).Create(ctx, &corev1.Service{})
	ensure(ctx, c, &corev1.Pod{}, true)
	ensure(ctx, c, &corev1.Secret{}, false)
	http.Handle("/sweep", &sweeper{c})

	if hooks := new(task); hooks.run != nil {
		c.List(ctx, &corev1.NodeList{}) // needs: nothing
	}

	var tasks sync.Map
	tasks.Store("one", &task{func() { c.List(ctx, &corev1.EndpointsList{}) }}) // needs: list endpoints
	stored, _ := tasks.Load("one")
	stored.(*task).run()

	var latest atomic.Pointer[task]
	latest.Store(&task{func() { c.List(ctx, &corev1.LimitRangeList{}) }}) // needs: list limitranges
	latest.Load().run()

	carried := context.WithValue(ctx, clientKey{}, c).Value(clientKey{}).(client.Client)
	carried.List(ctx, &corev1.PodTemplateList{}) // needs: list podtemplates

	blank := reflect.New(reflect.TypeOf(&appsv1.ReplicaSet{}).Elem()).Interface().(client.Object)
	c.Delete(ctx, blank) // needs: delete replicasets.apps

	kind, _ := apiutil.GVKForObject(&appsv1.StatefulSet{}, c.Scheme())
	made, _ := c.Scheme().New(kind)
	c.Delete(ctx, made.(client.Object)) // needs: delete statefulsets.apps
}
