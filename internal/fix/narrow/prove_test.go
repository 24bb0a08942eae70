package narrow_test

import (
	"strings"
	"testing"

	"leastwise/internal/access"
	"leastwise/internal/fix/narrow"
	"leastwise/internal/load"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

const policy = `
- {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: app},
   rules: [{apiGroups: [""], resources: [pods, secrets, nodes], verbs: [get]}]}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: twin},
   rules: [{apiGroups: [""], resources: [nodes, secrets, pods], verbs: [get]}]}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: app},
   roleRef: {kind: ClusterRole, name: app}, subjects: [{kind: User, name: app}]}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: other, namespace: shop},
   roleRef: {kind: ClusterRole, name: twin}, subjects: [{kind: Group, name: others}]}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole,
   metadata: {name: extra, labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}},
   rules: [{apiGroups: [example.com], resources: [widgets, gadgets], verbs: [get]}]}
`

func authorizerFor(t *testing.T, text string) *access.Authorizer {
	t.Helper()
	objects, err := load.Parse(load.Stream{Name: "policy.yaml", Text: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	return access.New(snapshot.New(objects, snapshot.Options{}), access.Options{})
}

func TestProofRefusesEachKindOfBadFix(t *testing.T) {
	goals := []narrow.Goal{{Subject: rbac.FromUsername("app"), Keep: rbac.NewSet(rbac.Permission{Verb: "get", Resource: "pods", Scope: rbac.InNamespace("shop")})}}
	only := narrow.Selection{{Resource: "pods"}, {Resource: "secrets"}}
	for _, c := range []struct{ old, new, want string }{
		{"pods, secrets, nodes", "pods, nodes", ""},
		{"pods, secrets, nodes", "pods, nodes, events", "user:app would gain get events"},
		{"pods, secrets, nodes", "nodes", "user:app would lose get pods in shop, which it needs"},
		{"pods, secrets, nodes", "pods", "user:app would lose get nodes cluster-wide, which --only does not select"},
		{"nodes, secrets, pods", "pods", "group:others, which is not being fixed, would lose get secrets in shop"},
		{"ClusterRole, name: app}", "ClusterRole, name: twin}", "the roleRef of ClusterRoleBinding app would change"},
		{"widgets, gadgets", "widgets", "the built-in ClusterRole admin would change"},
	} {
		lost, err := narrow.Prove(t.Context(), authorizerFor(t, policy), authorizerFor(t, strings.Replace(policy, c.old, c.new, 1)), goals, only)
		switch {
		case c.want == "" && (err != nil || len(lost) != 1 || lost[0].Permissions.Len() != 1):
			t.Errorf("with %q: got %v and %v, want one loss", c.new, lost, err)
		case c.want != "" && (err == nil || !strings.Contains(err.Error(), c.want)):
			t.Errorf("with %q: got %v, want %q", c.new, err, c.want)
		}
	}
}
