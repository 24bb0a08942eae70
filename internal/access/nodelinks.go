package access

import (
	"cmp"
	"fmt"
	"strings"

	"leastwise/internal/snapshot"
)

// linkKey is an object that the Node authorizer's graph may lead to.
type linkKey struct {
	resource string
	snapshot.Ref
}

// link is how a node leads to an object: through a pod and perhaps a volume, or directly.
type link struct {
	pod    *snapshot.Workload
	volume *snapshot.PersistentVolume
}

type nodeLinks map[linkKey]link

func (l link) reason(object linkKey) string {
	switch {
	case l.pod == nil || object.resource == "pods":
		return fmt.Sprintf("%s is on this node", object.Ref)
	case l.volume != nil:
		return fmt.Sprintf("pod %s on this node uses %s through volume %s", l.pod.Ref(), object.Ref, l.volume.Name)
	default:
		return fmt.Sprintf("pod %s on this node uses %s", l.pod.Ref(), object.Ref)
	}
}

func (a *Authorizer) indexVolumes() map[snapshot.Ref][]*snapshot.PersistentVolume {
	byClaim := map[snapshot.Ref][]*snapshot.PersistentVolume{}
	for _, volume := range a.Snapshot.PersistentVolumes {
		byClaim[volume.Claim] = append(byClaim[volume.Claim], volume)
	}
	return byClaim
}

// linksOf returns one node's part of the graph, which is built on first use.
func (a *Authorizer) linksOf(node string) nodeLinks {
	if cached, ok := a.links.Load(node); ok {
		links, _ := cached.(nodeLinks)
		return links
	}
	links := nodeLinks{}
	for _, pod := range a.Snapshot.PodsOn(node) {
		a.linkPod(links, pod)
	}
	for _, object := range a.Snapshot.NodeObjects {
		if object.NodeName == node {
			links.add(strings.ToLower(object.Kind)+"s", object.Ref(), link{})
		}
	}
	a.links.Store(node, links)
	return links
}

func (links nodeLinks) add(resource string, object snapshot.Ref, through link) {
	if _, ok := links[linkKey{resource, object}]; !ok && object.Name != "" {
		links[linkKey{resource, object}] = through
	}
}

func (a *Authorizer) linkPod(links nodeLinks, pod *snapshot.Workload) {
	addAll := func(resource string, names ...string) {
		for _, name := range names {
			links.add(resource, snapshot.Ref{Namespace: pod.Namespace, Name: name}, link{pod: pod})
		}
	}
	addAll("pods", pod.Name)
	// A kubelet writes its own mirror pods, so they must not lead it anywhere.
	if pod.Pod.Mirror {
		return
	}
	addAll("serviceaccounts", pod.Subject().Name)
	addAll("secrets", pod.Pod.Secrets...)
	addAll("configmaps", pod.Pod.ConfigMaps...)
	addAll("persistentvolumeclaims", pod.Pod.Claims...)
	addAll("resourceclaims", pod.Pod.ResourceClaims...)
	// Admission adds the token volume, with the cluster's CA, to a pod that a manifest defines.
	if !pod.Live && !pod.Pod.ProjectsAPIToken && a.Snapshot.AutomountsToken(pod) {
		addAll("configmaps", "kube-root-ca.crt")
	}
	for _, claim := range pod.Pod.Claims {
		for _, volume := range a.volumes()[snapshot.Ref{Namespace: pod.Namespace, Name: claim}] {
			links.add("persistentvolumes", volume.Ref(), link{pod: pod})
			for _, secret := range volume.Secrets {
				secret.Namespace = cmp.Or(secret.Namespace, pod.Namespace)
				links.add("secrets", secret, link{pod, volume})
			}
		}
	}
}
