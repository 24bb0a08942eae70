package report

import (
	"time"

	"leastwise/internal/rbac"
)

// AssumedServer is the API server configuration that a result assumes.
type AssumedServer struct {
	KubeVersion string   `json:"kubeVersion"`
	Authorizers []string `json:"authorizers"`
	// NodeRestriction says whether that admission plugin is assumed to be on.
	NodeRestriction bool `json:"nodeRestriction"`
}

// Can is the result of "can".
type Can struct {
	Header
	Model   AssumedServer `json:"model"`
	Subject rbac.Subject  `json:"subject"`
	Groups  []string      `json:"groups"`
	// Request is the request as Leastwise understood it.
	Request rbac.Permission `json:"request"`
	Allowed bool            `json:"allowed"`
	Grants  []Grant         `json:"grants"`
	// AllowedAs is present if the user name is ambiguous, so that the answer is not a sure no. It lists the AWS identities
	// that can sign in with this name and are allowed the request.
	AllowedAs []rbac.Subject `json:"allowedAs,omitempty"`
	// Limits are the limits that admission control adds to an allowed request.
	Limits []AdmissionLimit `json:"limits"`
	// SimilarGrants are the grants that almost allow a denied request.
	SimilarGrants []SimilarGrant `json:"nearMisses"`
	// Notes say how the result for a real request can differ from this answer.
	Notes []string `json:"notes"`
	// Server is present if the API server was also asked. Allowed is then the answer of the API server.
	Server *ServerAnswer `json:"server,omitempty"`
}

// AdmissionLimit is a restriction that admission control adds to an allowed request.
type AdmissionLimit struct {
	// Admission names the check.
	Admission string `json:"admission"`
	Message   string `json:"message"`
}

// SimilarGrant is a grant that almost allows a request.
type SimilarGrant struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
	Grant   Grant  `json:"grant"`
}

// WhoCan is the result of "who-can".
type WhoCan struct {
	Header
	Model AssumedServer `json:"model"`
	// Request is the request as Leastwise understood it. If AnyScope is true, the request has no fixed scope.
	Request  rbac.Permission  `json:"request"`
	AnyScope bool             `json:"anyScope"`
	Subjects []AllowedSubject `json:"subjects"`
	// Limited are the subjects that can make the request only for objects with certain names.
	Limited []AllowedSubject `json:"limited"`
	// Indirect is true if Subjects also lists the subjects that can make the request indirectly.
	Indirect bool `json:"indirect"`
	// Verbs is present if the question has several. The verb of Request is then all of them, with commas.
	Verbs []string `json:"verbs,omitempty"`
	// Log is present if an audit log was read.
	Log *LogWindow `json:"log,omitempty"`
}

// AllowedSubject is a subject that can make a request.
type AllowedSubject struct {
	Subject rbac.Subject `json:"subject"`
	// Via is a group through which the subject can make the request. Each grant also names its own group.
	Via    rbac.Subject `json:"via,omitzero"`
	Grants []Grant      `json:"grants"`
	// Steps replaces Grants for a subject that can make the request only indirectly. Assumed is true if a step
	// depends on an assumption. BuiltIn is true for a built-in subject that uses only its default permissions.
	Steps   []Step `json:"steps,omitempty"`
	Assumed bool   `json:"assumed,omitempty"`
	BuiltIn bool   `json:"builtIn,omitempty"`
	// Verbs is present if the question has several. It lists those that Grants allow, or the one that Steps lead to.
	Verbs []string `json:"verbs,omitempty"`
	LoggedUse
	// Spread is present if there are several clusters.
	Spread
	// NoGrant is true for a subject that made the request in the log, but that nothing in the input allows it.
	NoGrant bool `json:"noGrant,omitempty"`
	// NameOf is present for a user name in the log that has its grants as one of these AWS identities.
	NameOf []rbac.Subject `json:"nameOf,omitempty"`
}

// LoggedUse is what an audit log shows of one subject's allowed requests.
type LoggedUse struct {
	// Count is the number of such requests in the audit log, and LastUsed is the time of the last one.
	Count    int       `json:"count,omitzero"`
	LastUsed time.Time `json:"lastUsed,omitzero"`
	// AtMost is true if the question names an object, and those requests may have been for other objects. It is also true
	// for an AWS identity if another one can have the user name that the log shows.
	AtMost bool `json:"countIsUpperBound,omitempty"`
	// MaybeImpersonated is true if someone else may have made some of the requests in this user's name.
	MaybeImpersonated bool `json:"maybeImpersonated,omitempty"`
}

// Show is the result of "show".
type Show struct {
	Header
	Model   AssumedServer `json:"model"`
	Subject rbac.Subject  `json:"subject"`
	Groups  []string      `json:"groups"`
	// Namespace is present if permissions that apply only in other namespaces are left out.
	Namespace string `json:"namespace,omitempty"`
	// Workloads are the workloads that run as the subject. For a node, they are the pods on the node.
	Workloads   []Workload              `json:"workloads"`
	Permissions Rows[GrantedPermission] `json:"permissions"`
	// MissingRoles are bindings of the subject to roles that were not found.
	MissingRoles []Grant `json:"missingRoles"`
	// Appliers are the controllers that run as the subject and act for other users.
	Appliers []Applier `json:"appliers,omitempty"`
	// Notes say what the API server reported about its authorizers, or that a user's groups are unknown.
	Notes []string `json:"notes,omitempty"`
}

// GrantedPermission is a permission that a subject has.
type GrantedPermission struct {
	rbac.PermissionFields
	Grants []Grant `json:"grants"`
	// NodeEffect is present for a node. It is node-authorizer, added-by-rbac, or cancelled-by-admission for a
	// permission that RBAC adds but admission control blocks.
	NodeEffect string `json:"standing,omitempty"`
	// Limits are the limits that NodeRestriction puts on this permission for a node.
	Limits []AdmissionLimit `json:"limits,omitempty"`
}

// The values of GrantedPermission.NodeEffect.
const (
	FromNodeAuthorizer   = "node-authorizer"
	AddedByRBAC          = "added-by-rbac"
	CancelledByAdmission = "cancelled-by-admission"
)
