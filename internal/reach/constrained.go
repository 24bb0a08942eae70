package reach

import (
	"maps"
	"slices"
	"strings"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

// Constrained impersonation takes two permissions in one request. impersonate:MODE says whom one
// may act as, and impersonate-on:MODE:VERB says which request one may send. The two have
// independent scopes, so the first keeps its own in scope.role.

const (
	asPrefix = "impersonate:"
	onPrefix = "impersonate-on:"

	accountMode        = "serviceaccount"
	userMode           = "user-info"
	arbitraryNodeMode  = "arbitrary-node"
	associatedNodeMode = "associated-node"
)

// modeResources has the resource on which each mode's verb is checked.
var modeResources = map[string]string{accountMode: "serviceaccounts", userMode: "users", arbitraryNodeMode: "nodes", associatedNodeMode: "nodes"}

var bindsTokenToNode = &move{clause: "get a token of {object} that is bound to the node"}

const assumeTokenOnNode = "the subject's token is that of a pod on that node"

// linkTarget links a vertex to one subject that it may impersonate.
type linkTarget func(from vertex, target rbac.Subject, as mode, assumption string)

// impersonable is an ability that says whom one may act as.
type impersonable struct {
	*ability
	// linkTargets takes the ability's scope.role.
	linkTargets func(b *builder, from vertex, whom string, link linkTarget)
}

func asRequests(mode, resource string) []rbac.Request {
	return requests([]string{asPrefix + mode}, resource+".authentication.k8s.io")
}

// needsNoImpersonation reports whether a rule that allows a request of constrained impersonation
// gives its holder as much directly. Such rules are common, and would only make the graph large.
func needsNoImpersonation(rule *rbac.Rule, request rbac.Request) bool {
	if !strings.HasPrefix(request.Verb, "impersonate") || request.Verb == "impersonate" || !slices.Contains(rule.Verbs, rbac.Wildcard) {
		return false
	}
	if rule.Allows(rbac.AllResources.Request()) {
		return true
	}
	// The server makes further checks for these requests, which the impersonated identity may pass.
	return strings.HasPrefix(request.Verb, onPrefix) && request.Group != rbac.APIGroup && request.Group != "certificates.k8s.io"
}

// addConstrainedImpersonation registers only the modes and the requests that some role has.
func (t *abilities) addConstrainedImpersonation(s *snapshot.Snapshot) {
	for _, mode := range slices.Sorted(maps.Keys(modeResources)) {
		as := asRequests(mode, modeResources[mode])[0]
		if !slices.ContainsFunc(s.Roles, func(role *snapshot.Role) bool {
			return slices.ContainsFunc(role.Rules, func(rule snapshot.Rule) bool { return allows(&rule.Rule, as) })
		}) {
			continue
		}
		identities, unlimited := t.addImpersonable(mode), t.addUnlimitedActing(mode)
		for _, whom := range identities {
			t.inOneRequest(whom.ability, unlimited, &ability{impersonation: true, linkGains: func(b *builder, from vertex, within scope) {
				whom.linkTargets(b, from, within.role, b.linkImpersonated)
			}})
		}
		for _, sent := range sendableRequests(s, mode) {
			t.addLimitedActing(mode, sent, identities)
		}
	}
}

func (b *builder) linkImpersonated(from vertex, target rbac.Subject, as mode, assumption string) {
	b.link(from, b.identity(target, as), impersonates.assuming(assumption))
}

// addUnlimitedActing returns the ability to read, create and change anything while impersonating.
func (t *abilities) addUnlimitedActing(mode string) *ability {
	everywhere := func(verb string) *ability {
		return t.register(ability{requests: requests([]string{onPrefix + mode + ":" + verb}, "*.*"), names: namesNotAllowed, clusterWide: true, impersonation: true})
	}
	writing := t.inOneRequest(everywhere("create"), everywhere("patch"), &ability{clusterWide: true, impersonation: true})
	return t.inOneRequest(everywhere("get"), writing, &ability{clusterWide: true, impersonation: true})
}

func (t *abilities) addLimitedActing(modeName string, sent rbac.Request, identities []impersonable) {
	permit := sent
	permit.Verb = onPrefix + modeName + ":" + sent.Verb
	acting := t.register(ability{requests: []rbac.Request{permit}, impersonation: true})
	limit := newLimit(sent)
	for _, whom := range identities {
		t.inOneRequest(whom.ability, acting, &ability{impersonation: true, linkGains: func(b *builder, from vertex, within scope) {
			covered := scope{namespace: within.namespace, name: within.name}
			how := &move{route: route.Impersonate, clause: "impersonate {to}, but only to {object}", object: limit.describe(covered)}
			whom.linkTargets(b, from, within.role, func(from vertex, target rbac.Subject, as mode, assumption string) {
				b.link(from, limit.identity(b, identityKey{target, as}, covered), how.assuming(assumption))
				b.noteLimitedWay(limitedWay{from, limit, limitedKey{identityKey{target, as}, covered}}, assumption)
			})
		}})
	}
}

// sendableRequests returns the requests that rules name for a mode, and those for which a rule with every verb matters.
func sendableRequests(s *snapshot.Snapshot, mode string) []rbac.Request {
	found := slices.Concat(requests(write, "certificatesigningrequests.certificates.k8s.io/approval"),
		requests(create, "certificatesigningrequests.certificates.k8s.io"))
	for _, resource := range []string{"roles", "clusterroles", "rolebindings", "clusterrolebindings"} {
		found = append(found, requests(slices.Concat(create, write), resource+"."+rbac.APIGroup)...)
	}
	for _, role := range s.Roles {
		for _, rule := range role.Rules {
			if !slices.ContainsFunc(rule.Verbs, func(verb string) bool { return strings.HasPrefix(verb, onPrefix) }) {
				continue
			}
			for _, p := range rule.Permissions(rbac.ClusterWide) {
				if verb, ofMode := strings.CutPrefix(p.Verb, onPrefix+mode+":"); ofMode && p.URL == "" && slices.Contains(rbac.StandardVerbs, verb) {
					found = append(found, rbac.Request{Verb: verb, Group: p.Group, Resource: p.Resource})
				}
			}
		}
	}
	slices.SortFunc(found, func(x, y rbac.Request) int { return x.Permission().Compare(y.Permission()) })
	return slices.Compact(found)
}

func (t *abilities) addImpersonable(mode string) []impersonable {
	as := ability{requests: asRequests(mode, modeResources[mode]), names: namesLimitRole, clusterWide: true, impersonation: true}
	switch mode {
	case accountMode:
		as.names, as.clusterWide = namesLimitObject, false
		held := t.register(as)
		// It is shared within the namespace of its binding, and only then is that scope set aside.
		setAside := func(within scope) scope { return scope{role: within.namespace + "/" + within.name} }
		accounts := &ability{impersonation: true, narrows: setAside, shareable: &ability{narrows: setAside}}
		shared := t.shareable(held)
		t.pairs = append(t.pairs, pair{first: held, second: held, result: accounts}, pair{first: shared, second: shared, result: accounts.shareable})
		return []impersonable{{accounts, (*builder).linkTargetAccounts}}
	case userMode:
		// Groups need some user, whose name is neither a node's nor an account's.
		someUser := as
		someUser.narrows = func(within scope) scope {
			if rbac.FromUsername(within.role).Kind == rbac.KindUser {
				within.role = ""
			}
			return within
		}
		someUser.hasTargets = func(_ *builder, within scope) bool { return within.role == "" }
		groups := as
		groups.requests = asRequests(mode, "groups")
		members := t.inOneRequest(t.register(groups), t.register(someUser), &ability{clusterWide: true, impersonation: true})
		return []impersonable{{t.register(as), targetsOfKind(rbac.KindUser)}, {members, targetsOfKind(rbac.KindGroup)}}
	case arbitraryNodeMode:
		return []impersonable{{t.register(as), func(b *builder, from vertex, node string, link linkTarget) { b.linkTargetNodes(from, node, "", link) }}}
	default:
		// The server asks about the name "*", whichever node it is.
		as.names, as.only = namesIgnored, []string{rbac.Wildcard}
		held := t.register(as)
		t.shareable(held).narrows = func(scope) scope { return scope{} }
		return []impersonable{{held, (*builder).linkAssociatedNodes}}
	}
}

func (b *builder) linkTargetAccounts(from vertex, whom string, link linkTarget) {
	var covered scope
	covered.namespace, covered.name, _ = strings.Cut(whom, "/")
	accounts := lists.Filter(b.subjectsOf(rbac.KindServiceAccount, covered.namespace), func(account rbac.Subject) bool { return fits(covered.name, account.Name) })
	for _, target := range slices.Concat(accounts, b.groupsOfAccounts(covered)) {
		link(from, target, byImpersonation, "")
	}
}

// targetsOfKind leaves out system:masters, which the server refuses in this mode.
func targetsOfKind(kind rbac.SubjectKind) func(*builder, vertex, string, linkTarget) {
	return func(b *builder, from vertex, name string, link linkTarget) {
		for _, target := range b.subjectsOf(kind, "") {
			if fits(name, target.Name) && target != masters {
				link(from, target, byImpersonation, "")
			}
		}
	}
}

// linkTargetNodes takes "" for every node.
func (b *builder) linkTargetNodes(from vertex, node, assumption string, link linkTarget) {
	if node == "" {
		for _, known := range b.subjectsOf(rbac.KindNode, "") {
			link(from, known, asKubelet, assumption)
		}
	}
	link(from, nodeOrGroup(node), asKubelet, assumption)
}

// noteAssociatedHolder puts the holder into the scope of impersonate:associated-node, whose gain depends on it.
func noteAssociatedHolder(own []ownCapability, holder rbac.Subject) {
	for i := range own {
		if len(own[i].requests) == 1 && own[i].requests[0].Verb == asPrefix+associatedNodeMode {
			own[i].role = holder.String()
		}
	}
}

// linkAssociatedNodes links to the nodes that a token of the holder can name. Only an account's token names one.
func (b *builder) linkAssociatedNodes(from vertex, whom string, link linkTarget) {
	holder, err := rbac.ParseSubject(whom)
	switch {
	case err != nil, holder == rbac.Group(rbac.GroupAuthenticated), holder.Kind == rbac.KindGroup && strings.HasPrefix(holder.Name, rbac.GroupServiceAccounts):
		b.linkTargetNodes(from, "", assumeTokenOnNode, link)
		return
	case holder.Kind != rbac.KindServiceAccount:
		return
	}
	linked := map[string]bool{}
	for _, w := range b.pods.covered(scope{namespace: holder.Namespace}) {
		if w.Subject() != holder || linked[w.Pod.NodeName] {
			continue
		}
		if assumption, possible := b.mayMountToken(w); possible {
			linked[w.Pod.NodeName] = assumption == ""
			b.linkTargetNodes(from, w.Pod.NodeName, bothAssumptions(assumptionToRun(w), assumption), link)
		}
	}
	if len(b.snapshot.WorkloadsAs(holder)) == 0 && (b.snapshot.Cluster == nil || b.snapshot.Unlisted("pods", holder.Namespace)) {
		b.linkTargetNodes(from, "", assumeTokenOnNode, link)
	}

	// Whoever requests the holder's token, or runs its pod, chooses the node.
	anyNode := b.addVertex(vertexInfo{})
	b.linkTargetNodes(anyNode, "", "", link)
	how := bindsTokenToNode.about(holder.String())
	for _, namespace := range []string{holder.Namespace, ""} {
		b.join(from, b.capability(b.known.runPod, scope{namespace: namespace}), anyNode, how.assuming(assumeScheduled))
		for _, name := range []string{holder.Name, ""} {
			b.join(from, b.capability(b.known.mintToken(), scope{namespace: namespace, name: name}), anyNode, how)
		}
	}
}
