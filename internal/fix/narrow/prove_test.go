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

func TestProofKnowsGroupsAndRemovals(t *testing.T) {
	others, app := rbac.Group("others"), rbac.FromUsername("app")
	member := narrow.Goal{Subject: rbac.FromUsername("erin"), Keep: rbac.NewSet(rbac.Permission{Verb: "get", Resource: "secrets"})}
	before, goals := authorizerFor(t, policy), []narrow.Goal{{Subject: others, Members: []narrow.Goal{member}}}
	for rules, want := range map[string]string{"secrets": "", "pods": "user:erin would lose get secrets in shop, which it needs"} {
		_, err := narrow.Prove(t.Context(), before, authorizerFor(t, strings.Replace(policy, "nodes, secrets, pods", rules, 1)), goals, nil)
		if (err == nil) != (want == "") || err != nil && err.Error() != want {
			t.Errorf("with only %s: got %v, want %q", rules, err, want)
		}
	}

	// A member of a fixed group may lose what the group gives, and not what its own binding gives.
	withAccount := strings.Replace(policy, "{kind: User, name: app}", "{kind: ServiceAccount, name: app, namespace: shop}", 1)
	goals = []narrow.Goal{{Subject: rbac.Group("system:serviceaccounts:shop")}}
	_, err := narrow.Prove(t.Context(), authorizerFor(t, withAccount), authorizerFor(t, strings.Replace(withAccount, "pods, secrets, nodes", "pods", 1)), goals, nil)
	if err == nil || !strings.Contains(err.Error(), "sa:shop/app, which is not being fixed") {
		t.Errorf("got %v for a member that loses its own permissions", err)
	}

	err = new(narrow.Plan).ProveRemoved(before, []narrow.Goal{{Subject: app, Remove: true}})
	if err == nil || !strings.Contains(err.Error(), "ClusterRoleBinding app would still name user:app") {
		t.Errorf("got %v for a subject that is still bound", err)
	}
}
