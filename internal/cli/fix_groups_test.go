package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"leastwise/internal/lists"
	"leastwise/internal/report"
	"leastwise/internal/test/testcluster"
	"leastwise/internal/test/testenv"
)

const teamFiles = `
-- rbac.yaml --
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: devs, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: Group, name: devs}, {kind: User, name: carol}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: ops}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: Group, name: ops}]
-- web/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0}
-- web/templates/web.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data: {colour: "{{ .Values.colour }}"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "example.com/web:{{ .Values.colour }}"}]}
-- quota.yaml --
apiVersion: v1
kind: ResourceQuota
metadata: {name: pods}
spec: {hard: {pods: "9"}}
`

// teamWork leaves the cluster as it found it, so that it can be done again. Each line starts with who does it.
var teamWork = []string{
	"erin helm install web ./web --set colour=red",
	"erin helm upgrade web ./web --set colour=blue",
	"frank kubectl get deployments,pods",
	"frank kubectl scale deployment web --replicas=2",
	"frank kubectl rollout restart deployment web",
	"olga kubectl get nodes",
	"olga kubectl get deployments --all-namespaces",
	"olga kubectl apply --server-side -f quota.yaml",
	"dana kubectl label configmap web checked=yes",
	"dana kubectl delete resourcequota pods",
	"dana helm list",
	"erin helm rollback web 1",
	"erin helm uninstall web",
}

func TestNarrowedGroupsStillWork(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs kubectl and Helm against a server")
	}
	programs := map[string]string{"kubectl": testcluster.ClientProgram(t, "kubectl"), "helm": testcluster.ClientProgram(t, "helm")}
	cluster, home := testcluster.Start(t, testcluster.Options{AuditLog: true}), t.TempDir()
	kubeconfigs := map[string]string{"admin": cluster.AdminKubeconfig}
	for name, groups := range map[string]string{"erin": "devs", "frank": "devs", "olga": "ops", "dana": "devs ops", "carol": "contractors"} {
		kubeconfigs[name] = cluster.UserKubeconfig(t, name, strings.Fields(groups)...)
	}
	testenv.InFolderWith(t, teamFiles)
	try := func(line string) error {
		words := strings.Fields(line)
		command := exec.CommandContext(t.Context(), programs[words[1]], append([]string{"--namespace=shop"}, words[2:]...)...)
		command.Env = []string{"HOME=" + home, "KUBECONFIG=" + kubeconfigs[words[0]]}
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", line, err, output)
		}
		return nil
	}
	do := func(lines ...string) {
		t.Helper()
		for _, line := range lines {
			if err := try(line); err != nil {
				t.Fatal(err)
			}
		}
	}
	do("admin kubectl create namespace shop", "admin kubectl apply -f rbac.yaml")
	cluster.Eventually(t, func() error { return try("carol kubectl get configmaps") })
	do(teamWork...)

	admin := session{t, cluster.AdminKubeconfig}
	fix := "fix --audit-log " + cluster.AuditLog + " --trust-log --subject group:devs --subject group:ops --remove user:carol"
	fixed := decoded[report.Fix](admin.run(fix + " -o json").want(0))
	members := lists.Map(fixed.Subjects, func(s report.FixedSubject) string { return fmt.Sprint(s.Subject, s.Members) })
	if got, want := strings.Join(members, ", "), "group:devs [user:dana user:erin user:frank], group:ops [user:dana user:olga]"; got != want {
		t.Errorf("got the members %s, want %s", got, want)
	}
	if removed := fixed.Removed[0]; !removed.GroupsKnown || len(removed.Through) > 0 {
		t.Errorf("the log shows that no group gives carol anything, but got %+v", removed)
	}
	if err := os.WriteFile("fixed.yaml", []byte(admin.run(fix+" -o yaml").want(0).out), 0o600); err != nil {
		t.Fatal(err)
	}
	do("admin kubectl apply -f fixed.yaml")
	for _, object := range fixed.Delete {
		do("admin kubectl delete " + object.Kind + " " + object.Name)
	}

	for _, line := range []string{
		"carol kubectl get configmaps", "frank kubectl create serviceaccount mine", "olga kubectl get secrets --all-namespaces",
		"olga kubectl get --raw /metrics", "dana kubectl get pods --as=erin", "dana kubectl get --raw /api/v1/nodes/n1/proxy/pods",
	} {
		cluster.Eventually(t, func() error {
			if err := try(line); err == nil || !strings.Contains(err.Error(), "forbidden") {
				return fmt.Errorf("%s is not forbidden: %w", line, err)
			}
			return nil
		})
	}
	do(teamWork...)
}
