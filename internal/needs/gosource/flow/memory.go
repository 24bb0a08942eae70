package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// access evaluates the instructions that make or look into memory.
func (r *run) access(v ssa.Value) Set {
	switch v := v.(type) {
	case *ssa.Alloc:
		return r.addressOf(r.frame.allocate(v, nil, func() *cell {
			within, set := r.frame.fn.allocs[v]
			c := r.newVariable(pointee(v.Type()), within, set)
			c.owner, c.reordered = r.point, !c.served && isFilledByCalls(v)
			return c
		}))
	case *ssa.MakeSlice:
		return r.addressOf(r.frame.allocate(v, nil, func() *cell {
			if length, fixed := v.Len.(*ssa.Const); fixed && length.Int64() == 0 {
				return &cell{}
			}
			return &cell{values: r.zero}
		}))
	case *ssa.MakeMap:
		return r.addressOf(r.frame.allocate(v, nil, func() *cell { return &cell{isMap: true, variable: true, owner: r.point} }))
	case *ssa.MakeChan:
		return r.addressOf(r.frame.allocate(v, nil, emptyCell))
	case *ssa.MakeClosure:
		free := r.frame.allocate(v, nil, emptyCell)
		for i, bound := range v.Bindings {
			r.add(r.part(free, freeKey(i)), r.value(bound))
		}
		return r.noteClosure(r.single(Value{Kind: Func, fn: v.Fn.(*ssa.Function), cell: free}))
	case *ssa.FieldAddr:
		r.noteStatusUse(v)
		return r.markOuter(r.fieldAddress(r.value(v.X), fieldOf(v)), v)
	case *ssa.Field:
		r.noteTokenRead(v, structOf(v.X.Type()).Field(v.Field))
		whole, field := r.value(v.X), structOf(v.X.Type()).Field(v.Field)
		return r.Union(r.withOrigin(r.loadField(r.fieldAddress(whole, field), field), v.X.Type(), field), whole.Filter(func(x Member) bool { return x.Kind == Zero }))
	case *ssa.IndexAddr:
		return r.elementAddress(v)
	case *ssa.Index:
		return r.get(r.value(v.X), anyElement)
	case *ssa.Slice:
		return r.slice(v)
	case *ssa.Lookup:
		return r.lookup(v)
	case *ssa.Range:
		return r.value(v.X)
	case *ssa.Next:
		keys, values := r.nextEntry(v)
		return r.tuple(v, r.unknown, keys, values)
	case *ssa.Select:
		return r.choose(v)
	default:
		return r.unknown
	}
}

// isFilledByCalls reports whether a struct is handed to a function and is also copied. Each copy then
// shows the struct as it is at that point, even before the interpreter has found the function's stores.
func isFilledByCalls(v *ssa.Alloc) bool {
	if _, isStruct := pointee(v.Type()).Underlying().(*types.Struct); !isStruct {
		return false
	}
	var handedOver, copied bool
	for _, use := range *v.Referrers() {
		switch use := use.(type) {
		case *ssa.Call:
			handedOver = handedOver || use.Call.StaticCallee() != nil && use.Call.StaticCallee().Blocks != nil
		case *ssa.UnOp:
			copied = true
		}
	}
	return handedOver && copied
}

func (r *run) fieldAddress(structs Set, field *types.Var) Set {
	addresses := r.at(structs, fieldKey(field))
	if structs.Has(Unknown) {
		if all := r.everyInstance(field); all != nil {
			addresses = r.Union(addresses, r.addressOf(all))
		}
	}
	return addresses
}

// markOuter remembers what kind of object an unknown TypeMeta or ObjectMeta belongs to.
func (r *run) markOuter(addresses Set, v *ssa.FieldAddr) Set {
	if !isMeta(fieldOf(v).Name()) || !addresses.Has(Unknown) {
		return addresses
	}
	return r.Union(addresses.Filter(isPointer), r.single(Value{Kind: Unknown, outer: r.canonical(v.X.Type())}))
}

// loadField knows that only the program can have set an unexported field, whichever struct it is in.
func (r *run) loadField(addresses Set, field *types.Var) Set {
	loaded := r.load(addresses)
	if addresses.Has(Unknown) && !field.Exported() && r.everyInstance(field) != nil {
		loaded = r.Union(r.Union(r.load(addresses.Filter(isPointer)), r.zero), r.unexpected(r.lostCode(field.Type())))
	}
	if strays := r.straysOf(field); strays != nil && len(addresses) > 0 {
		return r.Union(loaded, r.read(strays))
	}
	return loaded
}

// lostCode stands for what a field of a lost struct holds if it was not set as that field: through
// a pointer to it, say. Only a function is worth that doubt, since any with its signature will do.
func (m *Machine) lostCode(t types.Type) Set {
	if _, isFunc := t.Underlying().(*types.Signature); isFunc {
		return m.unknown
	}
	return nil
}

// straysOf returns nil for a field that a library can write, since losing its struct makes it Unknown anyway.
func (m *Machine) straysOf(field *types.Var) *cell {
	if field.Exported() || !m.isRead(field.Pkg()) {
		return nil
	}
	if m.strays[field] == nil {
		m.strays[field] = &cell{}
	}
	return m.strays[field]
}

func (r *run) assign(instr *ssa.Store) {
	targets, s := r.value(instr.Addr), r.storedValue(instr)
	if address, ok := instr.Addr.(*ssa.FieldAddr); ok {
		r.assignField(instr, address, targets, s)
	}
	if slices.ContainsFunc(targets, isInArguments) {
		r.replaceArguments()
	}
	root, _ := pathTo(instr.Addr)
	if r.frame.fn.initialisers[instr] {
		for _, target := range targets.Filter(isPointer) {
			r.initialise(target.cell, r.Guard(s, r.here))
		}
		return
	}
	when := r.here
	if !isLocal(root) {
		r.frame.usesCond, when = true, r.Conds.And(r.frame.cond, r.here)
		r.escapeIntoLibrary(instr, targets, s)
	}
	r.replace(targets, r.Guard(s, when), instr.Val.Type(), instr.Addr)
}

func (r *run) assignField(instr *ssa.Store, address *ssa.FieldAddr, targets, s Set) {
	field := fieldOf(address)
	if all := r.everyInstance(field); all != nil {
		r.add(all, s)
	}
	if strays := r.straysOf(field); strays != nil && slices.ContainsFunc(targets, func(x Member) bool { return x.IsOpaque() }) {
		r.add(strays, r.unexpected(s))
	}
	if !r.isRead(field.Pkg()) {
		for _, target := range targets.Filter(isPointer) {
			target.cell.declared = field.Type()
		}
	}
	r.noteSpecialField(instr, address, s)
}

// replace stores a value of type t, and notes a kill if the address can be of one cell only.
func (r *run) replace(targets, s Set, t types.Type, address ssa.Value) {
	only := onlyTarget(targets)
	if only == nil || only.root().served || !hidesOlderValues(t) {
		r.storeAll(targets, s)
		return
	}
	r.addKill(kill{point: r.point, cell: only, successor: afterInstruction}, address)
	if isBasic(t, types.IsString) {
		r.define(only, s)
	} else {
		r.store(only, s)
	}
}

// hidesOlderValues leaves out the types for which an older value cannot widen a request.
func hidesOlderValues(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Signature, *types.Chan, *types.Interface:
		return false
	default:
		return !isBasic(t, types.IsNumeric)
	}
}

// write stores through pointers that may lead out of the frame, and so into a library's memory.
func (r *run) write(site ssa.Instruction, targets, s Set) {
	r.frame.usesCond = true
	r.storeAll(targets, r.Guard(s, r.Conds.And(r.frame.cond, r.here)))
	r.escapeIntoLibrary(site, targets, s)
}

func (r *run) escapeIntoLibrary(site ssa.Instruction, targets, s Set) {
	if slices.ContainsFunc(targets, isLibraryMemory) {
		if r.storesOwnType(site) && !slices.ContainsFunc(targets, func(x Member) bool { return !x.IsOpaque() && isLibraryMemory(x) }) {
			r.remember(s)
			return
		}
		r.escape(site, nil, s, nil)
		if clients := s.Filter(r.authenticates); len(clients) > 0 && slices.ContainsFunc(targets, func(x Member) bool { return x.IsOpaque() }) {
			r.addHazard(site, &Callee{}, r.here, Hazard{ClientGiven, clients})
		}
	}
}

// storesOwnType reports whether a place has an interface type that the program declares. Memory of
// that type is the program's, even if it was lost, so only the program calls what is in it.
func (m *Machine) storesOwnType(site ssa.Instruction) bool {
	var t types.Type
	switch site := site.(type) {
	case *ssa.Store:
		t = site.Val.Type()
	case *ssa.MapUpdate:
		t = site.Value.Type()
	}
	return t != nil && types.IsInterface(t) && m.declaresRead(t)
}

func isLocal(v ssa.Value) bool {
	switch v.(type) {
	case *ssa.Alloc, *ssa.MakeMap:
		return true
	}
	return false
}

func isPointer(x Member) bool { return x.Kind == Pointer }

func (r *run) storeAll(targets, s Set) {
	for _, target := range targets {
		if target.Kind == Pointer {
			r.store(target.cell, r.Guard(s, target.Cond))
		}
	}
}

func isLibraryMemory(address Member) bool {
	for c := address.cell; c != nil; c = c.parent {
		if c.handle {
			return true
		}
	}
	return address.IsOpaque()
}

// everyInstance returns the cell that gathers a field's values from every struct, if calls could
// be lost without one.
func (m *Machine) everyInstance(field *types.Var) *cell {
	c, known := m.inFields[field]
	if !known {
		if _, nested := field.Type().Underlying().(*types.Struct); !nested && m.isRead(field.Pkg()) && !inMachinery(field) && m.mayRunCode(field.Type()) {
			c = &cell{}
		}
		m.inFields[field] = c
	}
	return c
}
