package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"

	"leastwise/internal/report"
	"leastwise/internal/test/testcluster"
)

// cloudAuthorizer lets one account read Secrets and the group cloud-admins do anything, and denies
// Services to kubelets.
func cloudAuthorizer(w http.ResponseWriter, r *http.Request) {
	var review authorizationv1.SubjectAccessReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	switch spec, request := review.Spec, review.Spec.ResourceAttributes; {
	case request == nil:
	case slices.Contains(spec.Groups, "cloud-admins"), spec.User == "system:serviceaccount:shop:web" && request.Resource == "secrets":
		review.Status = authorizationv1.SubjectAccessReviewStatus{Allowed: true, Reason: "cloud role"}
	case slices.Contains(spec.Groups, "system:nodes") && request.Resource == "services":
		review.Status = authorizationv1.SubjectAccessReviewStatus{Denied: true, Reason: "cloud policy"}
	}
	_ = json.NewEncoder(w).Encode(review)
}

func startWithWebhook(t *testing.T, modes string, authorizer http.HandlerFunc) *testcluster.Cluster {
	t.Helper()
	webhook := httptest.NewServer(authorizer)
	t.Cleanup(webhook.Close)
	return testcluster.Start(t, testcluster.Options{Flags: []string{
		"--authorization-mode=" + modes, "--authorization-webhook-version=v1",
		"--authorization-webhook-config-file=" + tempFile(t, fmt.Sprintf(`
current-context: cloud
contexts: [{name: cloud, context: {cluster: cloud}}]
clusters: [{name: cloud, cluster: {server: %q}}]`, webhook.URL)),
	}})
}

func TestVerifyFindsAWebhookAuthorizer(t *testing.T) {
	t.Parallel()
	cluster := startWithWebhook(t, "Webhook,Node,RBAC", cloudAuthorizer)
	cluster.Apply(t, "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: web, namespace: shop}")
	admin, dana := session{t, cluster.AdminKubeconfig}, session{t, cluster.UserKubeconfig(t, "dana", "cloud-admins")}

	extra := 0
	for _, mismatch := range decoded[report.Verify](admin.run("verify --rate 2000 -o json").want(1)).Mismatches {
		if mismatch.ServerAllows && mismatch.Subject.String() == "sa:shop/web" && mismatch.Resource == "secrets" && mismatch.Reason == "cloud role" {
			extra++
		} else if mismatch.ServerAllows || mismatch.Resource != "services" {
			t.Errorf("the webhook has nothing to do with %+v", mismatch)
		}
	}
	if extra == 0 {
		t.Error("the account's extra grant was not found")
	}
	admin.run("verify --subject node:n1 --limit 200 --rate 2000").want(1, "The server denies requests that Leastwise shows as allowed", "cloud policy")
	admin.run("verify --subject user:erin --group cloud-admins --limit 20").want(1, "The server allows more", "list secrets cluster-wide (cloud role)")
	admin.run("can sa:shop/web list secrets -A").want(1)
	admin.run("can sa:shop/web list secrets -A --verify").want(0, "Mismatch", "cloud role")
	dana.run("verify --limit 20").want(1, "user:dana")
	dana.run("can me delete nodes").want(0, "Mismatch", "cloud role")
	dana.run("show me").want(0, "another authorizer might allow more")
}
