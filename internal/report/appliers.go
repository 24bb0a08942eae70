package report

import (
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// Applier is a controller that acts for every subject that can write its objects.
type Applier struct {
	Name    string `json:"name"`
	Product string `json:"product,omitempty"`
	// Acts and Kinds are those of the first of the actions.
	Acts     string          `json:"acts"`
	Kinds    []string        `json:"kinds"`
	Actions  []ApplierAction `json:"actions"`
	Workload Workload        `json:"workload"`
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

// ApplierAction is one thing that a controller does for the subjects that can write some kinds of object.
type ApplierAction struct {
	// Acts is the kind of action, such as applies, runs-pods or reads-secrets.
	Acts  string   `json:"acts"`
	Kinds []string `json:"kinds"`
	// Namespaces are the only namespaces whose objects count, if the controller's settings list some.
	Namespaces []string `json:"namespaces,omitempty"`
	// Confined is true if the controller creates objects only in the namespace of the author's object.
	Confined bool `json:"confined,omitempty"`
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
