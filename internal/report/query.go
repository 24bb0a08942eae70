package report

import (
	"leastwise/internal/rbac"
)

// Model is the server that an answer assumes.
type Model struct {
	KubeVersion string   `json:"kubeVersion"`
	Authorizers []string `json:"authorizers"`
	// NodeRestriction says whether that admission plugin is taken to be on.
	NodeRestriction bool `json:"nodeRestriction"`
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
	Limits []Limit `json:"limits"`
	// NearMisses are the grants that come closest, after a no.
	NearMisses []NearMiss `json:"nearMisses"`
	// Notes say where a real request differs from the question.
	Notes []string `json:"notes"`
	// Server is set where a live server was asked too. Allowed is then its answer.
	Server *Verdict `json:"server,omitempty"`
}

// Limit is something that admission still restricts.
type Limit struct {
	// Admission names the check.
	Admission string `json:"admission"`
	Message   string `json:"message"`
}

// NearMiss is a grant that almost allows a request.
type NearMiss struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
	Grant   Grant  `json:"grant"`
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
	Limits []Limit `json:"limits,omitempty"`
}

// The values of Held.Standing.
const (
	StandingNode      = "node-authorizer"
	StandingAdded     = "added-by-rbac"
	StandingCancelled = "cancelled-by-admission"
)
