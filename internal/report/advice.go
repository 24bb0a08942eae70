package report

import (
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// Advice is one or more changes that close paths to cluster-admin. It does not depend on any other advice.
type Advice struct {
	// Cluster is present if there are several.
	Cluster string `json:"cluster,omitempty"`
	// Text says in one sentence what to do.
	Text string `json:"text"`
	// Objects are what the changes edit, in order.
	Objects []AdvisedObject `json:"objects"`
	// Closes lists the subjects that have no known path to cluster-admin after exactly these changes.
	Closes []rbac.Subject `json:"closes"`
	// Together is true if some of these subjects are closed only by several of the changes.
	Together bool `json:"together"`
	// Disruption is low if every subject keeps the access that it is known to use. It is high if a subject loses access or
	// pods are refused, and breaks-addon if an add-on loses access that it came with.
	Disruption diag.Disruption `json:"disruption"`
	Changes    []AdvisedChange `json:"changes"`
}

// AdvisedChange is one thing to do.
type AdvisedChange struct {
	// Kind is remove-unused, delete-token, enforce-pod-security, lock-down, move-workload or remove-subject.
	Kind string `json:"kind"`
	Text string `json:"text"`
	// MightBreak is plain text, with `code` in backticks.
	MightBreak []string `json:"mightBreak"`
	// Commands are for bash or zsh.
	Commands []string `json:"commands"`
	// Position is where its first object is written. InstalledBy is the GitOps object that would undo the commands.
	diag.Position
	InstalledBy *Installer `json:"installedBy,omitempty"`
}

// AdvisedObject is an object to change.
type AdvisedObject struct {
	Object
	// Action is create, delete, label (with Labels), patch (with Patch), move (to the namespace To), or narrow, which fix does.
	Action string `json:"action"`
	diag.Position
	Labels map[string]string `json:"labels,omitempty"`
	// Patch is a JSON patch.
	Patch []PatchOperation `json:"patch,omitempty"`
	To    string           `json:"to,omitempty"`
}

// PatchOperation is one step of a JSON patch.
type PatchOperation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}
