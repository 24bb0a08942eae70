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

// remember notes values that a library may hand back.
func (m *Machine) remember(s Set) {
	m.add(m.escaped, s.Filter(func(x Member) bool {
		return x.Type != nil && !IsObject(x.Type) && (x.IsHandle() || x.Kind == Func || x.cell != nil && m.declaresRead(x.Type))
	}))
}

func (m *Machine) declaresRead(t types.Type) bool {
	declared := Named(t)
	return declared != nil && m.isRead(declared.Pkg()) && !inMachinery(declared)
}

// handedBack returns what a library could return as a value of type t, of all that it was given.
func (m *Machine) handedBack(t types.Type) Set {
	t = m.canonical(t)
	return m.read(m.escaped).Filter(func(x Member) bool { return m.fitsType(x.Type, t) })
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
				w.callByName(x, nil, when)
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

// callByName calls the exported methods that may lead to a request and have one of the names. Nil is any name.
func (w *escapeWalk) callByName(x Member, names Set, when cond.Cond) {
	for _, method := range w.opinion.RequestingMethods(x.Type) {
		isNamed := names.Contains(w.Constant(method.Name())[0])
		if !method.Exported() || !isNamed && len(names) > 0 && len(names.Filter(isConst)) == len(names) {
			continue
		}
		if fn := w.method(x.Type, method); fn != nil && isNamed {
			w.callBack(fn, nil, w.retype(w.single(*x.Value), nil), when)
		} else if fn != nil {
			w.callBack(fn, nil, w.retype(w.single(*x.Value), nil), w.Conds.And(when, w.doubt))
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
		if t := fn.Signature.Results().At(i).Type(); len(result) > 0 && w.mayRunCode(t) {
			w.values(result, t, when)
			w.remember(w.typed(result, t).Filter(func(x Member) bool { return !x.IsHandle() }))
		}
	}
	delete(w.returning, b)
}

// fromLibrary returns what a library may give as a value of type t: anything, and for a pointer to
// one of the program's own structs also those that it was given, so that stores through it are kept.
func (m *Machine) fromLibrary(t types.Type) Set {
	if _, isPointer := t.Underlying().(*types.Pointer); !isPointer || IsObject(t) || !m.declaresRead(t) {
		return m.unknown
	}
	return m.Union(m.unknown, m.retype(m.handedBack(t), nil))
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
