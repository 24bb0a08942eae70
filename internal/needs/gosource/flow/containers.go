package flow

import (
	"go/types"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/symbol"
)

// entryOf returns the key of the part for a map's entry under a constant or an API object, or "".
func entryOf(key Member) string {
	switch {
	case key.Kind == Const:
		return entryKey(key.Text)
	case key.Kind == Pointer && IsObject(key.Type):
		return "[#" + strconv.Itoa(int(key.id))
	default:
		return ""
	}
}

// setEntries adds to maps. An entry under a constant or an API object is kept apart from the others.
func (r *run) setEntries(site *ssa.MapUpdate, maps, keys, values Set) {
	r.noteRenaming(site, maps, keys)
	put := r.storeAll
	if !isLocal(site.Map) {
		put = func(targets, s Set) { r.write(site, targets, s) }
	} else {
		keys = r.Guard(keys, r.here)
	}
	put(r.at(maps, mapKeys), keys)
	apart := keys.Filter(func(key Member) bool { return entryOf(key) != "" })
	if len(apart)*len(maps) > maxPairs {
		r.Spend(ManyValues)
		apart = apart.Filter(isPointer)
	}
	if len(apart) < len(keys) {
		put(r.at(maps, unkeyed), values)
	}
	for _, key := range apart {
		entries := r.at(maps, entryOf(key))
		for _, entry := range entries.Filter(isPointer) {
			entry.cell.entryKey = r.single(*key.Value)
		}
		put(entries, r.Guard(values, key.Cond))
	}
	if only := onlyTarget(maps); only != nil && only.isMap {
		r.addKill(kill{point: r.point, cell: r.presenceOf(only, ""), successor: afterInstruction}, site.Map)
		if len(keys) == 1 && len(apart) == 1 {
			r.addKill(kill{point: r.point, cell: r.presenceOf(only, entryOf(keys[0])), successor: afterInstruction}, site.Map)
		}
	}
}

func (r *run) lookup(v *ssa.Lookup) Set {
	maps, keys := r.value(v.X), r.value(v.Index)
	if isBasic(v.X.Type(), types.IsString) {
		return r.unknown
	}
	found, missing := r.elements(maps), cond.Always
	if zero, isScalar := scalarText(r.zero[0], v.Index.Type()); isScalar && isBasic(v.Index.Type(), types.IsConstType) && keys.Has(Zero) {
		keys = r.Map(keys, func(key Member) Set {
			if key.Kind == Zero {
				return r.Constant(zero)
			}
			return Set{key}
		})
	}
	if (len(keys) > 0 || r.stall()) && len(keys)*len(maps) <= maxPairs && len(keys.Filter(isConst)) == len(keys) {
		found = r.Union(r.Map(keys, func(key Member) Set { return r.get(maps.Filled(), entryKey(key.Text)) }), r.get(maps.Filled(), unkeyed))
		missing = r.Whenever(r.pairs(maps, keys, func(entries, key Member) Set {
			if entries.cell == nil || !entries.cell.isMap {
				return r.zero
			}
			return r.Guard(r.zero, r.lacksKey(entries.cell, entryKey(key.Text)))
		}))
	} else if chosen, isRegistry := r.chosenEntries(v, maps, keys); isRegistry {
		found = chosen
	}
	r.succeed(v, found)
	return r.tuple(v, r.Union(found, r.Guard(r.zero, missing)), r.hasEntry(maps))
}

// hasEntry returns the "ok" of a lookup.
func (r *run) hasEntry(maps Set) Set {
	if maps.Has(Pointer) || len(maps.Filled()) == 0 {
		return r.unknown
	}
	return r.derived(maps)
}

// elementAddress tells the elements of a list that the workload decides apart by their position.
func (r *run) elementAddress(v *ssa.IndexAddr) Set {
	index, fixed := v.Index.(*ssa.Const)
	return r.Map(r.value(v.X), func(x Member) Set {
		if fixed && x.cell != nil && x.cell.list != nil {
			return r.addressOf(r.elementOfList(x.cell, index.Value.ExactString()))
		}
		return r.at(Set{x}, elementKey(v))
	})
}

// slice forgets the length and the positions, unless it takes the whole.
func (r *run) slice(v *ssa.Slice) Set {
	s := r.value(v.X)
	if v.Low == nil && v.High == nil {
		return s
	}
	return r.Map(s, func(x Member) Set {
		switch {
		case x.Kind == Zero:
			return Set{x}
		case x.cell == nil:
			return r.derived(Set{x})
		case isMadeEmpty(v):
			return r.addressOf(r.frame.allocate(v, nil, emptyCell))
		}
		part := r.frame.allocate(v, nil, func() *cell { return &cell{resliced: true} })
		r.frame.allocate(v, x.cell, func() *cell {
			part.afterProgram = len(s) == 1 && x.cell.list != nil && x.cell.list.Value.Op == symbol.Arguments && v.High == nil && isOne(v.Low)
			r.follow(r.part(x.cell, anyElement), r.part(part, anyElement), cond.Always)
			r.follow(r.part(part, rewritten), r.part(x.cell, anyElement), cond.Always)
			r.follow(r.part(part, rewritten), r.part(x.cell, rewritten), cond.Always)
			return part
		})
		return r.addressOf(part)
	})
}

// isMadeEmpty recognises make([]T, 0, n) for a constant n.
func isMadeEmpty(v *ssa.Slice) bool {
	array, isNew := v.X.(*ssa.Alloc)
	length, fixed := v.High.(*ssa.Const)
	return isNew && array.Comment == "makeslice" && fixed && length.Int64() == 0
}

func (r *run) builtin(site ssa.CallInstruction, name string, args []Set) Set {
	switch name {
	case "append":
		return r.appendTo(site, args)
	case "copy":
		r.write(site, r.at(args[0], anyElement), r.elements(args[1]))
	case "clear":
		r.write(site, r.at(args[0].Filter(func(x Member) bool { return x.cell != nil && !x.cell.isMap }), anyElement), r.zero)
		fallthrough
	case "delete":
		r.markAll(args[0], rewritten)
	case "close":
		r.markAll(args[0], closed)
	case "len":
		return r.Map(args[0], r.length)
	case "ssa:wrapnilchk":
		return args[0]
	}
	return r.unknown
}

func (m *Machine) markAll(s Set, attribute string) {
	for _, x := range s.Filter(isPointer) {
		m.add(m.part(x.cell, attribute), m.zero)
	}
}

func (r *run) appendTo(site ssa.CallInstruction, operands []Set) Set {
	// Appending to a part of a slice overwrites the rest of it.
	if parts := operands[0].Filter(func(x Member) bool { return x.cell != nil && x.cell.resliced }); len(parts) > 0 {
		r.storeAll(r.at(parts, anyElement), r.elements(operands[len(operands)-1]))
	}
	if pool := r.poolFor(site.Common().Args[0].Type(), slices.Concat(operands...)); pool != nil {
		return r.addressOf(pool)
	}
	grown := r.frame.allocate(site, nil, func() *cell { return &cell{appended: []string{"@@first", "@@rest"}} })
	// With spare capacity, the result shares its elements with the first operand.
	for _, first := range operands[0].Filter(func(x Member) bool { return x.cell != nil && x.cell != grown && literalLength(x.cell) == 0 }) {
		r.frame.allocate(site, first.cell, func() *cell {
			r.follow(r.part(grown, rewritten), r.part(first.cell, anyElement), cond.Always)
			r.follow(r.part(grown, rewritten), r.part(first.cell, rewritten), cond.Always)
			return grown
		})
	}
	for i, slice := range operands {
		r.add(r.part(grown, grown.appended[i]), slice)
		r.initialise(r.part(grown, anyElement), r.Guard(r.elements(slice), r.here))
	}
	return r.addressOf(grown)
}

// poolFor returns the one cell that stands for all large slices of a type, once it has the elements
// of some more. It returns nil while those are small.
func (r *run) poolFor(t types.Type, operands Set) *cell {
	t, operands = r.canonical(t), operands.Filled()
	pool, size := r.pools[t], 0
	for _, x := range operands.Filter(isPointer) {
		if size += len(r.read(r.part(x.cell, anyElement))); x.cell == pool {
			size += maxElements
		}
	}
	if size < maxElements {
		return nil
	}
	if pool == nil {
		r.Spend(LongList)
		pool = &cell{}
		r.pools[t] = pool
		r.add(r.part(pool, rewritten), r.zero)
	}
	for _, x := range operands {
		if x.cell == nil {
			r.add(r.part(pool, anyElement), r.partOfOpaque(x, anyElement))
		} else if x.cell != pool && !r.pooled[[2]*cell{x.cell, pool}] {
			r.pooled[[2]*cell{x.cell, pool}] = true
			r.follow(r.part(x.cell, anyElement), r.part(pool, anyElement), cond.Always)
		}
	}
	return pool
}

func (m *Machine) length(x Member) Set {
	switch {
	case x.Kind == Const:
		return m.Constant(strconv.Itoa(len(x.Text)))
	case x.cell != nil && x.cell.list != nil:
		return m.symbolic(&symbol.Expr{Op: symbol.Call, Text: symbol.Length, Of: []*symbol.Expr{x.cell.list.Value}})
	case x.IsOpaque():
		return m.derived(Set{x})
	default:
		return m.unknown
	}
}

func isOne(v ssa.Value) bool {
	number, fixed := v.(*ssa.Const)
	return fixed && number.Int64() == 1
}
