package reach

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

// limit is one kind of request that an impersonator may send. An identity under a limit has only
// the capabilities that this request gives it.
type limit struct {
	// sent may have wildcards for its group and resource.
	sent       rbac.Request
	identities map[limitedKey]vertex
	matches    map[matchKey][]match
}

type limitedKey struct {
	identityKey
	covered scope
}

var passesOnRole = &move{route: route.Bind, clause: "pass on its own {object} to the impersonator, which so gains {to}"}

const assumeRoleFits = "the impersonator can be put in a binding of that role, or is bound to a role that can be changed"

func newLimit(sent rbac.Request) *limit {
	return &limit{sent: sent, identities: map[limitedKey]vertex{}, matches: map[matchKey][]match{}}
}

func (l *limit) describe(covered scope) string {
	p := l.sent.Permission()
	p.Scope, p.Name = rbac.InNamespace(covered.namespace), covered.name
	if p.Group == rbac.Wildcard && p.Resource == rbac.Wildcard {
		p.Group, p.Resource = "", "objects"
	}
	return p.String()
}

// carries reports whether sending the limit's request can do what the other request does.
func (l *limit) carries(request rbac.Request) bool {
	if !l.sent.Permission().WithVerb(request.Verb).Covers(rbac.Permission{Verb: request.Verb, Group: request.Group, Resource: request.Resource}) {
		return false
	}
	switch {
	case request.Verb == l.sent.Verb:
		return true
	case request.Verb != "create":
		return false
	case request.Naming() == rbac.NamedByApply:
		// An apply creates a missing object, and so does the update of a role or binding.
		return l.sent.Verb == "patch" || l.sent.Verb == "update" && request.Group == rbac.APIGroup
	default:
		// A WebSocket starts with a get.
		return l.sent.Verb == "get" && (request.Resource == "pods/exec" || request.Resource == "pods/attach")
	}
}

// isSideCheck reports whether the server checks the request while it handles another. It then asks
// only about the impersonated identity, so no limit applies.
func isSideCheck(request rbac.Request) bool {
	return slices.Contains(rbac.APIServerVerbs, request.Verb) || strings.HasSuffix(request.Resource, "/nodeclient")
}

// identity returns the vertex of an identity that sends only the limit's request, and only within a
// scope. It returns noVertex if that is of no use.
func (l *limit) identity(b *builder, who identityKey, covered scope) vertex {
	key := limitedKey{who, covered}
	if v, ok := l.identities[key]; ok {
		return v
	}
	own := l.capabilities(b, who, covered)
	hosts := who.mode == asKubelet && !b.authorizer.Options.NoNodeAuthorizer && (l.asksForTokens() || l.readsSecrets())
	if len(own) == 0 && !hosts {
		l.identities[key] = noVertex
		return noVertex
	}
	// The label keeps it out of the list of identities that one can become.
	v := b.addVertex(vertexInfo{kind: identity, subject: who.subject, label: who.subject.String()})
	if who.subject == kubelets && who.mode == asKubelet {
		b.vertices[v].label = anyNodeLabel
	}
	l.identities[key] = v
	for _, h := range b.combine(own, nil) {
		if !slices.ContainsFunc(h.requests, isSideCheck) {
			b.link(v, b.capability(h.ability, h.scope), h.how)
		}
	}
	for _, h := range own {
		b.passOnRoles(v, h)
	}
	if hosts {
		l.linkHosted(b, v, covered)
	}
	return v
}

func (l *limit) asksForTokens() bool {
	return l.carries(rbac.Request{Verb: "create", Resource: tokenResource})
}

func (l *limit) readsSecrets() bool { return slices.ContainsFunc(requests(read, "secrets"), l.carries) }

// capabilities returns none if the identity has only side checks to offer.
func (l *limit) capabilities(b *builder, who identityKey, covered scope) []ownCapability {
	user := who.subject.User()
	allowing := func(request rbac.Request) []access.Grant { return b.authorizer.Authorize(user, request).Grants }
	var sendable, checked []ownCapability
	for _, attachment := range b.authorizer.Attachments(user) {
		bound := boundRole{attachment.Role, attachment.Binding.Scope(), who.mode == asKubelet, attachment.Grant, allowing}
		inScope := bound
		inScope.boundIn = rbac.InNamespace(cmp.Or(covered.namespace, attachment.Binding.Namespace))
		for _, m := range l.matchesOf(b, attachment.Role, bound.kubelet) {
			switch {
			case isSideCheck(m.permission.Request()):
				checked = append(checked, b.capabilitiesFrom([]match{m}, bound)...)
			case !fits(attachment.Binding.Namespace, inScope.boundIn.Namespace()):
			case m.permission.Verb == l.sent.Verb || b.authorizer.Permissions(user).Overlaps(m.permission.WithVerb(l.sent.Verb).In(inScope.boundIn)):
				sendable = append(sendable, b.capabilitiesFrom(l.named(m, covered.name), inScope)...)
			}
		}
	}
	if who.mode == asKubelet && !b.authorizer.Options.NoNodeAuthorizer {
		sendable = append(sendable, l.nodeAuthorizerCapabilities(b, who.subject, covered)...)
	}
	if len(sendable) == 0 {
		return nil
	}
	return append(sendable, checked...)
}

// matchesOf returns what a role grants of the limit's request and of the side checks.
func (l *limit) matchesOf(b *builder, role *snapshot.Role, kubelet bool) []match {
	key := matchKey{role, kubelet}
	found, ok := l.matches[key]
	if !ok {
		found = b.findMatches(key, func(able *ability, request rbac.Request) bool {
			return !able.impersonation && (isSideCheck(request) || l.carries(request))
		})
		l.matches[key] = found
	}
	return found
}

// named confines a match to the one name that the impersonator may send, if there is one.
func (l *limit) named(m match, name string) []match {
	request := m.permission.Request()
	switch naming := rbac.NamingOf(l.sent.Verb, m.permission.Subresource() != ""); {
	case name == "":
		return []match{m}
	case naming.NeedsAnyName(), !fits(m.permission.Name, name):
		return nil
	}
	request.Name = ""
	found := namedMatches(m.ability, &snapshot.Rule{Rule: rbac.Rule{ResourceNames: []string{name}}}, request)
	for i := range found {
		found[i].rule = m.rule
	}
	return found
}

func (l *limit) nodeAuthorizerCapabilities(b *builder, node rbac.Subject, covered scope) []ownCapability {
	var owned []ownCapability
	for _, h := range b.everyKubeletsCapabilities() {
		if l.carries(h.how.uses[0].permission.Request()) && covered.name == "" && (covered.namespace == "" || !h.clusterWide) {
			h.scope = h.narrow(covered)
			owned = append(owned, h)
		}
	}
	if node != kubelets && l.readsSecrets() {
		for _, h := range b.linkedTokenSecrets(node) {
			if _, overlap := h.scope.intersect(covered); overlap {
				h.how.uses[0].permission.Verb = l.sent.Verb
				owned = append(owned, h)
			}
		}
	}
	return owned
}

// linkHosted links a kubelet to what it gets because of its pods.
func (l *limit) linkHosted(b *builder, v vertex, covered scope) {
	node := ""
	if subject := b.vertices[v].subject; subject != kubelets {
		node = subject.Name
		b.link(v, l.identity(b, identityKey{kubelets, asKubelet}, covered), emptyMove)
	}
	k := b.kubeletAt(v)
	for _, w := range slices.Concat(b.snapshot.PodsOn(node), b.pods.unscheduled[node]) {
		if l.asksForTokens() && covered.covers(snapshot.Ref{Namespace: w.Namespace, Name: w.Subject().Name}) {
			b.linkHostedAccount(k, w)
		}
		if l.readsSecrets() && !isScheduled(w) {
			b.linkHostedSecrets(v, w, covered)
		}
	}
}

// passOnRoles follows a write of RBAC objects. The server lets an identity grant what it has
// itself, and that frees the impersonator from its limit.
func (b *builder) passOnRoles(v vertex, h ownCapability) {
	written := h.how.uses[0].permission
	creates := h.ability == b.known.createRoleBinding || h.ability == b.known.createClusterRoleBinding
	if written.Group != rbac.APIGroup || !creates && !slices.Contains(write, written.Verb) {
		return
	}
	for _, attachment := range b.authorizer.Attachments(b.vertices[v].subject.User()) {
		place, overlap := h.scope.intersect(scope{namespace: attachment.Binding.Namespace})
		if attachment.Role == nil || !overlap || h.clusterWide && place.namespace != "" || attachment.Bound.Default && attachment.Bound.Subject.IsEveryone() {
			continue
		}
		how := passesOnRole.about(attachment.Role.Title()).relyingOn(attachment.Binding).assuming(h.how.assumption)
		how.uses = h.how.uses
		if !creates {
			how = how.assuming(assumeRoleFits)
		}
		b.link(v, b.gained(attachment.Role, binder{clusterWide: h.clusterWide}.place(place)), how)
	}
}

// limitedWay is a vertex from which one may send a limit's request as an identity.
type limitedWay struct {
	from  vertex
	limit *limit
	limitedKey
}

var impersonatesForRequest = &move{route: route.Impersonate, clause: "impersonate {object} for this request"}

func (b *builder) noteLimitedWay(way limitedWay, assumption string) {
	if assumption != "" {
		assumed := b.addVertex(vertexInfo{})
		b.link(way.from, assumed, emptyMove.assuming(assumption))
		way.from = assumed
	}
	b.limitedWays = append(b.limitedWays, way)
}

// limitedGoals returns the vertices from which one may send the query's request as one of its holders.
func (g *Graph) limitedGoals(query access.Query, holders map[rbac.Subject]bool) []goal {
	var goals []goal
	request, found := g.authorizer.Realistic(query.Request), map[vertex]bool{}
	for _, way := range g.limitedWays {
		if found[way.from] || !holders[way.subject] || !way.limit.carries(request) || !query.OnlyNamed && !fits(way.covered.name, request.Name) {
			continue
		}
		sent := request
		if query.AnyScope && way.covered.namespace != "" {
			sent.Namespace = way.covered.namespace
			sent = g.authorizer.Realistic(sent)
		}
		// A query for any scope may have found the holder in another namespace than the limit's.
		allowed := sent.Namespace == request.Namespace || query.OnlyNamed || g.authorizer.Allowed(way.subject.User(), sent)
		cancelled := way.mode == asKubelet && g.authorizer.CancelledForNodes(query.Permission())
		if allowed && !cancelled && fits(way.covered.namespace, sent.Namespace) {
			found[way.from] = true
			goals = append(goals, goal{way.from, impersonatesForRequest.about(way.subject.String())})
		}
	}
	return goals
}
