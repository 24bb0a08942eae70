package answer

import (
	"fmt"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/reach/route"
	"leastwise/internal/report"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
)

// PathsQuestion asks how subjects can become a target.
type PathsQuestion struct {
	// From is "" for everyone, and Groups are its extra groups. To is a subject or cluster-admin.
	From, To string
	Groups   []string
}

// Paths lists the shortest paths to a target.
func Paths(in *Input, q PathsQuestion) (*report.Paths, error) {
	var asked question
	from, to, groups, err := q.ends(in, &asked)
	if err != nil {
		return nil, err
	}
	principals := in.Snapshot.PrincipalsBehind(from.Username())
	for _, principal := range principals {
		groups[principal] = groups[from]
	}
	graph := in.graph(in.Authorizer, groups)
	var paths *report.Paths
	if from.IsZero() {
		paths = newPaths(in.Authorizer, graph, to)
	} else {
		paths = newPathsFrom(in.Authorizer, graph, from, to)
	}
	// The graph has the groups and the cloud's grants of a user name at the AWS identity.
	for _, principal := range principals {
		if other := newPathsFrom(in.Authorizer, graph, principal, to); len(paths.Paths) == 0 && (len(other.Paths) > 0 || len(other.Reaches) > len(paths.Reaches)) {
			paths = other
			paths.Notes = []string{fmt.Sprintf("This is about the AWS identity %s, because it can sign in as %s", principal, from)}
		}
	}
	paths.Warnings = append(paths.Warnings, asked.warnings...)
	in.citeMembers(&paths.Header, append(lists.Map(paths.Paths, func(path report.Path) rbac.Subject { return path.From }), from)...)
	if len(paths.Paths) == 0 {
		paths.Notes = append(paths.Notes, in.unknownGroups(from, q.From, q.Groups)...)
	}
	paths.Outcome.Incomplete = diag.AnyUnreadable(paths.Gaps) && (from.IsZero() || len(paths.Paths) == 0)
	return paths, nil
}

// ends reads From and To. groups has both, with their extra groups, so that the graph will have them.
func (q PathsQuestion) ends(in *Input, asked *question) (from rbac.Subject, to reach.Target, groups map[rbac.Subject][]string, err error) {
	groups = map[rbac.Subject][]string{}
	if q.To != reach.ClusterAdmin.String() {
		if to.Subject, err = asked.subject(in.Authorizer, q.To); err != nil {
			return from, to, nil, diag.Usagef("--to must be cluster-admin or a subject: %w", err)
		}
		groups[to.Subject] = nil
	}
	if q.From == "" {
		return from, to, groups, nil
	}
	from, user, err := asked.user(in, q.From, q.Groups)
	groups[from] = slices.DeleteFunc(slices.Clone(user.Groups), in.Snapshot.User(from).InGroup)
	return from, to, groups, err
}

// chokePointsListed is how many bindings are worth a reader's attention.
const chokePointsListed = 5

// newPaths lists the paths of every subject to a target.
func newPaths(a *access.Authorizer, graph *reach.Graph, to reach.Target) *report.Paths {
	paths := emptyPaths(a, to, graph.Gaps(to))
	for _, standing := range graph.Standings(to) {
		path, _ := graph.Path(standing.Subject, to)
		if standing.BuiltIn {
			paths.BuiltIn = append(paths.BuiltIn, newPath(path))
		} else {
			paths.Paths = append(paths.Paths, newPath(path))
		}
	}
	if to == reach.ClusterAdmin {
		paths.ChokePoints = lists.Map(graph.ChokePoints(chokePointsListed), newChokePoint)
	}
	return paths
}

// newPathsFrom gives one subject's path to a target, and what else it reaches.
func newPathsFrom(a *access.Authorizer, graph *reach.Graph, from rbac.Subject, to reach.Target) *report.Paths {
	paths := emptyPaths(a, to, graph.GapsFrom(from, to))
	paths.From = from
	if path, ok := graph.Path(from, to); ok {
		paths.Paths = append(paths.Paths, newPath(path))
	}
	paths.Reaches = lists.Map(graph.Reach(from), func(r reach.Reached) report.ReachedSubject { return report.ReachedSubject(r) })
	if from.Kind != rbac.KindNode {
		return paths
	}
	contents := graph.NodeContents(from.Name)
	paths.Node = &report.NodeContents{
		Tokens: lists.Map(contents.Tokens, func(token reach.HostedToken) report.HostedToken {
			hosted := report.HostedToken{Account: token.Account, Workload: newWorkload(a.Snapshot, token.Pod), Assumed: token.Assumed}
			if path, ok := graph.Path(token.Account, to); ok {
				hosted.Path = new(newPath(path))
			}
			return hosted
		}),
		PossibleSecrets: lists.Map(contents.PossibleSecrets, snapshot.Ref.String),
		Secrets: lists.Map(contents.Secrets, func(held access.Holding) report.GrantedPermission {
			return report.GrantedPermission{PermissionFields: held.Permission.Fields(), Grants: newGrants(held.Grants)}
		}),
	}
	return paths
}

func emptyPaths(a *access.Authorizer, to reach.Target, gaps []diag.Gap) *report.Paths {
	return &report.Paths{
		Header: newHeader(a.Snapshot, append(gaps, risk.UnknownRoles(a.Snapshot, nil)...)...), Model: newModel(a), To: to.String(),
		Paths: []report.Path{}, BuiltIn: []report.Path{}, ChokePoints: []report.ChokePoint{}, Reaches: []report.ReachedSubject{},
	}
}

// newPath converts a path.
func newPath(path reach.Path) report.Path {
	direct := !slices.ContainsFunc(path.Steps, func(step reach.Step) bool { return step.Route != route.Held })
	return report.Path{From: path.From, To: path.To.String(), Direct: direct, Assumed: path.Assumed(), Steps: lists.Map(path.Steps, newStep)}
}

// newStep converts a step.
func newStep(step reach.Step) report.Step {
	converted := report.Step{From: step.From, To: step.To, Route: step.Route, Text: step.Text, Assumption: step.Assumption}
	uses := lists.Map(step.Uses, func(use reach.Use) report.UsedPermission {
		grant := newGrant(use.Grant)
		grant.Default = grant.Default && grant.Authorizer != route.ByGain
		return report.UsedPermission{By: use.By, Permission: use.Permission, Grant: grant}
	})
	if len(uses) > 0 {
		converted.Permission, converted.Grant, converted.Also = &uses[0].Permission, &uses[0].Grant, uses[1:]
	}
	return converted
}

// newChokePoint converts a choke point.
func newChokePoint(point reach.ChokePoint) report.ChokePoint {
	return report.ChokePoint{Grant: newGrant(access.Attachment{Binding: point.Binding}.Grant(nil)), Closes: lists.NonNil(point.Closes)}
}
