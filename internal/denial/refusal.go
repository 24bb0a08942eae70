package denial

import "strings"

// Cause is a reason for a "Forbidden" that names no missing permission.
type Cause struct {
	ID string
	// By is what refused the request, and Advice says what to do about it.
	By, Advice string
	// GrantHelps is set if the check is for a permission, although the message does not say whose.
	GrantHelps bool
	// openings are how the reason starts, and named is set if a name follows.
	openings []string
	named    bool
}

var (
	byWebhook = &Cause{ID: "webhook", By: "an admission webhook", Advice: "Change the object as the message says, or change the webhook's policy."}
	byPolicy  = &Cause{ID: "admission-policy", By: "a ValidatingAdmissionPolicy", Advice: "Change the object as the message says, or change the policy or its binding."}
	byGKE     = &Cause{ID: "provider", By: "GKE's own authorizer", Advice: "GKE protects the namespaces and resources that it manages. Use another namespace or resource."}
	byProxy   = &Cause{ID: "proxy", By: "a proxy such as kube-rbac-proxy", GrantHelps: true,
		Advice: "The message does not say which path or namespace the proxy checked. Without a configuration file, it checks the URL, usually get on /metrics."}
	byUnknown = &Cause{ID: "other", By: "a check that Leastwise does not know",
		Advice: "RBAC does not use these words, so the check is probably an admission plugin. Read the rest of the message."}
)

// causes are in the order in which they are tried.
var causes = []*Cause{
	{ID: "pod-security", By: "Pod Security admission", openings: []string{"violates PodSecurity"}, named: true,
		Advice: "Change the pod's securityContext as the message says, or change the namespace's label pod-security.kubernetes.io/enforce."},
	{ID: "quota", By: "a ResourceQuota", openings: []string{"exceeded quota:", "failed quota:", "status unknown for quota:"}, named: true,
		Advice: "Set or lower the requests and limits, delete other objects, or raise the quota."},
	{ID: "quota", By: "a ResourceQuota", openings: []string{"insufficient quota to"},
		Advice: "Create a ResourceQuota that covers this resource or priority class in the namespace."},
	{ID: "limit-range", By: "a LimitRange", openings: []string{"maximum", "minimum", "cpu max limit", "memory max limit"},
		Advice: "Change the requests and limits, or change the namespace's LimitRange."},
	{ID: "namespace-terminating", By: "the namespace's lifecycle check", openings: []string{"unable to create new content in namespace"},
		Advice: "The namespace is being deleted. Wait until it is gone, and then create it again."},
	{ID: "service-account", By: "ServiceAccount admission", openings: []string{"error looking up service account"},
		Advice: "The pod's service account does not exist. Create it, or correct serviceAccountName."},
	{ID: "missing-class", By: "admission control", openings: []string{"no PriorityClass with name", "pod rejected: RuntimeClass"},
		Advice: "The pod names a PriorityClass or RuntimeClass that does not exist. Create it, or correct the name."},
	{ID: "node-restriction", By: "NodeRestriction admission", openings: []string{
		`node "`, `node \`, "node &", "node “", "node requested token", "is not allowed to", "can only access", "can only create", "pod does not have",
	}, Advice: "A kubelet may change only its own Node and pods, and not all of their fields. Make the change with another identity."},
	{ID: "owner-finalizers", By: "the check of owner references", openings: []string{"cannot set blockOwnerDeletion if"}, GrantHelps: true,
		Advice: "The writer needs update on the finalizers subresource of the owner, such as deployments/finalizers. The message names neither the writer nor the owner."},
	{ID: "owner-change", By: "the check of owner references", openings: []string{"cannot set an ownerRef"}, GrantHelps: true,
		Advice: "To change the owners of an object, the writer needs delete on the object. The message does not name the writer."},
	{ID: "signer", By: "the check of the signer", named: true, GrantHelps: true, openings: []string{
		"user not permitted to approve requests with signerName", "user not permitted to sign requests with signerName", "user not permitted to attest for signerName",
	}, Advice: "The user needs approve, sign or attest, as the message says, on signers.certificates.k8s.io with the name of this signer. The message does not name the user."},
	{ID: "aggregation", By: "escalation prevention", openings: []string{"must have cluster-admin privileges to use the aggregationRule"}, GrantHelps: true,
		Advice: "Only a cluster-admin, or a writer with escalate on clusterroles, can write an aggregationRule. With escalate, the writer can get every permission."},
	{ID: "pod-policy", By: "a SecurityContextConstraint or PodSecurityPolicy", GrantHelps: true,
		openings: []string{"unable to validate against any", "PodSecurityPolicy: unable to admit pod"},
		Advice:   "Change the pod's securityContext, or grant the pod's service account the verb use on a policy that allows the pod."},
}

// readElsewhere are the reasons that have an opening of their own.
var readElsewhere = []string{"User", "user", "attempt to grant", "admission webhook", "ValidatingAdmissionPolicy"}

// refusal reads what follows "forbidden:".
func (s *scanner) refusal(c *cursor) bool {
	c.skipSpace()
	if reason := *c; !reason.phrase("user not permitted") && reason.anyPhrase(readElsewhere...) {
		return false
	}
	aboutObject, hasName := s.leadOfUnknownEscaping().endsWithObject()
	refusal := &Refusal{Cause: byUnknown}
	c.phrase("[")
	for _, cause := range causes {
		if c.anyPhrase(cause.openings...) {
			refusal.Cause = cause
			break
		}
	}
	if refusal.named {
		refusal.Name = nameOfCheck(c)
	}
	if refusal.Name != "" || aboutObject && (hasName || refusal.Cause != byUnknown) {
		s.addRefusal(refusal)
	}
	return true
}

// nameOfCheck reads the name of a webhook, policy, level, quota or signer. None of them has a space.
func nameOfCheck(c *cursor) string {
	c.findEscapings()
	if c.phrase("''") {
		// A string in YAML's single quotes doubles those in it.
		defer c.phrase("''")
	}
	name, ok := c.quoted()
	if !ok {
		c.skipSpace()
		name = c.token(inName, true)
		ok = strings.ContainsRune(",:'", c.peek())
	}
	if !ok || strings.ContainsFunc(name, func(r rune) bool { return !inPath(r) && r != ':' }) {
		return ""
	}
	return name
}

// webhook reads: "policy.example.com" denied the request.
func (s *scanner) webhook(c *cursor) bool {
	name := nameOfCheck(c)
	if name == "" || !c.phrase("denied the request") {
		return false
	}
	s.addRefusal(&Refusal{Cause: byWebhook, Name: name})
	return true
}

// policy reads: 'replicas' with binding 'replicas' denied request.
func (s *scanner) policy(c *cursor) bool {
	name := nameOfCheck(c)
	if c.phrase("with binding") {
		nameOfCheck(c)
	}
	if name == "" || !c.phrase("denied request") {
		return false
	}
	s.addRefusal(&Refusal{Cause: byPolicy, Name: name})
	return true
}
