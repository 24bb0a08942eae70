// Package resolve turns a program's requests into its two answers, for one way of running it.
//
// The needs are the likely answer, and err towards few false alarms. The needs together with the
// gaps are the possible answer, which leaves out nothing that the requests allow for.
package resolve

import (
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/launch"
	"leastwise/internal/needs/symbol"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Run says how a program is run. The zero Run knows nothing.
type Run struct {
	Launch launch.Launch
	// Deployed is set if Launch is that of a workload, though it may not show everything.
	Deployed bool
	// Workload is where that workload is defined.
	Workload diag.Position
	// Snapshot holds the roles that the program may bind. It may be nil.
	Snapshot *snapshot.Snapshot
}

// resolver is the work on one program and one run.
type resolver struct {
	Run
	program needs.Program
	// known gives only what is certain, and guessed takes defaults for the rest.
	known, guessed symbol.Settings
	// namespaceInputs and valueInputs are the flags and variables that some request takes its
	// namespace from, or its namespace or name.
	namespaceInputs, valueInputs map[string]bool
	// optional are those that are left empty to ask for all namespaces.
	optional map[string]bool
}

// item is one permission that a request may take.
type item struct {
	rbac.Permission
	request *needs.Request
	circumstance
}

// Alone returns the profile with the needs and gaps of its requests, where no workload is known.
func Alone(p needs.Profile) needs.Profile {
	parts := []needs.Profile{p}
	for _, program := range p.Programs {
		parts = append(parts, Program(program, p.RequestsOf(program), Run{}))
	}
	return needs.Merge(parts...)
}

// Program returns the needs and gaps of one program's requests, and the program as it is run.
func Program(program needs.Program, requests []needs.Request, run Run) needs.Profile {
	r := &resolver{Run: run, program: program, known: symbol.Settings{Launch: run.Launch}, guessed: symbol.Settings{Launch: run.Launch, UseDefaults: true}}
	r.surveyInputs(requests)
	r.known.KnowsCommands = run.Launch.HasCommand() || r.choosesCommand(requests)
	var items []item
	for i := range requests {
		items = append(items, r.itemsOf(&requests[i])...)
	}
	items = r.withBoundRoles(withWatchedScopes(items))
	found := r.needsOf(lists.Filter(items, item.isExpected))
	program.Applier = program.Applier && (program.IsOld() || slices.ContainsFunc(items, item.createsAnyKind))
	return needs.Profile{Programs: []needs.Program{program}, Needs: found, Gaps: slices.Concat(r.gapsOf(items, needs.Permissions(found)), r.launchGaps())}
}

func (r *resolver) itemsOf(request *needs.Request) []item {
	var items []item
	for _, term := range request.When.Terms() {
		reached, possible := r.given(circumstance{doubt: request.Doubt}, term, forReach)
		if !possible || len(request.RunsAs) > 0 && !r.mayBeOwnAccount(request.RunsAs, reached) {
			continue
		}
		for _, scope := range r.scopes(request, reached) {
			for _, name := range r.names(request, scope.circumstance) {
				p := request.Permission().In(scope.scope)
				p.Name = name.name
				items = append(items, item{p, request, name.circumstance})
			}
		}
	}
	return items
}

func (r *resolver) needsOf(items []item) []needs.Need {
	found := needs.MergeNeeds(lists.Map(items, func(i item) needs.Need {
		n := needs.Need{Permission: i.Permission, Subject: r.program.Subject, Program: r.program.Path, When: i.conditions(),
			Instead: i.request.Instead, FromRequests: true, GuessedPlural: i.request.GuessedPlural, Evidence: slices.Clone(i.request.Evidence)}
		n.UnknownNamespace = i.unknownNamespace && i.Scope == rbac.ClusterWide
		n.UnknownName = i.Name == "" && slices.ContainsFunc(i.request.Names, func(c needs.Choice) bool { return c.Value.Op != symbol.Text })
		for e := 0; e < len(n.Evidence) && i.Scope != rbac.ClusterWide; e++ {
			n.Evidence[e].Unlock = "" // It says how to get by with less than a cluster-wide grant.
		}
		return n
	}))
	usual := map[rbac.Permission]bool{}
	for i, n := range found {
		usual[n.Permission] = usual[n.Permission] || !n.Conditional()
		found[i].Evidence = needs.FewCallSites(n.Evidence)
	}
	return slices.DeleteFunc(found, func(n needs.Need) bool { return n.Conditional() && usual[n.Permission] })
}

// createsAnyKind leaves out a request of a feature that is off.
func (i item) createsAnyKind() bool {
	return i.Verb == "create" && i.Group == rbac.Wildcard && i.Resource == rbac.Wildcard && i.doubt != nil && i.doubt.Kind == diag.GapUnknownKind &&
		!slices.ContainsFunc(i.open, func(c needs.Condition) bool { return c.Kind != needs.OnOther && !c.Default })
}

func (i item) conditions() []needs.Condition {
	if i.request.Outside != nil {
		return append(slices.Clip(i.open), *i.request.Outside)
	}
	return i.open
}
