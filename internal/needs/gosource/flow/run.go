package flow

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
)

// run is one pass over a frame's function.
type run struct {
	*Machine
	frame     *frame
	registers []Set
	tuples    map[ssa.Value][]Set
	// exits holds, for each block, when control goes to each of its successors.
	exits [][2]cond.Cond
	// here is when the current instruction is reached, given that the frame is.
	here cond.Cond
	// unsettled is set when a loop has to be gone over again.
	unsettled bool
}

func (m *Machine) interpret(f *frame) {
	caller := m.running
	m.running, f.active, f.stale = f, true, false
	r := &run{Machine: m, frame: f, registers: slices.Clone(f.fn.initial), exits: make([][2]cond.Cond, len(f.fn.Blocks))}
	copy(r.registers, f.inputs)
	for i := range r.exits {
		r.exits[i] = [2]cond.Cond{cond.Never, cond.Never}
	}
	for again := true; again; again = r.unsettled && f.fn.loops {
		r.unsettled, f.edges, f.calls = false, f.edges[:0], nil
		for _, block := range f.fn.blocks {
			r.block(block)
		}
	}
	m.running, f.active = caller, false
}

func (r *run) block(block *ssa.BasicBlock) {
	r.here = cond.Never
	if len(block.Preds) == 0 {
		r.here = cond.Always
	}
	for _, from := range block.Preds {
		r.here = r.Conds.Or(r.here, r.taken(from, block))
	}
	for _, instr := range block.Instrs {
		if r.here == cond.Never {
			return
		}
		if v, ok := instr.(ssa.Value); ok {
			r.registers[r.frame.fn.registers[v]] = r.widen(r.evaluate(v), v.Type())
		} else {
			r.execute(instr)
		}
	}
}

// widen gives up on plain data that may be in very many places, such as a list of conditions that
// every reconciler rebuilds. Following it would be slow, and it never decides a request.
func (r *run) widen(s Set, t types.Type) Set {
	if len(s) <= maxPlaces || isBasic(t, types.IsString) || !isPlainData(t, maxPlainDepth) {
		return s
	}
	// What is stored through it from here on would be missed.
	r.overwriteTargets(s, r.unknown[0])
	return r.unknown
}

// taken returns when control goes from one block to another.
func (r *run) taken(from, to *ssa.BasicBlock) cond.Cond {
	when := cond.Never
	for i, next := range from.Succs {
		if next == to {
			when = r.Conds.Or(when, r.exits[from.Index][i])
		}
	}
	return when
}

func (r *run) value(v ssa.Value) Set { return r.registers[r.frame.fn.registers[v]] }

func (r *run) execute(instr ssa.Instruction) {
	switch instr := instr.(type) {
	case *ssa.Jump:
		r.leaveBlock(instr.Block(), 0, r.here)
	case *ssa.If:
		r.branch(instr)
	case *ssa.Return:
		r.ret(instr)
	case *ssa.Store:
		r.assign(instr)
	case *ssa.MapUpdate:
		r.setEntries(instr, r.value(instr.Map), r.value(instr.Key), r.value(instr.Value))
	case *ssa.Send:
		r.write(instr, r.at(r.value(instr.Chan), anyElement), r.value(instr.X))
	case ssa.CallInstruction:
		r.call(instr)
	}
}

func (r *run) leaveBlock(block *ssa.BasicBlock, index int, when cond.Cond) {
	exit := &r.exits[block.Index][index]
	if widened := r.Conds.Or(*exit, when); widened != *exit {
		*exit, r.unsettled = widened, true
	}
}

func (r *run) branch(instr *ssa.If) {
	block := instr.Block()
	var when [2]cond.Cond
	when[0], when[1] = r.Truth(r.value(instr.Cond))
	for i, next := range block.Succs {
		if when[i] == cond.Always || when[i] == cond.Never {
			continue
		}
		fatal := r.Machine.exits(next)
		if fatal || returnsError(next) {
			r.require(when[i])
		}
		// What follows a fatal check is no optional feature.
		if fatal && when[1-i] != cond.Never {
			when[1-i] = cond.Always
		}
	}
	for i := range when {
		r.leaveBlock(block, i, r.Conds.And(r.here, when[i]))
	}
}

// require notes the switches that must be set, given that the program fails when failing holds.
func (r *run) require(failing cond.Cond) {
	if !r.Conds.HoldsByDefault(r.Conds.And(r.frame.cond, r.here)) {
		return
	}
	for _, term := range r.Conds.Terms(failing) {
		if len(term) == 1 && term[0].State == cond.Unset {
			term[0].Switch.Required = true
		}
	}
}

func (r *run) ret(instr *ssa.Return) {
	failed := returnsError(instr.Block())
	for i, result := range instr.Results {
		// The "" or T{} beside an error is not a namespace or a kind that the caller goes on to use.
		if _, fixed := result.(*ssa.Const); fixed && failed && isPlaceholder(result.Type()) && len(r.value(result).Filled()) == 0 {
			continue
		}
		r.leave(r.frame, i, r.Guard(r.value(result), r.here))
	}
}

func isPlaceholder(t types.Type) bool {
	_, isStruct := t.Underlying().(*types.Struct)
	return isStruct || isBasic(t, types.IsString)
}

func (r *run) evaluate(v ssa.Value) Set {
	switch v := v.(type) {
	case *ssa.Phi:
		return r.merge(v)
	case *ssa.Call:
		return r.tuple(v, r.call(v)...)
	case *ssa.Extract:
		if parts := r.tuples[v.Tuple]; v.Index < len(parts) {
			return parts[v.Index]
		}
		return nil
	case *ssa.UnOp:
		return r.unary(v)
	case *ssa.BinOp:
		return r.binary(v)
	case *ssa.MakeInterface:
		if isError(v.Type()) {
			return r.unknown // errors make no requests, and there are very many of them
		}
		return r.retype(r.value(v.X), v.X.Type())
	case *ssa.ChangeInterface:
		return r.typed(r.value(v.X), v.X.Type())
	case *ssa.ChangeType:
		return r.value(v.X)
	case *ssa.SliceToArrayPointer:
		return r.value(v.X)
	case *ssa.Convert:
		return r.convert(v)
	case *ssa.TypeAssert:
		return r.assert(v)
	default:
		return r.access(v)
	}
}

// tuple records the values of an instruction that may have several, and returns the first.
func (r *run) tuple(v ssa.Value, parts ...Set) Set {
	if _, several := v.Type().(*types.Tuple); several {
		if r.tuples == nil {
			r.tuples = map[ssa.Value][]Set{}
		}
		r.tuples[v] = parts
	}
	if len(parts) == 0 {
		return nil
	}
	return parts[0]
}

func (r *run) merge(phi *ssa.Phi) Set {
	merged := r.value(phi)
	for i, from := range phi.Block().Preds {
		var added Set
		if merged, added = r.grow(merged, r.Guard(r.value(phi.Edges[i]), r.taken(from, phi.Block()))); len(added) > 0 {
			r.unsettled = true
		}
	}
	return merged
}

func (r *run) unary(v *ssa.UnOp) Set {
	operand := r.value(v.X)
	switch v.Op {
	case token.MUL:
		if address, ok := v.X.(*ssa.FieldAddr); ok {
			return r.loadField(operand, fieldOf(address))
		}
		return r.load(operand)
	case token.ARROW:
		return r.tuple(v, r.Union(r.elements(operand), r.zero), r.unknown)
	case token.NOT:
		whenTrue, whenFalse := r.Truth(operand)
		return r.boolean(whenFalse, whenTrue)
	default:
		return r.unknown
	}
}

func (r *run) choose(v *ssa.Select) Set {
	parts := []Set{r.unknown, r.unknown}
	for _, state := range v.States {
		if channel := r.value(state.Chan); state.Send != nil {
			r.write(v, r.at(channel, anyElement), r.value(state.Send))
		} else {
			parts = append(parts, r.Union(r.elements(channel), r.zero))
		}
	}
	return r.tuple(v, parts...)
}
