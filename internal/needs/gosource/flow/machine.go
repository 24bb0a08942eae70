// Package flow works out which values can reach each call that a program makes to a library.
//
// It interprets the program's SSA form abstractly, from the package initialisers and main, until
// nothing more changes. Each variable holds a Set of all that it may be. The result is a may bound:
// what is only possible, and not expected, carries a doubt in its condition but is never left out.
// docs/analyser-design.md gives the lattice and the budgets.
package flow

import (
	"context"
	"errors"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"

	"leastwise/internal/lists"
	"leastwise/internal/needs/assume"
	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/model"
	"leastwise/internal/needs/gosource/opinion"
	"leastwise/internal/needs/gosource/program"
	"leastwise/internal/needs/symbol"
)

// ErrTooMuchWork is the result for a program that passes maxRuns.
var ErrTooMuchWork = errors.New("it takes too much work to follow")

// Machine is the interpretation of one program.
type Machine struct {
	Conds     *cond.Table
	Workspace *program.Workspace
	// Packages are those of the program, each after its imports.
	Packages []*program.Package

	models  *model.Table
	opinion *opinion.Graph
	root    *frame
	// point is what is being interpreted or, afterwards, evaluated.
	point   point
	running *frame
	// queue holds the frames to run again. Costly ones wait in deferred, so that each run takes in many changes.
	queue, deferred []*frame
	// stalled frames wait for a value that has not arrived, and may yet.
	stalled     []*frame
	runs        int
	interrupted func() error
	questions   []*question
	// finalOrder is set once nothing more changes.
	finalOrder *order
	reached    map[Budget]token.Pos

	values                                                               map[Value]Set
	zero, absent, unknown, ambient, forwarded, setting, watched, yes, no Set
	doubt                                                                cond.Cond
	// outside holds the marks for each place.
	outside map[string]cond.Bounds
	// slots is scratch space for normalise, by value, and gathered a stack for Map.
	slots    []uint32
	gathered Set
	// spareRegisters are those of finished runs.
	spareRegisters [][]Set

	shared
	memos
}

// shared is memory that no one frame owns.
type shared struct {
	globals map[*ssa.Global]*cell
	// inFields holds all that is stored in each field, for reads through a pointer that is not known.
	// strays holds what is stored through such a pointer, for every read.
	inFields, strays map[*types.Var]*cell
	// inContexts holds what is put in a context.Context, by key.
	inContexts *cell
	// given holds what libraries may hand back. The others hold it by the types that were asked for.
	given       Set
	givenByType map[types.Type]*givenAs
	askedFor    []*givenAs
	// closures holds the function values by signature, and boxed the values in interfaces by method name.
	closures map[types.Type]*cell
	boxed    *cell
	// setFlags holds the names of the flags that code sets, and setVariables the environment that it sets.
	setFlags, setVariables *cell
	// otherArguments has a value if the program may choose its subcommand from other arguments than its own.
	otherArguments *cell
	// grammars holds the structs that kong was given.
	grammars *cell
	// options holds the declared flags and what libraries for settings were told. toldSoFar says when.
	options, toldSoFar *cell
	// awaitingParse holds the variables that parsing will set, and awaited the values for each.
	awaitingParse *cell
	awaited       map[*cell]*cell
	// owned holds the API objects whose owner references the program may change, and referenced
	// those that get a reference whose owner a model reports.
	owned, referenced *cell
	// renamed holds what is written to the kind or identity of unstructured objects by a path of keys.
	renamed *cell
	// pools stand for the large slices of each type, and pooled holds which slice has gone into which.
	pools  map[types.Type]*cell
	pooled map[[2]*cell]bool
	// commonTypes are the structs that are no longer followed.
	commonTypes map[*types.TypeName]bool
	// attributes has a part for each attribute that some value has.
	attributes *cell
	// made holds the handles that define each attribute.
	made map[string]Set
	// statusWritten holds the types of the objects whose status the program's own code may change.
	statusWritten []*types.TypeName
	// storedFields is for SetsField.
	storedFields map[string]bool
	// registered holds the group versions under which each type is added to a scheme.
	registered map[*types.TypeName]Set
}

// memos are worked out once.
type memos struct {
	switches map[string]*cond.Switch
	rows     map[any]*cond.Switch
	// returning holds the callbacks whose results are being walked.
	returning   map[binding]bool
	functions   map[*ssa.Function]*function
	callees     map[*types.Func]*Callee
	methods     map[methodKey]*ssa.Function
	callable    map[callableKey][]*ssa.Function
	interfaces  map[*program.Package][]*types.Interface
	globalInits map[*ssa.Package]map[ssa.Value]initTree
	runsCode    map[types.Type]bool
	plain       map[types.Type]bool
	apiPackages map[*types.Package]bool
	implements  map[[2]types.Type]bool
	seenTypes   map[types.Type]types.Type
	uniqueTypes typeutil.Map
}

func newMachine(workspace *program.Workspace, main *program.Package, models *model.Table) *Machine {
	m := &Machine{
		Conds: cond.NewTable(), Workspace: workspace, models: models, Packages: program.Closure(main),
		root: &frame{cond: cond.Always}, values: map[Value]Set{}, reached: map[Budget]token.Pos{},
		shared: shared{
			globals: map[*ssa.Global]*cell{}, inFields: map[*types.Var]*cell{}, strays: map[*types.Var]*cell{},
			closures: map[types.Type]*cell{}, registered: map[*types.TypeName]Set{},
			inContexts: &cell{}, givenByType: map[types.Type]*givenAs{}, boxed: &cell{}, setFlags: &cell{}, setVariables: &cell{},
			grammars: &cell{}, options: &cell{}, toldSoFar: &cell{variable: true}, awaitingParse: &cell{}, awaited: map[*cell]*cell{},
			otherArguments: &cell{}, owned: &cell{}, referenced: &cell{}, renamed: &cell{}, attributes: &cell{},
			commonTypes: map[*types.TypeName]bool{}, pools: map[types.Type]*cell{}, pooled: map[[2]*cell]bool{}, made: map[string]Set{}, storedFields: map[string]bool{},
		},
		memos: memos{
			switches: map[string]*cond.Switch{}, rows: map[any]*cond.Switch{}, returning: map[binding]bool{}, functions: map[*ssa.Function]*function{},
			callees: map[*types.Func]*Callee{}, methods: map[methodKey]*ssa.Function{}, callable: map[callableKey][]*ssa.Function{},
			interfaces: map[*program.Package][]*types.Interface{}, globalInits: map[*ssa.Package]map[ssa.Value]initTree{},
			runsCode: map[types.Type]bool{}, plain: map[types.Type]bool{}, apiPackages: map[*types.Package]bool{}, implements: map[[2]types.Type]bool{}, seenTypes: map[types.Type]types.Type{},
		},
	}
	m.zero, m.absent = m.single(Value{Kind: Zero}), m.single(Value{Kind: Zero, absent: true})
	m.unknown, m.ambient = m.single(Value{Kind: Unknown}), m.single(Value{Kind: Unknown, ambient: true})
	m.forwarded = m.single(Value{Kind: Unknown, forwarded: true})
	m.setting, m.watched = m.single(Value{Kind: Setting}), m.single(Value{Kind: Watched})
	m.yes, m.no = m.Constant(cond.True), m.Constant(cond.False)
	m.doubt, m.outside = m.Doubt(""), map[string]cond.Bounds{}
	for _, place := range places {
		m.outside[place] = m.Conds.Equals(m.switchFor(&symbol.Expr{Op: symbol.Depends, Text: place}), cond.True)
	}
	m.Conds.OnWeakening, m.Conds.Mismatch = func() { m.Spend(LongCondition) }, m.doubt
	return m
}

// Run interprets the program whose main package is given.
func Run(ctx context.Context, workspace *program.Workspace, main *program.Package, models *model.Table) (*Machine, error) {
	m := newMachine(workspace, main, models)
	m.interrupted = ctx.Err
	var roots []*ssa.Function
	for _, p := range m.Packages {
		if p.Read && p.SSA != nil {
			roots = append(roots, p.SSA.Func("init"))
		}
	}
	if main.SSA != nil {
		roots = append(roots, main.SSA.Func("main"))
	}
	roots = lists.Filter(roots, func(fn *ssa.Function) bool { return fn != nil && fn.Blocks != nil })
	m.opinion = opinion.Survey(roots, m.Packages, m.roleOf)
	for _, fn := range roots {
		m.start(fn)
	}
	for more := true; more; more = m.reorder() || m.resume() || m.adopt() {
		if err := m.drain(); err != nil {
			return nil, err
		}
	}
	m.finalOrder = newOrder(m)
	return m, m.mustStop()
}

// mustStop returns why the interpretation cannot go on, or nil.
func (m *Machine) mustStop() error {
	if m.runs > maxRuns {
		return ErrTooMuchWork
	}
	return m.interrupted()
}

func (m *Machine) drain() error {
	for m.hasWork() && m.mustStop() == nil {
		if len(m.queue) == 0 {
			m.queue, m.deferred = m.deferred, nil
		}
		f := m.queue[0]
		m.queue, f.queued = m.queue[1:], false
		if f.stale {
			m.interpret(f)
		}
	}
	return m.mustStop()
}

func (m *Machine) hasWork() bool { return len(m.queue)+len(m.deferred) > 0 }

// reorder reports whether some read now sees more.
func (m *Machine) reorder() bool {
	m.answerAll()
	return m.hasWork()
}

// resume lets stalled frames go on as if the values that they wait for were Unknown.
func (m *Machine) resume() bool {
	for _, f := range m.stalled {
		if f.waits && !f.impatient {
			f.impatient = true
			m.schedule(f)
		}
	}
	m.stalled = nil
	return m.hasWork()
}

func (m *Machine) start(fn *ssa.Function) {
	f := newFrame(m.function(fn))
	f.cond = cond.Always
	m.root.edges = append(m.root.edges, edge{to: f})
	m.interpret(f)
}

// schedule makes a frame run again, because something that it read has changed.
func (m *Machine) schedule(f *frame) {
	f.stale = true
	switch {
	case f.queued:
	case m.isCostly(f.fn):
		m.deferred = append(m.deferred, f)
	default:
		m.queue = append(m.queue, f)
	}
	f.queued = true
}

// global returns the address of a package-level variable.
func (m *Machine) global(g *ssa.Global) Set {
	if !m.isRead(g.Pkg.Pkg) {
		name := g.Pkg.Pkg.Path() + "." + g.Name()
		if name == "os.Args" {
			return m.addressOf(m.arguments(g))
		}
		return m.single(Value{Kind: Unknown, Global: name})
	}
	c := m.globals[g]
	if c == nil {
		if m.globalInits[g.Pkg] == nil {
			m.globalInits[g.Pkg] = initialisedGlobals(g.Pkg.Func("init"))
		}
		within, set := m.globalInits[g.Pkg][g]
		c = m.newVariable(pointee(g.Type()), within, set)
		m.globals[g] = c
		m.addBuildValues(g, c, set)
	}
	return m.addressOf(c)
}

// addBuildValues adds what the go command may put in a variable: an embedded file, or a text from -ldflags.
func (m *Machine) addBuildValues(g *ssa.Global, c *cell, initialised bool) {
	p, t := m.Workspace.PackageOf(g.Pkg.Pkg), pointee(g.Type())
	switch {
	case !initialised && p.Embedded[g.Name()]:
		c.values = m.unknown
	case p.Own && types.Identical(t, types.Typ[types.String]) && isLinkable(g):
		m.add(c, m.Guard(m.unknown, m.Doubt(assume.DefaultBuild)))
	}
}

// isLinkable reports whether a variable has a constant for its initialiser, or none. -X sets no other.
func isLinkable(g *ssa.Global) bool {
	for _, block := range g.Pkg.Func("init").Blocks {
		for _, instr := range block.Instrs {
			if store, ok := instr.(*ssa.Store); ok && store.Addr == g {
				_, fixed := store.Val.(*ssa.Const)
				return fixed
			}
		}
	}
	return true
}

// arguments returns the variable os.Args.
func (m *Machine) arguments(g *ssa.Global) *cell {
	if m.globals[g] == nil {
		list := &cell{list: m.switchFor(&symbol.Expr{Op: symbol.Arguments}), isArguments: true}
		m.add(m.part(list, anyElement), m.unknown)
		m.globals[g] = &cell{values: m.addressOf(list), isArguments: true}
	}
	return m.globals[g]
}

// newVariable returns a cell that is zero, but for what a literal initialises.
func (m *Machine) newVariable(t types.Type, within initTree, initialised bool) *cell {
	c := &cell{typ: t, initialised: within, variable: true}
	if _, isStruct := t.Underlying().(*types.Struct); isStruct && IsObject(t) {
		c.served, c.composite = true, true
	}
	if !initialised {
		c.values = m.zero
	}
	return c
}

func (m *Machine) isRead(p *types.Package) bool { return m.Workspace.PackageOf(p).Read }
