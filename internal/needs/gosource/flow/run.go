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
	// successes are the tuples as they are where their error is nil, or their "ok" is true.
	successes map[ssa.Value][]Set
	// choices holds, for each block, when each successor is chosen. It is nil unless some text is compared with a constant.
	choices [][2]cond.Cond
	// facts hold at the current instruction.
	facts *fact
	// trusted are the variables that were given only a call's results on success.
	trusted []ssa.Value
	// here is when the current instruction is reached, given that the frame is.
	here cond.Cond
	// unsettled is set when a loop has to be gone over again.
	unsettled bool
}

func (m *Machine) interpret(f *frame) {
	if m.mustStop() != nil {
		return
	}
	caller, resumeAt := m.running, m.point
	m.runs++
	f.fn.work += f.fn.size
	m.running, f.active, f.stale = f, true, false
	r := &run{Machine: m, frame: f}
	if last := len(m.spareRegisters) - 1; last >= 0 {
		r.registers, m.spareRegisters = m.spareRegisters[last][:0], m.spareRegisters[:last]
	}
	r.registers = append(r.registers, f.fn.initial...)
	if f.adopted {
		m.readAdoptedInputs(f)
	} else if f.calledBy != nil {
		m.readLibraryInputs(f)
	}
	copy(r.registers, f.inputs)
	exits := slices.Repeat([][2]cond.Cond{{cond.Never, cond.Never}}, len(f.fn.Blocks))
	if len(f.fn.compared) > 0 {
		r.choices = slices.Clone(exits)
	}
	f.latest = latest{edges: f.edges[:0], exits: exits}
	for _, s := range f.fn.stretches {
		if s.loops {
			r.loop(s.blocks)
			continue
		}
		for _, block := range s.blocks {
			r.block(block)
		}
	}
	m.spareRegisters = append(m.spareRegisters, r.registers)
	m.running, m.point, f.active = caller, resumeAt, false
}

// loop goes over blocks until nothing new comes back to an earlier one.
func (r *run) loop(blocks []*ssa.BasicBlock) {
	before, entries := r.frame.latest, make([]cond.Cond, len(blocks))
	for r.unsettled = true; r.unsettled && r.mustStop() == nil; {
		r.frame.latest = before
		for i, block := range blocks {
			entries[i] = r.frame.entry(r.Conds, block)
			r.block(block)
		}
		r.unsettled = false
		for i, block := range blocks {
			if len(block.Preds) > 1 {
				r.unsettled = r.unsettled || r.frame.entry(r.Conds, block) != entries[i]
				r.mergeAgain(block)
			}
		}
	}
}

func (r *run) mergeAgain(block *ssa.BasicBlock) {
	for _, instr := range block.Instrs {
		phi, ok := instr.(*ssa.Phi)
		if !ok {
			return
		}
		r.point = point{r.frame, phi}
		r.registers[r.frame.fn.registers[phi]] = r.widen(r.merge(phi), phi)
	}
}

func (r *run) block(block *ssa.BasicBlock) {
	r.here = r.frame.entry(r.Conds, block)
	fn := r.frame.fn
	r.facts, fn.ran[block.Index] = fn.facts[block.Index], fn.ran[block.Index] || r.here != cond.Never
	for _, instr := range block.Instrs {
		if r.here == cond.Never {
			return
		}
		r.point = point{r.frame, instr}
		if v, ok := instr.(ssa.Value); ok {
			r.registers[r.frame.fn.registers[v]] = r.widen(r.evaluate(v), v)
		} else {
			r.execute(instr)
		}
	}
}

// value returns what v may be, given the branches that led here.
func (r *run) value(v ssa.Value) Set {
	s := r.valueGiven(v, r.facts)
	if len(s) > 1 && r.choices != nil && r.frame.fn.compared[v] {
		return r.afterComparisons(v, s)
	}
	return s
}

func (r *run) valueGiven(v ssa.Value, facts *fact) Set {
	s := r.registers[r.frame.fn.registers[v]]
	if facts == nil {
		return s
	}
	if outcome, setOnSuccess := outcomeOf(v); outcome != nil && facts.says(outcome, setOnSuccess) {
		s = r.onSuccess(v)
	}
	if r.frame.fn.tested[v] && !isBasic(v.Type(), types.IsBoolean) && facts.says(v, true) {
		return r.Map(s, func(x Member) Set { return r.Guard(Set{x}, r.isSet(x)) })
	}
	return s
}

// isSet returns when a value may pass a test for not being nil or "". A value in an interface does.
func (m *Machine) isSet(x Member) cond.Cond {
	if x.Type != nil {
		return cond.Always
	}
	return m.isUnset(x).MayNot
}

// onSuccess returns a part of a tuple, without the values that come only with a failure.
func (r *run) onSuccess(v ssa.Value) Set {
	if part, ok := v.(*ssa.Extract); ok && part.Index < len(r.successes[part.Tuple]) {
		return r.widen(r.successes[part.Tuple][part.Index], v)
	}
	return r.registers[r.frame.fn.registers[v]]
}

func (r *run) succeed(tuple ssa.Value, parts ...Set) {
	if _, several := tuple.Type().(*types.Tuple); several && len(parts) > 0 {
		if r.successes == nil {
			r.successes = map[ssa.Value][]Set{}
		}
		r.successes[tuple] = parts
	}
}

// stall reports whether the frame waits for a value that has not arrived, in place of taking it for Unknown.
func (r *run) stall() bool {
	if r.frame.impatient {
		return false
	}
	if !r.frame.waits {
		r.frame.waits, r.stalled = true, append(r.stalled, r.frame)
	}
	return true
}

// receive adds the zero value only for a channel that may be closed.
func (r *run) receive(channels Set) Set {
	return r.Union(r.elements(channels), r.get(channels.Filter(isPointer), closed))
}

func (r *run) execute(instr ssa.Instruction) {
	switch instr := instr.(type) {
	case *ssa.Jump:
		r.leaveBlock(instr.Block(), 0, cond.Always)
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
	case *ssa.Panic:
		r.escape(instr, nil, r.value(instr.X), instr.X.Type())
	case ssa.CallInstruction:
		r.call(instr)
	}
}

// leaveBlock takes when a successor is chosen, given that the block is reached.
func (r *run) leaveBlock(block *ssa.BasicBlock, index int, when cond.Cond) {
	when = r.withinBudget(r.frame, when)
	if r.choices != nil {
		r.choices[block.Index][index] = when
	}
	when = r.Conds.And(r.here, when)
	exit := &r.frame.exits[block.Index][index]
	*exit = r.Conds.Or(*exit, when)
}

func (r *run) evaluate(v ssa.Value) Set {
	switch v := v.(type) {
	case *ssa.Phi:
		return r.merge(v)
	case *ssa.Call:
		in := r.call(v)
		r.succeed(v, in.successes...)
		return r.tuple(v, in.results...)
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
		return r.box(v)
	case *ssa.ChangeInterface:
		return r.typed(r.value(v.X), v.X.Type())
	case *ssa.ChangeType:
		return r.changeType(v)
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

func (r *run) unary(v *ssa.UnOp) Set {
	operand := r.value(v.X)
	switch v.Op {
	case token.MUL:
		if global, ok := v.X.(*ssa.Global); ok && global.Name() == "init$guard" {
			return r.no // Each initialiser is started once.
		}
		if address, ok := v.X.(*ssa.FieldAddr); ok {
			r.noteTokenRead(v, fieldOf(address))
			values, isColumn := r.fieldOfRows(address)
			if !isColumn {
				values = r.loadField(operand, fieldOf(address))
			}
			return r.withOrigin(values, address.X.Type(), fieldOf(address))
		}
		if isBasic(v.Type(), types.IsBoolean) && isOptionalValue(v.X) {
			return r.Map(r.load(operand), r.eitherIsChosen)
		}
		return r.asRows(v.X, r.load(operand))
	case token.ARROW:
		r.succeed(v, r.elements(operand))
		return r.tuple(v, r.receive(operand), r.unknown)
	case token.NOT:
		if len(operand) == 0 {
			return nil
		}
		return r.boolean(r.Truth(r.testedValue(v.X)).Not())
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
			parts = append(parts, r.receive(channel))
		}
	}
	return r.tuple(v, parts...)
}
