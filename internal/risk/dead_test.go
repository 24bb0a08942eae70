package risk_test

import (
	"strings"
	"testing"

	"leastwise/internal/risk"
)

func TestDeadRules(t *testing.T) {
	crds := ""
	for _, crd := range [][3]string{{"widgets", "Widget", "shop.example.com"}, {"orders", "Order", "billing.example.com"}} {
		crds += object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "name: "+crd[0]+"."+crd[2],
			"spec: {group: "+crd[2]+", scope: Namespaced, names: {plural: "+crd[0]+", kind: "+crd[1]+"}, versions: [{name: v1, served: true}]}")
	}
	inRole := func(rule string) string { return role("r", "app", rule) }
	for _, c := range []struct{ manifests, want string }{
		{inRole("get pods/*"), `"pods/*" is a literal name`},
		{inRole("get pod*"), `"pod*" is a literal name`},
		{inRole("get Pods"), `"Pods" should be "pods"`},
		{inRole("get ConfigMap"), `"ConfigMap" should be "configmaps"`},
		{inRole("get secret"), `"secret" should be "secrets"`},
		{inRole("get widget.shop.example.com"), `"widget" should be "widgets"`},
		{inRole("get deployments"), `deployments are in the API group "apps", not ""`},
		{inRole("get pods.core"), `pods are in the API group "", not "core"`},
		{inRole("get roles.rbac.authorisation.k8s.io"), `roles are in the API group "rbac.authorization.k8s.io"`},
		{inRole("get orders.shop.example.com"), `the input defines orders in the API group "billing.example.com"`},
		{inRole("get *.v1"), `has no API group "v1"`},
		{inRole("get confgmaps"), `did you mean "configmaps"?`},
		{inRole("get pods/logs"), `did you mean "pods/log"?`},
		{inRole("use podsecuritypolicies.policy"), "removed in Kubernetes 1.25"},
		{inRole("GET pods"), `"GET" should be "get"`},
		{inRole("read pods"), `no verb "read"`},
		{inRole("list nodes"), "nodes are cluster-scoped"},
		{inRole("list namespaces"), "namespaces are cluster-scoped"},
		{inRole("get secrets tls-*"), `"tls-*" is a literal name`},
		{inRole("deletecollection secrets tls"), "a deletecollection request has no name"},
		{inRole("get,create configmaps lock"), "create never matches resourceNames here"},
		{role("r", "", "list /metrics"), "the verb for a URL must be an HTTP method"},
		{role("r", "", "get /metrics") + binding("b", "app", "ClusterRole", "r", actor), "only a ClusterRoleBinding can grant nonResourceURLs"},
		{role("r", "", "list nodes") + binding("b", "app", "ClusterRole", "r", actor), "nodes are cluster-scoped"},
		{role("r", "", "list nodes") + "aggregationRule: {clusterRoleSelectors: [{matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: 'true'}}]}\n",
			"the aggregationRule overwrites"},
		{inRole("get vault"), `has no resource "vault"`},
		{inRole("request-serviceaccounts-token-audience vault*"), `"vault*" is a literal name`},
		{inRole("request-serviceaccounts-podcertificate-signer mine.certificates.k8s.io"), `has no resource "mine"`},

		{inRole("get namespaces"), ""},
		{role("r", "", "impersonate-on:user-info:get /metrics"), ""},
		{rbacObject("Role", "r", "app", `rules: [{apiGroups: [""], resources: ["", "https://Vault.example.com/v1"], verbs: [request-serviceaccounts-token-audience]}]`), ""},
		{role("r", "", "impersonate:associated-node nodes.authentication.k8s.io *", "impersonate:user-info userextras.authentication.k8s.io/* *"), ""},
		{role("r", "", "attest admissionReviewAPIGroups.authentication.k8s.io *", "impersonate-on:user-info:list pods"), ""},
		{inRole("bind clusterroles" + rbacGroup), ""},
		{inRole("update */scale,deployments.apps/finalizers,widgets.shop.example.com/status"), ""},
		{inRole("get gadgets.shop.example.com,services.serving.example.com,pods.metrics.k8s.io"), ""},
		{inRole("ship widgets.shop.example.com"), ""},
		{inRole("create,patch configmaps lock"), ""},
		{inRole("create serviceaccounts/token actor"), ""},
		{role("r", "", "impersonate users,userextras.authentication.k8s.io/Scopes", "approve "+signers+" example.com/*"), ""},
		{role("r", "", "list nodes"), ""},
		{rbacObject("Role", "r", "app", `rules: [{apiGroups: ["", extensions, apps], resources: [pods, deployments], verbs: [get]}]`), ""},
	} {
		got := ""
		for _, f := range ofRule(audit(t, crds+c.manifests, risk.Options{}), "dead-rule") {
			got = f.Message
		}
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("got %q, want %q, for\n%s", got, c.want, c.manifests)
		}
	}
}
