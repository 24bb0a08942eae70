package cluster_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leastwise/internal/diag"
	"leastwise/internal/load/cluster"
	"leastwise/internal/rbac"
	"leastwise/internal/test/testcluster"
)

func (l lab) testEndlessList(t *testing.T) {
	page := func(w http.ResponseWriter, next string) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "PodList", "metadata": {"continue": %q}, "items": []}`, next)
	}
	following := func(token string) string {
		var number int
		_, _ = fmt.Sscan(token, &number)
		return fmt.Sprint(number + 1)
	}
	for name, c := range map[string]struct {
		answer func(w http.ResponseWriter, token string)
		want   string
	}{
		"the same token": {func(w http.ResponseWriter, _ string) { page(w, "a") }, "repeats a continue token"},
		"a circle": {func(w http.ResponseWriter, token string) {
			page(w, map[string]string{"": "a", "a": "b", "b": "a"}[token])
		}, "repeats a continue token"},
		"new tokens": {func(w http.ResponseWriter, token string) { page(w, following(token)) }, "5000 pages"},
		"expired tokens": {func(w http.ResponseWriter, token string) {
			if token == "" {
				page(w, "1")
				return
			}
			refuse(w, metav1.Status{Code: http.StatusGone, Reason: metav1.StatusReasonExpired, ListMeta: metav1.ListMeta{Continue: following(token)}})
		}, "5000 pages"},
	} {
		got := mustLoad(t, testcluster.Proxy(t, l.Admin, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if path.Base(r.URL.Path) == "pods" {
				c.answer(w, r.URL.Query().Get("continue"))
				return
			}
			server.ServeHTTP(w, r)
		}), cluster.Options{})
		if len(got.Gaps) != 1 || got.Gaps[0].Resource != "pods" || !got.Gaps[0].Unreadable || !strings.Contains(got.Gaps[0].Message, c.want) {
			t.Errorf("%s: got the gaps %+v", name, got.Gaps)
		}
	}
}

func (l lab) testHiddenRBAC(t *testing.T) {
	for _, isServed := range []bool{true, false} {
		got := mustLoad(t, testcluster.Proxy(t, l.Admin, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			switch {
			case r.URL.Path == "/api":
				r.Header.Set("Accept", "application/json")
				server.ServeHTTP(w, r)
			case r.URL.Path == "/apis":
				r.Header = http.Header{"Accept": {"application/json"}}
				answer, groups := httptest.NewRecorder(), metav1.APIGroupList{}
				server.ServeHTTP(answer, r)
				_ = json.Unmarshal(answer.Body.Bytes(), &groups)
				groups.Groups = slices.DeleteFunc(groups.Groups, func(group metav1.APIGroup) bool { return group.Name == rbac.APIGroup })
				w.Header().Set("Content-Type", "application/json")
				_ = json.NewEncoder(w).Encode(groups)
			case !isServed && strings.Contains(r.URL.Path, rbac.APIGroup):
				http.NotFound(w, r)
			default:
				server.ServeHTTP(w, r)
			}
		}), cluster.Options{})
		if len(got.Gaps) == 0 || got.Gaps[0].Kind != diag.GapFailedDiscovery || !got.Gaps[0].Unreadable ||
			reflect.DeepEqual(got.Roles, l.whole.Roles) != isServed {
			t.Errorf("served %v: got %d roles and the gaps %+v", isServed, len(got.Roles), got.Gaps)
		}
	}
}
