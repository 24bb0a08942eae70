// Package advice finds the changes that close paths to cluster-admin and break least. Each piece of advice stands alone:
// what it closes was found by making exactly its changes, and searching again.
package advice

import (
	"context"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/needs/check"
	"leastwise/internal/origin"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/snapshot"
)

// Input is what the advice is about.
type Input struct {
	Authorizer *access.Authorizer
	Graph      *reach.Graph
	// NewGraph builds the graph of a changed Snapshot as Graph was built. It must know the subjects too.
	NewGraph func(*access.Authorizer, map[rbac.Subject][]string) *reach.Graph
	Origins  *origin.Index
	// Evidence may be nil.
	Evidence *check.Result
	// FilesOverCluster is set if files are laid over a cluster, so that fix changes only the files.
	FilesOverCluster bool
	// IsWanted reports whether advice is wanted for a subject. Nil wants it for all.
	IsWanted func(rbac.Subject) bool
	Commands
	// LargeAbove replaces largeGraph, unless it is zero.
	LargeAbove int
}

// Commands are the first words of the commands to print.
type Commands struct {
	Kubectl, Fix []string
	// Withheld are the flags that fix needs too, but whose values may be secret.
	Withheld []string
}

// Advice is some changes, and what they close.
type Advice struct {
	Changes []*Change
	// Closes lists, sorted, the subjects that are or can become cluster-admin, and that have no path after the changes.
	Closes []rbac.Subject
	// Together is set if the advice is there because no fewer of its changes close one of those subjects.
	Together bool

	cost cost
}

// Change is one thing to do.
type Change struct {
	// Kind is one of the constants below.
	Kind string
	// Text is a command in lower case, such as "delete Secret ci/token". MightBreak has whole sentences.
	Text       string
	MightBreak []string
	Edits      []Edit
	Commands   []string

	apply func(*snapshot.Objects)
	// replaces is an account that goes on under the name of replacement.
	replaces, replacement rbac.Subject
}

// The kinds of Change.
const (
	RemoveUnused       = "remove-unused"
	DeleteToken        = "delete-token"
	EnforcePodSecurity = "enforce-pod-security"
	LockDown           = "lock-down"
	MoveWorkload       = "move-workload"
	RemoveSubject      = "remove-subject"
)

// Edit is what a Change does to one object.
type Edit struct {
	Object *snapshot.Meta
	// Action is one of the constants below.
	Action string
	// Patch is a JSON patch, Labels are labels to set, and To is the namespace to move to.
	Patch  []Operation
	Labels map[string]string
	To     string
}

// The actions of an Edit.
const (
	Create = "create"
	Delete = "delete"
	Label  = "label"
	Move   = "move"
	Patch  = "patch"
	// Narrow is what fix does.
	Narrow = "narrow"
)

// Operation is one step of a JSON patch.
type Operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// Plan returns the advice, the best first. It fails only if the context ends.
func Plan(ctx context.Context, in Input) ([]*Advice, error) {
	p := newPlanner(ctx, in)
	p.planWithin(0, costGentle)
	p.planWithin(costGentle, costOwnAccess)
	p.planWithin(costOwnAccess, costAddOnAccess)
	return p.found, ctx.Err()
}

// Disruption says how much the advice might break.
func (a *Advice) Disruption() diag.Disruption {
	switch {
	case a.cost <= costGentle:
		return diag.LittleDisruption
	case a.cost <= costOwnAccess:
		return diag.TakesAccess
	default:
		return diag.BreaksAddOn
	}
}

// Text says in a sentence what to do.
func (a *Advice) Text() string {
	const named = 3
	byKind := lists.GroupBy(a.Changes, func(c *Change) string { return c.Kind })
	var parts []string
	for _, kind := range byKind.Keys {
		changes := byKind.Items[kind]
		switch {
		case kind == EnforcePodSecurity:
			parts = append(parts, podSecurityText(lists.Map(changes, func(c *Change) string { return c.Edits[0].Object.Name })...))
		case len(changes) > named:
			parts = append(parts, changes[0].Text, "make "+words.Count(len(changes)-1, "more change")+" of that kind")
		default:
			parts = append(parts, lists.Map(changes, func(c *Change) string { return c.Text })...)
		}
	}
	if last := len(parts) - 1; last > 0 {
		parts = append(slices.Clip(parts[:last]), "and "+parts[last])
	}
	return words.Sentence(strings.Join(parts, ", "))
}
