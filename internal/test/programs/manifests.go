package programs

import (
	"encoding/json"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

var allVerbs = list("get", "list", "watch", "create", "update", "patch", "delete", "deletecollection")

// wideResources are granted with every verb. No program names the last two.
var wideResources = []struct{ group, name string }{
	{"", "configmaps"}, {"", "secrets"}, {"", "serviceaccounts"}, {"", "services"}, {"", "endpoints"},
	{"", "pods"}, {"", "nodes"}, {"", "events"}, {"apps", "deployments"}, {"apps", "statefulsets"},
	{"batch", "jobs"}, {"coordination.k8s.io", "leases"}, {"example.com", "widgets"},
	{"networking.k8s.io", "networkpolicies"}, {"networking.k8s.io", "ingresses"},
	{rbacGroup, "roles"}, {rbacGroup, "rolebindings"}, {"", "persistentvolumeclaims"}, {"apps", "daemonsets"},
}

func rule(group, resources, verbs string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: list(group), Resources: strings.Fields(resources), Verbs: strings.Fields(verbs)}
}

// sideRules are for subresources, and for what the server checks on the side.
var sideRules = []rbacv1.PolicyRule{
	rule("", "pods/status services/status nodes/status", "get update patch"),
	rule("", "pods/log", "get"),
	rule("", "pods/eviction serviceaccounts/token", "create"),
	rule("", "users groups serviceaccounts", "impersonate"),
	rule("apps", "deployments/status statefulsets/status deployments/scale statefulsets/scale", "get update patch"),
	rule("apps", "deployments/finalizers statefulsets/finalizers", "update"),
	rule("example.com", "widgets/status widgets/finalizers", "update patch"),
	rule("events.k8s.io", "events", "create patch"),
	rule("authentication.k8s.io", "tokenreviews", "create"),
	rule("certificates.k8s.io", "certificatesigningrequests certificatesigningrequests/approval", "get update"),
	rule("certificates.k8s.io", "signers", "approve"),
}

const widgetDefinition = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
`

func typeMeta(apiVersion, kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}
}

func (p *Program) user() string { return "system:serviceaccount:" + p.Namespace + ":" + p.Name }

func (p *Program) podName() string { return p.Name + "-5d8f7-x2k4q" }

// wideRBAC returns the RBAC of the install, before it is narrowed.
func (p *Program) wideRBAC() []any {
	role := rbacv1.ClusterRole{TypeMeta: typeMeta(rbacGroup+"/v1", "ClusterRole"), ObjectMeta: metav1.ObjectMeta{Name: p.Name}}
	for _, r := range wideResources {
		role.Rules = append(role.Rules, rbacv1.PolicyRule{APIGroups: list(r.group), Resources: list(r.name), Verbs: allVerbs})
	}
	role.Rules = append(role.Rules, sideRules...)
	if p.mayEscalate {
		role.Rules = append(role.Rules, rule(rbacGroup, "roles clusterroles", "bind escalate"))
	}
	objects := []any{role, rbacv1.ClusterRoleBinding{
		TypeMeta: typeMeta(rbacGroup+"/v1", "ClusterRoleBinding"), ObjectMeta: role.ObjectMeta,
		RoleRef:  rbacv1.RoleRef{APIGroup: rbacGroup, Kind: "ClusterRole", Name: p.Name},
		Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: p.Namespace, Name: p.Name}},
	}}
	for _, other := range p.otherRoles {
		objects = append(objects, json.RawMessage(other))
	}
	return objects
}

// workload returns the rest of the install.
func (p *Program) workload() []any {
	named := func(suffix string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: p.Namespace, Name: p.Name + suffix}
	}
	objects := []any{corev1.ServiceAccount{TypeMeta: typeMeta("v1", "ServiceAccount"), ObjectMeta: named("")}}
	pod, container := corev1.PodSpec{ServiceAccountName: p.Name}, p.container
	container.Name, container.Image = "main", "ko://"+modulePath+"/"+p.Name
	if len(p.settings) > 0 {
		objects = append(objects, corev1.ConfigMap{TypeMeta: typeMeta("v1", "ConfigMap"), ObjectMeta: named("-settings"), Data: p.settings})
	}
	if len(p.files) > 0 {
		objects = append(objects, corev1.ConfigMap{TypeMeta: typeMeta("v1", "ConfigMap"), ObjectMeta: named("-files"), Data: p.files})
		container.VolumeMounts = []corev1.VolumeMount{{Name: "files", MountPath: configDir}}
		pod.Volumes = []corev1.Volume{{Name: "files", VolumeSource: corev1.VolumeSource{
			ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: p.Name + "-files"}},
		}}}
	}
	pod.Containers = []corev1.Container{container}
	labels := map[string]string{"app": p.Name}
	return append(objects, appsv1.Deployment{TypeMeta: typeMeta("apps/v1", "Deployment"), ObjectMeta: named(""), Spec: appsv1.DeploymentSpec{
		Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: pod},
	}})
}

// install returns the programs' manifests as one YAML stream.
func install(programs ...*Program) (string, error) {
	documents := []string{widgetDefinition}
	for _, p := range programs {
		for _, object := range append(p.wideRBAC(), p.workload()...) {
			document, err := yaml.Marshal(object)
			if err != nil {
				return "", fmt.Errorf("%s: %w", p.Name, err)
			}
			documents = append(documents, string(document))
		}
	}
	return strings.Join(documents, "---\n"), nil
}
