package advice_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

func object(apiVersion, kind, namespace, name, rest string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {name: %q, namespace: %q}\n%s\n", apiVersion, kind, name, namespace, rest)
}

func namespace(name, level string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: %s}}}\n", name, level)
}

func account(namespace, name string) string {
	return object("v1", "ServiceAccount", namespace, name, "")
}

func token(namespace, name, account string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token, "+
		"metadata: {name: %s, namespace: %s, annotations: {kubernetes.io/service-account.name: %s}}}\n", name, namespace, account)
}

// deployment takes more fields of the container.
func deployment(namespace, name, account, container string) string {
	return object("apps/v1", "Deployment", namespace, name, fmt.Sprintf(
		"spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {serviceAccountName: %s, containers: [{name: c, image: example.com/%s, %s}]}}}",
		account, name, container))
}

// bind takes subjects as Leastwise writes them. One that starts with "as:" is an account that is written as a User.
func bind(namespace, name, role string, subjects ...string) string {
	for i, subject := range subjects {
		kind, name, _ := strings.Cut(subject, ":")
		within, short, _ := strings.Cut(name, "/")
		subjects[i] = map[string]string{
			"sa":    fmt.Sprintf("{kind: ServiceAccount, namespace: %s, name: %s}", within, short),
			"as":    fmt.Sprintf("{kind: User, name: 'system:serviceaccount:%s:%s'}", within, short),
			"user":  fmt.Sprintf("{kind: User, name: '%s'}", name),
			"group": fmt.Sprintf("{kind: Group, name: '%s'}", name),
		}[kind]
	}
	kind := "RoleBinding"
	if namespace == "" {
		kind = "ClusterRoleBinding"
	}
	return object("rbac.authorization.k8s.io/v1", kind, namespace, name,
		fmt.Sprintf("roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %s}\nsubjects: [%s]", role, strings.Join(subjects, ", ")))
}

// grant takes a rule as "VERBS RESOURCE[.GROUP] [NAME]".
func grant(namespace, name, rule string, subjects ...string) string {
	fields := append(strings.Fields(rule), "")
	resource, group, _ := strings.Cut(fields[1], ".")
	return object("rbac.authorization.k8s.io/v1", "ClusterRole", "", name,
		fmt.Sprintf("rules: [{verbs: [%s], apiGroups: [%q], resources: [%s], resourceNames: [%s]}]", fields[0], group, resource, fields[2])) +
		bind(namespace, name, name, subjects...)
}

func flux(arguments string) string {
	return account("flux", "kustomize-controller") + bind("", "flux", "cluster-admin", "sa:flux/kustomize-controller") +
		deployment("flux", "kustomize-controller", "kustomize-controller", arguments)
}

var randomRules = []string{
	"get secrets", "get secrets", "list secrets", "get secrets token", "create secrets", "patch secrets", "delete secrets",
	"create pods", "create pods", "create pods", "create pods/exec", "patch pods/ephemeralcontainers", "patch deployments.apps", "patch namespaces",
	"create serviceaccounts/token a", "impersonate serviceaccounts b", "create kustomizations.kustomize.toolkit.fluxcd.io",
	"create kustomizations.kustomize.toolkit.fluxcd.io", "create,bind rolebindings.rbac.authorization.k8s.io", "escalate,patch clusterroles.rbac.authorization.k8s.io r1",
}

// randomWorld returns manifests, and a log in which some accounts use one of their permissions.
func randomWorld(seed uint64) (world, log string) {
	r := rand.New(rand.NewPCG(seed, 0))
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	subjects := []string{"user:dana", "user:erin", "group:red", "group:blue", "group:system:serviceaccounts:z", "sa:z/ghost", "as:x/a"}
	accounts := []string{"as:x/a"}
	for _, name := range []string{"x", "w", "z"} {
		world += namespace(name, pick("privileged", "privileged", "baseline"))
		for _, short := range []string{"a", "b"} {
			accounts = append(accounts, "sa:"+name+"/"+short)
			if world += account(name, short); r.IntN(3) > 0 {
				world += deployment(name, short, short, pick("", "", "", "", "securityContext: {privileged: true}", "envFrom: [{secretRef: {name: token}}]"))
			}
			if r.IntN(3) == 0 {
				log += fmt.Sprintf(`{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":"Metadata","auditID":"%s%s","stage":"ResponseComplete","verb":%q,`+
					`"user":{"username":"system:serviceaccount:%s:%s"},"objectRef":{"resource":%q,"namespace":%q},"responseStatus":{"code":200},`+
					`"requestReceivedTimestamp":"2026-01-01T00:00:00.000000Z"}`+"\n", name, short, pick("list", "create"), name, short, pick("pods", "secrets"), pick("x", "w"))
			}
		}
		for _, secret := range []string{"token", "spare"} {
			if r.IntN(2) == 0 {
				world += token(name, secret, pick("a", "b"))
			}
		}
	}
	subjects = append(subjects, accounts...)
	world += bind("", "root", "cluster-admin", pick(accounts...), pick(subjects...))
	if r.IntN(2) == 0 {
		world += flux(pick("", "args: [--watch-all-namespaces=true]", "args: [--no-cross-namespace-refs=true]"))
	}
	for i := range 6 + r.IntN(8) {
		bound := []string{pick(subjects...), pick(subjects...)}
		world += grant(pick("", "x", "x", "x", "w", "w", "w", "z", "z", "z"), fmt.Sprint("r", i), pick(randomRules...), bound[:1+r.IntN(2)]...)
	}
	return world, log
}
