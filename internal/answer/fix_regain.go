package answer

import (
	"fmt"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/fix"
	"leastwise/internal/fix/narrow"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/report"
)

// A way to gain a role or to mount a Secret takes a search of the whole graph for each permission. So it is looked
// for in only so many of a subject's scopes, and with only so many searches in all.
const (
	mostRegainAreas    = 3
	mostRegainSearches = 48
)

// regainer finds how a subject can get back what a fix removes.
type regainer struct {
	*fix.Result
	// graph is that of the fixed input.
	graph    *reach.Graph
	held     lists.Memo[rbac.Subject, rbac.Set]
	indirect map[rbac.Request][]reach.IndirectPath
	// unsearched are the subjects for which no search was left.
	unsearched []string
}

// addWaysBack reports one way for each subject that has any.
func addWaysBack(f *report.Fix, result *fix.Result, graph *reach.Graph, goals []narrow.Goal) {
	r := &regainer{Result: result, graph: graph, indirect: map[rbac.Request][]reach.IndirectPath{}}
	for _, goal := range goals {
		user := goal.Subject.User(goal.Groups...)
		has := result.After.Permissions(user)
		lost := result.After.WithoutInert(result.Before.Permissions(user).Difference(has))
		if lost.IsEmpty() {
			continue
		}
		if way, found := r.find(goal.Subject, lost, has); found {
			way.Subject = goal.Subject
			f.WaysBack = append(f.WaysBack, way)
		}
	}
	if len(r.unsearched) > 0 {
		f.Warnings = append(f.Warnings, diag.Warnf(diag.Position{},
			"did not look whether %s can get removed permissions back by gaining a role or mounting a Secret; fix fewer subjects at a time to see that", words.Few(r.unsearched, 3)))
	}
}

func (r *regainer) find(subject rbac.Subject, lost, has rbac.Set) (report.WayBack, bool) {
	if path, found := r.graph.Path(subject, reach.ClusterAdmin); found && len(path.Steps) > 0 {
		return report.WayBack{Permissions: lost, To: reach.ClusterAdmin.String(), How: path.Steps[0].Text, Assumed: path.Assumed()}, true
	}
	for _, reached := range r.graph.Reach(subject) {
		held := r.held.Get(reached.Subject, func() rbac.Set { return r.After.Permissions(reached.Subject.User()) })
		if back := lost.Intersect(held).Difference(has); !back.IsEmpty() {
			how := fmt.Sprintf("%s can act as %s, which has these permissions.", subject, reached.Subject)
			return report.WayBack{Permissions: back, To: reached.Subject.String(), How: how, Assumed: reached.Assumed}, true
		}
	}
	if !subject.IsPeople() {
		return report.WayBack{}, false
	}
	for _, p := range samplesOf(lost) {
		paths, isKnown := r.indirect[p.Request()]
		if !isKnown && len(r.indirect) == mostRegainSearches {
			r.unsearched = append(r.unsearched, subject.String())
			break
		}
		if !isKnown {
			query := access.Query{Request: p.Request()}
			paths = r.graph.Indirect(query, r.After.WhoCan(query))
			r.indirect[p.Request()] = paths
		}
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
