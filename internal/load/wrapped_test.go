package load_test

import (
	"fmt"
	"strings"
	"testing"

	"leastwise/internal/snapshot"
)

// grants lists the input's bindings, each with its first subject and its role's first rule.
func grants(t *testing.T, text string) string {
	t.Helper()
	s := snapshot.New(parse(t, text), snapshot.Options{InstallNamespace: "ops"})
	var lines []string
	for _, b := range s.Bindings {
		if role := s.RoleOf(b); !b.Implied {
			lines = append(lines, fmt.Sprintf("%s: %s %q%v", b.Scope().Namespace(), b.Subjects[0].Subject, role.Rules[0].APIGroups, role.Rules[0].Resources))
		}
	}
	for _, gap := range s.Gaps {
		lines = append(lines, string(gap.Kind))
	}
	return strings.Join(lines, "; ")
}

func TestAClusterServiceVersionGrantsWhereItsOperatorWatches(t *testing.T) {
	const (
		csv = `{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: op, namespace: placeholder}, spec: {
  installModes: [{type: AllNamespaces, supported: %t}],
  install: {spec: {
    deployments: [{name: op, spec: {template: {spec: {serviceAccountName: op, containers: [{name: a}]}}}}],
    clusterPermissions: [{serviceAccountName: op, rules: [{apiGroups: [""], resources: [nodes], verbs: [get]}]}],
    permissions: [{serviceAccountName: op, rules: [{apiGroups: [""], resources: [secrets], verbs: [get]}]}]}}}}
`
		group          = "---\n{apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {name: g}, spec: {targetNamespaces: [shop]}}"
		nodes, secrets = `: sa:ops/op [""][nodes]`, `: sa:ops/op [""][secrets]`
	)
	for text, want := range map[string]string{
		fmt.Sprintf(csv, false):        nodes + "; ops" + secrets,
		fmt.Sprintf(csv, true):         nodes + "; " + secrets + "; ops" + secrets,
		fmt.Sprintf(csv, true) + group: nodes + "; ops" + secrets + "; shop" + secrets,
	} {
		if got := grants(t, text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	if workloads := parse(t, fmt.Sprintf(csv, true)).Workloads; len(workloads) != 1 || workloads[0].Title() != "Deployment op" || workloads[0].Pod.ServiceAccount != "op" {
		t.Errorf("got the workloads %+v", workloads)
	}
}

func TestOpenShiftsKinds(t *testing.T) {
	const (
		api      = "{apiVersion: authorization.openshift.io/v1, metadata: {name: a, namespace: shop}, "
		role     = api + "kind: Role, rules: [{resources: [pods], verbs: [get]}]}\n---\n"
		template = "{apiVersion: template.openshift.io/v1, kind: Template, metadata: {name: t}, parameters: [{name: WHO, value: '%s'}], objects: [" +
			api + "kind: RoleBinding, roleRef: {name: a, namespace: shop}, subjects: [{kind: User, name: '${WHO}'}]}]}"
	)
	for text, want := range map[string]string{
		role + api + "kind: RoleBinding, roleRef: {name: a, namespace: shop}, subjects: [{kind: SystemGroup, name: g}]}":   `shop: group:g [""][pods]`,
		api + "kind: RoleBinding, roleRef: {name: cluster-admin}, userNames: ['system:serviceaccount:a:b']}":               `shop: sa:a/b ["*"][*]`,
		"{apiVersion: v1, kind: ClusterRoleBinding, metadata: {name: a}, roleRef: {name: cluster-admin}, groupNames: [g]}": `: group:g ["*"][*]`,
		role + fmt.Sprintf(template, `e"ve`): `shop: user:e"ve [""][pods]`,
		role + fmt.Sprintf(template, ""):     `shop: user:${WHO} [""][pods]; unresolved-variable`,
	} {
		if got := grants(t, text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAMisspeltInstallerIsAGap(t *testing.T) {
	for written, want := range map[string]string{
		"helm.toolkit.fluxcd.io/v2, kind: helmrelease":         "not-followed",
		"helm.toolkit.fluxcd.io/v2, kind: ＨｅｌｍＲｅｌｅａｓｅ":         "not-followed",
		"kustomize.toolkit.fluxcd.oi/v1, kind: Kustomization":  "not-followed",
		"argoproj.io/v1alpha1, kind: Applications":             "not-followed",
		"argoproj.io/v1alpha1, kind: AnalysisTemplate":         "",
		"applications.example.com/v1alpha1, kind: Application": "",
	} {
		if got := grants(t, "{apiVersion: "+written+", metadata: {name: a}, spec: {}}"); got != want {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
}
