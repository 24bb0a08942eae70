package report

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
)

// Model is the server that an answer assumes.
type Model struct {
	KubeVersion string   `json:"kubeVersion"`
	Authorizers []string `json:"authorizers"`
	// NodeRestriction says whether that admission plugin is taken to be on.
	NodeRestriction bool `json:"nodeRestriction"`
}

// NewModel describes an authorizer.
func NewModel(a *access.Authorizer) Model {
	model := Model{a.Snapshot.Version.String(), []string{access.ByNode, access.ByRBAC}, !a.Options.NoNodeRestriction}
	if a.Options.NoNodeAuthorizer {
		model.Authorizers = []string{access.ByRBAC}
	}
	return model
}

// headerAbout adds a gap for each of the user's bindings whose role the files lack.
func headerAbout(a *access.Authorizer, user rbac.User) Header {
	attachments := a.Attachments(user)
	return NewHeader(a.Snapshot, risk.UnknownRoles(a.Snapshot, func(binding *snapshot.Binding) bool {
		return slices.ContainsFunc(attachments, func(t access.Attachment) bool { return t.Binding == binding })
	})...)
}

// Can is the result of "can".
type Can struct {
	Header
	Model   Model        `json:"model"`
	Subject rbac.Subject `json:"subject"`
	Groups  []string     `json:"groups"`
	// Request is the question as it was understood.
	Request rbac.Permission `json:"request"`
	Allowed bool            `json:"allowed"`
	Grants  []Grant         `json:"grants"`
	// Limits are what admission still restricts.
	Limits []access.Limit `json:"limits"`
	// NearMisses are the grants that come closest, after a no.
	NearMisses []NearMiss `json:"nearMisses"`
	// Notes say where a real request differs from the question.
	Notes []string `json:"notes"`
	// Server is set where a live server was asked too. Allowed is then its answer.
	Server *Verdict `json:"server,omitempty"`
}

// NearMiss is a grant that almost allows a request.
type NearMiss struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
	Grant   Grant  `json:"grant"`
}

// NewCan decides a request.
func NewCan(a *access.Authorizer, subject rbac.Subject, user rbac.User, request rbac.Request) *Can {
	decision := a.Authorize(user, request)
	can := &Can{
		Header: headerAbout(a, user), Model: NewModel(a), Subject: subject, Groups: user.Groups, Request: request.Permission(),
		Allowed: decision.Allowed, Grants: NewGrants(decision.Grants), Limits: NonNil(decision.Limits),
		NearMisses: []NearMiss{}, Notes: NonNil(a.Notes(user, request, decision)),
	}
	if !can.Allowed {
		can.NearMisses = Map(a.NearMisses(user, request), func(miss access.NearMiss) NearMiss {
			return NearMiss{miss.Kind, miss.Message, NewGrant(miss.Grant)}
		})
	}
	return can
}

// WhoCan is the result of "who-can".
type WhoCan struct {
	Header
	Model Model `json:"model"`
	// Request is the question as it was understood. With AnyScope, its scope is left open.
	Request  rbac.Permission `json:"request"`
	AnyScope bool            `json:"anyScope"`
	Subjects []Holder        `json:"subjects"`
	// Limited are those who may do it only to objects with certain names.
	Limited []Holder `json:"limited"`
	// Indirect is set where Subjects also holds those who can get there.
	Indirect bool `json:"indirect"`
}

// Holder is a subject that may make a request.
type Holder struct {
	Subject rbac.Subject `json:"subject"`
	// Via is a group through which it may. Each grant names its own.
	Via    rbac.Subject `json:"via,omitzero"`
	Grants []Grant      `json:"grants"`
	// Steps take the place of Grants for one that gets there indirectly, perhaps only on an
	// assumption, or as one of Kubernetes' own identities with its default rights.
	Steps   []Step `json:"steps,omitempty"`
	Assumed bool   `json:"assumed,omitempty"`
	BuiltIn bool   `json:"builtIn,omitempty"`
}

// NewWhoCan lists who may make a request.
func NewWhoCan(a *access.Authorizer, query access.Query) *WhoCan {
	convert := func(h access.Holder) Holder {
		holder := Holder{Subject: h.Subject, Grants: NewGrants(h.Grants)}
		if len(h.Via) > 0 {
			holder.Via = h.Via[0]
		}
		return holder
	}
	gaps := risk.UnknownRoles(a.Snapshot, func(binding *snapshot.Binding) bool { return mayGrant(a, binding, query) })
	who := &WhoCan{
		Header: NewHeader(a.Snapshot, gaps...), Model: NewModel(a), Request: query.Permission(), AnyScope: query.AnyScope,
		Subjects: Map(a.WhoCan(query), convert), Limited: []Holder{},
	}
	if query.Name == "" && query.URL == "" {
		query.OnlyNamed = true
		who.Limited = Map(a.WhoCan(query), convert)
	}
	return who
}

// mayGrant reports whether the binding's scope takes in the request, whatever its role holds.
func mayGrant(a *access.Authorizer, binding *snapshot.Binding, query access.Query) bool {
	if query.AnyScope {
		query.Namespace = binding.Namespace
	}
	return binding.Namespace == "" || query.URL == "" && binding.Namespace == a.Realistic(query.Request).Namespace
}

// Show is the result of "show".
type Show struct {
	Header
	Model   Model        `json:"model"`
	Subject rbac.Subject `json:"subject"`
	Groups  []string     `json:"groups"`
	// Namespace is set where what holds only in other namespaces is left out.
	Namespace string `json:"namespace,omitempty"`
	// Workloads run as the subject, or on it for a node.
	Workloads   []Workload `json:"workloads"`
	Permissions []Held     `json:"permissions"`
	// MissingRoles are bindings of the subject to roles that are not there.
	MissingRoles []Grant `json:"missingRoles"`
	// Appliers are the controllers that run as it and act for others.
	Appliers []Applier `json:"appliers,omitempty"`
	// Notes are what a live server revealed of its authorizers.
	Notes []string `json:"notes,omitempty"`
}

// Held is a permission that a subject has.
type Held struct {
	rbac.PermissionFields
	Grants []Grant `json:"grants"`
	// Standing is set for a node: whether the Node authorizer gives this, RBAC adds it, or admission
	// cancels that addition.
	Standing string `json:"standing,omitempty"`
	// Limits are what NodeRestriction leaves a node of it.
	Limits []access.Limit `json:"limits,omitempty"`
}

// The values of Held.Standing.
const (
	StandingNode      = "node-authorizer"
	StandingAdded     = "added-by-rbac"
	StandingCancelled = "cancelled-by-admission"
)

// NewShow lists what a subject has.
func NewShow(a *access.Authorizer, subject rbac.Subject, user rbac.User) *Show {
	show := &Show{
		Header: headerAbout(a, user), Model: NewModel(a), Subject: subject, Groups: user.Groups,
		Workloads: NewWorkloads(a.Snapshot, a.Snapshot.TopWorkloadsAs(subject)), MissingRoles: []Grant{},
	}
	node, isNode := user.NodeName()
	if isNode {
		show.Workloads = NewWorkloads(a.Snapshot, a.Snapshot.PodsOn(node))
	}
	show.Permissions = Map(a.Holdings(user), func(holding access.Holding) Held {
		held := Held{PermissionFields: holding.Permission.Fields(), Grants: NewGrants(holding.Grants)}
		if isNode {
			held.Standing = standing(a, user, holding)
			held.Limits = slices.DeleteFunc(a.Limits(user, holding.Permission), func(l access.Limit) bool { return l.Admission != access.NodeRestriction })
		}
		return held
	})
	for _, attachment := range a.Attachments(user) {
		if attachment.Role == nil {
			show.MissingRoles = append(show.MissingRoles, NewGrant(attachment.Grant(nil)))
		}
	}
	return show
}

// KeepNamespace drops the permissions that hold only in other namespaces.
func (show *Show) KeepNamespace(namespace string) {
	show.Namespace = namespace
	show.Permissions = slices.DeleteFunc(show.Permissions, func(h Held) bool { return h.Namespace != "" && h.Namespace != namespace })
}

func standing(a *access.Authorizer, user rbac.User, holding access.Holding) string {
	from := func(authorizer string) func(access.Grant) bool {
		return func(g access.Grant) bool { return g.Authorizer == authorizer }
	}
	switch {
	case slices.ContainsFunc(holding.Grants, from(access.ByRBAC)) && a.CancelledForNodes(holding.Permission):
		return StandingCancelled
	case slices.ContainsFunc(a.Authorize(user, holding.Permission.Request()).Grants, from(access.ByNode)):
		return StandingNode
	default:
		return StandingAdded
	}
}
