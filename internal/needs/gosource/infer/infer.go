// Package infer turns the library calls that a program can make into requests: what each call may
// ask of the API server, with every value that can arrive. It knows Kubernetes' client libraries,
// and nothing of the workload or of the API server's own checks.
package infer

import (
	"context"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/assume"
	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/flow"
	"leastwise/internal/rbac"
)

// Result is what one program may ask for.
type Result struct {
	Requests []needs.Request
	// Applier and Impersonates are as in needs.Program.
	Applier, Impersonates bool
	// Gaps say which budgets were reached. The requests already allow for that.
	Gaps []diag.Gap
}

// inference is the work on one program.
type inference struct {
	*flow.Machine
	kinds *kinds
	uses  []use
	// writtenRoles are the roles whose rules are among the uses.
	writtenRoles map[needs.BoundRole]bool
	impersonates bool
	// fetched holds the results of fetchedFrom.
	fetched map[*flow.Value]flow.Set
}

// use is a request while its conditions and values are still the interpreter's.
type use struct {
	needs.Request
	when                      cond.Cond
	namespaces, names, runsAs flow.Set

	call           *flow.Call
	reason, unlock string
	// indirect marks a request that the call makes only as a side effect.
	indirect bool
	// onManifest marks one for an object that the program knows to be of any kind, and has not merely lost.
	onManifest bool
	// onlyIdentity marks one that counts only for the impersonation that it takes.
	onlyIdentity bool
}

// doubted returns u as a request that is possible but not expected. An earlier doubt stays.
func (u use) doubted(kind diag.GapKind, message string) use {
	if u.Doubt == nil {
		u.Doubt = &needs.Doubt{Kind: kind, Message: message}
	}
	return u
}

// about returns u for another permission, in the same namespaces.
func (u use) about(p rbac.Permission) use {
	u.Request = needs.Request{Verb: p.Verb, Group: p.Group, Resource: p.Resource, URL: p.URL, Outside: u.Outside, Doubt: u.Doubt}
	u.names = nil
	return u
}

// Program returns the requests of the program that a machine has interpreted.
func Program(ctx context.Context, m *flow.Machine, path string, resolver Resolver) (Result, error) {
	in := &inference{Machine: m, kinds: newKinds(m, resolver), writtenRoles: map[needs.BoundRole]bool{}, fetched: map[*flow.Value]flow.Set{}}
	for _, call := range m.Calls() {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		m.Look(call)
		if call.Hazard != nil {
			in.hazard(call)
			continue
		}
		for i := range call.Model.Requests {
			in.modelled(call, &call.Model.Requests[i])
		}
	}
	in.allowForImpersonatingTransports()
	in.uses = slices.DeleteFunc(in.uses, func(u use) bool { return u.Binds != nil && in.writtenRoles[*u.Binds] })
	result := Result{Requests: in.export(path), Applier: in.isApplier(), Impersonates: in.impersonates}
	for _, reached := range m.BudgetsReached() {
		result.Gaps = append(result.Gaps, diag.GapBudget.New(m.Workspace.Position(reached.Pos), "%s", reached.Budget).About(rbac.Subject{}, path))
	}
	return result, nil
}

// isApplier reports whether the program is expected to create objects of any kind, and to change them.
func (in *inference) isApplier() bool {
	onAnyKind := func(verbs ...string) bool {
		return slices.ContainsFunc(in.uses, func(u use) bool {
			return u.onManifest && slices.Contains(verbs, u.Verb) && u.Group == rbac.Wildcard && u.Resource == rbac.Wildcard &&
				u.Doubt.Kind == diag.GapUnknownKind && in.Conds.Export(u.when).IsExpected()
		})
	}
	return onAnyKind("create") && onAnyKind("update", "patch", "delete")
}

func (in *inference) add(u use) {
	if u.when != cond.Never && !u.onlyIdentity {
		in.uses = append(in.uses, u)
	}
}

// hazard records what may be asked for where the interpreter cannot see.
func (in *inference) hazard(call *flow.Call) {
	if call.Hazard.Kind == flow.Impersonation {
		in.impersonation(use{when: call.Cond, call: call}, in.Unknown(), in.Unknown())
		return
	}
	for p := range rbac.Everything().All() {
		u := use{when: call.Cond, call: call}.about(p)
		switch call.Hazard.Kind {
		case flow.ClientGiven:
			for _, client := range call.Hazard.Values {
				given := u.doubted(diag.GapUnmodelledCall, "gives a client to "+call.String()+", which has no model")
				given.when = in.Conds.And(u.when, client.Cond)
				in.addAs(flow.Set{client}, given)
			}
		case flow.TokenRead:
			u.when = in.Conds.And(u.when, in.Doubt(assume.TokenUse))
			in.add(u.doubted(diag.GapPossibleRequest, "uses the account's token without a Kubernetes client, so it may send any request"))
		case flow.PodAccount:
			if u.runsAs = call.Hazard.Values.Filled().Filter(isExact); len(u.runsAs) > 0 {
				in.add(u.doubted(diag.GapOtherProgram, "creates a pod that may run as the same account"))
			}
		}
	}
}

func isExact(x flow.Member) bool { return x.Kind == flow.Const || x.Kind == flow.Symbol }

func isConst(x flow.Member) bool { return x.Kind == flow.Const }

func isOpaque(x flow.Member) bool { return x.IsOpaque() }

func isZero(x flow.Member) bool { return x.Kind == flow.Zero }

// present leaves out what only says that a field or attribute is not set.
func present(s flow.Set) flow.Set {
	return s.Filter(func(x flow.Member) bool { return x.Kind != flow.Zero && !x.IsAmbient() })
}

// unexpected returns the condition that c holds, as something possible but not expected.
func unexpected(m *flow.Machine, c cond.Cond) cond.Cond { return m.Conds.And(c, m.Doubt("")) }
