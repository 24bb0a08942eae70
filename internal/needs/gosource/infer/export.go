package infer

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/flow"
	"leastwise/internal/needs/symbol"
)

const (
	// pathContext is how many callers are shown above a call site.
	pathContext = 2
	maxPath     = 6
)

// export turns uses into requests, which no longer refer to the interpreter.
func (in *inference) export(program string) []needs.Request {
	// One example for each permission is enough, and keeps its requests alike.
	examples := map[string]*symbol.Expr{}
	return needs.MergeRequests(lists.Map(in.uses, func(u use) needs.Request {
		r := u.Request
		r.Program, r.When, r.Evidence = program, in.Conds.Export(u.when), []needs.Evidence{in.evidence(u)}
		for _, term := range r.When {
			for i, test := range term {
				key := u.Permission().String() + test.Value.Key()
				if gate, found := u.call.Gates[test.Value.Text]; test.Value.Op == symbol.Depends && found && examples[key] == nil {
					examples[key] = &symbol.Expr{Op: symbol.Depends, Text: test.Value.Text, Of: []*symbol.Expr{symbol.Constant(in.describe(gate))}}
				}
				term[i].Value = cmp.Or(examples[key], test.Value)
			}
		}
		r.Names, r.RunsAs = in.choices(u.names, u.when), in.choices(u.runsAs, u.when)
		if !r.ClusterScoped && r.URL == "" {
			r.Namespaces = in.choices(u.namespaces, u.when)
		}
		return r
	}))
}

func (in *inference) describe(gate flow.Gate) string {
	return strings.TrimSpace(gate.Subject + " at " + in.Workspace.Position(gate.Pos).String())
}

// choices describes the values that can arrive where a condition holds.
func (in *inference) choices(values flow.Set, where cond.Cond) []needs.Choice {
	values = in.Guard(values, in.Conds.Rows(where)).Filter(func(x flow.Member) bool { return in.Conds.And(x.Cond, where) != cond.Never })
	where = in.Conds.WithoutRows(where)
	alike := lists.GroupBy(values, func(x flow.Member) string { return x.Expr().Key() })
	slices.Sort(alike.Keys)
	choices := lists.Map(alike.Keys, func(key string) needs.Choice {
		when := cond.Never
		for _, x := range alike.Items[key] {
			when = in.Conds.Or(when, in.Conds.WithoutRows(x.Cond))
		}
		if in.Conds.And(when, where) == where {
			when = cond.Always
		}
		return needs.Choice{Value: alike.Items[key][0].Expr(), When: in.Conds.Export(when)}
	})
	if len(choices) == 1 && choices[0].When == nil && choices[0].Value.Op == symbol.Text && choices[0].Value.Text == "" {
		return nil
	}
	return choices
}

// evidence points at the last call on the path that is in the program's own code.
func (in *inference) evidence(u use) needs.Evidence {
	e := needs.Evidence{Kind: needs.FromSource, Reason: u.reason, Indirect: u.indirect}
	if !u.ClusterScoped {
		e.Unlock = u.unlock
	}
	path := u.call.Path
	if len(path) == 0 {
		return e
	}
	site := len(path) - 1
	for i, step := range path {
		if in.Workspace.IsOwn(step.Pos) {
			site = i
		}
	}
	e.Position = in.Workspace.Position(path[site].Pos)
	if site < len(path)-1 && e.Reason != "" {
		e.Reason, e.Indirect = e.Reason+" in "+path[len(path)-1].Function, true
	}
	shown := path[max(0, site-pathContext):]
	if len(shown) > maxPath {
		shown = slices.Concat(shown[:maxPath-2], shown[len(shown)-2:])
	}
	for _, step := range shown {
		e.Path = append(e.Path, needs.Frame{Function: step.Function, Position: in.Workspace.Position(step.Pos)})
	}
	return e
}
