// Package infer turns the library calls that a program can make into the permissions that it needs,
// and into gaps where that cannot be known.
package infer

import (
	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/flow"
	"leastwise/internal/rbac"
)

// Result is what one program needs.
type Result struct {
	Needs []needs.Need
	Gaps  []diag.Gap
	// Applier and Impersonates are as in needs.Program.
	Applier, Impersonates bool
}

// inference is the work on one program.
type inference struct {
	*flow.Machine
	kinds *kinds
	// managers stand in for a client whose origin is not known.
	managers flow.Set
	uses     []use
	optional map[*cond.Switch]bool
	result   Result
}

// use is a permission that one call takes.
type use struct {
	// Permission's Scope may be rbac.WatchedNamespaces.
	rbac.Permission
	when cond.Cond
	// outside is a condition that is no switch of the program's.
	outside *needs.Condition
	// doubt makes the use a gap.
	doubt *doubt
	// except is as in diag.Gap.
	except []rbac.Permission

	call           *flow.Call
	reason, unlock string
	// indirect marks a permission that the call takes only as a side effect.
	indirect bool
	// namespaced marks a resource that is not known to be cluster-scoped.
	namespaced bool
	// instead is a permission that makes this one unnecessary.
	instead *rbac.Permission
	// unlessWrites is a resource whose writing, anywhere in the program, accounts for this use.
	unlessWrites string
}

// doubt says why a use is a gap.
type doubt struct {
	kind    diag.GapKind
	message string
}

// Program returns the needs of the program that a machine has interpreted.
func Program(m *flow.Machine, path string, resolver Resolver) Result {
	in := &inference{Machine: m, kinds: newKinds(m, resolver)}
	calls := m.Calls()
	for _, call := range calls {
		if len(m.Attribute(call.Result, "main")) > 0 {
			in.managers = m.Union(in.managers, call.Result)
		}
	}
	for _, call := range calls {
		if call.Model == nil {
			in.unmodelled(call)
			continue
		}
		for i := range call.Model.Requests {
			in.modelled(call, &call.Model.Requests[i])
		}
	}
	in.dropBindingsOfOwnRoles()
	in.resolveWatched()
	in.findOptional()
	in.report(path)
	return in.result
}

// unmodelled reports a client that is handed to a library which is neither read nor modelled.
func (in *inference) unmodelled(call *flow.Call) {
	for _, client := range in.ClientsGiven(call) {
		in.addAs(flow.Set{client}, use{
			Permission: rbac.AllResources, when: call.Cond, call: call,
			doubt: &doubt{diag.GapUnmodelledCall, "hands a client to " + call.String() + ", which has no model"},
		})
	}
}
