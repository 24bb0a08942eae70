package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
	"leastwise/internal/test/testcluster"
	"leastwise/internal/test/testenv"
)

// Each user has a path of another kind.
const adviceObjects = `
{apiVersion: v1, kind: Namespace, metadata: {name: ci, labels: {pod-security.kubernetes.io/enforce: baseline}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: team}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: flux}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: root, namespace: ci}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: root, namespace: flux}}
---
{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token,
  metadata: {name: old, namespace: flux, annotations: {kubernetes.io/service-account.name: root}}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: deployer, namespace: ci}, spec: {selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {serviceAccountName: root, containers: [{name: c, image: deployer}]}}}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: kustomize-controller, namespace: flux}, spec: {selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {serviceAccountName: root,
    containers: [{name: c, image: kustomize-controller, args: [--watch-all-namespaces=true]}]}}}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: root}, roleRef: {kind: ClusterRole, name: cluster-admin},
  subjects: [{kind: User, name: "system:serviceaccount:ci:root"}, {kind: ServiceAccount, name: root, namespace: flux}]}
`

func grantTo(user, namespace, group, resource, verb string) string {
	return strings.NewReplacer("USER", user, "NAMESPACE", namespace, "GROUP", group, "RESOURCE", resource, "VERB", verb).Replace(`---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: "USER", namespace: NAMESPACE},
  rules: [{apiGroups: ["GROUP"], resources: [RESOURCE], verbs: [VERB]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: "USER", namespace: NAMESPACE}, roleRef: {kind: Role, name: "USER"},
  subjects: [{kind: User, name: "USER"}]}
`)
}

func TestTheCommandsOfAdviceWorkOnARealServer(t *testing.T) {
	t.Parallel()
	kubectl, bash := testcluster.ClientProgram(t, "kubectl"), testenv.Program(t, "bash")
	cluster := testcluster.Start(t, testcluster.Options{})
	oddCreator := strings.NewReplacer("kind: Role", "kind: ClusterRole", ", namespace: team", "").Replace(grantTo("-it's $(odd)", "team", "", "serviceaccounts/token", "create"))
	cluster.Apply(t, adviceObjects+grantTo("reader", "flux", "", "secrets", "get")+grantTo("runner", "team", "", "pods", "create")+
		grantTo("neighbour", "ci", "", "pods", "create")+grantTo("tenant", "team", "kustomize.toolkit.fluxcd.io", "kustomizations", "create")+
		strings.Replace(oddCreator, "subjects: [", "subjects: [{kind: ServiceAccount, name: root, namespace: flux}, ", 1))
	admin := session{t, cluster.AdminKubeconfig}
	type audit struct {
		ClusterAdmins  []rbac.Subject
		CanBecomeAdmin []report.PotentialAdmin
		Advice         []report.Advice
	}
	open := func(a audit) []rbac.Subject {
		return append(lists.Map(a.CanBecomeAdmin, func(p report.PotentialAdmin) rbac.Subject { return p.Subject }), a.ClusterAdmins...)
	}
	moves := func(s rbac.Subject) func(report.AdvisedObject) bool {
		return func(o report.AdvisedObject) bool {
			return o.Action == "move" && rbac.ServiceAccount(o.Namespace, o.Name) == s
		}
	}
	kinds := map[string]bool{}
	for before := decoded[audit](admin.run("audit -o json")); len(before.Advice) > 0; {
		advice := before.Advice[0]
		for _, change := range advice.Changes {
			kinds[change.Kind] = true
			cmd := exec.CommandContext(t.Context(), bash, "-eo", "pipefail", "-c", strings.Join(change.Commands, "\n"))
			cmd.Env = []string{"KUBECONFIG=" + cluster.AdminKubeconfig, "HOME=" + t.TempDir(), "PATH=" + filepath.Dir(kubectl) + string(os.PathListSeparator) + os.Getenv("PATH")}
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", change.Commands, err, output)
			}
		}
		after := decoded[audit](admin.run("audit -o json"))
		closed := lists.Filter(open(before), func(s rbac.Subject) bool {
			return !slices.Contains(open(after), s) && !slices.ContainsFunc(advice.Objects, moves(s))
		})
		if slices.SortFunc(closed, rbac.Subject.Compare); !slices.Equal(closed, advice.Closes) {
			t.Fatalf("%s closes %v, not %v", advice.Text, closed, advice.Closes)
		}
		before = after
	}
	if len(kinds) != 5 {
		t.Errorf("only these kinds were tried: %v", kinds)
	}
	admin.run("audit -f "+filepath.Join(testenv.Root(t), "examples", "shop.yaml")+" --live --base cluster:").
		want(1, "From the cluster to", "ClusterRoleBinding shop-backup", "Input: cluster test (https://127.0.0.1:")
}
