package flow

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
)

// Step is a call made by a function.
type Step struct {
	Function string
	Pos      token.Pos
}

// Calls returns the calls that may be requests: those whose model has any, and those to a modelled
// package that have no model. Each comes with one of the shortest paths to it, which needs no
// switch changed if any path can do without.
func (m *Machine) Calls() []*Call {
	type arrival struct {
		edge
		from *frame
	}
	var calls []*Call
	arrivals := map[*frame]arrival{}
	pathTo := func(f *frame, site ssa.Instruction) []Step {
		var path []Step
		for ; f != m.root; f, site = arrivals[f].from, arrivals[f].site {
			if !isWrapper(f.fn.Function) && site.Pos().IsValid() {
				path = append(path, Step{Function: functionName(f.fn.Function), Pos: site.Pos()})
			}
		}
		slices.Reverse(path)
		return path
	}
	usual, optional := []arrival{{edge: edge{to: m.root}}}, []arrival(nil)
	for len(usual)+len(optional) > 0 {
		if len(usual) == 0 {
			usual, optional = optional, nil
		}
		next := usual[0]
		usual = usual[1:]
		f := next.to
		if _, seen := arrivals[f]; seen {
			continue
		}
		arrivals[f] = next
		for _, e := range f.edges {
			if m.Conds.HoldsByDefault(e.cond) {
				usual = append(usual, arrival{e, f})
			} else {
				optional = append(optional, arrival{e, f})
			}
		}
		for _, local := range f.calls {
			call := *local
			if call.Cond = m.Conds.And(f.cond, call.Cond); call.Cond != cond.Never {
				call.Path = pathTo(f, call.site)
				calls = append(calls, &call)
			}
		}
	}
	return calls
}

// functionName is "package.Func" or "package.Type.Method". A closure goes by the function around it.
func functionName(fn *ssa.Function) string {
	for fn.Parent() != nil {
		fn = fn.Parent()
	}
	name, _, _ := strings.Cut(fn.Name(), "[")
	name, _, _ = strings.Cut(name, "#")
	if receiver := fn.Signature.Recv(); receiver != nil && Named(receiver.Type()) != nil {
		name = Named(receiver.Type()).Name() + "." + name
	}
	var declaring *types.Package
	if fn.Pkg != nil {
		declaring = fn.Pkg.Pkg
	} else if fn.Object() != nil {
		declaring = fn.Object().Pkg()
	}
	if declaring == nil {
		return name
	}
	return declaring.Name() + "." + name
}
