package access_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
	"leastwise/internal/test/testcluster"
)

// TestAgreesWithTheAPIServer puts random policies and pods to real servers. With -update it keeps
// the first world and its decisions for TestAgreesWithRecordedDecisions.
func TestAgreesWithTheAPIServer(t *testing.T) {
	for _, name := range testcluster.Versions() {
		t.Run(name, func(t *testing.T) {
			version, err := snapshot.ParseVersion(name)
			if err != nil {
				t.Fatal(err)
			}
			cluster := testcluster.Start(t, testcluster.Options{Version: name, ControllerManager: true})
			for seed := range uint64(3) {
				w, decisions := compareWorld(t, cluster, version, uint64(version)*100+seed)
				if *update && seed == 0 {
					writeRecording(t, name, w, decisions)
				}
			}
		})
	}
}

func compareWorld(t *testing.T, cluster *testcluster.Cluster, version snapshot.Version, seed uint64) (*world, []*authorizationv1.SubjectAccessReview) {
	w := newWorld(seed)
	if version.HasPodCertificates() {
		w.addPodCertificateRequests()
	}
	cluster.Apply(t, w.manifests())
	defer removeWorld(t, cluster, w)
	model := authorizerFor(t, w.manifests(), snapshot.Options{Version: version})

	var questions []question
	for range 800 {
		questions = append(questions, w.policyQuestion(), w.nodeQuestion())
	}
	if seed%100 == 0 {
		questions = append(questions, everyNodeQuestion(model.Snapshot.Catalog)...)
	}
	for _, node := range nodes {
		for _, holding := range model.NodeHoldings(rbac.Node(node).User()) {
			questions = append(questions, question{rbac.Node(node).User(), holding.Permission.Request()})
		}
	}
	// The server's caches and the aggregation controller lag, so first wait for every expected yes.
	allowed, deadline := 0, time.Now().Add(time.Minute)
	for _, q := range questions {
		if model.Allowed(q.user, q.request) {
			allowed++
			for !review(t, cluster, q).Status.Allowed && time.Now().Before(deadline) {
				time.Sleep(100 * time.Millisecond)
			}
		}
	}
	var decisions []*authorizationv1.SubjectAccessReview
	for _, q := range questions {
		decided := review(t, cluster, q)
		decisions = append(decisions, decided)
		if decided.Status.Allowed != model.Allowed(q.user, q.request) {
			t.Errorf("seed %d: %+v, %+v: the server says %v (%s)", seed, q.user, q.request, decided.Status.Allowed, decided.Status.Reason)
		}
	}
	if allowed < len(questions)/20 || allowed > len(questions)*9/10 {
		t.Errorf("seed %d: %d of %d allowed is too lopsided to show much", seed, allowed, len(questions))
	}
	return w, decisions
}

func review(t *testing.T, cluster *testcluster.Cluster, q question) *authorizationv1.SubjectAccessReview {
	spec, r := authorizationv1.SubjectAccessReviewSpec{User: q.user.Name, Groups: q.user.Groups}, q.request
	if r.URL != "" {
		spec.NonResourceAttributes = &authorizationv1.NonResourceAttributes{Verb: r.Verb, Path: r.URL}
	} else {
		resource, subresource, _ := strings.Cut(r.Resource, "/")
		spec.ResourceAttributes = &authorizationv1.ResourceAttributes{
			Verb: r.Verb, Group: r.Group, Resource: resource, Subresource: subresource, Namespace: r.Namespace, Name: r.Name}
		if r.OnNode != "" {
			spec.ResourceAttributes.FieldSelector = &authorizationv1.FieldSelectorAttributes{RawSelector: "spec.nodeName=" + r.OnNode}
		}
	}
	decided, err := cluster.Client.AuthorizationV1().SubjectAccessReviews().Create(t.Context(), &authorizationv1.SubjectAccessReview{Spec: spec}, metav1.CreateOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return decided
}

// removeWorld makes room for the next world, whose objects have the same names.
func removeWorld(t *testing.T, cluster *testcluster.Cluster, w *world) {
	for _, o := range w.objects {
		metadata, kind := o["metadata"].(object), o["kind"].(string)
		if kind == "ServiceAccount" {
			continue
		}
		path := "/apis/" + o["apiVersion"].(string)
		if o["apiVersion"] == "v1" {
			path = "/api/v1"
		}
		if namespace, ok := metadata["namespace"].(string); ok {
			path += "/namespaces/" + namespace
		}
		path += fmt.Sprintf("/%ss/%s", strings.ToLower(kind), metadata["name"])
		client := cluster.Client.CoreV1().RESTClient()
		if _, err := client.Patch("application/merge-patch+json").AbsPath(path).Body([]byte(`{"metadata":{"finalizers":null}}`)).DoRaw(t.Context()); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		if _, err := client.Delete().AbsPath(path).Param("gracePeriodSeconds", "0").DoRaw(t.Context()); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
	}
}
