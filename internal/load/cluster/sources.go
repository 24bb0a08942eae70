package cluster

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// source is one list that Load asks for.
type source struct {
	group, version, resource, kind string
	namespaced                     bool
	// metadataOnly has the server leave out everything but metadata.
	metadataOnly bool
	// name or secretType, where set, narrow the list with a field selector.
	name, secretType string
	// optional marks a list without which answers are still taken to be complete.
	optional bool
	// onlyWith, where set, is an API group without which the list is not needed.
	onlyWith string
	// discovered is set where discovery confirmed the version.
	discovered bool
}

// typedSources has the versions to use where discovery cannot say.
var typedSources = []source{
	{version: "v1", resource: "pods", kind: "Pod", namespaced: true},
	{version: "v1", resource: "namespaces", kind: "Namespace", metadataOnly: true},
	{version: "v1", resource: "nodes", kind: "Node", metadataOnly: true},
	{version: "v1", resource: "serviceaccounts", kind: "ServiceAccount", namespaced: true},
	{version: "v1", resource: "persistentvolumes", kind: "PersistentVolume"},
	{version: "v1", resource: "replicationcontrollers", kind: "ReplicationController", namespaced: true},
	{version: "v1", resource: "secrets", kind: "Secret", namespaced: true,
		metadataOnly: true, secretType: "kubernetes.io/service-account-token", optional: true},
	{group: rbac.APIGroup, version: "v1", resource: "clusterroles", kind: "ClusterRole"},
	{group: rbac.APIGroup, version: "v1", resource: "clusterrolebindings", kind: "ClusterRoleBinding"},
	{group: rbac.APIGroup, version: "v1", resource: "roles", kind: "Role", namespaced: true},
	{group: rbac.APIGroup, version: "v1", resource: "rolebindings", kind: "RoleBinding", namespaced: true},
	{group: "apps", version: "v1", resource: "daemonsets", kind: "DaemonSet", namespaced: true},
	{group: "apps", version: "v1", resource: "deployments", kind: "Deployment", namespaced: true},
	{group: "apps", version: "v1", resource: "replicasets", kind: "ReplicaSet", namespaced: true},
	{group: "apps", version: "v1", resource: "statefulsets", kind: "StatefulSet", namespaced: true},
	{group: "batch", version: "v1", resource: "cronjobs", kind: "CronJob", namespaced: true},
	{group: "batch", version: "v1", resource: "jobs", kind: "Job", namespaced: true},
	{group: "storage.k8s.io", version: "v1", resource: "volumeattachments", kind: "VolumeAttachment"},
	{group: "resource.k8s.io", version: "v1", resource: "resourceslices", kind: "ResourceSlice"},
}

// allSources adds the ConfigMaps and custom kinds that the analyses name, which have no version
// until discovery gives them one.
func allSources() []source {
	sources := slices.Clone(typedSources)
	for _, name := range slices.Sorted(maps.Keys(snapshot.ConfigMapKeys)) {
		group, optional := snapshot.OptionalConfigMaps[name]
		sources = append(sources, source{version: "v1", resource: "configmaps", kind: "ConfigMap", namespaced: true, name: name, optional: optional, onlyWith: group})
	}
	for _, custom := range snapshot.CustomKinds {
		sources = append(sources, source{group: custom.Group, resource: custom.Resource, kind: custom.Kind, namespaced: custom.Namespaced, optional: custom.Optional})
	}
	return sources
}

// request is the list as an authorizer sees it.
func (s source) request(namespace string) rbac.Request {
	return rbac.Request{Verb: "list", Group: s.group, Resource: s.resource, Namespace: namespace, Name: s.name}
}

func (s source) groupVersionKind() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: s.group, Version: s.version, Kind: s.kind}
}

func (s source) prefix() []string {
	if s.group == "" {
		return []string{"/api", s.version}
	}
	return []string{"/apis", s.group, s.version}
}

func (s source) fieldSelector() string {
	switch {
	case s.name != "":
		return "metadata.name=" + s.name
	case s.secretType != "":
		return "type=" + s.secretType
	default:
		return ""
	}
}

// String reads as "deployments.apps" or "configmaps named aws-auth".
func (s source) String() string {
	target := s.request("").Permission().Target()
	if s.name != "" {
		return target + " named " + s.name
	}
	return target
}
