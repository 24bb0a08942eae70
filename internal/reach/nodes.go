package reach

import (
	"slices"

	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

var (
	mountsHost = &move{route: route.HostVolume, clause: "create a hostPath volume and run a pod that uses the volume to take control of {to}",
		assumption: "the pod can be scheduled on that node"}
	readsDisk        = &move{route: route.EnterPod, clause: "read the files of {pod}, which runs on the node"}
	proxies          = &move{route: route.NodeProxy, clause: "use the kubelet API to run a command in {pod}"}
	proxiesByGet     = proxies.assuming("the subject can connect directly to the kubelet's port")
	readsSigningKeys = &move{route: route.ControlPlane, clause: "read the cluster's signing keys, because it is a control plane node, and become {to}",
		assumption: "the keys are on that node's disk, where kubeadm, k3s and RKE2 store them"}
)

// anyNodeLabel is how a step names the group of kubelets.
const anyNodeLabel = "a node"

func (t *abilities) addNodes() {
	for _, way := range []struct {
		verb string
		how  *move
	}{{"create", proxies}, {"get", proxiesByGet}} {
		t.register(ability{requests: requests([]string{way.verb}, "nodes/proxy"), clusterWide: true, linkGains: func(b *builder, from vertex, within scope) {
			b.proxyToNodes(from, within.name, way.how)
		}})
	}
	// The claim needs no permission of its own: a pod's ephemeral volume makes one.
	createVolume := t.register(ability{requests: requests(create, "persistentvolumes"), names: namesIgnored, clusterWide: true})
	t.inTwoRequests(createVolume, t.runPod, &ability{anywhere: true, linkGains: func(b *builder, from vertex, _ scope) {
		b.link(from, b.anyHost(), mountsHost.assuming(b.admission.byAnything("create", "persistentvolumes")))
	}})
}

func (b *builder) proxyToNodes(from vertex, node string, how *move) {
	if node == "" {
		b.enterPods(from, scope{}, how, true)
		return
	}
	b.link(from, b.podsOn(node), how)
	b.link(from, b.podsOn(""), how.assuming(assumeScheduled))
}

// podsOn is the contents of a node's running pods, or for "" of those whose node is not known.
func (b *builder) podsOn(node string) vertex {
	return b.set(setKey{kind: "pods on", name: node}, func(set vertex) {
		for _, w := range slices.Concat(b.snapshot.PodsOn(node), b.pods.unscheduled[node]) {
			if !w.Pod.Finished {
				b.linkContents(set, w)
			}
		}
	})
}

// anyHost is control of whichever node. The group of kubelets represents the nodes that the input lacks.
func (b *builder) anyHost() vertex {
	return b.set(setKey{kind: "hosts"}, func(set vertex) {
		for _, node := range b.subjectsOf(rbac.KindNode, "") {
			b.link(set, b.host(node.Name), emptyMove)
		}
		b.link(set, b.identity(kubelets, asKubelet), emptyMove)
	})
}

// anyKubelet is the credential of whichever node, without its machine.
func (b *builder) anyKubelet() vertex {
	return b.set(setKey{kind: "kubelets"}, func(set vertex) {
		for _, node := range append(slices.Clip(b.subjectsOf(rbac.KindNode, "")), kubelets) {
			b.link(set, b.identity(node, asKubelet), emptyMove)
		}
	})
}

func (b *builder) host(name string) vertex {
	key := identityKey{rbac.Node(name), onHost}
	v, ok := b.identities[key]
	if ok {
		return v
	}
	v = b.addVertex(vertexInfo{kind: identity, subject: key.subject})
	b.identities[key] = v
	b.link(v, b.identity(key.subject, asKubelet), emptyMove)
	// The Node authorizer gives a kubelet all that its pods mount, so the disk matters only without it.
	if b.authorizer.Options.NoNodeAuthorizer {
		b.link(v, b.podsOn(name), readsDisk)
		b.link(v, b.podsOn(""), readsDisk.assuming(assumeScheduled))
	}
	if isControlPlane(b.snapshot.Node(name)) {
		b.link(v, adminVertex, readsSigningKeys)
	}
	return v
}

func isControlPlane(node *snapshot.Node) bool {
	return node != nil && slices.ContainsFunc([]string{"control-plane", "master"}, func(role string) bool {
		_, labelled := node.Labels["node-role.kubernetes.io/"+role]
		return labelled
	})
}

// nodeAuthorizerCapabilities returns what a node, or the group of all nodes, gets from the Node authorizer.
func (b *builder) nodeAuthorizerCapabilities(v vertex, subject rbac.Subject) []ownCapability {
	switch {
	case b.authorizer.Options.NoNodeAuthorizer:
		return nil
	case subject.Kind == rbac.KindNode:
		return b.linkedTokenSecrets(subject)
	case subject == kubelets:
		b.vertices[v].label = anyNodeLabel
		return b.everyKubeletsCapabilities()
	default:
		return nil
	}
}

func isScheduled(w *snapshot.Workload) bool {
	return w.Kind == snapshot.KindPod && w.Pod.NodeName != ""
}

// linkedTokenSecrets asks the authorizer only about nodes that could have one, as it is costly.
func (b *builder) linkedTokenSecrets(node rbac.Subject) []ownCapability {
	if len(b.snapshot.TokenSecrets) == 0 || !slices.ContainsFunc(b.snapshot.PodsOn(node.Name), func(w *snapshot.Workload) bool {
		return len(w.Pod.Claims) > 0 || len(b.mountedTokenSecrets(w)) > 0
	}) {
		return nil
	}
	var owned []ownCapability
	for _, held := range b.authorizer.NodeHoldings(node.User()) {
		p := held.Permission
		if secret := (scope{namespace: p.Scope.Namespace(), name: p.Name}); p.Verb == "get" && p.Resource == "secrets" && len(b.tokenSecrets(secret)) > 0 {
			used := usedGrant{&match{ability: b.known.readSecret, permission: p}, held.Grants[0], p.Scope.Namespace()}
			owned = append(owned, ownCapability{capability{b.known.readSecret, secret}, &move{uses: []usedGrant{used}}})
		}
	}
	return owned
}

func (b *builder) everyKubeletsCapabilities() []ownCapability {
	var owned []ownCapability
	someNode := rbac.Node("?").User()
	for _, able := range b.known.grantable {
		for _, request := range able.requests {
			if grant, _ := b.authorizer.FirstGrant(someNode, request); grant.Authorizer == rbac.ByNode && b.allowedForKubelets(able, request) {
				used := usedGrant{match: &match{ability: able, permission: request.Permission()}, grant: grant}
				owned = append(owned, ownCapability{capability{ability: able}, &move{uses: []usedGrant{used}}})
				break
			}
		}
	}
	return owned
}
