package report

import "leastwise/internal/rbac"

// Verify is the result of "verify".
type Verify struct {
	Header
	Model AssumedServer `json:"model"`
	// Checked counts the requests that the server was asked about. Allowed counts those that the server
	// allows. Subjects counts the subjects of the requests.
	Checked    int        `json:"checked"`
	Allowed    int        `json:"allowed"`
	Subjects   int        `json:"subjects"`
	Mismatches []Mismatch `json:"mismatches"`
}

// Mismatch is a request for which the server and Leastwise give different answers.
type Mismatch struct {
	Subject rbac.Subject `json:"subject"`
	rbac.PermissionFields
	ServerAnswer
}

// ServerAnswer is the answer of the API server to a request, with the answer of Leastwise.
type ServerAnswer struct {
	ServerAllows bool `json:"serverAllows"`
	// ModelAllows is the answer of Leastwise. It is absent if roles and bindings could not be listed.
	ModelAllows *bool `json:"modelAllows,omitempty"`
	// Reason is in the server's own words.
	Reason string `json:"reason,omitempty"`
}

// Disagrees reports whether Leastwise and the server give different answers.
func (v ServerAnswer) Disagrees() bool {
	return v.ModelAllows != nil && *v.ModelAllows != v.ServerAllows
}
