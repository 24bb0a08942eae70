// Package reach works out how one identity can become another. It describes paths and never
// takes one.
//
// The graph's vertices are identities, capabilities such as "run a pod in shop", and sets such as
// "any account in shop". A question is answered by one search backwards from its target, so the
// cost is near linear in the size of the cluster.
package reach

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
)

// Target is where a path leads: a subject or, as the zero Target, cluster-admin.
type Target struct{ Subject rbac.Subject }

// ClusterAdmin is every verb on every resource cluster-wide, by whatever role.
var ClusterAdmin = Target{}

const clusterAdminName = "cluster-admin"

// ParseTarget reads "cluster-admin" or a subject.
func ParseTarget(text string) (Target, error) {
	if text == clusterAdminName {
		return ClusterAdmin, nil
	}
	subject, err := rbac.ParseSubject(text)
	return Target{subject}, err
}

func (t Target) String() string {
	if t == ClusterAdmin {
		return clusterAdminName
	}
	return t.Subject.String()
}

// Use is one permission that a step uses.
type Use struct {
	// By is the identity that makes the request.
	By         rbac.Subject
	Permission rbac.Permission
	// Grant is what allows it. For a permission that an earlier step gained, its Authorizer is ByGain
	// and its Reason names the role.
	Grant access.Grant
}

// Step is one move along a path.
type Step struct {
	From rbac.Subject
	// To is what the step gains: a subject, "cluster-admin", or a role such as "ClusterRole edit in shop".
	To string
	// Route identifies the kind of move, such as "mint-token".
	Route string
	// Text is a plain sentence.
	Text string
	// Uses are the permissions that the step needs, the main one first.
	Uses []Use
	// Assumption is what must be true, but cannot be seen, for the step to work. Mostly it is "".
	Assumption string
}

// Path is the shortest list of steps by which From can act as To. A path without assumptions is preferred
// to a shorter one with them.
type Path struct {
	From  rbac.Subject
	To    Target
	Steps []Step
}

// Assumed reports whether any step depends on an assumption.
func (p Path) Assumed() bool {
	return slices.ContainsFunc(p.Steps, func(step Step) bool { return step.Assumption != "" })
}

// Standing is a subject's relation to a target that it can reach.
type Standing struct {
	Subject rbac.Subject
	// Direct is set where no step is needed: the subject is cluster-admin already.
	Direct bool
	// Assumed is set where every path depends on an assumption.
	Assumed bool
	// BuiltIn marks one of Kubernetes' own identities that gets there with its default permissions.
	BuiltIn bool
	// Via is set if the subject gets there only as a member, and this group is enough. Together is set if no one group is.
	Via      rbac.Subject
	Together bool
}

// Standings returns every subject that is or can become the target, sorted.
func (g *Graph) Standings(to Target) []Standing {
	found := g.solutionFor(to)
	var standings []Standing
	for _, source := range g.sources {
		if standing, ok := found.standing(source); ok && standing.Subject != to.Subject {
			standings = append(standings, standing)
		}
	}
	return standings
}

// Standing returns one subject's entry of Standings.
func (g *Graph) Standing(from rbac.Subject, to Target) (Standing, bool) {
	return g.solutionFor(to).standing(g.sourceOf(from))
}

// Path returns the path for one source and target.
func (g *Graph) Path(from rbac.Subject, to Target) (Path, bool) {
	found, source := g.solutionFor(to), g.sourceOf(from)
	if !found.solved(source) {
		return Path{}, false
	}
	return Path{from, to, found.describeSteps(source, nil, source)}, true
}
