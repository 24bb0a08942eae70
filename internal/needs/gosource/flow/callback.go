package flow

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/program"
)

// This file is for a library that can reach very many functions which lead to no request. Each gets
// one frame for all its callers, so that no caller has to follow it and its results again.

// libraryCalls is how libraries call such a frame.
type libraryCalls struct {
	// libraries has nil for one that is not known.
	libraries []*program.Package
	closures  []*cell
	// hasReceiver is set if the first input is given, and is not just any value.
	hasReceiver bool
	byName      bool
}

func (w *escapeWalk) callInSharedFrame(fn *function, free *cell, receiver Set, when cond.Cond) {
	f := fn.forLibraries
	if f == nil {
		w.Spend(ManyCalls)
		f = newFrame(fn)
		f.calledBy, fn.forLibraries = &libraryCalls{hasReceiver: receiver != nil}, f
		w.root.edges = append(w.root.edges, edge{to: f, timing: anyTime})
	}
	calls := f.calledBy
	if !slices.Contains(calls.libraries, w.library) {
		calls.libraries = append(calls.libraries, w.library)
		w.schedule(f)
	}
	if w.byName && !calls.byName {
		calls.byName = true
		w.schedule(f)
	}
	if free != nil && !slices.Contains(calls.closures, free) {
		calls.closures = append(calls.closures, free)
		w.schedule(f)
	}
	if receiver == nil && calls.hasReceiver {
		calls.hasReceiver = false
		w.schedule(f)
	}
	if receiver != nil {
		var added Set
		if f.inputs[0], added = w.grow(f.inputs[0], receiver); len(added) > 0 {
			w.schedule(f)
		}
	}
	w.frame.usesCond = true
	w.reach(f, w.Conds.Coarse(w.Conds.And(w.frame.cond, w.Conds.And(w.here, when))))
}

func (m *Machine) readLibraryInputs(f *frame) {
	for i, param := range f.fn.Params {
		if i > 0 || !f.calledBy.hasReceiver {
			f.inputs[i] = m.Union(f.inputs[i], m.fromLibrary(param.Type()))
		}
	}
	for _, free := range f.calledBy.closures {
		for i := range f.fn.FreeVars {
			input := &f.inputs[len(f.fn.Params)+i]
			*input = m.Union(*input, m.read(m.part(free, freeKey(i))))
		}
	}
}

func (r *run) returnToLibraries(ret *ssa.Return) {
	for _, library := range r.frame.calledBy.libraries {
		w := &escapeWalk{run: r, site: ret, library: library, timing: anyTime, byName: r.frame.calledBy.byName}
		for i, result := range ret.Results {
			w.result(r.value(result), r.frame.fn.Signature.Results().At(i).Type(), cond.Always)
		}
	}
}
