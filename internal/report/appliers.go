package report

import (
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// Applier is a controller that acts for whoever can write its objects.
type Applier struct {
	Name    string `json:"name"`
	Product string `json:"product,omitempty"`
	// Acts is applies, runs-pods or syncs-projects, and Kinds are the objects that it does so for.
	Acts     string   `json:"acts"`
	Kinds    []string `json:"kinds"`
	Workload Workload `json:"workload"`
	// Namespace is the only one that it watches, and absent for all.
	Namespace      string `json:"namespace,omitempty"`
	DefaultAccount string `json:"defaultAccount,omitempty"`
	// Open is set where a tenant's object that names no account is applied as the controller.
	Open bool `json:"open"`
	// Lockdown lists the flags that the tenant lockdown takes and it lacks.
	Lockdown []Setting `json:"lockdown"`
	Objects  []Applied `json:"objects"`
}

// Setting is a flag to set, and what it does.
type Setting struct {
	Flag   string `json:"flag"`
	Effect string `json:"effect"`
}

// Applied is an object with the identity that it is applied as.
type Applied struct {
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
