package cluster_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/load/cluster"
	"leastwise/internal/snapshot"
	"leastwise/internal/test/testcluster"
)

const smallPages = 20

// lab is a cluster, the manifests in it, and what an administrator reads of it.
type lab struct {
	*testcluster.Cluster
	manifests []byte
	whole     *snapshot.Objects
}

func TestAgainstAServer(t *testing.T) {
	manifests, err := os.ReadFile("../../snapshot/snapfile/testdata/everything.yaml")
	if err != nil {
		t.Fatal(err)
	}
	l := lab{Cluster: testcluster.Start(t, testcluster.Options{}), manifests: manifests}
	l.Apply(t, string(manifests))
	l.Apply(t, tenants)
	l.Eventually(t, func() error {
		l.whole = mustLoad(t, l.Admin, cluster.Options{})
		if len(l.whole.Customs) == 0 {
			return errors.New("the CRD is not in discovery yet")
		}
		return nil
	})
	t.Run("reads what the files hold", l.testSameAsFiles)
	t.Run("asks for little", l.testRequests)
	t.Run("recovers", l.testRecovery)
	t.Run("a failing list is a gap", l.testFailingList)
	t.Run("a list without end is a gap", l.testEndlessList)
	t.Run("discovery without RBAC is a gap", l.testHiddenRBAC)
	t.Run("falls back to namespaces", l.testFallback)
	t.Run("stops when cancelled", l.testCancellation)
	t.Run("a broken aggregated API is a gap", l.testBrokenAPI)
}

func mustLoad(t *testing.T, config *rest.Config, options cluster.Options) *snapshot.Objects {
	t.Helper()
	objects, err := cluster.Load(t.Context(), config, options)
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func (l lab) testSameAsFiles(t *testing.T) {
	files, err := load.Parse(load.Stream{Text: l.manifests, Lines: map[int]int{}})
	if err != nil {
		t.Fatal(err)
	}
	for meta := range files.Metas() {
		meta.Live = true
	}
	for _, workload := range files.Workloads {
		workload.Pod.Finished = false // a client cannot create a status
	}
	files.RedactContainers()
	files.Namespaces[0].Labels["kubernetes.io/metadata.name"] = "shop"
	written, read := reflect.ValueOf(*files), reflect.ValueOf(*l.whole)
	for i := range written.NumField() {
		if list := written.Field(i); list.Kind() == reflect.Slice && list.Type().Elem().Kind() == reflect.Pointer {
			for _, object := range list.Seq2() {
				if !holds(read.Field(i), object) {
					t.Errorf("the cluster has nothing equal to %+v", object.Elem())
				}
			}
		}
	}
	if l.whole.Cluster.Version[:5] != "v"+l.Version || len(l.whole.Gaps) > 0 {
		t.Errorf("got %+v with the gaps %+v", l.whole.Cluster, l.whole.Gaps)
	}
}

func holds(list, object reflect.Value) bool {
	for _, other := range list.Seq2() {
		if reflect.DeepEqual(other.Interface(), object.Interface()) {
			return true
		}
	}
	return false
}

func (l lab) testRequests(t *testing.T) {
	var mutex sync.Mutex
	pages := map[string]int{}
	config := testcluster.Proxy(t, l.Admin, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		resource, accept, selector := path.Base(r.URL.Path), r.Header.Get("Accept"), r.URL.Query().Get("fieldSelector")
		switch {
		case r.Method != http.MethodGet:
			t.Errorf("%s %s", r.Method, r.URL)
		case resource == "secrets" && (selector != "type=kubernetes.io/service-account-token" ||
			strings.Count(accept, "as=PartialObjectMetadataList") != 1+strings.Count(accept, ",")):
			t.Errorf("asked for more than the metadata of tokens: %s as %s", r.URL, accept)
		case resource == "configmaps" && !strings.HasPrefix(selector, "metadata.name="):
			t.Errorf("asked for every ConfigMap: %s", r.URL)
		case resource == "pods" && !strings.HasPrefix(accept, "application/vnd.kubernetes.protobuf"):
			t.Errorf("asked for pods as %s", accept)
		}
		mutex.Lock()
		pages[resource]++
		mutex.Unlock()
		server.ServeHTTP(w, r)
	})
	told := 0
	paged := mustLoad(t, config, cluster.Options{PageSize: smallPages, Progress: func(objects int) { told = objects }})
	if !reflect.DeepEqual(paged, l.whole) || pages["clusterroles"] < 3 || told < len(paged.Roles) {
		t.Errorf("%d pages gave %d of %d roles, and progress reached %d", pages["clusterroles"], len(paged.Roles), len(l.whole.Roles), told)
	}
}

func refuse(w http.ResponseWriter, status metav1.Status) {
	status.APIVersion, status.Kind, status.Status = "v1", "Status", metav1.StatusFailure
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status)
}

func (l lab) testRecovery(t *testing.T) {
	const renewed = "renewed:"
	for name, fault := range map[string]func(http.ResponseWriter, *http.Request){
		"too many requests": func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "slow down", http.StatusTooManyRequests) },
		"unavailable":       func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "later", http.StatusServiceUnavailable) },
		"cut off": func(w http.ResponseWriter, _ *http.Request) {
			w.(http.Flusher).Flush()
			panic(http.ErrAbortHandler)
		},
		"expired token": func(w http.ResponseWriter, _ *http.Request) {
			refuse(w, metav1.Status{Code: http.StatusGone, Reason: metav1.StatusReasonExpired})
		},
		"expired token with a new one": func(w http.ResponseWriter, r *http.Request) {
			refuse(w, metav1.Status{Code: http.StatusGone, Reason: metav1.StatusReasonExpired,
				ListMeta: metav1.ListMeta{Continue: renewed + r.URL.Query().Get("continue")}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			var faults atomic.Int32
			config := testcluster.Proxy(t, l.Admin, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				query := r.URL.Query()
				if token, ok := strings.CutPrefix(query.Get("continue"), renewed); ok {
					query.Set("continue", token)
					r.URL.RawQuery = query.Encode()
				} else if token != "" && path.Base(r.URL.Path) == "clusterroles" && faults.Add(1) <= 2 {
					fault(w, r)
					return
				}
				server.ServeHTTP(w, r)
			})
			if got := mustLoad(t, config, cluster.Options{PageSize: smallPages}); !reflect.DeepEqual(got, l.whole) || faults.Load() < 2 {
				t.Errorf("after %d faults: %d of %d roles, and the gaps %+v", faults.Load(), len(got.Roles), len(l.whole.Roles), got.Gaps)
			}
		})
	}
}

func (l lab) testFailingList(t *testing.T) {
	config := testcluster.Proxy(t, l.Admin, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if path.Base(r.URL.Path) == "clusterroles" && r.URL.Query().Has("continue") {
			refuse(w, metav1.Status{Code: http.StatusGone, Reason: metav1.StatusReasonExpired, Message: "too old"})
			return
		}
		server.ServeHTTP(w, r)
	})
	got := mustLoad(t, config, cluster.Options{PageSize: smallPages})
	if len(got.Gaps) != 1 || got.Gaps[0].Kind != "failed-list" || got.Gaps[0].Resource != "clusterroles" || !got.Gaps[0].Unreadable {
		t.Errorf("got the gaps %+v", got.Gaps)
	}
}

// tenants may list Roles in shop alone; "guide" may also list namespaces.
const tenants = `
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: roles},
  rules: [{apiGroups: [rbac.authorization.k8s.io], resources: [roles], verbs: [list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: tenants, namespace: shop},
  roleRef: {kind: ClusterRole, name: roles}, subjects: [{kind: Group, name: tenants}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: namespaces},
  rules: [{apiGroups: [""], resources: [namespaces], verbs: [list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: guide},
  roleRef: {kind: ClusterRole, name: namespaces}, subjects: [{kind: User, name: guide}]}
`

func (l lab) testFallback(t *testing.T) {
	for _, c := range []struct {
		user  string
		hints []string
		roles int
		gap   string
	}{
		{user: "guide", roles: 1, gap: "not allowed to list roles.rbac.authorization.k8s.io outside shop"},
		{user: "tenant", hints: []string{"", "shop"}, roles: 1, gap: "not allowed to list roles.rbac.authorization.k8s.io outside shop"},
		{user: "tenant", gap: "not allowed to list roles.rbac.authorization.k8s.io"},
	} {
		var refused atomic.Int32
		config := testcluster.Proxy(t, l.CertificateConfig(l.Certificate(t, time.Now().Add(time.Hour), c.user, "tenants")),
			func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				if strings.Contains(r.URL.Path, "/namespaces/") && !strings.HasSuffix(r.URL.Path, "/shop/roles") {
					refused.Add(1)
				}
				server.ServeHTTP(w, r)
			})
		got := mustLoad(t, config, cluster.Options{Namespaces: c.hints})
		if len(got.Roles) != c.roles || refused.Load() > 0 {
			t.Errorf("%+v: read %d roles, with %d requests that were bound to fail", c, len(got.Roles), refused.Load())
		}
		if !slices.ContainsFunc(got.Gaps, func(gap diag.Gap) bool { return gap.Message == c.gap && gap.Unreadable }) {
			t.Errorf("%+v: got the gaps %+v", c, got.Gaps)
		}
	}
}

func (l lab) testCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	config := testcluster.Proxy(t, l.Admin, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if path.Base(r.URL.Path) == "pods" {
			cancel()
			<-r.Context().Done()
			return
		}
		server.ServeHTTP(w, r)
	})
	if _, err := cluster.Load(ctx, config, cluster.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func (l lab) testBrokenAPI(t *testing.T) {
	l.Apply(t, `{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1beta1.metrics.k8s.io}, spec: {
  group: metrics.k8s.io, version: v1beta1, groupPriorityMinimum: 100, versionPriority: 100, service: {namespace: kube-system, name: gone}}}`)
	l.Eventually(t, func() error {
		got := mustLoad(t, l.Admin, cluster.Options{})
		if len(got.Gaps) != 1 || got.Gaps[0].Kind != "broken-api" || got.Gaps[0].Unreadable || !reflect.DeepEqual(got.Roles, l.whole.Roles) {
			return fmt.Errorf("got %d roles and the gaps %+v", len(got.Roles), got.Gaps)
		}
		return nil
	})
}
