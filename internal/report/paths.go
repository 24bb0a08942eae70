package report

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
)

// Path is the shortest witness that one subject can act as a target.
type Path struct {
	From rbac.Subject `json:"from"`
	// To is a subject or "cluster-admin".
	To string `json:"to"`
	// Direct is set where From needs no move: it is the target already.
	Direct bool `json:"direct"`
	// Assumed is set where a step rests on an assumption, and no way does without one.
	Assumed bool   `json:"assumed"`
	Steps   []Step `json:"steps"`
}

// Step is one move along a path.
type Step struct {
	From rbac.Subject `json:"from"`
	// To is a subject, "cluster-admin", or rights gained, such as "ClusterRole edit in shop".
	To string `json:"to"`
	// Route identifies the kind of move, and Text says it in a sentence.
	Route string `json:"route"`
	Text  string `json:"text"`
	// Permission and Grant are the decisive ones. A step that makes no request has neither.
	Permission *rbac.Permission `json:"permission,omitempty"`
	Grant      *Grant           `json:"grant,omitempty"`
	// Also lists the further permissions that it takes.
	Also []Use `json:"also,omitempty"`
	// Assumption is what must be true, but cannot be seen, for the step to work.
	Assumption string `json:"assumption,omitempty"`
}

// Use is a permission that a step takes, and who holds it.
type Use struct {
	By         rbac.Subject    `json:"by"`
	Permission rbac.Permission `json:"permission"`
	Grant      Grant           `json:"grant"`
}

// Uses returns every permission that the step takes, the decisive one first.
func (s Step) Uses() []Use {
	if s.Permission == nil {
		return nil
	}
	return append([]Use{{s.From, *s.Permission, *s.Grant}}, s.Also...)
}

// NewPath converts a path.
func NewPath(path reach.Path) Path {
	direct := !slices.ContainsFunc(path.Steps, func(step reach.Step) bool { return step.Route != reach.RouteHeld })
	return Path{path.From, path.To.String(), direct, path.Assumed(), Map(path.Steps, NewStep)}
}

// NewStep converts a step.
func NewStep(step reach.Step) Step {
	converted := Step{From: step.From, To: step.To, Route: step.Route, Text: step.Text, Assumption: step.Assumption}
	uses := Map(step.Uses, func(use reach.Use) Use {
		grant := NewGrant(use.Grant)
		grant.Default = grant.Default && grant.Authorizer != reach.ByGain
		return Use{use.By, use.Permission, grant}
	})
	if len(uses) > 0 {
		converted.Permission, converted.Grant, converted.Also = &uses[0].Permission, &uses[0].Grant, uses[1:]
	}
	return converted
}

// Paths is the result of "paths".
type Paths struct {
	Header
	Model Model `json:"model"`
	// From is absent where every subject was asked about.
	From  rbac.Subject `json:"from,omitzero"`
	To    string       `json:"to"`
	Paths []Path       `json:"paths"`
	// BuiltIn holds the paths of Kubernetes' own identities that take only their default rights.
	BuiltIn []Path `json:"builtIn"`
	// ChokePoints are found for the paths of every subject to cluster-admin.
	ChokePoints []ChokePoint `json:"chokePoints"`
	// Reaches are the identities that From can become without being cluster-admin first.
	Reaches []Reached `json:"reaches"`
	// Node is set where From is a node.
	Node *NodeContents `json:"node,omitempty"`
}

// ChokePoint is a binding that some subjects' every way to cluster-admin goes through.
type ChokePoint struct {
	Grant  Grant          `json:"grant"`
	Closes []rbac.Subject `json:"closes"`
}

// NewChokePoint converts a choke point.
func NewChokePoint(point reach.ChokePoint) ChokePoint {
	return ChokePoint{NewGrant(access.Attachment{Binding: point.Binding}.Grant(nil)), NonNil(point.Closes)}
}

// Reached is an identity that a source can act as, in so many steps.
type Reached struct {
	Subject rbac.Subject `json:"subject"`
	Steps   int          `json:"steps"`
	Assumed bool         `json:"assumed"`
}

// NodeContents is what an intruder on a node finds there.
type NodeContents struct {
	Tokens []HostedToken `json:"tokens"`
	// Secrets are the node's rights to read Secrets.
	Secrets []Held `json:"secrets"`
	// PossibleSecrets, as namespace/name, are those of the workloads that may be scheduled on it.
	PossibleSecrets []string `json:"possibleSecrets"`
}

// HostedToken is an account whose token a node can get.
type HostedToken struct {
	Account  rbac.Subject `json:"account"`
	Workload Workload     `json:"workload"`
	// Assumed is set where the workload is not known to be on this node.
	Assumed bool `json:"assumed"`
	// Path leads from the account to the target, if there is one.
	Path *Path `json:"path,omitempty"`
}

// chokePointsListed is how many bindings are worth a reader's attention.
const chokePointsListed = 5

// NewPaths lists the paths of every subject to a target.
func NewPaths(a *access.Authorizer, graph *reach.Graph, to reach.Target) *Paths {
	paths := emptyPaths(a, graph, to)
	for _, standing := range graph.Standings(to) {
		path, _ := graph.Path(standing.Subject, to)
		if standing.BuiltIn {
			paths.BuiltIn = append(paths.BuiltIn, NewPath(path))
		} else {
			paths.Paths = append(paths.Paths, NewPath(path))
		}
	}
	if to == reach.ClusterAdmin {
		paths.ChokePoints = Map(graph.ChokePoints(chokePointsListed), NewChokePoint)
	}
	return paths
}

// NewPathsFrom gives one subject's path to a target, and what else it reaches.
func NewPathsFrom(a *access.Authorizer, graph *reach.Graph, from rbac.Subject, to reach.Target) *Paths {
	paths := emptyPaths(a, graph, to)
	paths.From = from
	if path, ok := graph.Path(from, to); ok {
		paths.Paths = append(paths.Paths, NewPath(path))
	}
	paths.Reaches = Map(graph.Reach(from), func(r reach.Reached) Reached { return Reached(r) })
	if from.Kind != rbac.KindNode {
		return paths
	}
	contents := graph.NodeContents(from.Name)
	paths.Node = &NodeContents{
		Tokens: Map(contents.Tokens, func(token reach.HostedToken) HostedToken {
			hosted := HostedToken{Account: token.Account, Workload: NewWorkload(a.Snapshot, token.Pod), Assumed: token.Assumed}
			if path, ok := graph.Path(token.Account, to); ok {
				hosted.Path = new(NewPath(path))
			}
			return hosted
		}),
		PossibleSecrets: Map(contents.PossibleSecrets, snapshot.Ref.String),
		Secrets: Map(contents.Secrets, func(held access.Holding) Held {
			return Held{PermissionFields: held.Permission.Fields(), Grants: NewGrants(held.Grants)}
		}),
	}
	return paths
}

func emptyPaths(a *access.Authorizer, graph *reach.Graph, to reach.Target) *Paths {
	return &Paths{
		Header: NewHeader(a.Snapshot, append(graph.Gaps(to), risk.UnknownRoles(a.Snapshot, nil)...)...), Model: NewModel(a), To: to.String(),
		Paths: []Path{}, BuiltIn: []Path{}, ChokePoints: []ChokePoint{}, Reaches: []Reached{},
	}
}

// AddIndirect adds those who can get to make the request, each with its steps.
func (who *WhoCan) AddIndirect(a *access.Authorizer, graph *reach.Graph, query access.Query) {
	who.Indirect, who.Gaps = true, NewHeader(a.Snapshot, risk.UnknownRoles(a.Snapshot, nil)...).Gaps
	for _, way := range graph.Indirect(query, a.WhoCan(query)) {
		holder := Holder{Subject: way.Subject, Grants: []Grant{}, Steps: Map(way.Steps, NewStep), Assumed: way.Assumed, BuiltIn: way.BuiltIn}
		who.Subjects = append(who.Subjects, holder)
	}
	slices.SortFunc(who.Subjects, func(x, y Holder) int { return x.Subject.Compare(y.Subject) })
}
