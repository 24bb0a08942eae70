package flow

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/lists"
	"leastwise/internal/needs/gosource/cond"
)

// Step is a call made by a function.
type Step struct {
	Function string
	Pos      token.Pos
}

// Calls returns the calls whose model has requests, and the hazards. Each comes with one of the
// shortest paths to it, which needs no switch changed if any path can do without.
func (m *Machine) Calls() []*Call {
	var calls []*Call
	arrivals, followed := map[*frame]arrival{}, map[ssa.Instruction]bool{}
	pathTo := func(f *frame, site ssa.Instruction) []Step {
		var path []Step
		for ; f != m.root; f, site = arrivals[f].from, arrivals[f].site {
			if !isWrapper(f.fn.Function) && site != nil && site.Pos().IsValid() {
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
			followed[e.site] = true
			if m.Conds.HoldsByDefault(e.cond) && m.inside(e.cond) == e.cond {
				usual = append(usual, arrival{e, f})
			} else {
				optional = append(optional, arrival{e, f})
			}
		}
		for _, local := range f.calls {
			call := *local
			call.Cond, followed[call.instr] = m.Conds.And(f.cond, call.Cond), true
			if call.Cond != cond.Never {
				call.Path, call.Gates = pathTo(f, call.instr), map[string]Gate{}
				for at := call.point; at.frame != m.root && at.instr != nil; at = (point{arrivals[at.frame].from, arrivals[at.frame].site}) {
					m.addGates(call.Gates, at)
				}
				calls = append(calls, &call)
			}
		}
	}
	return append(calls, m.unfollowedCalls(followed)...)
}

// unfollowedCalls returns the calls that the second opinion lists and that the interpreter passed
// without a result. Only their types are known.
func (m *Machine) unfollowedCalls(followed map[ssa.Instruction]bool) []*Call {
	var calls []*Call
	for _, site := range m.opinion.Sites {
		callee := m.callee(site.Callee, false)
		if ran, _ := m.hasRun(site.Block()); !ran || followed[site.CallInstruction] || !callee.makesRequests() || m.functions[site.Parent()].deadEnds[site.Block().Index] {
			continue
		}
		common := site.Common()
		args := lists.Map(common.Args, m.byTypeAlone)
		c := &Call{Callee: callee, Cond: m.doubt, signature: common.Signature(), Path: []Step{{functionName(site.Parent()), site.Pos()}}}
		if common.IsInvoke() {
			c.Recv = m.byTypeAlone(common.Value)
		} else if common.Signature().Recv() != nil {
			c.Recv, args = args[0], args[1:]
		}
		if len(args) > 0 && isContext(common.Signature().Params().At(0).Type()) {
			args = args[1:]
		}
		c.Args = args
		calls = append(calls, c)
	}
	return calls
}

func (m *Machine) byTypeAlone(v ssa.Value) Set {
	if boxed, ok := v.(*ssa.MakeInterface); ok {
		v = boxed.X
	}
	return m.typed(m.unknown, v.Type())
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
