package report

import (
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// Why is the result of "why".
type Why struct {
	Header
	Model AssumedServer `json:"model"`
	// Requests are the different requests that the text shows as denied, and then the permissions that each
	// of Escalations lacked.
	Requests    []DeniedRequest `json:"requests"`
	Escalations []Escalation    `json:"escalations"`
	Refusals    []Refusal       `json:"refusals"`
	// Next are the requests that often follow these, and that would be denied too.
	Next []NextRequest `json:"next"`
	// Roles are the smallest grant. Each has a binding of the same name.
	Roles []NewRole `json:"roles"`
	// Findings and PathsOpened are what an audit finds with Roles, and does not find without them.
	Findings    []Finding `json:"findings"`
	PathsOpened []Path    `json:"pathsOpened"`
}

// DeniedRequest is a request that a server denied.
type DeniedRequest struct {
	Subject rbac.Subject `json:"subject"`
	rbac.PermissionFields
	// Allowed is true if the input allows the request now.
	Allowed bool `json:"allowed"`
	// Position is where the message is first. Count says how often it is in the text.
	diag.Position
	Count int `json:"count"`
	// Writes is present if the subject needs the permission only to write this role or binding.
	Writes string  `json:"writes,omitempty"`
	Grants []Grant `json:"grants"`
	// Reason says why the input denies the request.
	Reason string `json:"reason,omitempty"`
	// SimilarGrants are the grants that almost allow a denied request.
	SimilarGrants []SimilarGrant `json:"nearMisses"`
	// Limits are what admission control still restricts once the request is allowed.
	Limits []AdmissionLimit `json:"limits"`
	Notes  []string         `json:"notes"`
}

// Escalation is a role or binding that a server refused, because it grants permissions that its writer
// did not have.
type Escalation struct {
	Subject rbac.Subject `json:"subject"`
	// Writes is the role or binding: "Role shop/web".
	Writes string `json:"writes"`
	// Allowed is true if the input gives the subject all of these permissions now, or escalate or bind.
	Allowed bool `json:"allowed"`
	// Position is where the message is first. Count says how often it is in the text.
	diag.Position
	Count int `json:"count"`
	// Missing are the permissions that the subject still lacks.
	Missing []rbac.Permission `json:"missing"`
	Notes   []string          `json:"notes"`
}

// Refusal is a "Forbidden" message that names no missing permission. Most come from admission control.
type Refusal struct {
	// Kind is a stable ID, such as pod-security, quota, webhook or node-restriction. By says it in words.
	Kind string `json:"kind"`
	By   string `json:"by"`
	// Name is the name of the webhook, policy, level, quota or signer.
	Name string `json:"name,omitempty"`
	// GrantHelps is true if the check is for a permission, but the message does not say enough to grant it.
	GrantHelps bool   `json:"grantHelps"`
	Advice     string `json:"advice"`
	// Position is where the message is first. Count says how often it is in the text.
	diag.Position
	Count int `json:"count"`
}

// NextRequest is a request that a program is likely to make after a denied one.
type NextRequest struct {
	Subject rbac.Subject `json:"subject"`
	rbac.PermissionFields
	Reason string `json:"reason"`
	// Granted is true if the new roles include it.
	Granted bool `json:"granted"`
}

// NewRole is a role to create and to bind to one subject. No role or binding in the input has its name.
type NewRole struct {
	Subject rbac.Subject `json:"subject"`
	Name    string       `json:"name"`
	// Namespace is absent for a ClusterRole.
	Namespace string      `json:"namespace,omitempty"`
	Rules     []rbac.Rule `json:"rules"`
}
