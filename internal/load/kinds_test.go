package load_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"leastwise/internal/snapshot"
)

const linkedPod = `apiVersion: v1
kind: Pod
metadata:
  name: web
  ownerReferences: [{kind: Node, name: other}, {kind: ReplicaSet, name: web-1, controller: true}]
spec:
  serviceAccount: old-spelling
  automountServiceAccountToken: no
  nodeName: n1
  hostPID: true
  imagePullSecrets: [{name: pull}]
  resourceClaims: [{name: a, resourceClaimName: gpu}]
  initContainers:
  - {name: init, envFrom: [{secretRef: {name: env-from}}, {configMapRef: {name: env-from}}], securityContext: {privileged: true}}
  ephemeralContainers:
  - {name: debug, env: [{name: A, valueFrom: {secretKeyRef: {name: env}}}, {name: B, valueFrom: {configMapKeyRef: {name: env}}}]}
  containers:
  - {name: main, image: web, command: [/web], args: [--port, 80], env: [{name: WATCH_NAMESPACE}, {name: PASSWORD, value: hunter2}]}
  volumes:
  - {name: a, secret: {secretName: volume}}
  - {name: b, csi: {nodePublishSecretRef: {name: csi}}}
  - {name: c, rbd: {secretRef: {name: pull}}}
  - {name: d, azureFile: {secretName: azure}}
  - {name: e, configMap: {name: volume}}
  - {name: f, persistentVolumeClaim: {claimName: data}}
  - {name: g, ephemeral: {}}
  - {name: h, hostPath: {path: /var/log}}
  - {name: i, hostPath: {path: /var/run/}}
  - name: j
    projected:
      sources: [{secret: {name: projected}}, {serviceAccountToken: {audience: vault}}]
status:
  phase: Succeeded
  resourceClaimStatuses: [{name: b, resourceClaimName: generated}]
`

func TestOnlyEqualReplicasShareATemplate(t *testing.T) {
	const pod = "- {apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {nodeName: %[1]s, containers: [{command: [sh, velero], args: [-n, %s]}]}}\n"
	objects := parse(t, fmt.Sprintf(pod, "a", "shop")+fmt.Sprintf(pod, "b", "shop")+fmt.Sprintf(pod, "c", "bank"))
	objects.RedactContainers()
	var got []string
	for _, w := range objects.Workloads {
		got = append(got, fmt.Sprint(w.Pod.NodeName, w.Pod.Containers[0].Args, w.Pod.PodTemplate == objects.Workloads[0].Pod.PodTemplate))
	}
	if want := []string{"a[-n shop] true", "b[-n shop] true", "c[-n bank] false"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAPodsLinks(t *testing.T) {
	pod := parse(t, linkedPod).Workloads[0]
	want := snapshot.PodSpec{NodeName: "n1", Finished: true, PodTemplate: &snapshot.PodTemplate{
		ServiceAccount: "old-spelling", AutomountToken: new(false), TokenAudiences: []string{"vault"},
		HostAccess: []string{"hostPID", "hostPath /var/run", "privileged"}, UsesHost: true,
		Containers: []snapshot.Container{
			{Name: "main", Image: "web", Command: []string{"/web"}, Args: []string{"--port", "80"}, Namespaces: map[string]string{"WATCH_NAMESPACE": ""}},
			{Name: "init"}, {Name: "debug"},
		},
		Secrets:    []string{"azure", "csi", "env", "env-from", "projected", "pull", "volume"},
		ConfigMaps: []string{"env", "env-from", "volume"}, Claims: []string{"data", "web-g"}, ResourceClaims: []string{"generated", "gpu"},
	}}
	if !reflect.DeepEqual(pod.Pod, want) || pod.OwnerName != "web-1" {
		t.Errorf("got  %+v\nwant %+v", pod.Pod, want)
	}
}

func TestPodTemplatesAreFoundInEveryWorkloadKind(t *testing.T) {
	const (
		pod      = "{serviceAccountName: runner, containers: []}"
		template = "{template: {spec: " + pod + "}}"
	)
	for typed, spec := range map[string]string{
		"v1 ReplicationController": template, "apps/v1 Deployment": template, "extensions/v1beta1 DaemonSet": template, "batch/v1 Job": template,
		"argoproj.io/v1alpha1 Rollout": template, "apps.openshift.io/v1 DeploymentConfig": template,
		"batch/v1 CronJob": "{jobTemplate: {spec: " + template + "}}", "monitoring.coreos.com/v1 Prometheus": pod,
	} {
		apiVersion, kind, _ := strings.Cut(typed, " ")
		found := parse(t, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: w}, spec: %s}", apiVersion, kind, spec)).Workloads
		if len(found) != 1 || found[0].Pod.ServiceAccount != "runner" || found[0].Kind != kind {
			t.Errorf("%s: got %+v", typed, found)
		}
	}
	if found := parse(t, "{apiVersion: a.io/v1, kind: Machines, metadata: {name: w}, spec: {template: {spec: {size: 1}}}}").Workloads; len(found) > 0 {
		t.Errorf("a template with no containers is a workload: %+v", found[0])
	}
}

const definitions = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {plural: widgets, kind: Widget, shortNames: [wd]}
  versions: [{name: v1}, {name: v2, subresources: {status: {}}}]
---
apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec: {group: example.com, names: {plural: gadgets, kind: Gadget}, subresources: {scale: {}}}
`

func TestDefinitionsExtendTheCatalogue(t *testing.T) {
	var got []string
	for _, r := range parse(t, definitions).APIResources {
		got = append(got, fmt.Sprint(r.Target(), " ", r.Singular, r.ShortNames, r.Namespaced))
	}
	want := []string{
		"widgets.example.com widget[wd] false", "widgets.example.com/status [] false",
		"gadgets.example.com gadget[] true", "gadgets.example.com/scale [] true",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestOnlyWhatAnalysesReadIsKept(t *testing.T) {
	objects := parse(t, linkedPod+`---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: token
  annotations: {kubernetes.io/service-account.name: web, kubectl.kubernetes.io/last-applied-configuration: hunter2}
stringData: {token: hunter2}
---
{apiVersion: v1, kind: Secret, metadata: {name: other}, data: {a: hunter2}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: aws-auth}, data: {mapRoles: roles, other: hunter2}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: r}, spec: {serviceAccountName: deployer, values: {a: hunter2}}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk}
spec:
  claimRef: {namespace: shop, name: data}
  csi: {nodeStageSecretRef: {namespace: csi, name: stage}, controllerPublishSecretRef: {namespace: csi, name: hunter2}}
`)
	if kept, _ := json.Marshal(objects); strings.Contains(string(kept), "hunter2") {
		t.Errorf("a secret was kept in %s", kept)
	}
	got := fmt.Sprintln(objects.TokenSecrets[0].ServiceAccount, objects.ConfigMaps[0].Data, objects.Customs[0].Fields,
		objects.PersistentVolumes[0].Claim, objects.PersistentVolumes[0].Secrets)
	if want := "web map[mapRoles:roles] map[spec:map[serviceAccountName:deployer]] shop/data [csi/stage]\n"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestNeighboursShareOnlyEqualLabels(t *testing.T) {
	var items []string
	for i, labels := range []string{"{a: x, b: z}", "{a: x, b: z}", "{a: x, a: x}", "{}", "{a: z}"} {
		items = append(items, fmt.Sprintf("{apiVersion: v1, kind: Node, metadata: {name: n%d, labels: %s}}", i, labels))
	}
	got := ""
	for _, node := range parse(t, "["+strings.Join(items, ",")+"]").Nodes {
		got += fmt.Sprint(node.Labels)
	}
	if got != "map[a:x b:z]map[a:x b:z]map[a:x]map[]map[a:z]" {
		t.Errorf("got %s", got)
	}
}
