package infer

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"leastwise/internal/rbac"
	"leastwise/internal/test/seeded"
)

func TestPathsAreReadAsTheServerDoes(t *testing.T) {
	for request, want := range map[string]string{
		"get /api/v1/pods":                                  "list pods cluster-wide",
		"get api/v1/namespaces/shop/pods/web/log":           "get pods/log named web in shop",
		"put /api/v1/namespaces/shop/finalize":              "update namespaces/finalize named shop cluster-wide",
		"delete /apis/apps/v1/namespaces/shop/deployments/": "deletecollection deployments.apps in shop",
		"get /api/v1/watch/namespaces/shop/secrets":         "watch secrets in shop",
		"get /api/v1/nodes/a/proxy/stats/summary":           "get nodes/proxy named a cluster-wide",
		"post /apis/apps/v1":                                "post /apis/apps/v1",
	} {
		method, path, _ := strings.Cut(request, " ")
		if got := requestFor(method, path).String(); got != want {
			t.Errorf("%s: got %s, want %s", request, got, want)
		}
	}
}

func TestTheStartOfAPathCoversEveryEnding(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		start := rapid.SampledFrom([]string{"", "/api/v1", "/apis/apps/v1", "/api/v1/namespaces/shop", "/metrics"}).Draw(t, "start")
		segments := rapid.SliceOfN(rapid.SampledFrom([]string{"api", "apis", "v1", "namespaces", "shop", "pods", "status", "log"}), 1, 6).Draw(t, "segments")
		path := start + "/" + strings.Join(segments, "/")
		method, prefix := rapid.SampledFrom([]string{"get", "post", "put", "patch", "delete"}).Draw(t, "method"), path[:rapid.IntRange(0, len(path)).Draw(t, "known")]
		if request, possible := requestFor(method, path), requestsStartingWith(method, prefix); !rbac.NewSet(possible...).Contains(request) {
			t.Fatalf("%s is not among %v", request, possible)
		}
	})
}
