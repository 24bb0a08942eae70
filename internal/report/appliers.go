package report

import (
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// Applier is a controller that acts for every subject that can write its objects.
type Applier struct {
	Name    string `json:"name"`
	Product string `json:"product,omitempty"`
	// Acts is applies, runs-pods or syncs-projects. Kinds are the kinds of object that the controller acts on.
	Acts     string   `json:"acts"`
	Kinds    []string `json:"kinds"`
	Workload Workload `json:"workload"`
	// Namespace is the only namespace that the controller watches. It is absent if the controller watches all
	// namespaces.
	Namespace      string `json:"namespace,omitempty"`
	DefaultAccount string `json:"defaultAccount,omitempty"`
	// Open is true if the controller uses its own service account for a tenant's object that names no service
	// account.
	Open bool `json:"open"`
	// Lockdown lists the flags that a tenant lockdown requires and that the controller does not have.
	Lockdown []FlagSetting   `json:"lockdown"`
	Objects  []AppliedObject `json:"objects"`
}

// FlagSetting is a flag to set, and what it does.
type FlagSetting struct {
	Flag   string `json:"flag"`
	Effect string `json:"effect"`
}

// AppliedObject is an object that a controller applies, with the subject that the controller uses for it.
type AppliedObject struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	diag.Position
	// As is absent for an object that is applied to another cluster.
	As           rbac.Subject `json:"as,omitzero"`
	Why          string       `json:"why"`
	ClusterAdmin bool         `json:"clusterAdmin"`
	Suspended    bool         `json:"suspended,omitempty"`
}
