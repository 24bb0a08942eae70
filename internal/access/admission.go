package access

import (
	"slices"

	"leastwise/internal/rbac"
)

// The checks that a Limit can come from.
const (
	NodeRestriction      = "NodeRestriction"
	EscalationPrevention = "EscalationPrevention"
	PodSecurity          = "PodSecurity"
)

// Limit is a restriction that the server applies after it has authorized a request.
type Limit struct {
	// Admission names the check.
	Admission string
	Message   string
}

// nodeLimit is the limit that NodeRestriction puts on a kubelet for some verbs on a resource.
type nodeLimit struct {
	group, resource string
	verbs           []string
	message         string
	// cancels is set where that is no more than the Node authorizer gives, so that RBAC adds nothing.
	cancels bool
}

var (
	deleteVerbs = []string{"delete", "deletecollection"}
	changeVerbs = []string{"create", "update", "patch", "delete", "deletecollection"}
)

var nodeLimits = []nodeLimit{
	{"", "pods", createVerb, "only mirror pods on this node, with no service account, Secret, ConfigMap or claim", true},
	{"", "pods", deleteVerbs, "only pods on this node", true},
	{"", "pods", writeVerbs, "refused: a kubelet cannot change a pod, only its status", true},
	{"", "pods/status", writeVerbs, "only pods on this node, and not their labels", true},
	{"", "pods/eviction", createVerb, "only pods on this node", true},
	{"", "pods/binding", createVerb, "refused: a kubelet cannot use this subresource", true},
	{"", "pods/ephemeralcontainers", writeVerbs, "refused: a kubelet cannot use this subresource", true},
	{"", "pods/resize", writeVerbs, "refused: a kubelet cannot use this subresource", true},
	{"", "nodes", changeVerbs, "only its own Node, and not its taints, owners or reserved labels", true},
	{"", "nodes/status", writeVerbs, "only its own Node", true},
	{"", "serviceaccounts/token", createVerb, "only tokens bound to a pod on this node that runs as that account", true},
	{"", "persistentvolumeclaims/status", writeVerbs, "only the resize fields, but of any claim", false},
	{"", "persistentvolumeclaims", changeVerbs, "refused: a kubelet can change only a claim's status", true},
	{"coordination.k8s.io", "leases", changeVerbs, "only its own Lease in kube-node-lease", true},
	{"storage.k8s.io", "csinodes", changeVerbs, "only its own CSINode", true},
	{"resource.k8s.io", "resourceslices", []string{"create", "delete", "deletecollection"}, "only this node's slices", true},
	{"certificates.k8s.io", "certificatesigningrequests", createVerb, "requests to the kubelet signers only in its own name", false},
	{"certificates.k8s.io", "podcertificaterequests", createVerb,
		"only for a pod on this node, and from a signer that the pod names or that " + rbac.VerbPodCertificateSigner + " allows", true},
	{"certificates.k8s.io", "podcertificaterequests", changeVerbs[1:], "refused: a kubelet can only create these requests", true},
	{"certificates.k8s.io", "podcertificaterequests/status", writeVerbs, "refused: a kubelet cannot use this subresource", true},
}

// tokenRequests is a further limit, which not every version has.
var tokenRequests = nodeLimit{"", "serviceaccounts/token", createVerb,
	"only for an audience that the pod uses or that " + rbac.VerbTokenAudience + " allows", true}

func (l *nodeLimit) matches(p rbac.Permission) bool {
	return p.Group == l.group && p.Resource == l.resource && slices.Contains(l.verbs, p.Verb)
}

// restrictedNode reports whether NodeRestriction applies. A member of system:nodes that is not
// named like a node escapes it.
func (a *Authorizer) restrictedNode(user rbac.User) bool {
	_, isNode := user.NodeName()
	return isNode && !a.Options.NoNodeRestriction
}

// CancelledForNodes reports whether NodeRestriction limits a kubelet's use of the permission to its own
// objects. It is false for a permission with a wildcard.
func (a *Authorizer) CancelledForNodes(p rbac.Permission) bool {
	return !a.Options.NoNodeRestriction && slices.ContainsFunc(nodeLimits, func(l nodeLimit) bool { return l.cancels && l.matches(p) })
}

// Limits returns what the server still restricts when the user uses the permission.
func (a *Authorizer) Limits(user rbac.User, p rbac.Permission) []Limit {
	var limits []Limit
	if a.restrictedNode(user) {
		for i := range nodeLimits {
			if nodeLimits[i].matches(p) {
				limits = append(limits, Limit{NodeRestriction, nodeLimits[i].message})
			}
		}
	}
	if a.restrictedNode(user) && a.Snapshot.Version.LimitsNodeTokenAudience() && tokenRequests.matches(p) {
		limits = append(limits, Limit{NodeRestriction, tokenRequests.message})
	}
	if limit, ok := a.escalationLimit(user, p); ok {
		limits = append(limits, limit)
	}
	if p.Verb == "create" && p.Group == "" && p.Resource == "pods" {
		if level := a.PodSecurityLevel(p.Scope.Namespace()); level != LevelPrivileged {
			limits = append(limits, Limit{PodSecurity, "only pods that meet the " + level + " level, which namespace " + p.Scope.Namespace() + " enforces"})
		}
	}
	return limits
}

func (a *Authorizer) escalationLimit(user rbac.User, p rbac.Permission) (Limit, bool) {
	if p.Group != rbac.APIGroup || p.Verb != "create" && !slices.Contains(writeVerbs, p.Verb) {
		return Limit{}, false
	}
	holds := func(verb, resource string) bool {
		return a.Allowed(user, rbac.Request{Verb: verb, Group: rbac.APIGroup, Resource: resource, Namespace: p.Scope.Namespace()})
	}
	switch p.Resource {
	case "roles", "clusterroles":
		return Limit{EscalationPrevention, "only with permissions that the subject already has, unless it has the escalate verb on that role"}, !holds("escalate", p.Resource)
	case "rolebindings", "clusterrolebindings":
		return Limit{EscalationPrevention, "only to roles whose permissions the subject already has, or on which it has the bind verb"}, !holds("bind", "clusterroles")
	}
	return Limit{}, false
}

// LabelPodSecurity holds the level that a namespace enforces. LevelPrivileged restricts nothing, and LevelBaseline is the
// lowest that keeps a pod off its host.
const (
	LabelPodSecurity = "pod-security.kubernetes.io/enforce"
	LevelPrivileged  = "privileged"
	LevelBaseline    = "baseline"
)

// PodSecurityLevel returns the level that a namespace's label enforces. The server takes a value
// that it does not know as "restricted".
func (a *Authorizer) PodSecurityLevel(namespace string) string {
	found := a.Snapshot.Namespace(namespace)
	if found == nil {
		return LevelPrivileged
	}
	switch level, labelled := found.Labels[LabelPodSecurity]; {
	case !labelled:
		return LevelPrivileged
	case level == LevelPrivileged, level == LevelBaseline:
		return level
	default:
		return "restricted"
	}
}
