package check_test

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"leastwise/internal/needs"
	"leastwise/internal/needs/auditlog"
	"leastwise/internal/test/testcluster"
)

const serverObjects = `
apiVersion: v1
kind: ServiceAccount
metadata: {name: operator, namespace: shop}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: operator}
rules:
- {apiGroups: [""], resources: [configmaps, pods, nodes, namespaces], verbs: ["*"]}
- {apiGroups: [""], resources: [secrets], verbs: [patch]}
- {apiGroups: [""], resources: [users, groups], resourceNames: [dana, ops], verbs: [impersonate]}
- {apiGroups: [rbac.authorization.k8s.io], resources: [roles], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: operator}
subjects: [{kind: ServiceAccount, name: operator, namespace: shop}]
`

// The requests whose events differ most from what was authorized, as a real server logs them.
func TestNeedsFromARealServersLog(t *testing.T) {
	cluster := testcluster.Start(t, testcluster.Options{AuditLog: true})
	cluster.Apply(t, serverObjects)
	client, err := rest.HTTPClientFor(cluster.TokenConfig(cluster.Token(t, "shop", "operator")))
	if err != nil {
		t.Fatal(err)
	}
	send := func(method, path, body string, header http.Header) int {
		request, err := http.NewRequestWithContext(t.Context(), method, cluster.Admin.Host+path, strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		request.Header = header
		response, err := client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		return response.StatusCode
	}
	cluster.Eventually(t, func() error {
		review, err := cluster.Client.AuthorizationV1().SubjectAccessReviews().Create(t.Context(), &authorizationv1.SubjectAccessReview{
			Spec: authorizationv1.SubjectAccessReviewSpec{User: operator.Username(), ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "get", Resource: "pods"}},
		}, metav1.CreateOptions{})
		if err == nil && !review.Status.Allowed {
			return errors.New("the binding is not in force")
		}
		return err
	})
	apply := http.Header{"Content-Type": {"application/apply-patch+yaml"}}
	for _, r := range []struct {
		method, path, body string
		header             http.Header
		status             int
	}{
		{"GET", "/api/v1/namespaces/shop/pods/absent", "", nil, 404},
		{"GET", "/api/v1/namespaces/shop/pods?fieldSelector=metadata.name%3Dweb", "", nil, 200},
		{"GET", "/api/v1/pods?watch=true", "", nil, 200},
		{"GET", "/api/v1/namespaces/shop", "", nil, 200},
		{"POST", "/api/v1/nodes", `{"metadata":{"name":"n","namespace":"stray"}}`, nil, 201},
		{"PATCH", "/api/v1/namespaces/shop/configmaps/a?fieldManager=t", `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"}}`, apply, 201},
		{"PATCH", "/api/v1/namespaces/shop/secrets/a?fieldManager=t", `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"a"}}`, apply, 403},
		{"POST", "/apis/rbac.authorization.k8s.io/v1/namespaces/shop/roles",
			`{"metadata":{"name":"r"},"rules":[{"apiGroups":["apps"],"resources":["deployments"],"verbs":["get"]}]}`, nil, 403},
		{"GET", "/api/v1/services", "", http.Header{"Impersonate-User": {"dana"}, "Impersonate-Group": {"ops"}}, 403},
		{"GET", "/api/v1/endpoints", "", http.Header{"Impersonate-User": {"system:serviceaccount:shop:other"}}, 403},
	} {
		header := http.Header{}
		if r.header != nil {
			header = r.header
		}
		header.Set("Content-Type", cmp.Or(header.Get("Content-Type"), "application/json"))
		if status := send(r.method, r.path, r.body, header); status != r.status {
			t.Fatalf("%s %s: status %d, want %d", r.method, r.path, status, r.status)
		}
	}
	want := []string{
		"impersonate groups cluster-wide [ops]", "create nodes cluster-wide [n]", "watch pods cluster-wide []", "impersonate users cluster-wide [dana]",
		"create configmaps in shop [a]", "patch configmaps in shop [a]", "get namespaces in shop [shop]", "get pods in shop [absent]",
		"list pods in shop [web]", "patch secrets in shop [a]", "create roles.rbac.authorization.k8s.io in shop [r]",
		"create secrets in shop [a]", "impersonate serviceaccounts in shop [other]", "get deployments.apps in shop []",
	}
	// An event is written just after its response is sent.
	cluster.Eventually(t, func() error {
		profile, err := auditlog.Read(t.Context(), []string{cluster.AuditLog}, auditlog.Options{})
		if err != nil {
			return err
		}
		profile = profile.Only(operator)
		var got []string
		for _, n := range slices.Concat(profile.Needs, profile.Denied) {
			if logged, _ := n.Logged(); !needs.IsPublic(n.Permission) && logged.Count == 1 {
				got = append(got, fmt.Sprint(n.Permission, " ", logged.Names))
			}
		}
		if !slices.Equal(got, want) || len(profile.Denied) != 3 || len(profile.Gaps) > 0 {
			return fmt.Errorf("got %q with %d denied and the gaps %v", got, len(profile.Denied), profile.Gaps)
		}
		return nil
	})
}
