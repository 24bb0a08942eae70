package risk_test

import (
	"errors"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
	"leastwise/internal/test/testcluster"
)

// A dump does not say its version, so the oldest cluster's is judged by the newest defaults too.
func TestAFreshClusterHasNoFindings(t *testing.T) {
	for _, version := range append([]string{snapshot.OldestVersion.String()}, testcluster.Since(t, "1.34")...) {
		t.Run(version, func(t *testing.T) {
			cluster := testcluster.Start(t, testcluster.Options{Version: version, ControllerManager: true})
			cluster.Eventually(t, func() error {
				admin, err := cluster.Client.RbacV1().ClusterRoles().Get(t.Context(), "admin", metav1.GetOptions{})
				if err == nil && len(admin.Rules) == 0 {
					return errors.New("admin is not aggregated yet")
				}
				return err
			})
			const rbacAPI = "/apis/rbac.authorization.k8s.io/v1/"
			var dump []load.Stream
			for _, path := range []string{"/api/v1/namespaces", "/api/v1/serviceaccounts",
				rbacAPI + "clusterroles", rbacAPI + "clusterrolebindings", rbacAPI + "roles", rbacAPI + "rolebindings"} {
				list, err := cluster.Client.CoreV1().RESTClient().Get().AbsPath(path).SetHeader("Accept", "application/yaml").DoRaw(t.Context())
				if err != nil {
					t.Fatal(err)
				}
				dump = append(dump, load.Stream{Name: path, Text: list})
			}
			objects, err := load.Parse(dump...)
			if err != nil || len(objects.Bindings) == 0 {
				t.Fatalf("the dump has no bindings: %v", err)
			}
			result := auditWith(t, access.New(snapshot.New(objects, snapshot.Options{}), access.Options{}), risk.Options{})
			for _, f := range result.Findings {
				t.Errorf("%s: %s: %s", f.Rule.ID, f.Cause, f.Message)
			}
			if len(result.Standings) > 0 {
				t.Errorf("standings: %v", result.Standings)
			}

			live := liveSnapshot(t, cluster)
			result = auditWith(t, access.New(live, access.Options{}), risk.Options{})
			if len(result.Findings)+len(result.Standings)+len(result.Gaps)+len(live.Gaps) > 0 {
				t.Errorf("read live: findings %q, standings %v, gaps %v %v", summary(result, diag.Open), result.Standings, result.Gaps, live.Gaps)
			}
		})
	}
}
