// Package access decides requests as the API server does, and says why: RBAC and the Node
// authorizer, in union, and the limits that admission puts on what they allow.
package access

import (
	"slices"
	"sync"

	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Options describe how an API server differs from Node,RBAC with NodeRestriction.
type Options struct {
	NoNodeAuthorizer  bool
	NoNodeRestriction bool
}

// Attachment is one binding as it applies to one of its subjects.
type Attachment struct {
	Binding *snapshot.Binding
	// Role is nil where the binding's role does not exist.
	Role *snapshot.Role
	// Bound is the binding's subject that matched: the user itself, or one of its groups.
	Bound *snapshot.BoundSubject
}

// Grant is one reason why something is allowed.
type Grant struct {
	Authorizer string
	// Attachment and Rule are set for RBAC and for a cloud.
	Attachment
	Rule *snapshot.Rule
	// Reason is set for the other authorizers: "pod default/web on this node uses it".
	Reason string
	// OfOneNode is set if the Node authorizer allows the request to this node, and not to every node.
	OfOneNode bool
}

var mastersGrant = Grant{Authorizer: rbac.ByMasters, Reason: "members of system:masters have every permission"}

// IsDefault reports whether a cluster has this grant before anything is installed.
func (g Grant) IsDefault() bool {
	return g.Binding == nil || g.Bound.Default && g.Rule.Default
}

// Decision is the answer to a request.
type Decision struct {
	Allowed bool
	// Grants are all that allow it, in a stable order.
	Grants []Grant
	// Limits are what admission still restricts.
	Limits []Limit
}

// Authorizer answers questions about one Snapshot. It is safe for concurrent use.
type Authorizer struct {
	Snapshot *snapshot.Snapshot
	Options  Options

	// attached holds each subject's bindings, cluster-wide ones first, then by namespace and name.
	attached      map[rbac.Subject][]Attachment
	subjects      func() []rbac.Subject
	listedMembers func() map[string][]rbac.Subject
	volumes       func() map[snapshot.Ref][]*snapshot.PersistentVolume
	roles         roleCache
	usable        *rbac.Rewrite
	links         sync.Map // node name to nodeLinks
	wider         sync.Map // namespaces, joined, to the result of WithNamespaces
}

// New indexes a Snapshot's bindings by subject.
func New(s *snapshot.Snapshot, options Options) *Authorizer {
	a := &Authorizer{Snapshot: s, Options: options, attached: make(map[rbac.Subject][]Attachment, len(s.Bindings))}
	a.subjects, a.volumes = sync.OnceValue(a.collectSubjects), sync.OnceValue(a.indexVolumes)
	a.listedMembers = sync.OnceValue(a.indexMembers)
	a.usable = rbac.NewFilter(func(p rbac.Permission) bool { return !s.Catalog.Inert(p) })
	for _, binding := range s.Bindings {
		a.attach(binding, s.RoleOf(binding))
	}
	a.attachCloud()
	return a
}

func (a *Authorizer) attach(binding *snapshot.Binding, role *snapshot.Role) {
	for i := range binding.Subjects {
		bound := &binding.Subjects[i]
		list := a.attached[bound.Subject]
		if len(list) == 0 || list[len(list)-1].Binding != binding {
			a.attached[bound.Subject] = append(list, Attachment{binding, role, bound})
		}
	}
}

// Allowed reports whether any authorizer allows the request.
func (a *Authorizer) Allowed(user rbac.User, request rbac.Request) bool {
	_, allowed := a.FirstGrant(user, request)
	return allowed
}

// FirstGrant returns one grant that allows the request, without looking for the rest.
func (a *Authorizer) FirstGrant(user rbac.User, request rbac.Request) (first Grant, allowed bool) {
	a.eachGrant(user, request, func(grant Grant) bool {
		first, allowed = grant, true
		return false
	})
	return first, allowed
}

// Authorize decides a request exactly as a SubjectAccessReview would. A real request for a
// cluster-scoped resource has no namespace; see Realistic.
func (a *Authorizer) Authorize(user rbac.User, request rbac.Request) Decision {
	var decision Decision
	a.eachGrant(user, request, func(grant Grant) bool {
		decision.Grants = append(decision.Grants, grant)
		return true
	})
	decision.Allowed = len(decision.Grants) > 0
	if decision.Allowed {
		decision.Limits = a.Limits(user, request.Permission())
	}
	return decision
}

// Realistic returns the request as the API server would see a real call. One for a cluster-scoped
// resource has no namespace, and one for a single Namespace object has that namespace.
// A deletecollection has no name.
func (a *Authorizer) Realistic(request rbac.Request) rbac.Request {
	if request.Naming() == rbac.NeverNamed {
		request.Name = ""
	}
	switch permission := request.Permission(); {
	case request.URL != "":
		request.Namespace = ""
	case request.Group == "" && permission.BaseResource() == "namespaces" && request.Name != "":
		permission.Scope = rbac.InNamespace(request.Name)
		request.Namespace = request.Name
		if a.Snapshot.Catalog.Inert(permission) {
			request.Namespace = ""
		}
	case a.Snapshot.Catalog.Inert(permission):
		request.Namespace = ""
	}
	return request
}

func (a *Authorizer) eachGrant(user rbac.User, request rbac.Request, yield func(Grant) bool) {
	a = a.WithNamespaces(request.Namespace)
	if user.InGroup(rbac.GroupMasters) && !yield(mastersGrant) {
		return
	}
	if grant, ok := a.nodeGrant(user, request); ok && !yield(grant) {
		return
	}
	visit := func(all []Attachment) bool {
		if !eachMatch(inScope(all, ""), request, yield) {
			return false
		}
		return request.Namespace == "" || request.URL != "" || eachMatch(inScope(all, request.Namespace), request, yield)
	}
	if !visit(a.ownAttachments(user.Name)) {
		return
	}
	for _, group := range user.Groups {
		if !visit(a.attached[rbac.Group(group)]) {
			return
		}
	}
}

func eachMatch(attachments []Attachment, request rbac.Request, yield func(Grant) bool) bool {
	for _, attachment := range attachments {
		for i := range attachment.rules() {
			if rule := &attachment.Role.Rules[i]; rule.Allows(request) && !yield(attachment.Grant(rule)) {
				return false
			}
		}
	}
	return true
}

func inScope(sorted []Attachment, namespace string) []Attachment {
	start, _ := slices.BinarySearchFunc(sorted, namespace, func(a Attachment, namespace string) int {
		if a.Binding.Namespace < namespace {
			return -1
		}
		return 1
	})
	end := start
	for end < len(sorted) && sorted[end].Binding.Namespace == namespace {
		end++
	}
	return sorted[start:end]
}

func (t Attachment) rules() []snapshot.Rule {
	if t.Role == nil {
		return nil
	}
	return t.Role.Rules
}

// IsBuiltIn reports whether every cluster binds the subject to the role, with exactly these rules.
func (t Attachment) IsBuiltIn() bool {
	return t.Bound.Default && t.Role != nil && !slices.ContainsFunc(t.Role.Rules, func(rule snapshot.Rule) bool { return !rule.Default })
}

// Grant returns the grant of one of the role's rules.
func (t Attachment) Grant(rule *snapshot.Rule) Grant {
	return Grant{Authorizer: t.Binding.Authorizer(), Attachment: t, Rule: rule}
}

// AttachedTo returns the bindings that name the subject itself, cluster-wide ones first.
func (a *Authorizer) AttachedTo(subject rbac.Subject) []Attachment {
	return slices.Clip(a.attached[subject])
}

// Attachments returns the bindings that apply to the user: its own, then each group's.
func (a *Authorizer) Attachments(user rbac.User) []Attachment {
	all := slices.Clone(a.ownAttachments(user.Name))
	for _, group := range user.Groups {
		all = append(all, a.attached[rbac.Group(group)]...)
	}
	return all
}

// AttachmentsIn is Attachments for a request in the namespace: it leaves out the bindings of other namespaces.
func (a *Authorizer) AttachmentsIn(user rbac.User, namespace string) []Attachment {
	var all []Attachment
	add := func(attached []Attachment) {
		if all = append(all, inScope(attached, "")...); namespace != "" {
			all = append(all, inScope(attached, namespace)...)
		}
	}
	add(a.ownAttachments(user.Name))
	for _, group := range user.Groups {
		add(a.attached[rbac.Group(group)])
	}
	return all
}
