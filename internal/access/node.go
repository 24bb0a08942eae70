package access

import (
	"cmp"
	"fmt"
	"slices"

	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// nodeReach says which objects of a resource a nodeRule opens to a kubelet.
type nodeReach int

const (
	anyObject nodeReach = iota
	// ownName is the object that has the node's name.
	ownName
	// linkedObject is an object that the node's pods lead to.
	linkedObject
	// ownBySelector is a request with the field selector spec.nodeName=NODE.
	ownBySelector
)

// nodeRule is one thing that the Node authorizer allows every kubelet.
type nodeRule struct {
	group, resource string
	verbs           []string
	reach           nodeReach
	// namespace confines the rule, if set.
	namespace string
	// applies tells which versions have the rule; nil is all.
	applies func(snapshot.Version) bool
}

var (
	readVerbs  = rbac.ReadVerbs
	writeVerbs = []string{"update", "patch"}
	getVerb    = []string{"get"}
	createVerb = []string{"create"}
	ownVerbs   = []string{"get", "update", "patch", "delete"}
)

func readsEverything(v snapshot.Version) bool { return !v.LimitsNodeReads() }

// between accepts the versions from first to last, or from first on for a last of 0.
func between(first, last snapshot.Version) func(snapshot.Version) bool {
	return func(v snapshot.Version) bool { return v >= first && (last == 0 || v <= last) }
}

var nodeRules = []nodeRule{
	{group: "authentication.k8s.io", resource: "tokenreviews", verbs: createVerb},
	{group: "authorization.k8s.io", resource: "subjectaccessreviews", verbs: createVerb},
	{group: "authorization.k8s.io", resource: "localsubjectaccessreviews", verbs: createVerb},
	{group: "certificates.k8s.io", resource: "certificatesigningrequests", verbs: []string{"create", "get", "list", "watch"}},
	{group: "node.k8s.io", resource: "runtimeclasses", verbs: readVerbs},
	{group: "storage.k8s.io", resource: "csidrivers", verbs: readVerbs},
	{resource: "services", verbs: readVerbs},
	{resource: "endpoints", verbs: getVerb},
	{resource: "events", verbs: []string{"create", "update", "patch"}},
	{group: "events.k8s.io", resource: "events", verbs: []string{"create", "update", "patch"}, applies: snapshot.Version.NodesWriteNewEvents},

	{group: "certificates.k8s.io", resource: "clustertrustbundles", verbs: readVerbs, applies: snapshot.Version.HasPodCertificates},
	{group: "certificates.k8s.io", resource: "podcertificaterequests", verbs: createVerb, applies: snapshot.Version.HasPodCertificates},
	{group: "certificates.k8s.io", resource: "podcertificaterequests", verbs: getVerb, reach: linkedObject, applies: snapshot.Version.HasPodCertificates},
	{group: "certificates.k8s.io", resource: "podcertificaterequests", verbs: []string{"list", "watch"}, reach: ownBySelector, applies: snapshot.Version.HasPodCertificates},

	{resource: "secrets", verbs: readVerbs, reach: linkedObject},
	{resource: "configmaps", verbs: readVerbs, reach: linkedObject},
	{resource: "persistentvolumeclaims", verbs: getVerb, reach: linkedObject},
	{resource: "persistentvolumeclaims/status", verbs: writeVerbs, reach: linkedObject},
	{resource: "persistentvolumes", verbs: getVerb, reach: linkedObject},
	{resource: "serviceaccounts", verbs: getVerb, reach: linkedObject, applies: snapshot.Version.NodesGetServiceAccounts},
	{resource: "serviceaccounts/token", verbs: createVerb, reach: linkedObject},
	{group: "storage.k8s.io", resource: "volumeattachments", verbs: getVerb, reach: linkedObject},
	{group: "resource.k8s.io", resource: "resourceclaims", verbs: getVerb, reach: linkedObject},

	{group: "coordination.k8s.io", resource: "leases", verbs: createVerb, namespace: "kube-node-lease"},
	{group: "coordination.k8s.io", resource: "leases", verbs: ownVerbs, reach: ownName, namespace: "kube-node-lease"},
	{group: "storage.k8s.io", resource: "csinodes", verbs: createVerb},
	{group: "storage.k8s.io", resource: "csinodes", verbs: ownVerbs, reach: ownName},

	{group: "resource.k8s.io", resource: "resourceslices", verbs: createVerb, applies: between(30, 0)},
	{group: "resource.k8s.io", resource: "resourceslices", verbs: ownVerbs, reach: linkedObject, applies: snapshot.Version.HasResourceClaims},
	{group: "resource.k8s.io", resource: "resourceslices", verbs: []string{"list", "watch", "deletecollection"}, reach: ownBySelector, applies: snapshot.Version.LimitsNodeReads},
	{group: "resource.k8s.io", resource: "resourceslices", verbs: []string{"list", "watch"}, applies: between(30, 31)},
	{group: "resource.k8s.io", resource: "resourceslices", verbs: []string{"deletecollection"}, applies: between(31, 31)},

	{resource: "nodes", verbs: []string{"create", "update", "patch"}},
	{resource: "nodes/status", verbs: writeVerbs},
	{resource: "nodes", verbs: readVerbs, reach: ownName, applies: snapshot.Version.LimitsNodeReads},
	{resource: "nodes", verbs: readVerbs, applies: readsEverything},

	{resource: "pods", verbs: []string{"create", "delete"}},
	{resource: "pods/status", verbs: writeVerbs},
	{resource: "pods/eviction", verbs: createVerb},
	{resource: "pods", verbs: readVerbs, reach: linkedObject, applies: snapshot.Version.LimitsNodeReads},
	{resource: "pods", verbs: []string{"list", "watch"}, reach: ownBySelector, applies: snapshot.Version.LimitsNodeReads},
	{resource: "pods", verbs: readVerbs, applies: readsEverything},
}

func (r *nodeRule) appliesTo(version snapshot.Version) bool {
	return r.applies == nil || r.applies(version)
}

func (r *nodeRule) reason(node string) string {
	switch r.reach {
	case ownName:
		return "the object belongs to this node"
	case ownBySelector:
		return fmt.Sprintf("with the field selector spec.nodeName=%s", node)
	default:
		return "every kubelet has this permission"
	}
}

func (r *nodeRule) grant(reason string) Grant {
	return Grant{Authorizer: rbac.ByNode, Reason: reason, OfOneNode: r.reach != anyObject}
}

// kubelet returns the node that the user is, according to the Node authorizer.
func (a *Authorizer) kubelet(user rbac.User) (string, bool) {
	node, ok := user.NodeName()
	return node, ok && !a.Options.NoNodeAuthorizer
}

func (a *Authorizer) nodeGrant(user rbac.User, request rbac.Request) (grant Grant, allowed bool) {
	node, ok := a.kubelet(user)
	if !ok || request.URL != "" {
		return Grant{}, false
	}
	for i := range nodeRules {
		rule := &nodeRules[i]
		if rule.resource != request.Resource || rule.group != request.Group || !slices.Contains(rule.verbs, request.Verb) ||
			rule.namespace != "" && rule.namespace != request.Namespace || !rule.appliesTo(a.Snapshot.Version) {
			continue
		}
		switch {
		case rule.reach == linkedObject:
			object := linkKey{request.Permission().BaseResource(), snapshot.Ref{Namespace: request.Namespace, Name: request.Name}}
			if link, ok := a.linksOf(node)[object]; ok {
				return rule.grant(link.reason(object)), true
			}
		case rule.reach == anyObject, rule.reach == ownName && request.Name == node, rule.reach == ownBySelector && request.OnNode == node:
			return rule.grant(rule.reason(node)), true
		}
	}
	return Grant{}, false
}

// NodeHoldings returns what the Node authorizer gives the user, sorted, or nil if it is no
// kubelet. Lists by field selector are left out: they show only what it may get by name.
func (a *Authorizer) NodeHoldings(user rbac.User) []Holding {
	node, ok := a.kubelet(user)
	if !ok {
		return nil
	}
	var holdings []Holding
	for i := range nodeRules {
		holdings = append(holdings, a.holdingsOf(&nodeRules[i], node)...)
	}
	slices.SortFunc(holdings, compareHoldings)
	return holdings
}

func compareHoldings(x, y Holding) int { return x.Permission.Compare(y.Permission) }

func (a *Authorizer) holdingsOf(rule *nodeRule, node string) []Holding {
	if !rule.appliesTo(a.Snapshot.Version) {
		return nil
	}
	var holdings []Holding
	add := func(object snapshot.Ref, reason string) {
		for _, verb := range rule.verbs {
			holdings = append(holdings, Holding{
				rbac.Permission{Verb: verb, Group: rule.group, Resource: rule.resource, Scope: rbac.InNamespace(object.Namespace), Name: object.Name},
				[]Grant{rule.grant(reason)},
			})
		}
	}
	switch rule.reach {
	case anyObject:
		add(snapshot.Ref{Namespace: rule.namespace}, rule.reason(node))
	case ownName:
		add(snapshot.Ref{Namespace: rule.namespace, Name: node}, rule.reason(node))
	case linkedObject:
		resource := rbac.Permission{Resource: rule.resource}.BaseResource()
		for object, link := range a.linksOf(node) {
			if object.resource == resource {
				add(object.Ref, link.reason(object))
			}
		}
		slices.SortFunc(holdings, compareHoldings)
	case ownBySelector:
	}
	return holdings
}

// nodeGrantsFor returns the Node authorizer's grants that answer a query.
func (a *Authorizer) nodeGrantsFor(node rbac.Subject, query Query) []Grant {
	user := node.User()
	if _, ok := a.kubelet(user); !ok {
		return nil
	}
	if grant, ok := a.nodeGrant(user, query.Request); ok {
		if query.OnlyNamed {
			return nil
		}
		return []Grant{grant}
	}
	var grants []Grant
	for i := range nodeRules {
		rule := &nodeRules[i]
		if rule.resource != query.Resource || !query.OnlyNamed && !query.AnyScope {
			continue
		}
		for _, holding := range a.holdingsOf(rule, node.Name) {
			asked := query.Permission()
			if query.AnyScope {
				asked.Scope = holding.Permission.Scope
			}
			if query.OnlyNamed {
				asked.Name = cmp.Or(holding.Permission.Name, rbac.Nameless)
			}
			if asked == holding.Permission {
				grants = append(grants, holding.Grants...)
			}
		}
	}
	return grants
}
