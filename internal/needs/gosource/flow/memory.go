package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
)

// access evaluates the instructions that make or look into memory.
func (r *run) access(v ssa.Value) Set {
	switch v := v.(type) {
	case *ssa.Alloc:
		return r.addressOf(r.frame.allocate(v, nil, func() *cell {
			within, set := r.frame.fn.allocs[v]
			return r.newVariable(pointee(v.Type()), within, set)
		}))
	case *ssa.MakeSlice:
		return r.addressOf(r.frame.allocate(v, nil, func() *cell { return &cell{values: r.zero} }))
	case *ssa.MakeMap, *ssa.MakeChan:
		return r.addressOf(r.frame.allocate(v.(ssa.Instruction), nil, emptyCell))
	case *ssa.MakeClosure:
		free := r.frame.allocate(v, nil, emptyCell)
		for i, bound := range v.Bindings {
			r.add(r.part(free, freeKey(i)), r.value(bound))
		}
		return r.single(Value{Kind: Func, fn: v.Fn.(*ssa.Function), cell: free})
	case *ssa.FieldAddr:
		return r.markOuter(r.fieldAddress(r.value(v.X), fieldOf(v)), v)
	case *ssa.Field:
		whole, field := r.value(v.X), structOf(v.X.Type()).Field(v.Field)
		return r.Union(r.loadField(r.fieldAddress(whole, field), field), whole.Filter(func(x Member) bool { return x.Kind == Zero }))
	case *ssa.IndexAddr:
		return r.at(r.value(v.X), elementKey(v))
	case *ssa.Index:
		return r.get(r.value(v.X), anyElement)
	case *ssa.Slice:
		if isBasic(v.Type(), types.IsString) {
			return r.derived(r.value(v.X))
		}
		return r.value(v.X)
	case *ssa.Lookup:
		return r.tuple(v, r.lookup(r.value(v.X), r.value(v.Index)), r.unknown)
	case *ssa.Range:
		return r.value(v.X)
	case *ssa.Next:
		return r.tuple(v, r.unknown, r.get(r.value(v.Iter).Filled(), mapKeys), r.elements(r.value(v.Iter)))
	case *ssa.Select:
		return r.choose(v)
	default:
		return r.unknown
	}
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
	if addresses.Has(Unknown) && !field.Exported() && r.everyInstance(field) != nil {
		return r.Union(r.load(addresses.Filter(isPointer)), r.zero)
	}
	return r.load(addresses)
}

func (r *run) assign(instr *ssa.Store) {
	targets, s := r.value(instr.Addr), r.value(instr.Val)
	if address, ok := instr.Addr.(*ssa.FieldAddr); ok {
		field := fieldOf(address)
		if all := r.everyInstance(field); all != nil {
			r.add(all, s)
		}
		if !r.isRead(field.Pkg()) {
			for _, target := range targets.Filter(isPointer) {
				target.cell.visible = true
				target.cell.skippable = target.cell.skippable || isOneSided(instr.Block())
			}
		}
	}
	if root, _ := pathTo(instr.Addr); isLocal(root) {
		r.noteDefaulting(targets, s)
		r.storeAll(targets, r.Guard(s, r.here))
		return
	}
	r.write(instr, targets, s)
}

// isOneSided reports whether a block is the body of an if that has no else.
func isOneSided(block *ssa.BasicBlock) bool {
	return len(block.Succs) == 1 && len(block.Preds) > 0 && slices.Contains(block.Preds[0].Succs, block.Succs[0])
}

func isLocal(v ssa.Value) bool {
	switch v.(type) {
	case *ssa.Alloc, *ssa.MakeMap:
		return true
	}
	return false
}

func isPointer(x Member) bool { return x.Kind == Pointer }

// write stores through pointers that may lead out of the frame, and so into a library's memory.
func (r *run) write(site ssa.Instruction, targets, s Set) {
	r.frame.usesCond = true
	r.noteDefaulting(targets, s)
	r.storeAll(targets, r.Guard(s, r.Conds.And(r.frame.cond, r.here)))
	if slices.ContainsFunc(targets, isLibraryMemory) {
		r.escape(site, nil, s, nil)
	}
}

// noteDefaulting recognises a setting that is filled from another where it is empty. From then on
// it is as good as set.
func (r *run) noteDefaulting(targets, s Set) {
	if r.here == cond.Always || len(s) != 1 || s[0].Kind != Setting || len(targets) != 1 || targets[0].Kind != Pointer {
		return
	}
	for _, l := range slices.Concat(r.Conds.Terms(r.here)...) {
		if l.State == cond.Unset && slices.ContainsFunc(targets[0].cell.values, func(x Member) bool { return x.Switch == l.Switch }) {
			l.Switch.Required = true
		}
	}
}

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
	return address.Kind == Unknown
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
