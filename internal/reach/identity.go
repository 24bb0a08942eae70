package reach

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

// mode is how one acts as an identity. The same subject can do less in some modes.
type mode uint8

const (
	withCredential mode = iota
	// byImpersonation lacks the subject's own permissions to impersonate: the server checks those only
	// for whoever authenticated.
	byImpersonation
	// asKubelet is a node, or a group as a node has it: under NodeRestriction.
	asKubelet
	// onHost is control of a node's machine, which includes its kubelet's credential.
	onHost
)

var modes = []mode{withCredential, byImpersonation, asKubelet, onHost}

type identityKey struct {
	subject rbac.Subject
	mode    mode
}

var (
	masters  = rbac.Group(rbac.GroupMasters)
	kubelets = rbac.Group(rbac.GroupNodes)

	// adminMatch is the permission that makes a role equal to cluster-admin.
	adminMatch = &match{ability: &ability{requests: []rbac.Request{rbac.AllResources.Request()}}, permission: rbac.AllResources}
)

func adminRule(role *snapshot.Role) *snapshot.Rule {
	for i := range role.Rules {
		if rule := &role.Rules[i]; len(rule.ResourceNames) == 0 && rule.Allows(rbac.AllResources.Request()) {
			return rule
		}
	}
	return nil
}

// source returns where a subject's paths start. For a node that is an intruder on its machine, and
// for the group of nodes it is a kubelet.
func (b *builder) source(subject rbac.Subject) vertex {
	var start vertex
	switch {
	case subject.Kind == rbac.KindNode:
		start = b.host(subject.Name)
	case subject == kubelets:
		start = b.identity(subject, asKubelet)
	default:
		start = b.identity(subject, withCredential)
	}
	how := withCredential
	if subject.Kind == rbac.KindNode {
		how = asKubelet
	}
	extra := b.options.Subjects[subject]
	if start = b.member(subject, start, how); len(extra) == 0 {
		return start
	}
	user := b.snapshot.User(subject, extra...)
	asked := b.addVertex(vertexInfo{kind: identity, subject: subject})
	b.link(asked, start, emptyMove)
	b.linkGrants(asked, user, how, b.authorizer.Attachments(user))
	return asked
}

// identity returns the vertex of a subject in a mode, linked to its own and its inherited capabilities.
func (b *builder) identity(subject rbac.Subject, how mode) vertex {
	if how == byImpersonation {
		if plain := b.identity(subject, withCredential); !b.vertices[plain].impersonates {
			return plain
		}
	}
	key := identityKey{subject, how}
	if v, ok := b.identities[key]; ok {
		return v
	}
	v := b.addVertex(vertexInfo{kind: identity, subject: subject})
	b.identities[key] = v
	if span, ok := b.impersonators[subject]; ok && how == byImpersonation {
		b.copyLinks(b.identities[identityKey{subject, withCredential}], v, span)
		return v
	}
	bound := subject
	if subject.Kind == rbac.KindUser {
		bound = rbac.FromUsername(subject.Name)
	}
	first := len(b.edges)
	inherits := b.linkGrants(v, subject.User(), how, b.authorizer.AttachedTo(bound))
	if how == withCredential && b.vertices[v].impersonates && !inherits && subject.Kind != rbac.KindGroup {
		b.impersonators[subject] = [2]int{first, len(b.edges)}
	}
	return v
}

// copyLinks gives an impersonated identity the moves of the plain one, which saves making them again.
func (b *builder) copyLinks(plain, impersonated vertex, span [2]int) {
	b.vertices[impersonated].impersonates = true
	for _, e := range b.edges[span[0]:span[1]] {
		if e.from == plain && !b.vertices[e.to].impersonates {
			b.link(impersonated, e.to, e.move)
		}
	}
}

// linkGrants links an identity to its groups and to the capabilities that its bindings give. It reports
// whether one of the groups may impersonate.
func (b *builder) linkGrants(v vertex, user rbac.User, how mode, attachments []access.Attachment) (inherits bool) {
	subject := b.vertices[v].subject
	own := b.boundCapabilities(v, user, how, attachments)
	noteAssociatedHolder(own, subject)
	if subject == masters {
		grant, _ := b.authorizer.FirstGrant(user, rbac.AllResources.Request())
		b.link(v, adminVertex, isAdmin(grant))
	}
	if how == asKubelet {
		own = append(own, b.nodeAuthorizerCapabilities(v, subject)...)
	}
	impersonates := slices.ContainsFunc(own, func(h ownCapability) bool { return h.impersonation })

	var inherited []ownCapability
	for _, name := range user.Groups {
		if group := rbac.Group(name); group != subject && (b.knows(group) || group == kubelets) {
			parent := b.identity(group, how)
			b.link(v, parent, emptyMove)
			inherits = inherits || b.vertices[parent].impersonates
			if len(own) > 0 {
				inherited = append(inherited, b.groupCapabilities[parent]...)
			}
		}
	}
	b.vertices[v].impersonates = impersonates || inherits

	own = b.combine(own, inherited)
	if how == byImpersonation {
		own = slices.DeleteFunc(own, func(h ownCapability) bool { return h.impersonation })
	}
	if subject.Kind == rbac.KindGroup {
		b.groupCapabilities[v] = own
	}
	for _, h := range own {
		b.link(v, b.capability(h.ability, h.scope), h.how)
	}
	return inherits
}

func (b *builder) knows(group rbac.Subject) bool {
	_, asked := b.options.Subjects[group]
	return asked || group == masters || len(b.authorizer.AttachedTo(group)) > 0
}

func (b *builder) boundCapabilities(v vertex, user rbac.User, how mode, attachments []access.Attachment) []ownCapability {
	var owned []ownCapability
	allowing := func(request rbac.Request) []access.Grant { return b.authorizer.Authorize(user, request).Grants }
	for _, attachment := range attachments {
		if rule := b.adminRoles[attachment.Role]; rule != nil && attachment.Binding.Namespace == "" {
			b.link(v, adminVertex, isAdmin(attachment.Grant(rule)))
			continue
		}
		owned = b.appendCapabilities(owned, b.matchesOf(attachment.Role, how == asKubelet), boundRole{
			attachment.Role, attachment.Binding.Scope(), how == asKubelet, attachment.Grant, allowing})
	}
	return owned
}

func isAdmin(grant access.Grant) *move {
	return &move{route: route.Held, uses: []usedGrant{{match: adminMatch, grant: grant}}}
}

// subjectsOf returns the known subjects of a kind, and for accounts those of a namespace or all.
func (b *builder) subjectsOf(kind rbac.SubjectKind, namespace string) []rbac.Subject {
	from := rbac.Subject{Kind: kind, Namespace: namespace}
	before := rbac.Subject{Kind: kind + "\x00"}
	if namespace != "" {
		before = rbac.Subject{Kind: kind, Namespace: namespace + "\x00"}
	}
	start, _ := slices.BinarySearchFunc(b.subjects, from, rbac.Subject.Compare)
	end, _ := slices.BinarySearchFunc(b.subjects, before, rbac.Subject.Compare)
	return b.subjects[start:end]
}

// accountSet returns "any account in this namespace", or in any for "". member gives each one's vertex.
func (b *builder) accountSet(kind, namespace string, member func(rbac.Subject) vertex) vertex {
	return b.set(setKey{kind: kind, namespace: namespace}, func(set vertex) {
		if namespace == "" {
			b.addDetour(Support{Kind: Placement}, set)
		}
		last := ""
		for _, account := range b.subjectsOf(rbac.KindServiceAccount, namespace) {
			if namespace != "" {
				b.link(set, member(account), emptyMove)
			} else if account.Namespace != last {
				last = account.Namespace
				b.link(set, b.accountSet(kind, last, member), emptyMove)
			}
		}
	})
}

// linkAccounts links to the accounts that a scope covers.
func (b *builder) linkAccounts(from vertex, within scope, how *move, kind string, member func(rbac.Subject) vertex) {
	if within.name == "" {
		b.link(from, b.accountSet(kind, within.namespace, member), how)
		return
	}
	for _, account := range b.subjectsOf(rbac.KindServiceAccount, within.namespace) {
		if account.Name == within.name {
			b.link(from, member(account), how)
		}
	}
}
