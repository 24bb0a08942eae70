// Package flow works out which values can reach each call that a program makes to a library.
//
// It interprets the program's SSA form abstractly, from the package initialisers and main, until
// nothing more changes. Each variable holds a Set of all that it may be. A function is interpreted
// again for arguments that differ, memory is told apart by where it was allocated, and a branch is
// followed only if its condition can hold. The order of stores is not kept.
//
// A library that is not read is known by its model. Without one, it is taken to call whatever it
// is given and to overwrite whatever it can reach, so that the result errs towards more calls and
// wider values.
package flow

import (
	"context"
	"go/types"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"

	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/model"
	"leastwise/internal/needs/gosource/program"
)

// Machine is the interpretation of one program.
type Machine struct {
	Conds     *cond.Table
	Workspace *program.Workspace
	// Packages are those of the program, each after its imports.
	Packages []*program.Package

	models  *model.Table
	root    *frame
	running *frame
	queue   []*frame

	values                                   map[Value]Set
	zero, unknown, setting, watched, yes, no Set

	// slots is scratch space for normalise, by value.
	slots []uint32

	globals map[*ssa.Global]*cell
	// inFields holds all that is stored in each field, for reads through a pointer that is not known.
	inFields map[*types.Var]*cell
	// inContexts holds what is put in a context.Context, by key.
	inContexts *cell
	// escaped holds what libraries were given, and so may hand back.
	escaped  *cell
	switches map[cond.Switch]*cond.Switch
	// registered holds the group versions under which each type is added to a scheme.
	registered map[*types.TypeName]Set

	// returning holds the callbacks whose results are being walked.
	returning map[binding]bool

	functions   map[*ssa.Function]*function
	callees     map[*types.Func]*Callee
	methods     map[methodKey]*ssa.Function
	callable    map[callableKey][]*ssa.Function
	interfaces  map[*program.Package][]*types.Interface
	globalInits map[*ssa.Package]map[ssa.Value]initTree
	runsCode    map[types.Type]bool
	seenTypes   map[types.Type]types.Type
	uniqueTypes typeutil.Map
}

// Run interprets the program whose main package is given.
func Run(ctx context.Context, workspace *program.Workspace, main *program.Package, models *model.Table) (*Machine, error) {
	m := &Machine{
		Conds: cond.NewTable(), Workspace: workspace, models: models, Packages: program.Closure(main),
		root: &frame{cond: cond.Always}, inContexts: &cell{}, escaped: &cell{},
		values:      map[Value]Set{},
		globals:     map[*ssa.Global]*cell{},
		inFields:    map[*types.Var]*cell{},
		switches:    map[cond.Switch]*cond.Switch{},
		registered:  map[*types.TypeName]Set{},
		returning:   map[binding]bool{},
		functions:   map[*ssa.Function]*function{},
		callees:     map[*types.Func]*Callee{},
		methods:     map[methodKey]*ssa.Function{},
		callable:    map[callableKey][]*ssa.Function{},
		interfaces:  map[*program.Package][]*types.Interface{},
		globalInits: map[*ssa.Package]map[ssa.Value]initTree{},
		runsCode:    map[types.Type]bool{},
		seenTypes:   map[types.Type]types.Type{},
	}
	m.zero, m.unknown = m.single(Value{Kind: Zero}), m.single(Value{Kind: Unknown})
	m.setting, m.watched = m.single(Value{Kind: Setting}), m.single(Value{Kind: Watched})
	m.yes, m.no = m.Constant(cond.True), m.Constant(cond.False)

	for _, p := range m.Packages {
		if p.Read && p.SSA != nil {
			m.start(p.SSA.Func("init"))
		}
	}
	if main.SSA != nil {
		m.start(main.SSA.Func("main"))
	}
	for len(m.queue) > 0 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		f := m.queue[0]
		m.queue, f.queued = m.queue[1:], false
		if f.stale {
			m.interpret(f)
		}
	}
	return m, nil
}

func (m *Machine) start(fn *ssa.Function) {
	if fn == nil || fn.Blocks == nil {
		return
	}
	f := newFrame(m.function(fn))
	f.cond = cond.Always
	m.root.edges = append(m.root.edges, edge{to: f})
	m.interpret(f)
}

// schedule makes a frame run again, because something that it read has changed.
func (m *Machine) schedule(f *frame) {
	f.stale = true
	if !f.queued {
		f.queued = true
		m.queue = append(m.queue, f)
	}
}

// global returns the address of a package-level variable.
func (m *Machine) global(g *ssa.Global) Set {
	if !m.isRead(g.Pkg.Pkg) {
		return m.single(Value{Kind: Unknown, Text: g.Pkg.Pkg.Path() + "." + g.Name()})
	}
	c := m.globals[g]
	if c == nil {
		if m.globalInits[g.Pkg] == nil {
			m.globalInits[g.Pkg] = initialisedGlobals(g.Pkg.Func("init"))
		}
		within, set := m.globalInits[g.Pkg][g]
		c = m.newVariable(pointee(g.Type()), within, set)
		m.globals[g] = c
	}
	return m.addressOf(c)
}

// newVariable returns a cell that is zero, but for what a literal initialises.
func (m *Machine) newVariable(t types.Type, within initTree, initialised bool) *cell {
	c := &cell{typ: t, initialised: within}
	if _, isStruct := t.Underlying().(*types.Struct); isStruct && IsObject(t) {
		c.served, c.composite = true, true
	}
	if !initialised {
		c.values = m.zero
	}
	return c
}

func (m *Machine) isRead(p *types.Package) bool { return m.Workspace.PackageOf(p).Read }
