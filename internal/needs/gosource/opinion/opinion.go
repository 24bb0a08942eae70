// Package opinion is a second opinion on which code can run. It uses only types and a conservative
// call graph, as rapid type analysis does, and nothing that the interpreter has worked out. Where it
// reaches a request that the interpreter did not, the interpreter has lost track.
package opinion

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"

	"leastwise/internal/needs/gosource/program"
)

// Role is what a function is to the analysis.
type Role int

// The roles.
const (
	// Read is a function whose body is read.
	Read Role = iota
	// Library is one that is not read, and sends no request.
	Library
	// Requests is one that is not read, and may send a request.
	Requests
)

// Graph holds all the code that a program may run.
type Graph struct {
	// Sites are the calls that may send a request.
	Sites []Site

	roleOf func(declared *types.Func, hasBody bool) Role
	ssa    *ssa.Program
	nodes  map[*ssa.Function]*node
	order  []*ssa.Function
	// libraryMethods are the methods of the libraries' interfaces, by name, other than those of clients.
	libraryMethods map[string][]*types.Func
	// invocations and methods are by the method's name, and dynamic calls and values by signature.
	invocations map[string][]invocation
	methods     map[string][]*method
	boxed       typeutil.Map // to *box
	signatures  typeutil.Map // to *node
	// requestingValues are the signatures of the library functions that send requests and are taken as values.
	requestingValues []*node
	// loads are the blocks that read each package-level variable.
	loads map[*ssa.Global][]*ssa.BasicBlock
}

// Site is a call that may send a request.
type Site struct {
	ssa.CallInstruction
	Callee *types.Func
}

// node is a function, or all the function values of one signature.
type node struct {
	callers    []*node
	mayRequest bool
	// mentions are where the function is called or taken as a value.
	mentions []ssa.Instruction
}

// box is a type whose values are put in interfaces.
type box struct {
	typ    types.Type
	blocks []*ssa.BasicBlock
	// methods are those of all that have code.
	methods    []*method
	all        *types.MethodSet
	interfaces map[*types.Interface]bool
	// isReflected is set once inner holds the boxes of its fields and elements.
	isReflected      bool
	inner            []*box
	requestingInside []types.Type
}

type method struct {
	*box
	selection *types.Selection
	fn        *ssa.Function
	// invoked are the blocks that may call it through an interface that is not a client's.
	invoked   []*ssa.BasicBlock
	byLibrary bool
}

type invocation struct {
	call     ssa.CallInstruction
	onClient bool
}

// Survey finds all that can run, starting from the roots.
func Survey(roots []*ssa.Function, packages []*program.Package, roleOf func(declared *types.Func, hasBody bool) Role) *Graph {
	g := &Graph{
		roleOf: roleOf, nodes: map[*ssa.Function]*node{}, libraryMethods: map[string][]*types.Func{},
		invocations: map[string][]invocation{}, methods: map[string][]*method{}, loads: map[*ssa.Global][]*ssa.BasicBlock{},
	}
	g.addInterface(types.Universe.Lookup("error").Type())
	for _, p := range packages {
		if p.Types != nil && !p.Read {
			for _, name := range p.Types.Scope().Names() {
				if declared, ok := p.Types.Scope().Lookup(name).(*types.TypeName); ok && p.Generator == "" {
					g.addInterface(declared.Type())
				}
			}
		}
	}
	for _, root := range roots {
		g.ssa = root.Prog
		g.node(root)
	}
	for i := 0; i < len(g.order); i++ { //nolint:intrange // reading a function adds its callees
		g.read(g.order[i])
	}
	for _, site := range g.Sites {
		g.nodes[site.Parent()].markRequesting()
	}
	for _, values := range g.requestingValues {
		values.markRequesting()
	}
	return g
}

// addInterface takes in an interface of a library, or those that a library's struct holds.
func (g *Graph) addInterface(t types.Type) {
	if fields, ok := t.Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			if field.Exported() && types.IsInterface(field.Type()) {
				g.addInterface(field.Type())
			}
		}
	}
	if methods, ok := t.Underlying().(*types.Interface); ok && !g.isClient(methods) {
		for declared := range methods.Methods() {
			if !slices.Contains(g.libraryMethods[declared.Name()], declared) {
				g.libraryMethods[declared.Name()] = append(g.libraryMethods[declared.Name()], declared)
			}
		}
	}
}

func (g *Graph) isClient(methods *types.Interface) bool {
	return slices.ContainsFunc(slices.Collect(methods.Methods()), func(m *types.Func) bool { return g.roleOf(m, false) == Requests })
}

func (g *Graph) node(fn *ssa.Function) *node {
	if g.nodes[fn] == nil {
		g.nodes[fn], g.order = &node{}, append(g.order, fn)
	}
	return g.nodes[fn]
}

func (n *node) markRequesting() {
	for queue := []*node{n}; len(queue) > 0; queue = queue[1:] {
		if !queue[0].mayRequest {
			queue[0].mayRequest, queue = true, append(queue, queue[0].callers...)
		}
	}
}

func (g *Graph) role(fn *ssa.Function) Role {
	declared, named := fn.Object().(*types.Func)
	switch {
	case named && (fn.Synthetic == "" || fn.Origin() != nil || fn.Blocks == nil):
		return g.roleOf(declared, fn.Blocks != nil)
	case fn.Blocks == nil:
		return Library
	default:
		return Read
	}
}

func (g *Graph) read(fn *ssa.Function) {
	var operands []*ssa.Value
	for _, block := range fn.Blocks {
		for _, instr := range block.Instrs {
			call, isCall := instr.(ssa.CallInstruction)
			operands = instr.Operands(operands[:0])
			for _, operand := range operands {
				g.readOperand(instr, *operand, isCall && operand == &call.Common().Value)
			}
			if made, ok := instr.(*ssa.MakeInterface); ok {
				g.addBox(made)
			} else if isCall {
				g.readCall(call)
			}
		}
	}
}

func (g *Graph) readOperand(user ssa.Instruction, operand ssa.Value, called bool) {
	from := g.nodes[user.Parent()]
	switch v := operand.(type) {
	case *ssa.Global:
		if _, stores := user.(*ssa.Store); !stores {
			g.loads[v] = append(g.loads[v], user.Block())
		}
	case *ssa.Function:
		switch role := g.role(v); {
		case role == Requests && called:
			g.Sites = append(g.Sites, Site{user.(ssa.CallInstruction), v.Object().(*types.Func)})
		case role == Requests:
			g.requestingValues = append(g.requestingValues, g.valuesLike(v.Signature))
		case role == Read && v.Synthetic != "package initializer":
			to := g.node(v)
			to.callers, to.mentions = append(to.callers, from), append(to.mentions, user)
			if !called {
				to.callers = append(to.callers, g.valuesLike(v.Signature))
			}
		}
	}
}

func (g *Graph) valuesLike(signature *types.Signature) *node {
	all, known := g.signatures.At(signature).(*node)
	if !known {
		all = &node{}
		g.signatures.Set(signature, all)
	}
	return all
}

func (g *Graph) readCall(call ssa.CallInstruction) {
	common := call.Common()
	if _, builtin := common.Value.(*ssa.Builtin); builtin || common.StaticCallee() != nil {
		return
	}
	if !common.IsInvoke() {
		all := g.valuesLike(common.Signature())
		all.callers = append(all.callers, g.nodes[call.Parent()])
		return
	}
	invoked := invocation{call, g.roleOf(common.Method, false) == Requests}
	if invoked.onClient {
		g.Sites = append(g.Sites, Site{call, common.Method})
	}
	name := common.Method.Name()
	g.invocations[name] = append(g.invocations[name], invoked)
	for _, m := range g.methods[name] {
		g.connect(invoked, m)
	}
}

func (g *Graph) boxOf(t types.Type) *box {
	b, known := g.boxed.At(t).(*box)
	if !known {
		b = &box{typ: t, all: g.ssa.MethodSets.MethodSet(t), interfaces: map[*types.Interface]bool{}}
		g.boxed.Set(t, b)
		for selection := range b.all.Methods() {
			g.addMethod(b, selection)
		}
	}
	return b
}

func (g *Graph) addBox(made *ssa.MakeInterface) {
	b := g.boxOf(made.X.Type())
	if made.Type().Underlying().(*types.Interface).Empty() {
		g.addInner(b)
	}
	b.blocks = append(b.blocks, made.Block())
	for _, m := range b.methods {
		if m.byLibrary {
			g.nodes[m.fn].callers = append(g.nodes[m.fn].callers, g.nodes[made.Parent()])
		}
	}
}

// addMethod takes in every method that has code, since reflection can call any that is exported.
func (g *Graph) addMethod(b *box, selection *types.Selection) {
	declared := selection.Obj().(*types.Func)
	if types.IsInterface(declared.Signature().Recv().Type()) {
		return // It is promoted from an interface in a field, whose own values are boxed too.
	}
	if body := g.ssa.FuncValue(declared.Origin()); body == nil || g.roleOf(declared, body.Blocks != nil) != Read {
		return
	}
	m := &method{box: b, selection: selection, fn: g.ssa.MethodValue(selection)}
	if m.fn == nil {
		return
	}
	m.byLibrary = slices.ContainsFunc(g.libraryMethods[declared.Name()], func(wanted *types.Func) bool { return mayImplement(declared, wanted) })
	g.node(m.fn)
	b.methods, g.methods[declared.Name()] = append(b.methods, m), append(g.methods[declared.Name()], m)
	for _, invoked := range g.invocations[declared.Name()] {
		g.connect(invoked, m)
	}
}

// mayImplement compares only the numbers of parameters and results for a generic interface.
func mayImplement(have, wanted *types.Func) bool {
	a, b := have.Signature(), wanted.Signature()
	if named, ok := b.Recv().Type().(*types.Named); ok && named.TypeParams().Len() > 0 {
		return a.Params().Len() == b.Params().Len() && a.Results().Len() == b.Results().Len()
	}
	return types.Identical(a, b)
}

func (b *box) implements(wanted *types.Interface) bool {
	fits, known := b.interfaces[wanted]
	if !known {
		fits = wanted.NumMethods() <= b.all.Len() && types.Implements(b.typ, wanted)
		b.interfaces[wanted] = fits
	}
	return fits
}

func (g *Graph) connect(invoked invocation, m *method) {
	common := invoked.call.Common()
	if wanted, ok := common.Value.Type().Underlying().(*types.Interface); ok && m.implements(wanted) {
		g.nodes[m.fn].callers = append(g.nodes[m.fn].callers, g.nodes[invoked.call.Parent()])
		if !invoked.onClient {
			m.invoked = append(m.invoked, invoked.call.Block())
		}
	}
}
