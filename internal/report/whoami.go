package report

import (
	"time"

	"leastwise/internal/rbac"
)

// WhoAmI is the result of "whoami".
type WhoAmI struct {
	Header
	Server  string `json:"server"`
	Context string `json:"context,omitempty"`
	// Subject is "" if it is unknown.
	Subject rbac.Subject `json:"subject"`
	// Username is the subject as the API server spells it.
	Username string   `json:"username"`
	Groups   []string `json:"groups"`
	// Method says how Leastwise found the subject.
	Method string `json:"method"`
	// Credential is the credential that the server uses.
	Credential Credential `json:"credential"`
	// ImpersonatedBy is the flag or kubeconfig user that asks to act as the subject.
	ImpersonatedBy string              `json:"impersonatedBy,omitempty"`
	Ignored        []IgnoredCredential `json:"ignored"`
	Notes          []string            `json:"notes"`
}

// Credential says what a credential is and where it comes from. It never contains the secret value.
type Credential struct {
	// Kind is certificate, token, token-file, exec, auth-provider, password or none. For an ignored
	// credential, it can also be groups or impersonation.
	Kind string `json:"kind"`
	// Source is the flag, or the kubeconfig user and file.
	Source      string `json:"source,omitempty"`
	ByFlag      bool   `json:"byFlag"`
	Description string `json:"description"`
	// Subject is the owner of the credential, if that is known.
	Subject rbac.Subject `json:"subject,omitzero"`
	Expires time.Time    `json:"expires,omitzero"`
}

// IgnoredCredential is a credential that is not used.
type IgnoredCredential struct {
	Credential
	Reason string `json:"reason"`
	// Command is a command that uses this credential. $TOKEN in the command means the value of --token.
	Command string `json:"command,omitempty"`
}
