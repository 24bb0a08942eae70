package answer

import (
	"fmt"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/fix"
	"leastwise/internal/fix/narrow"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/report"
)

// mostRegainAreas is in how many of a subject's scopes a way to gain a role or to mount a Secret is looked for.
// Each look is a search of the whole graph.
const mostRegainAreas = 3

// regainer finds how a subject can get back what a fix removes.
type regainer struct {
	*fix.Result
	// graph is that of the fixed input.
	graph    *reach.Graph
	held     lists.Memo[rbac.Subject, rbac.Set]
	indirect lists.Memo[rbac.Request, []reach.IndirectPath]
}

// waysBack returns one way for each subject that has any.
func waysBack(result *fix.Result, graph *reach.Graph, goals []narrow.Goal) []report.WayBack {
	r, ways := &regainer{Result: result, graph: graph}, []report.WayBack{}
	for _, goal := range goals {
		user := goal.Subject.User(goal.Groups...)
		lost := result.After.WithoutInert(result.Before.Permissions(user).Difference(result.After.Permissions(user)))
		if lost.IsEmpty() {
			continue
		}
		if way, found := r.find(goal.Subject, lost); found {
			way.Subject = goal.Subject
			ways = append(ways, way)
		}
	}
	return ways
}

func (r *regainer) find(subject rbac.Subject, lost rbac.Set) (report.WayBack, bool) {
	if path, found := r.graph.Path(subject, reach.ClusterAdmin); found && len(path.Steps) > 0 {
		return report.WayBack{Permissions: lost, To: reach.ClusterAdmin.String(), How: path.Steps[0].Text, Assumed: path.Assumed()}, true
	}
	for _, reached := range r.graph.Reach(subject) {
		held := r.held.Get(reached.Subject, func() rbac.Set { return r.After.Permissions(reached.Subject.User()) })
		if back := lost.Intersect(held).Difference(r.After.Permissions(subject.User())); !back.IsEmpty() {
			how := fmt.Sprintf("%s can act as %s, which has these permissions.", subject, reached.Subject)
			return report.WayBack{Permissions: back, To: reached.Subject.String(), How: how, Assumed: reached.Assumed}, true
		}
	}
	if !subject.IsPeople() {
		return report.WayBack{}, false
	}
	for _, p := range samplesOf(lost) {
		paths := r.indirect.Get(p.Request(), func() []reach.IndirectPath {
			query := access.Query{Request: p.Request()}
			return r.graph.Indirect(query, r.After.WhoCan(query))
		})
		if i := slices.IndexFunc(paths, func(path reach.IndirectPath) bool { return path.Subject == subject && len(path.Steps) > 0 }); i >= 0 {
			return report.WayBack{Permissions: rbac.NewSet(p), How: paths[i].Steps[0].Text, Assumed: paths[i].Assumed}, true
		}
	}
	return report.WayBack{}, false
}

// samplesOf returns, for a few scopes, the reading of Secrets if that was lost, and one other permission.
func samplesOf(lost rbac.Set) (samples []rbac.Permission) {
	areas := lost.Areas()
	for _, area := range areas[:min(len(areas), mostRegainAreas)] {
		if secrets := (rbac.Permission{Verb: "get", Resource: "secrets", Scope: area}); area != rbac.NonResource && lost.Contains(secrets) {
			samples = append(samples, secrets)
		}
		samples = append(samples, lost.At(area).Slice()[0])
	}
	return samples
}

// groupsOf returns the groups of the users among the goals, which a graph may not know.
func groupsOf(goals []narrow.Goal) map[rbac.Subject][]string {
	groups := map[rbac.Subject][]string{}
	for _, goal := range goals {
		if goal.Subject.Kind == rbac.KindUser && len(goal.Groups) > len(goal.Subject.User().Groups) {
			groups[goal.Subject] = goal.Groups
		}
	}
	return groups
}
