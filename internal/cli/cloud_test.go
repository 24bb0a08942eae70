package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"leastwise/internal/report"
	"leastwise/internal/test/testenv"
)

// azureAuthorizer decides for ada and cleo of testdata/cloud/aks. It shares no code and no table with the product.
func azureAuthorizer(w http.ResponseWriter, r *http.Request) {
	var review authorizationv1.SubjectAccessReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if request := review.Spec.ResourceAttributes; request != nil {
		reads := slices.Contains([]string{"get", "list", "watch"}, request.Verb)
		switch review.Spec.User {
		case "cleo@example.com":
			onPods := request.Group == "" && request.Resource == "pods" && request.Subresource != "exec"
			review.Status.Allowed = onPods && !strings.HasPrefix(request.Verb, "delete") || request.Group == "apps" && reads
		case "ada@example.com":
			review.Status.Allowed = reads || request.Resource != "namespaces" && request.Resource != "resourcequotas"
		case "writer":
			review.Status.Allowed = request.Resource == "roles" && request.Verb == "create" || request.Resource == "secrets"
		}
	}
	_ = json.NewEncoder(w).Encode(review)
}

func TestCloudGrantsAgreeWithAWebhook(t *testing.T) {
	t.Parallel()
	cluster := startWithWebhook(t, "Node,RBAC,Webhook", azureAuthorizer)
	admin, exports := session{t, cluster.AdminKubeconfig}, " --cloud "+testenv.Testdata(t, "cloud", "aks")

	admin.run("audit").want(0, "RBAC alone", "another authorizer")
	stored := " -f " + tempFile(t, admin.run("snapshot").want(0).out)
	admin.run("who-can get secrets"+stored).want(0, "RBAC alone")
	if gaps := decoded[report.WhoCan](admin.run("who-can get secrets -o json" + stored + exports).want(0)).Gaps; len(gaps) > 0 {
		t.Errorf("gaps are left: %+v", gaps)
	}

	stored = " -f " + tempFile(t, admin.run("snapshot"+exports).want(0).out)
	var questions strings.Builder
	var onServer []bool
	for _, user := range []string{"ada@example.com", "cleo@example.com"} {
		for _, target := range []authorizationv1.ResourceAttributes{
			{Resource: "pods"}, {Resource: "secrets"}, {Resource: "resourcequotas"}, {Group: "apps", Resource: "deployments"}, {Group: rbacv1.GroupName, Resource: "roles"},
			{Resource: "pods", Subresource: "exec"}, {Resource: "pods", Subresource: "attach"},
		} {
			verbs := []string{"get", "create", "list", "patch", "deletecollection"}
			if target.Subresource != "" {
				verbs = verbs[:2]
			}
			for _, target.Verb = range verbs {
				target.Namespace = "default"
				question := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: user, ResourceAttributes: &target}}
				answer, err := cluster.Client.AuthorizationV1().SubjectAccessReviews().Create(t.Context(), question, metav1.CreateOptions{})
				if err != nil || json.NewEncoder(&questions).Encode(question) != nil {
					t.Fatal(err)
				}
				onServer = append(onServer, answer.Status.Allowed)
			}
		}
	}
	answers := slices.Collect(strings.Lines(admin.run("can --reviews " + tempFile(t, questions.String()) + stored).want(0).out))
	for i, allowed := range onServer {
		if !strings.Contains(answers[i], fmt.Sprintf(`"allowed":%t`, allowed)) {
			t.Errorf("the server says %t to %s", allowed, answers[i])
		}
	}

	// What only a webhook allows is not held, so it cannot be put in a role.
	config := rest.CopyConfig(cluster.Admin)
	config.Impersonate.UserName = "writer"
	role := &rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Name: "r"}, Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"secrets"}, Verbs: []string{"get"}}}}
	_, err := kubernetes.NewForConfigOrDie(config).RbacV1().Roles("default").Create(t.Context(), role, metav1.CreateOptions{})
	if err == nil || !strings.Contains(err.Error(), "not currently held") {
		t.Fatalf("the server answered %v", err)
	}
	writer := tempFile(t, `{"name": "projects/p/roles/w", "includedPermissions": ["container.roles.create", "container.secrets.get"]}
{"bindings": [{"role": "projects/p/roles/w", "members": ["user:writer"]}]}`)
	admin.run("can user:writer get secrets --cloud " + writer).want(0)
	admin.run("why -n default --cloud " + writer + " " + tempFile(t, err.Error())).want(1)
}
