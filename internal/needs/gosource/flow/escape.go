package flow

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/lists"
	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/model"
	"leastwise/internal/needs/gosource/program"
)

// escapeWalk finds the functions that a library can reach from what it is given, and calls them.
type escapeWalk struct {
	*run
	site    ssa.Instruction
	library *program.Package
	timing  timing
	// byName is set if the library may call any exported method, by reflection.
	byName bool
	// isRunning is set if the library runs the command that it is given.
	isRunning bool
	// seen holds when each cell has been walked.
	seen map[*cell]cond.Cond
	// callbacks counts the calls that it has made.
	callbacks int
}

// escape hands values of a static type to a library. Either of those may be unknown.
func (r *run) escape(site ssa.Instruction, to *Callee, s Set, static types.Type) {
	w := &escapeWalk{run: r, site: site, timing: anyTime}
	if static != nil {
		if list, ok := static.Underlying().(*types.Slice); ok {
			s, static = r.elements(s), list.Elem()
		}
	}
	if to != nil {
		w.library, w.byName = to.Package, to.Model == nil && static != nil && isAny(static)
		if to.Model != nil && to.Model.Does == model.CallOnce {
			w.timing, w.isRunning = onceLater, true
		}
	}
	r.remember(s.Filter(func(x Member) bool { return !x.IsHandle() || static == nil || isAny(static) }))
	if static == nil || r.mayRunCode(static) {
		w.values(s, static, cond.Always)
	}
}

func (m *Machine) declaresRead(t types.Type) bool {
	declared := Named(t)
	return declared != nil && m.isRead(declared.Pkg()) && !inMachinery(declared)
}

func (w *escapeWalk) values(s Set, static types.Type, when cond.Cond) {
	for _, x := range s {
		when := w.Conds.And(when, x.Cond)
		if x.Kind == Func {
			w.callBack(x.fn, x.cell, nil, when)
		}
		if x.HasConcreteType() && !x.IsHandle() {
			for _, method := range w.callableMethods(x.Type, static, w.library) {
				w.callBack(method, nil, w.retype(w.single(*x.Value), nil), when)
			}
			if w.byName {
				w.callInsideByName(x, nil, when)
			}
			if w.library != nil && static != nil && w.isClientType(static) {
				w.callWrapper(x, static, w.forwarded, when)
			}
		}
		if w.isRunning && x.Kind == Pointer && isCommand(x.cell.typ) {
			w.isRunning = false // Only the outermost command is the one that is run.
			w.command(x.cell, when, 0)
			w.isRunning = true
		} else if x.Kind == Pointer || x.Kind == Struct {
			w.cell(x.cell, when)
		}
	}
}

// cell walks the parts that a library can read: elements, and the fields that it declares.
func (w *escapeWalk) cell(c *cell, when cond.Cond) {
	earlier, seen := w.seen[c]
	if seen {
		when = w.Conds.Or(earlier, when)
	}
	if c.served || c.handle || seen && when == earlier {
		return
	}
	if w.seen == nil {
		w.seen = map[*cell]cond.Cond{}
	}
	w.seen[c] = when
	if c.viewOf != nil {
		w.cell(c.viewOf, when)
		return
	}
	w.dependOn(c)
	if c.declared != nil || c.parent == nil || c.key == anyElement || c.key == kept || w.byName && token.IsExported(c.key) {
		w.values(c.values, c.declared, when)
		if c.declared != nil && isSlice(c.declared) {
			w.values(w.elements(c.values), c.declared.Underlying().(*types.Slice).Elem(), when)
		}
	} else {
		w.values(c.values.Filter(func(x Member) bool { return x.Kind == Struct && x.Type == nil }), nil, when)
	}
	for _, part := range c.parts {
		if part.key[0] != '@' {
			w.cell(part, when)
		}
	}
}

// callBack calls a function as a library would: later, and with arguments that could be anything.
func (w *escapeWalk) callBack(fn *ssa.Function, free *cell, receiver Set, when cond.Cond) {
	f := w.function(fn)
	if f.library != nil {
		// A library's function that is only passed along, such as a filter for a server.
		if m := f.library.Model; m != nil && m.Requests != nil && receiver == nil {
			args := slices.Repeat([]Set{w.unknown}, fn.Signature.Params().Len())
			w.callLibrary(new(newInvocation(w.site, fn.Signature, w.timing)), f.library, nil, nil, fn.Signature, args, when)
		}
		return
	}
	if fn.Blocks == nil {
		return
	}
	if w.callbacks++; (w.callbacks > maxCallbacks || w.frame.calledBy != nil) && !f.mayRequest {
		w.callInSharedFrame(f, free, receiver, when)
		return
	}
	args := lists.Map(fn.Params, func(param *ssa.Parameter) Set { return w.fromLibrary(param.Type()) })
	if receiver != nil {
		args[0] = receiver
	}
	b := binding{site: w.site, fn: f, free: free, callback: true}
	if w.returning[b] {
		return
	}
	callee := w.enter(b, args, when, w.timing)
	w.returning[b] = true
	for i, result := range callee.results {
		w.result(result, fn.Signature.Results().At(i).Type(), when)
	}
	delete(w.returning, b)
}

// result gives the library what a callback returns.
func (w *escapeWalk) result(s Set, t types.Type, when cond.Cond) {
	if len(s) > 0 && w.mayRunCode(t) {
		w.values(s, t, when)
		w.remember(w.typed(s, t).Filter(func(x Member) bool { return !x.IsHandle() }))
	}
}

type callableKey struct {
	dynamic, static types.Type
	library         *program.Package
}

// callableMethods returns the methods that a library may call on a value: those of the interface
// that it was passed as, and of any that the library could convert it to.
func (m *Machine) callableMethods(dynamic, static types.Type, library *program.Package) []*ssa.Function {
	key := callableKey{dynamic, static, library}
	found, known := m.callable[key]
	if known {
		return found
	}
	methods := m.Workspace.SSA.MethodSets.MethodSet(dynamic)
	candidates := m.interfacesOf(library)
	if static != nil && types.IsInterface(static) {
		candidates = append(slices.Clip(candidates), static.Underlying().(*types.Interface))
	}
	var callable []*types.Interface
	if declared := Named(dynamic); declared == nil || m.isRead(declared.Pkg()) {
		callable = slices.DeleteFunc(slices.Clone(candidates), func(i *types.Interface) bool { return !hasMethodsLike(methods, i) || m.isClient(i) })
	}
	for selection := range methods.Methods() {
		method := selection.Obj()
		wanted := slices.ContainsFunc(callable, func(i *types.Interface) bool { return lookupMember(i, method.Pkg(), method.Name()) != nil })
		// A library that stores a value in its own memory may call anything on it.
		wanted = wanted || library == nil && method.Exported() && m.isRead(method.Pkg()) && !IsObject(dynamic)
		if wanted && !inMachinery(method) {
			if fn := m.Workspace.SSA.MethodValue(selection); fn != nil {
				found = append(found, fn)
			}
		}
	}
	m.callable[key] = found
	return found
}

// hasMethodsLike compares names and the numbers of parameters only, so that it suits generic interfaces.
func hasMethodsLike(methods *types.MethodSet, wanted *types.Interface) bool {
	for method := range wanted.Methods() {
		found := methods.Lookup(method.Pkg(), method.Name())
		if found == nil {
			return false
		}
		have, want := found.Obj().(*types.Func).Signature(), method.Signature()
		if have.Params().Len() != want.Params().Len() || have.Results().Len() != want.Results().Len() {
			return false
		}
	}
	return true
}

// isClient reports whether an interface makes requests. What a library asks of one is in its models.
func (m *Machine) isClient(i *types.Interface) bool {
	for method := range i.Methods() {
		if m.callee(method, false).makesRequests() {
			return true
		}
	}
	return false
}

// interfacesOf returns the interfaces of a package and of those in its module that it imports.
func (m *Machine) interfacesOf(library *program.Package) []*types.Interface {
	found, known := m.interfaces[library]
	if known || library == nil {
		return found
	}
	for _, p := range program.Closure(library) {
		if p.Types == nil || p.Module != library.Module || p.Module.Path == "" && p != library {
			continue
		}
		for _, name := range p.Types.Scope().Names() {
			if declared, ok := p.Types.Scope().Lookup(name).(*types.TypeName); ok && types.IsInterface(declared.Type()) && !isAny(declared.Type()) {
				found = append(found, declared.Type().Underlying().(*types.Interface))
			}
		}
	}
	m.interfaces[library] = found
	return found
}
