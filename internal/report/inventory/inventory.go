// Package inventory is the data about all subjects that the HTML report has besides the audit.
package inventory

import (
	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// Inventory is what every subject is granted. Its tables refer to each other by index, so that a
// Role that a thousand namespaces repeat is written once.
type Inventory struct {
	Subjects []Subject `json:"subjects"`
	Bindings []Binding `json:"bindings"`
	Roles    []Role    `json:"roles"`
	// RuleLists hold indexes of Rules, and each of those is what one rule allows.
	RuleLists [][]int    `json:"ruleLists"`
	Rules     [][]Target `json:"rules"`
	// Verbs and Resources are those that Kubernetes knows. The page reads a filter's words by them.
	Verbs     []string   `json:"verbs"`
	Resources []Resource `json:"resources"`
	Logs      []Log      `json:"logs"`
}

// Resource is a resource of the API.
type Resource struct {
	Group string `json:"group"`
	Name  string `json:"name"`
	// Aliases are its other names, in lower case.
	Aliases      []string `json:"aliases,omitempty"`
	Subresources []string `json:"subresources,omitempty"`
	Unserved     bool     `json:"unserved,omitempty"`
	// If it is ClusterScoped, a grant in a namespace gives only VerbsInNamespace.
	ClusterScoped    bool     `json:"clusterScoped,omitempty"`
	VerbsInNamespace []string `json:"verbsInNamespace,omitempty"`
}

// Log is what the audit logs of one kind covered.
type Log struct {
	Kind     needs.LogKind `json:"kind"`
	Requests int           `json:"requests"`
	Window   string        `json:"window"`
}

// Subject is one subject with its bindings.
type Subject struct {
	Name rbac.Subject `json:"name"`
	// Bindings name the subject itself. Defaults are those that do so in every cluster.
	Bindings []int `json:"bindings,omitempty"`
	Defaults []int `json:"defaults,omitempty"`
	// Groups are those of its groups that some binding names.
	Groups []rbac.Subject `json:"groups,omitempty"`
	// BuiltIn marks a subject that every cluster has, and that the input binds to nothing.
	BuiltIn   bool              `json:"builtIn,omitempty"`
	Workloads []report.Workload `json:"workloads,omitempty"`
	Usage     *Usage            `json:"usage,omitempty"`
}

// Binding is a binding, whose Role is an index of Roles.
type Binding struct {
	Title string `json:"title"`
	// Namespace is the scope of all that it grants, or "" for the cluster.
	Namespace string `json:"namespace,omitempty"`
	Role      int    `json:"role"`
	diag.Position
}

// Role is a role as it applies in the scope of some bindings.
type Role struct {
	Title   string `json:"title"`
	Missing bool   `json:"missing,omitempty"`
	// RuleList is an index of RuleLists. Origins has an entry for each of those rules, or none.
	RuleList int      `json:"ruleList"`
	Origins  []Origin `json:"origins,omitempty"`
}

// Origin is where a rule is written.
type Origin struct {
	diag.Position
	AggregatedFrom string `json:"aggregatedFrom,omitempty"`
}

// Target is a row of the matrix, apart from its scope.
type Target struct {
	Group    string   `json:"group,omitempty"`
	Resource string   `json:"resource,omitempty"`
	Name     *string  `json:"name,omitempty"`
	URL      string   `json:"url,omitempty"`
	Verbs    []string `json:"verbs"`
}

// The states of a cell beyond those of needs.Status.
const (
	StateMissing     = "missing"
	StateConditional = "conditional" // missing, but needed only under a condition
	StateUnlogged    = "unlogged"    // unused, if a log is trusted to show all that the subject does
)

// Usage compares one subject's grants with its needs.
type Usage struct {
	Verdicts []Verdict `json:"verdicts"`
	// Programs, Applies and Logged say what the evidence is.
	Programs []string `json:"programs,omitempty"`
	Applies  bool     `json:"applies,omitempty"`
	Logged   bool     `json:"logged,omitempty"`
	// TrustsLog is true if a log decides what is unused.
	TrustsLog bool `json:"trustsLog,omitempty"`
	// AllNeeded is true if no part of any grant is unused or unknown.
	AllNeeded bool `json:"allNeeded,omitempty"`
}

// Verdict is the judgement of one cell of the matrix.
type Verdict struct {
	rbac.PermissionFields
	State  string `json:"state"`
	Reason string `json:"reason"`
	diag.Position
	// Unlock is the change to the code that would make a missing permission unnecessary.
	Unlock string `json:"unlock,omitempty"`
	// Narrower is the part to keep of a grant that is too wide.
	Narrower []string `json:"narrower,omitempty"`
	Needs    []Needed `json:"needs,omitempty"`
}

// Needed is one need behind a Verdict.
type Needed struct {
	Permission string           `json:"permission"`
	When       string           `json:"when,omitempty"`
	Evidence   []needs.Evidence `json:"evidence"`
}
