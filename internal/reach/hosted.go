package reach

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

var (
	hostsPod = &move{route: route.KubeletToken, clause: "request a token for {to}, because {pod} runs on the node"}

	hostsDriverPod = &move{route: route.KubeletToken, clause: "request a token for {to}, because {pod} runs on the node and its CSI driver asks for one"}

	// choosingAudience is the ability that a kubelet uses for a pod without a token for the API server.
	choosingAudience = &ability{requests: []rbac.Request{{Verb: rbac.VerbTokenAudience, Resource: rbac.Wildcard}}}
)

// kubelet is a node's identity, or for workloads on no known node that of the group.
type kubelet struct {
	at vertex
	// audienceGrants may allow it tokens for an audience that a pod does not use.
	audienceGrants []access.Grant
}

func (b *builder) kubeletAt(at vertex) kubelet {
	return kubelet{at, lists.Filter(b.authorizer.Grants(b.vertices[at].subject.User()), func(grant access.Grant) bool {
		return slices.Contains(grant.Rule.Verbs, rbac.VerbTokenAudience) || slices.Contains(grant.Rule.Verbs, rbac.Wildcard)
	})}
}

// linkHostedAccounts links each kubelet to the accounts of its pods, whatever their phase.
func (b *builder) linkHostedAccounts() {
	known := map[string]kubelet{}
	kubeletOf := func(node string) kubelet {
		k, ok := known[node]
		if !ok {
			k = b.kubeletAt(b.identity(nodeOrGroup(node), asKubelet))
			known[node] = k
		}
		return k
	}
	for _, w := range b.snapshot.Workloads {
		if isScheduled(w) {
			b.linkHostedAccount(kubeletOf(w.Pod.NodeName), w)
		}
	}
	for _, w := range b.pods.running {
		if !isScheduled(w) {
			k := kubeletOf(w.Pod.NodeName)
			b.linkHostedAccount(k, w)
			b.linkHostedSecrets(k.at, w, scope{})
		}
	}
	// A node with an audience grant of its own gets more than the group from the same workloads.
	for _, node := range b.subjectsOf(rbac.KindNode, "") {
		if len(b.authorizer.AttachedTo(node)) == 0 || len(kubeletOf(node.Name).audienceGrants) == 0 {
			continue
		}
		for _, w := range b.pods.unscheduled[""] {
			if !b.snapshot.MountsToken(w) {
				b.linkHostedAccount(kubeletOf(node.Name), w)
			}
		}
	}
}

func nodeOrGroup(node string) rbac.Subject {
	if node == "" {
		return kubelets
	}
	return rbac.Node(node)
}

// linkHostedAccount follows NodeRestriction, which may give a kubelet a token only for an audience that the pod uses.
func (b *builder) linkHostedAccount(k kubelet, w *snapshot.Workload) {
	link := func(how *move) {
		if assumption := assumptionToRun(w); assumption != "" {
			how = how.assuming(assumption)
		}
		b.linkThrough(k.at, b.token(w.Subject()), how, w)
	}
	assumption, mounts := b.mayMountToken(w)
	switch {
	case w.Pod.Mirror:
	case mounts && assumption == "", !b.snapshot.Version.LimitsNodeTokenAudience(), b.authorizer.Options.NoNodeRestriction:
		link(hostsPod)
	default:
		if mounts {
			link(hostsPod.assuming(assumption))
		}
		for _, assumption := range b.tokenDrivers.assumptions(w) {
			link(hostsDriverPod.assuming(assumption))
		}
		if how := b.choosesAudience(k, w.Subject()); how != nil {
			link(how)
		}
	}
}

// assumptionToRun is what must be true for a workload to be on the node that a step needs.
func assumptionToRun(w *snapshot.Workload) string {
	if w.Pod.NodeName == "" {
		return assumeScheduled
	}
	return ""
}

// choosesAudience returns nil unless a grant allows the kubelet the API server's audience for the account.
func (b *builder) choosesAudience(k kubelet, account rbac.Subject) (assumed *move) {
	for _, grant := range k.audienceGrants {
		for _, audience := range grant.Rule.Resources {
			request := rbac.Request{Verb: rbac.VerbTokenAudience, Resource: audience, Name: account.Name}
			if !fits(grant.Binding.Namespace, account.Namespace) || !grant.Rule.Allows(request) {
				continue
			}
			how := *hostsPod
			how.uses = []usedGrant{{&match{choosingAudience, grant.Rule, request.Permission()}, grant, account.Namespace}}
			if audience == rbac.Wildcard || b.snapshot.IsAPIAudience(audience) {
				return &how
			}
			if assumed == nil && b.snapshot.MayBeAPIAudience(audience) {
				assumed = how.assuming(assumeAudience(audience))
			}
		}
	}
	return assumed
}

// linkHostedSecrets links a kubelet to the token Secrets of a workload that may come to its node.
func (b *builder) linkHostedSecrets(node vertex, w *snapshot.Workload, covered scope) {
	for _, secret := range b.mountedTokenSecrets(w) {
		if covered.covers(secret.Ref()) {
			b.linkThrough(node, b.accountOf(secret), readsToken.throughSecret(secret).assuming(assumeScheduled), w)
		}
	}
}
