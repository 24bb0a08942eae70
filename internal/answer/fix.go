package answer

import (
	"context"
	"slices"
	"strings"
	"sync"

	"leastwise/internal/diag"
	"leastwise/internal/fix"
	"leastwise/internal/fix/edit"
	"leastwise/internal/fix/narrow"
	"leastwise/internal/lists"
	"leastwise/internal/load"
	"leastwise/internal/needs/check"
	"leastwise/internal/needs/marker"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/report"
	"leastwise/internal/snapshot"
)

// Fixed is a fix that has passed its proof, and its report.
type Fixed struct {
	*fix.Result
	Report *report.Fix
}

// FixQuestion says what to narrow.
type FixQuestion struct {
	Evidence Evidence
	// Only names the resources to change, as the user wrote them.
	Only []string
	// Keep and Drop name resources too, and decide for the permissions on them that no log can show.
	Keep, Drop []string
	// Remove names the subjects to take out of every binding.
	Remove []string
	// Consequences asks for the paths and the markers too. Manifests do not need this slow part.
	Consequences bool
}

// Fix narrows RBAC to the evidence.
func Fix(ctx context.Context, in *Input, q FixQuestion) (*Fixed, error) {
	var asked question
	selection := asked.selection(in.Snapshot.Catalog, q.Only)
	if err := q.decideUnloggable(in.Snapshot.Catalog); err != nil {
		return nil, err
	}
	removed, err := asked.removals(in, q.Remove)
	if err != nil {
		return nil, err
	}
	// A group's binding also serves members that no evidence shows, so it changes only on request.
	q.Evidence.groupsByChoice = true
	usages, err := q.Evidence.checkBeside(ctx, in, removed)
	if err != nil {
		return nil, err
	}
	removals := removalGoals(in, removed, usages.Logs)
	goals := append(lists.Map(usages.Usages, narrow.GoalOf), removals...)
	// This graph is the larger one, so it is built before the edits take their memory.
	var before reach.AdminPaths
	if q.Consequences {
		before = in.graph(in.Authorizer, groupsOf(goals)).AdminPaths()
	}
	result, err := fix.Run(ctx, fix.Input{Files: in.Files, Cluster: in.Cluster, Before: in.Authorizer, Options: in.Options}, goals, selection)
	if err != nil {
		return nil, err
	}
	document, err := newFix(in, result, usages, removals, selection)
	if err != nil {
		return nil, err
	}
	document.Warnings = slices.Concat(document.Warnings, asked.warnings, undropped(result, usages.Usages, q.Evidence))
	// What could not be read may hold another binding of a removed subject.
	document.Outcome.Incomplete = (result.Plan.IsEmpty() || len(removed) > 0) && diag.AnyUnreadable(document.Gaps)
	after := sync.OnceValue(func() *reach.Graph { return in.graph(result.After, groupsOf(goals)) })
	if q.Consequences || len(q.Drop) > 0 || slices.ContainsFunc(goals, func(goal narrow.Goal) bool { return goal.Subject.IsPeople() }) {
		addWaysBack(document, result, after(), goals)
	}
	if q.Consequences {
		addPaths(document, before, after().AdminPaths())
		err = addMarkers(document, result, usages)
	}
	return &Fixed{result, document}, err
}

// Write saves all of a fix or none of it, since only the whole was proved.
func (f *Fixed) Write(ctx context.Context) error {
	for _, file := range f.Report.Files {
		switch file.Origin {
		case report.OriginHelm:
			return diag.Usagef("--write never edits a chart's template from its rendering, and %s would have to change", file.File).
				WithRemedy("nothing was written; run without --write to see the rules to change, or use -o kustomize")
		case report.OriginKustomize:
			return diag.Usagef("--write cannot edit what a kustomization builds, and %s would have to change", file.File).
				WithRemedy("nothing was written; name the plain files with -f, or use -o kustomize")
		case report.OriginStdin, report.OriginCompressed:
			return diag.Usagef("--write edits only plain files, and %s would have to change", file.File).WithRemedy("nothing was written; use -o yaml")
		}
	}
	f.Report.Written = len(f.Report.Files) > 0
	return edit.Write(ctx, f.Edited)
}

// newFix reports a fix that was made from the usages.
func newFix(in *Input, result *fix.Result, usages *check.Result, removals []narrow.Goal, only narrow.Selection) (*report.Fix, error) {
	f := &report.Fix{
		Header: newHeader(result.Before.Snapshot, usages.Gaps...), Only: lists.Map(only, rbac.Permission.Target),
		Lost: changeRows(result.Lost), Changes: objectChanges(result.Plan), Delete: lists.Map(result.Plan.Deleted(), newObject),
		Files: []report.ChangedFile{}, Markers: []report.StaleMarker{},
		Removed: removedSubjects(in, result, removals, usages.Logs), NotSeen: lists.NonNil(usages.NotSeen), WaysBack: []report.WayBack{},
	}
	f.Assumptions = assumptionsOf(usages, only.Touches)
	f.Warnings = append(f.Warnings, usages.Warnings...)
	f.Subjects = fixedSubjects(result, usages.Usages, only)
	f.Bystanders = countBystanders(result, usages, removals)
	for _, file := range result.Edited {
		if !file.Changed() {
			continue
		}
		changed, err := newChangedFile(file, result.Files == nil)
		if err != nil {
			return nil, err
		}
		f.Files = append(f.Files, changed)
	}
	slices.SortStableFunc(f.Files, func(a, b report.ChangedFile) int { return strings.Compare(a.File, b.File) })
	return f, nil
}

// countBystanders leaves out the subjects that are fixed, and the members of the groups among them.
func countBystanders(result *fix.Result, usages *check.Result, removals []narrow.Goal) int {
	fixed := slices.Concat(lists.Map(usages.Usages, func(u *check.Usage) rbac.Subject { return u.Subject }), lists.Map(removals, func(g narrow.Goal) rbac.Subject { return g.Subject }))
	affected := lists.SetOf(check.WithMembers(result.Before, usages.Logs, fixed...))
	return len(lists.Filter(result.Before.Subjects(), func(subject rbac.Subject) bool { return !affected[subject] }))
}

// addPaths says which ways to cluster-admin the fix closes, and which its subjects still have.
func addPaths(f *report.Fix, before, after reach.AdminPaths) {
	f.PathChanges = newPathChanges(before, after)
	for i := range f.Subjects {
		if path, found := after.From(f.Subjects[i].Subject); found {
			f.Subjects[i].Path = new(newPath(path))
		}
	}
}

func newChangedFile(file *edit.File, fromCluster bool) (changed report.ChangedFile, err error) {
	changed = report.ChangedFile{File: file.Name, Origin: map[load.Origin]string{
		load.FromFile: report.OriginFile, load.FromCompressedFile: report.OriginCompressed,
		load.FromStdin: report.OriginStdin, load.FromHelm: report.OriginHelm, load.FromKustomize: report.OriginKustomize,
	}[file.Origin]}
	if fromCluster {
		changed.Origin = report.OriginCluster
	}
	label := file.Name
	if changed.IsRendered() {
		label += " (rendered)"
	}
	changed.Diff, err = file.Diff(label)
	return changed, err
}

func newObject(meta *snapshot.Meta) report.Object {
	return report.Object{Kind: meta.Kind, Namespace: meta.Namespace, Name: meta.Name}
}

func objectChanges(plan *narrow.Plan) []report.ObjectChange {
	action := map[bool]string{false: report.ActionEdit, true: report.ActionDelete}
	changes := []report.ObjectChange{}
	for _, role := range plan.Roles {
		change := report.ObjectChange{Action: action[role.Delete], Object: newObject(&role.Role.Meta), Position: role.Role.Position}
		for i, rules := range role.Rules {
			if written := &role.Role.Written[i]; role.Changes(i) {
				change.Rules = append(change.Rules, report.RuleChange{Position: written.Position, Before: &written.Rule, After: lists.NonNil(rules)})
			}
		}
		changes = append(changes, change)
	}
	for _, binding := range plan.Bindings {
		changes = append(changes, report.ObjectChange{
			Action: action[binding.Delete], Object: newObject(&binding.Binding.Meta), Position: binding.Binding.Position, Subjects: binding.Remove,
		})
	}
	for _, added := range plan.Added {
		rules := lists.Map(added.Role.Rules, func(rule snapshot.Rule) rbac.Rule { return rule.Rule })
		changes = append(changes,
			report.ObjectChange{Action: report.ActionAdd, Object: newObject(&added.Role.Meta), Position: added.Origin.Position, Rules: []report.RuleChange{{After: rules}}},
			report.ObjectChange{Action: report.ActionAdd, Object: newObject(&added.Binding.Meta), Position: added.Origin.Position, Subjects: []rbac.Subject{added.Subject}})
	}
	return changes
}

// addMarkers reads the subjects' source for markers that a fix has made too wide.
func addMarkers(f *report.Fix, result *fix.Result, usages *check.Result) error {
	for _, usage := range usages.Usages {
		if len(usage.Programs) == 0 {
			continue
		}
		had, has := result.Before.Permissions(usage.Subject.User()), result.After.Permissions(usage.Subject.User())
		markers, err := marker.Read(usage.Programs...)
		if err != nil {
			return err
		}
		for _, m := range markers {
			seen := slices.ContainsFunc(f.Markers, func(stale report.StaleMarker) bool { return stale.Position == m.Position })
			if replacement, stale := m.Narrow(usage.Subject.Namespace, had, has); stale && !seen {
				f.Markers = append(f.Markers, report.StaleMarker{Position: m.Position, Replacement: replacement})
			}
		}
	}
	return nil
}
