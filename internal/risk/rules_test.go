package risk_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/diag"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
)

const (
	silent = diag.Severity(0)

	rbacGroup = ".rbac.authorization.k8s.io"
	admission = ".admissionregistration.k8s.io"
	csrs      = "certificatesigningrequests.certificates.k8s.io"
	signers   = "signers.certificates.k8s.io"
)

// ruleCase is an input, and the worst severity that a rule gives it.
type ruleCase struct {
	want      diag.Severity
	when      string
	manifests string
}

var adminInOps = account("sa:ops/admin") + builtIn("cluster-admin", "sa:ops/admin", "")

func kustomizeController(args ...string) string {
	return account("sa:flux/applier") + builtIn("cluster-admin", "sa:flux/applier", "") +
		object("apps/v1", "Deployment", "name: applier, namespace: flux", fmt.Sprintf(`spec: {template: {spec: {serviceAccountName: applier,
  containers: [{name: manager, image: "example.com/fluxcd/kustomize-controller:v1", args: [%s]}]}}}`, strings.Join(args, ", ")))
}

func kustomization(spec string) string {
	return object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "name: shop, namespace: app", "spec: {"+spec+"}")
}

func awsAuth(group string) string {
	return object("v1", "ConfigMap", "name: aws-auth, namespace: kube-system",
		fmt.Sprintf(`data: {mapRoles: '[{rolearn: "arn:aws:iam::1:role/ci", username: ci, groups: ["%s"]}]'}`, group))
}

func aggregatedInto(name, rule string) string {
	return strings.Replace(role("extra", "", rule), "metadata: {", `metadata: {labels: {rbac.authorization.k8s.io/aggregate-to-`+name+`: "true"}, `, 1)
}

var tokenSecret = object("v1", "Secret", "name: token, namespace: app, annotations: {kubernetes.io/service-account.name: actor}",
	"type: kubernetes.io/service-account-token")

// ruleCases has the rules' invariants from exampleInvariants.
var ruleCases = map[string][]ruleCase{
	"cluster-admin": {
		{diag.Critical, "the built-in role", builtIn("cluster-admin", actor, "")},
		{diag.Critical, "a role of its own", grant(actor, "", "* *.*")},
		{diag.Critical, "a name that starts with system:", builtIn("cluster-admin", "user:system:backdoor", "")},
		{diag.Critical, "a subject added to the default binding", binding("cluster-admin", "", "ClusterRole", "cluster-admin", "group:system:masters", actor)},
		{silent, "bound in a namespace", builtIn("cluster-admin", actor, "app")},
		{silent, "limited by name", grant(actor, "", "* *.* mine")},
		{silent, "system:masters has it anyway", builtIn("cluster-admin", "group:system:masters", "")},
		{silent, "unbound", role("all", "", "* *.*")},
	},
	"path-to-cluster-admin": {
		{diag.Critical, "an admin's token", adminInOps + grant(actor, "ops", "create serviceaccounts/token")},
		{diag.Critical, "pods in kube-system", grant(actor, "kube-system", "create pods")},
		{silent, "another account's token", adminInOps + account("sa:ops/other") + grant(actor, "ops", "create serviceaccounts/token other")},
		{silent, "Secrets that hold no token", adminInOps + grant(actor, "", "get,list secrets")},
		{silent, "cluster-admin already", builtIn("cluster-admin", actor, "") + grant(actor, "", "create pods")},
	},
	"applied-as-cluster-admin": {
		{diag.High, "no account named", kustomizeController() + kustomization("")},
		{silent, "an account named", kustomizeController() + kustomization("serviceAccountName: actor")},
		{silent, "a default account", kustomizeController("--default-service-account=default") + kustomization("")},
	},
	"tenant-lockdown": {
		{diag.High, "no flags", kustomizeController()},
		{diag.Low, "half done", kustomizeController("--default-service-account=default")},
		{silent, "locked down", kustomizeController("--default-service-account=default", "--no-cross-namespace-refs=true", "--no-remote-bases")},
		{silent, "only its own namespace", kustomizeController("--watch-all-namespaces=false")},
	},
	"forbidden-access": {
		{diag.High, "a cluster-wide grant", grant(actor, "", "list secrets")},
		{diag.High, "one name", grant(actor, "vault", "get secrets key")},
		{silent, "an allowed subject", grant("sa:vault/server", "vault", "get secrets")},
		{silent, "another namespace", grant(actor, "app", "get secrets")},
	},
	"forbidden-path": {
		{diag.Critical, "a path", adminInOps + grant("group:contractors", "ops", "create pods")},
		{diag.Critical, "no path is needed", builtIn("cluster-admin", "group:contractors", "")},
		{silent, "someone else", adminInOps + grant("group:staff", "ops", "create pods")},
	},
	"wildcard-resources": {
		{diag.High, "reading everything", grant(actor, "", "get *.*")},
		{diag.High, "a group with workloads", grant(actor, "", "patch *.apps")},
		{diag.Medium, "everything in its own namespace", builtIn("cluster-admin", actor, "app")},
		{silent, "reading a harmless group", grant(actor, "", "get,list *.apps")},
	},
	"escalate-roles": {
		{diag.High, "with a write", grant(actor, "", "escalate,update clusterroles"+rbacGroup)},
		{diag.Medium, "the write only in its namespace", grant(actor, "", "escalate roles"+rbacGroup) + grant(actor, "app", "patch roles"+rbacGroup)},
		{silent, "alone", grant(actor, "", "escalate clusterroles"+rbacGroup)},
		{silent, "different names", grant(actor, "", "escalate clusterroles"+rbacGroup+" a", "update clusterroles"+rbacGroup+" b")},
		{silent, "named, with only a POST", grant(actor, "", "escalate clusterroles"+rbacGroup+" a", "create clusterroles"+rbacGroup)},
	},
	"bind-roles": {
		{diag.High, "from two bindings", grant(actor, "", "bind clusterroles"+rbacGroup) + grant(actor, "", "create clusterrolebindings"+rbacGroup)},
		{diag.Medium, "in its namespace", grant(actor, "app", "bind clusterroles"+rbacGroup, "create rolebindings"+rbacGroup)},
		{silent, "alone", grant(actor, "", "bind clusterroles"+rbacGroup)},
		{silent, "scopes that do not meet", grant(actor, "app", "bind clusterroles"+rbacGroup) + grant(actor, "", "create clusterrolebindings"+rbacGroup)},
	},
	"impersonate": {
		{diag.High, "users", grant(actor, "", "impersonate users")},
		{diag.Medium, "its namespace's accounts", builtIn("edit", actor, "app")},
		{diag.High, "its own node", grant(actor, "", "impersonate:associated-node nodes.authentication.k8s.io")},
		{silent, "groups alone", grant(actor, "", "impersonate groups")},
		{silent, "users, by a RoleBinding", grant(actor, "app", "impersonate users")},
	},
	"token-create": {
		{diag.High, "another namespace", grant(actor, "ops", "create serviceaccounts/token")},
		{diag.Medium, "a neighbour, by name", account("sa:app/helper") + grant(actor, "", "create serviceaccounts/token helper")},
		{silent, "its own token", grant(actor, "app", "create serviceaccounts/token actor")},
		{silent, "a kubelet", grant("group:system:nodes", "", "create serviceaccounts/token")},
	},
	"client-certificate": {
		{diag.High, "all three", grant(actor, "", "create "+csrs, "update "+csrs+"/approval", "approve "+signers+" kubernetes.io/*")},
		{silent, "its own signer", grant(actor, "", "create "+csrs, "update "+csrs+"/approval", "approve "+signers+" example.com/mine")},
		{silent, "approval alone", grant(actor, "", "update "+csrs+"/approval", "approve "+signers)},
	},
	"pod-certificate": {
		{diag.Medium, "an account", grant(actor, "", "create podcertificaterequests.certificates.k8s.io")},
		{silent, "kubelets, which NodeRestriction limits", grant("group:system:nodes", "", "create podcertificaterequests.certificates.k8s.io")},
		{silent, "a signer", grant(actor, "", "list,watch podcertificaterequests.certificates.k8s.io", "update podcertificaterequests.certificates.k8s.io/status")},
	},
	"trust-bundle-write": {
		{diag.Medium, "every signer", grant(actor, "", "attest "+signers, "update clustertrustbundles.certificates.k8s.io")},
		{silent, "its own signer", grant(actor, "", "attest "+signers+" example.com/mine", "update clustertrustbundles.certificates.k8s.io")},
		{silent, "attest alone", grant(actor, "", "attest "+signers)},
	},
	"node-certificate": {
		{diag.High, "nodeclient", grant(actor, "", "create,get "+csrs, "create "+csrs+"/nodeclient")},
		{silent, "only renewal", grant(actor, "", "create,get "+csrs, "create "+csrs+"/selfnodeclient")},
	},
	"workload-write": {
		{diag.High, "cluster-wide", grant(actor, "", "patch deployments.apps")},
		{diag.High, "its own namespace is kube-system", grant("sa:kube-system/x", "kube-system", "create jobs.batch")},
		{diag.Medium, "its own namespace", grant(actor, "app", "create pods")},
		{diag.Medium, "a team's namespace", grant("group:team", "app", "create pods")},
		{silent, "a named create", grant(actor, "", "create pods one")},
		{silent, "only scaling", grant(actor, "", "update deployments.apps/scale")},
		{silent, "the wrong group", grant(actor, "", "create deployments")},
	},
	"pod-exec": {
		{silent, "get, which is enough only before 1.35", grant(actor, "", "get pods/exec")},
		{diag.High, "a pod that leads to its node", grant(actor, "app", "create pods/exec") + object("v1", "Pod", "name: p, namespace: app",
			"spec: {nodeName: n1, containers: [{name: c, image: c, securityContext: {privileged: true}}]}")},
		{diag.Medium, "its own namespace", grant(actor, "app", "create pods/exec")},
		{silent, "pods/* is a literal", grant(actor, "", "* pods/*")},
	},
	"pod-write": {
		{diag.High, "cluster-wide", grant(actor, "", "patch pods")},
		{silent, "status", grant(actor, "", "patch pods/status")},
	},
	"node-proxy": {
		{diag.High, "even get", grant(actor, "", "get nodes/proxy")},
		{silent, "metrics", grant(actor, "", "get nodes/metrics")},
		{silent, "by a RoleBinding", grant(actor, "app", "get nodes/proxy")},
	},
	"secret-read": {
		{diag.High, "list", grant(actor, "", "list secrets")},
		{diag.High, "patch", grant(actor, "kube-system", "patch secrets")},
		{diag.High, "only nameless requests", grant(actor, "", `list secrets ""`)},
		{diag.High, "any group", grant(actor, "", "get secrets.*")},
		{diag.High, "nodes", builtIn("system:node", "group:system:nodes", "")},
		{diag.High, "a widened default role", role("system:discovery", "", "get secrets")},
		{diag.Medium, "its own namespace", grant(actor, "app", "get secrets")},
		{diag.Info, "one of its own", grant(actor, "app", "get secrets tls")},
		{diag.Info, "one of its own in kube-system", grant("sa:kube-system/x", "kube-system", "get secrets tls")},
		{silent, "view", builtIn("view", actor, "")},
		{silent, "another group's", grant(actor, "", "get secrets.example.com")},
		{silent, "a nameless get", grant(actor, "", `get secrets ""`)},
	},
	"token-secret": {
		{diag.High, "another namespace", grant(actor, "ops", "create secrets") + grant(actor, "", "list secrets")},
		{silent, "different namespaces", grant(actor, "ops", "create secrets") + grant(actor, "app", "list secrets")},
	},
	"secret-write": {
		{diag.High, "bootstrap tokens", grant(actor, "kube-system", "create secrets")},
		{silent, "reading", grant(actor, "", "get secrets")},
	},
	"mutating-admission": {
		{diag.High, "one is enough", grant(actor, "", "update mutatingwebhookconfigurations"+admission+" mine")},
		{silent, "by a RoleBinding", grant(actor, "app", "update mutatingwebhookconfigurations"+admission)},
	},
	"validating-admission": {
		{diag.High, "deleting policies", grant(actor, "", "delete validatingadmissionpolicybindings"+admission)},
		{diag.Medium, "its own", grant(actor, "", "update validatingwebhookconfigurations"+admission+" mine")},
		{silent, "reading", grant(actor, "", "list validatingwebhookconfigurations"+admission)},
	},
	"apiservice-write": {
		{diag.High, "any", grant(actor, "", "patch apiservices.apiregistration.k8s.io")},
		{silent, "reading", grant(actor, "", "get apiservices.apiregistration.k8s.io")},
	},
	"node-write": {
		{diag.High, "status", grant(actor, "", "patch nodes/status")},
		{silent, "a kubelet", grant("node:n1", "", "patch nodes")},
	},
	"host-volume": {
		{diag.High, "all three", grant(actor, "", "create persistentvolumes") + grant(actor, "app", "create persistentvolumeclaims,pods")},
		{silent, "a provisioner", grant(actor, "", "create persistentvolumes,persistentvolumeclaims")},
	},
	"pod-security-bypass": {
		{diag.High, "another namespace", grant(actor, "ops", "patch namespaces", "create pods")},
		{silent, "different namespaces", grant(actor, "", "patch namespaces ops") + grant(actor, "app", "create pods")},
	},
	"namespace-write": {
		{diag.Medium, "cluster-wide", grant(actor, "", "update namespaces/status")},
		{diag.Low, "its own, by a RoleBinding", grant(actor, "app", "patch namespaces")},
		{silent, "another, by a RoleBinding", grant(actor, "app", "patch namespaces ops")},
	},
	"crd-write": {
		{diag.Medium, "any", grant(actor, "", "delete customresourcedefinitions.apiextensions.k8s.io")},
		{silent, "reading", grant(actor, "", "watch customresourcedefinitions.apiextensions.k8s.io")},
	},
	"traffic-redirect": {
		{diag.Medium, "cluster-wide", grant(actor, "", "update endpoints")},
		{silent, "its own namespace", grant(actor, "app", "update services")},
	},
	"aws-auth-write": {
		{diag.High, "by name", grant(actor, "kube-system", "patch configmaps aws-auth")},
		{diag.High, "it is in the input", awsAuth("viewers") + grant(actor, "", "update configmaps")},
		{silent, "no sign of EKS", grant(actor, "", "update configmaps")},
	},
	"configmap-write": {
		{diag.Medium, "DNS", grant(actor, "kube-system", "patch configmaps coredns")},
		{silent, "a lock", grant(actor, "kube-system", "update configmaps my-lock")},
		{silent, "its own namespace", grant(actor, "app", "update configmaps")},
	},
	"pod-network": {
		{diag.Medium, "cluster-wide", grant(actor, "", "create pods/portforward")},
		{silent, "one Service", grant(actor, "", "get services/proxy metrics")},
	},
	"rbac-write": {
		{diag.Low, "without bind", grant(actor, "", "create clusterrolebindings"+rbacGroup)},
		{silent, "reading", grant(actor, "", "list clusterrolebindings"+rbacGroup)},
	},
	"anonymous-access": {
		{diag.High, "the group", builtIn("view", "group:system:unauthenticated", "")},
		{diag.Low, "one ConfigMap", grant("user:system:anonymous", "kube-public", "get configmaps cluster-info")},
		{silent, "what it has anyway", grant("group:system:unauthenticated", "", "get /healthz")},
	},
	"all-authenticated": {
		{diag.Medium, "view", builtIn("view", "group:system:authenticated", "app")},
		{diag.High, "Secrets", grant("group:system:authenticated", "app", "get secrets")},
		{diag.Info, "one ConfigMap", grant("group:system:authenticated", "app", "get configmaps info")},
		{silent, "a named group", builtIn("view", "group:staff", "")},
	},
	"all-service-accounts": {
		{diag.Medium, "all", builtIn("view", "group:system:serviceaccounts", "")},
		{diag.Low, "one namespace's", builtIn("view", "group:system:serviceaccounts:app", "app")},
		{silent, "one account", builtIn("view", actor, "")},
	},
	"default-account": {
		{diag.Medium, "something dangerous", grant("sa:app/default", "app", "list secrets")},
		{diag.Low, "something harmless", grant("sa:app/default", "app", "list pods")},
		{silent, "an account of its own", grant(actor, "app", "list pods")},
	},
	"node-widened": {
		{diag.High, "system:node", builtIn("system:node", "group:system:nodes", "")},
		{diag.High, "any audience for an administrator", grant("group:system:nodes", "", "request-serviceaccounts-token-audience *") +
			builtIn("cluster-admin", actor, "") + workload("Deployment", "web", "automountServiceAccountToken: false")},
		{diag.Medium, "any audience", grant("group:system:nodes", "", "request-serviceaccounts-token-audience *")},
		{diag.Low, "another service's audience", grant("group:system:nodes", "", "request-serviceaccounts-token-audience vault")},
		{diag.Low, "a harmless read", grant("node:n1", "", "list endpointslices.discovery.k8s.io")},
		{silent, "cancelled, or held anyway", grant("group:system:nodes", "", "create,delete pods", "patch nodes/status", "create events", "list services")},
		{silent, "certificate renewal", builtIn("system:certificates.k8s.io:certificatesigningrequests:selfnodeclient", "group:system:nodes", "")},
	},
	"daemonset-token": {
		{diag.High, "powerful", grant(actor, "", "list secrets") + workload("DaemonSet", "agent", "")},
		{silent, "no token", grant(actor, "", "list secrets") + workload("DaemonSet", "agent", "automountServiceAccountToken: false")},
		{silent, "harmless", grant(actor, "", "list pods") + workload("DaemonSet", "agent", "")},
	},
	"aws-auth-admin": {
		{diag.Critical, "system:masters", awsAuth("system:masters")},
		{diag.Critical, "a bound group", awsAuth("ops") + builtIn("cluster-admin", "group:ops", "")},
		{silent, "nodes", awsAuth("system:nodes")},
	},
	"cloud-identity": {
		{diag.Low, "a role", object("v1", "ServiceAccount", `name: s3, namespace: app, annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::1:role/s3"}`, "")},
		{silent, "another annotation", object("v1", "ServiceAccount", "name: s3, namespace: app, annotations: {example.com/role: s3}", "")},
	},
	"shared-role": {
		{diag.Low, "two workloads", grant(actor, "", "list secrets") + workload("Deployment", "a", "") + workload("Deployment", "b", "")},
		{silent, "one workload", grant(actor, "", "list secrets") + workload("Deployment", "a", "")},
		{silent, "harmless", grant(actor, "", "list pods") + workload("Deployment", "a", "") + workload("Deployment", "b", "")},
	},
	"static-token": {
		{diag.High, "powerful", grant(actor, "", "list secrets") + tokenSecret},
		{diag.Critical, "cluster-admin", grant(actor, "", "* *.*") + tokenSecret},
		{silent, "harmless", grant(actor, "", "list pods") + tokenSecret},
	},
	"widens-built-in-role": {
		{diag.Low, "Secrets into view", aggregatedInto("view", "get secrets")},
		{silent, "what edit has anyway", aggregatedInto("edit", "get secrets")},
	},
	"wildcard": {
		{diag.Low, "verbs", grant(actor, "app", "* configmaps")},
		{diag.Low, "a custom group", grant(actor, "", "get *.example.com")},
		{silent, "a URL prefix", grant(actor, "", "get /metrics/*")},
	},
	"missing-role": {
		{diag.Low, "the wrong kind", binding("b", "app", "Role", "view", actor)},
		{silent, "a built-in role", builtIn("view", actor, "app")},
	},
	"missing-subject": {
		{diag.Low, "a slip", builtIn("view", "sa:app/acter", "app")},
		{diag.Info, "another install's", builtIn("view", "sa:monitoring/prometheus", "app")},
		{silent, "a default account", builtIn("view", "sa:other/default", "app")},
		{silent, "a user", builtIn("view", "user:dana", "app")},
	},
	"dead-binding": {
		{diag.Low, "by a RoleBinding", builtIn("system:auth-delegator", actor, "app")},
		{silent, "by a ClusterRoleBinding", builtIn("system:auth-delegator", actor, "")},
		{silent, "some of it is namespaced", builtIn("view", actor, "app")},
	},
	"crossed-groups": {
		{diag.Low, "two groups, each with its own resources", rbacObject("Role", "r", "app", `rules: [{apiGroups: ["", apps], resources: [pods, deployments], verbs: [get]}]`)},
		{silent, "a ClusterRole", rbacObject("ClusterRole", "r", "", `rules: [{apiGroups: ["", apps], resources: [pods, deployments], verbs: [get]}]`)},
		{silent, "admin has both pairs", rbacObject("Role", "r", "app", `rules: [{apiGroups: [extensions, apps], resources: [deployments], verbs: [get]}]`)},
		{silent, "admin could not write it anyway", rbacObject("Role", "r", "app", `rules: [{apiGroups: ["", apps], resources: [resourcequotas, deployments], verbs: [update]}]`)},
		{silent, "an unknown group may have the resource", rbacObject("Role", "r", "app", `rules: [{apiGroups: ["", example.com], resources: [pods], verbs: [get]}]`)},
	},
	"dead-rule": {
		{diag.Low, "pods/*", role("r", "app", "get pods/*")},
		{silent, "a sound role", role("r", "app", "get pods/log")},
	},
}

var exampleInvariants = []risk.Invariant{
	{Name: "vault", Only: []risk.SubjectPattern{"sa:vault/*"},
		Can: &risk.Access{Verbs: []string{"get", "list"}, Resources: []string{"secret"}, Namespaces: []string{"vault"}}},
	{Name: "contractors", Never: []risk.SubjectPattern{"group:contractors"}},
}

func TestRules(t *testing.T) {
	for id, cases := range ruleCases {
		for _, c := range cases {
			t.Run(id+"/"+c.when, func(t *testing.T) {
				result := audit(t, c.manifests, risk.Options{Invariants: exampleInvariants})
				got := silent
				for _, f := range ofRule(result, id) {
					got = max(got, f.Severity)
				}
				if got != c.want {
					t.Errorf("got %q, want %q; the findings are: %s", got, c.want, summary(result, diag.Open))
				}
			})
		}
	}
}

func TestEveryRuleIsCompleteAndTestedBothWays(t *testing.T) {
	if len(risk.Rules()) != len(ruleCases) {
		t.Errorf("%d rules, but cases for %d", len(risk.Rules()), len(ruleCases))
	}
	for _, rule := range risk.Rules() {
		cases := ruleCases[rule.ID]
		if !slices.ContainsFunc(cases, func(c ruleCase) bool { return c.want == silent }) ||
			!slices.ContainsFunc(cases, func(c ruleCase) bool { return c.want != silent }) {
			t.Errorf("%s needs a case that fires and one that does not", rule.ID)
		}
		if rule.Title == "" || rule.Why == "" || rule.Remedy == "" || rule.Severity == 0 || (len(rule.Permissions) == 0) != (len(rule.Ranks()) == 0) {
			t.Errorf("%s is incomplete", rule.ID)
		}
	}
}

func TestPatternsNameRealResources(t *testing.T) {
	catalog := snapshot.DefaultCatalog(0)
	for _, rule := range risk.Rules() {
		for _, pattern := range rule.Permissions {
			for _, part := range append([]risk.Pattern{pattern}, pattern.With...) {
				for _, target := range part.Resources {
					found := catalog.Resolve(target)
					if !found.Known || (snapshot.APIResource{Group: found.Group, Name: found.Resource}).Target() != target {
						t.Errorf("%s names %s, which Kubernetes does not have", rule.ID, target)
					}
				}
			}
		}
	}
}
