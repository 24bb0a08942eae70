package cli_test

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"leastwise/internal/lists"
	"leastwise/internal/report"
	"leastwise/internal/test/testcluster"
)

func TestAFleetOfRealServers(t *testing.T) {
	t.Parallel()
	config, servers := clientcmdapi.NewConfig(), map[string]*testcluster.Cluster{}
	for name, group := range map[string]string{"prod-eu": "ops", "prod-us": "ops", "prod-test": "devs"} {
		servers[name] = testcluster.Start(t, testcluster.Options{})
		servers[name].Apply(t, fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: admins},
			roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: Group, name: %s}]}`, group))
		own, err := clientcmd.LoadFromFile(servers[name].AdminKubeconfig)
		if err != nil {
			t.Fatal(err)
		}
		current := own.Contexts[own.CurrentContext]
		config.Clusters[name], config.AuthInfos[name] = own.Clusters[current.Cluster], own.AuthInfos[current.AuthInfo]
		config.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	}
	all := session{t, filepath.Join(t.TempDir(), "kubeconfig")}
	if err := clientcmd.WriteToFile(*config, all.kubeconfig); err != nil {
		t.Fatal(err)
	}
	type audit struct{ Findings []report.Finding }

	all.run("audit --contexts prod-*").want(0, "in 3 clusters", "in all 3, and different in prod-test", "group:devs only in prod-test")
	all.run("audit --contexts stage-*").want(2, "matches no context")
	all.run("audit --contexts prod-* --token secret").want(2, "cannot be given with --token")
	eu, us := tempFile(t, all.run("snapshot --context prod-eu").out), tempFile(t, all.run("snapshot --context prod-us").out)
	all.run("audit -f "+eu+" -f "+us).want(0, "in 2 clusters", "prod-eu 1.", "prod-us 1.")
	all.run("audit --context prod-eu --live -f "+us).want(2, "a snapshot of another cluster")
	all.run("audit --context prod-us --live -f " + us).want(0)

	whole := lists.Filter(decoded[audit](all.run("audit --contexts prod-* -o json")).Findings, func(f report.Finding) bool { return f.Cluster != "prod-us" })
	servers["prod-us"].Stop()
	rest := decoded[audit](all.run("audit --contexts prod-* -o json").want(3, "cluster prod-us could not be read")).Findings
	if !reflect.DeepEqual(rest, whole) || !slices.ContainsFunc(rest, func(f report.Finding) bool { return f.Cluster == "prod-test" }) {
		t.Errorf("without one cluster, the others give\n%+v\nnot\n%+v", rest, whole)
	}
	all.run("audit --contexts prod-us").want(2, "prod-us")
}
