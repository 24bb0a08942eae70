package snapshot

import (
	"path"
	"slices"
	"strings"
)

// HostPathAccess starts the entry of PodSpec.HostAccess for a hostPath volume. The path follows.
const HostPathAccess = "hostPath "

// controlPlanePaths hold the cluster's signing keys, its data, or an administrator's credential.
var controlPlanePaths = slices.Concat(
	[]string{"/var/lib/etcd"},
	below("/etc/kubernetes", "pki", "admin.conf", "super-admin.conf", "controller-manager.conf"),
	below("/etc/rancher", "k3s/k3s.yaml", "rke2/rke2.yaml"),
	below("/var/lib/rancher/k3s/server", rancherServerFiles...),
	below("/var/lib/rancher/rke2/server", rancherServerFiles...),
)

// nodePaths hold a node's credentials or its pods' tokens, or give control of what runs there.
var nodePaths = slices.Concat(
	[]string{"/root/.ssh"},
	below("/etc/kubernetes", "kubelet.conf", "bootstrap-kubelet.conf", "scheduler.conf", "manifests"),
	below("/var/lib/kubelet", "pki", "pods", "kubeconfig"),
	below("/run", "containerd/containerd.sock", "k3s/containerd/containerd.sock", "crio/crio.sock", "docker.sock", "dockershim.sock", "cri-dockerd.sock"),
	// The configuration of k3s and RKE2 has the token with which a node joins.
	below("/etc/rancher", "k3s/config.yaml", "k3s/config.yaml.d", "rke2/config.yaml", "rke2/config.yaml.d"),
	below("/var/lib/rancher/k3s/agent", rancherAgentFiles...),
	below("/var/lib/rancher/rke2/agent", rancherAgentFiles...),
)

// The data folders of k3s and RKE2 also hold network plugins, images and volumes, which many pods mount.
var (
	rancherServerFiles = []string{"tls", "cred", "db", "manifests", "token", "node-token"}
	rancherAgentFiles  = []string{"client-kubelet.key", "pod-manifests"}
)

// publicFiles end the names of files that give nothing, wherever they are.
var publicFiles = []string{".crt", ".pub", "/known_hosts"}

func below(folder string, names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = path.Join(folder, name)
	}
	return paths
}

func isWithin(inner, outer string) bool {
	return strings.HasPrefix(inner+"/", strings.TrimSuffix(outer, "/")+"/")
}

func overlapsAny(mounted string, paths []string) bool {
	return slices.ContainsFunc(paths, func(other string) bool { return isWithin(other, mounted) || isWithin(mounted, other) })
}

// ExposesNode reports whether a clean host path holds a node's or the control plane's credentials,
// or lies in a folder that is for them. A log folder does neither.
func ExposesNode(mounted string) bool {
	if isWithin(mounted, "/var/run") {
		mounted = strings.TrimPrefix(mounted, "/var")
	}
	isPublic := slices.ContainsFunc(publicFiles, func(ending string) bool { return strings.HasSuffix(mounted, ending) })
	return !isPublic && (overlapsAny(mounted, controlPlanePaths) || overlapsAny(mounted, nodePaths))
}

// ControlPlaneMount returns a host path of the pod that is meant for a control plane node, or "":
// one that exposes the control plane's credentials, and nothing that other nodes have too.
func (p *PodSpec) ControlPlaneMount() string {
	for _, access := range p.HostAccess {
		mounted, isPath := strings.CutPrefix(access, HostPathAccess)
		if isPath && overlapsAny(mounted, controlPlanePaths) && !overlapsAny(mounted, nodePaths) {
			return mounted
		}
	}
	return ""
}
