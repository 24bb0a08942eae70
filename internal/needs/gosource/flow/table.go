package flow

import (
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/symbol"
)

// This file is for tables: lists and maps whose rows say what to request, or which code to run.

// inRow marks a value that a loop takes from one row, so that it is expected only with the others of that row.
// A table is known by its loop, or by the type of its rows.
func (r *run) inRow(table any, s Set, row uint32) Set {
	if r.rows[table] == nil {
		r.rows[table] = cond.NewRows()
	}
	return r.Guard(s, r.Conds.Of(cond.Literal{Switch: r.rows[table], Text: strconv.Itoa(int(row))}))
}

// isRow reports whether values of a type may pair a kind with a name.
func (m *Machine) isRow(t types.Type) bool {
	if IsNamed(t, "Object") || IsObject(t) {
		return true
	}
	fields := structOf(t)
	return fields != nil && fields.NumFields() > 1 && fields.NumFields() <= maxColumns && !slices.ContainsFunc(slices.Collect(fields.Fields()), func(field *types.Var) bool {
		return m.mayRunCode(field.Type()) && !strings.HasPrefix(TypeName(field.Type()), "Object")
	})
}

func (r *run) isTable(rows int, t types.Type) bool {
	return rows > 1 && rows <= maxRows && r.frame.fn.mayRequest && !r.isCostly(r.frame.fn) && r.isRow(t)
}

// asRows takes what was loaded through an address, which may be that of a list's element.
func (r *run) asRows(address ssa.Value, elements Set) Set {
	element, ok := address.(*ssa.IndexAddr)
	if !ok || !r.isTable(len(elements), pointee(element.Type())) {
		return elements
	}
	var table any = element.Index
	if t := pointee(element.Type()); r.declaresRead(t) && !IsObject(t) && !types.IsInterface(t) {
		table = Named(t) // Several loops may pass such rows to one method.
	}
	return r.Map(elements, func(x Member) Set {
		if x.cell == nil {
			return Set{x}
		}
		return r.inRow(table, Set{x}, x.id)
	})
}

// fieldOfRows returns table[i].field, if that is a field of several rows.
func (r *run) fieldOfRows(address *ssa.FieldAddr) (values Set, found bool) {
	element, ok := address.X.(*ssa.IndexAddr)
	if !ok || !r.isRow(pointee(element.Type())) {
		return nil, false
	}
	rows := r.load(r.value(element))
	if slices.ContainsFunc(rows, func(x Member) bool { return x.Kind != Struct }) || !r.isTable(len(rows), pointee(element.Type())) {
		return nil, false
	}
	return r.loadField(r.at(r.asRows(element, rows), fieldKey(fieldOf(address))), fieldOf(address)), true
}

// nextEntry returns the keys and the values of a loop over maps.
func (r *run) nextEntry(next *ssa.Next) (keys, values Set) {
	maps := r.value(next.Iter)
	keys = r.get(maps.Filled(), mapKeys)
	t, isMap := next.Iter.(*ssa.Range).X.Type().Underlying().(*types.Map)
	if !isMap || len(maps) != 1 || !r.isTable(len(keys), t.Elem()) || !r.keepsApart(maps[0], keys) {
		return keys, r.elements(maps)
	}
	return r.Map(keys, func(key Member) Set { return r.inRow(next, Set{key}, key.id) }),
		r.Map(keys, func(key Member) Set { return r.inRow(next, r.get(maps, entryOf(key)), key.id) })
}

// keepsApart reports whether a map has each of its values under its own key alone.
func (m *Machine) keepsApart(entries Member, keys Set) bool {
	return entries.cell != nil && entries.cell.isMap && len(entries.cell.overwritten) == 0 && len(m.read(m.part(entries.cell, unkeyed))) == 0 &&
		!slices.ContainsFunc(keys, func(key Member) bool { return entryOf(key) == "" })
}

// chosenEntries returns what a map of code or of kinds holds under keys that are not all constants.
// Each entry counts only where its key is the one that is asked for.
func (r *run) chosenEntries(v *ssa.Lookup, maps, asked Set) (found Set, isRegistry bool) {
	t := v.X.Type().Underlying().(*types.Map)
	if maps = maps.Filled(); len(maps) != 1 || !isBasic(t.Key(), types.IsString) || !r.frame.fn.mayRequest && r.isPlainData(t) {
		return nil, false
	}
	keys := r.get(maps, mapKeys)
	if len(asked) == 0 || len(keys) < 2 || len(keys) > maxConstants || maps[0].cell == nil || !maps[0].cell.isMap || len(maps[0].cell.overwritten) > 0 || !r.mayRunCode(t.Elem()) && !IsObject(t.Elem()) && !hasField(t.Elem(), "Group") {
		return nil, false
	}
	found = r.Guard(r.get(maps, unkeyed), r.outside[symbol.OnName].May)
	for _, key := range keys.Filter(isConst) {
		found = r.Union(found, r.Guard(r.get(maps, entryKey(key.Text)), r.mayAny(asked, func(x Member) cond.Cond { return r.mayChoose(x, key.Text) })))
	}
	return found, true
}

func (m *Machine) mayChoose(asked Member, key string) cond.Cond {
	switch {
	case !asked.IsOpaque():
		return m.isText(asked, key).May
	case m.chosen(asked) != perhaps:
		return m.chosen(asked).May
	default:
		return m.outside[symbol.OnName].May
	}
}
