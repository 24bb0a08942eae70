package flow

import (
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
)

// point is an instruction in a frame.
type point struct {
	frame *frame
	instr ssa.Instruction
}

// history lets a read leave out the values of a cell that were replaced before it. Those are what
// the cell started with, and the definitions. All else is in later, which every read sees.
type history struct {
	later *cell
	// definitions are the stores of a text that go to this cell and to no other.
	definitions []*definition
	// killers are the frames that have, or once had, a kill for this cell.
	killers []*frame
	views   []*cell
}

type definition struct {
	at     point
	values *cell
}

// kill is a place after which a cell has certainly been written. With onlyEmpty, it is one after
// which the cell is only known not to be empty.
type kill struct {
	point
	cell *cell
	// successor is the branch on which it takes effect, or afterInstruction.
	successor int
	onlyEmpty bool
	// direct is set if the address comes straight from the allocation, and so is its newest instance.
	direct bool
}

const afterInstruction = -1

// question asks when a read may still see what a cell started with or, if it is given, a definition.
type question struct {
	cell       *cell
	definition *definition
	view       *cell
	// set and empty are the answers so far, for values that are set and for "" and nil.
	set, empty cond.Cond
}

func (c *cell) past() *history {
	if c.history == nil {
		c.history = &history{}
	}
	return c.history
}

// later returns the cell that holds only what may be stored in c at any time.
func (m *Machine) later(c *cell) *cell {
	if c.parent != nil {
		return m.part(m.later(c.parent), c.key)
	}
	if c.past().later == nil {
		c.history.later = &cell{shadow: true}
	}
	return c.history.later
}

// hasKills reports whether some store may hide earlier values of c.
func (c *cell) hasKills() bool {
	for ; c != nil; c = c.parent {
		if c.history != nil && len(c.history.killers) > 0 {
			return true
		}
	}
	return false
}

// onlyTarget returns the cell that an address certainly points to, if its stores can be put in order.
func onlyTarget(addresses Set) *cell {
	addresses = addresses.Filter(func(x Member) bool { return x.Kind != Zero })
	if len(addresses) != 1 || addresses[0].Kind != Pointer {
		return nil
	}
	target := addresses[0].cell
	for c := target; c.parent != nil; c = c.parent {
		if c.key[0] == '[' {
			return nil // It stands for many elements.
		}
	}
	if !target.root().variable {
		return nil
	}
	return target
}

// addKill notes a kill in this run. address is the value that the cell was reached by.
func (r *run) addKill(k kill, address ssa.Value) {
	k.frame = r.frame
	owner := k.cell.root().owner
	k.direct = owner.frame == r.frame && allocatedBy(address) == owner.instr
	r.frame.kills = append(r.frame.kills, k)
	if past := k.cell.past(); !slices.Contains(past.killers, r.frame) {
		past.killers = append(past.killers, r.frame)
	}
	for whole := k.cell.parent; whole != nil; whole = whole.parent {
		whole.reordered = true
	}
}

// allocatedBy returns the instruction whose result an address is, or is a field of.
func allocatedBy(address ssa.Value) ssa.Instruction {
	switch v := address.(type) {
	case *ssa.FieldAddr:
		return allocatedBy(v.X)
	case *ssa.MakeInterface:
		return allocatedBy(v.X)
	case *ssa.Extract:
		return allocatedBy(v.Tuple)
	}
	instr, _ := address.(ssa.Instruction)
	return instr
}

// define is store for a text that goes to one cell only.
func (r *run) define(c *cell, s Set) {
	past := c.past()
	i := slices.IndexFunc(past.definitions, func(d *definition) bool { return d.at == r.point })
	if i < 0 {
		added := &definition{r.point, &cell{}}
		i, past.definitions = len(past.definitions), append(past.definitions, added)
		for _, view := range past.views {
			r.ask(c, added, view)
		}
	}
	r.add(past.definitions[i].values, s)
	r.initialise(c, s)
}

// viewLabel tells a view from anything else that is made for a cell at one point.
type viewLabel struct{ of *cell }

// readHere returns what loading c at the current point yields.
func (m *Machine) readHere(c *cell) Set {
	if m.point.frame == nil || c.viewOf != nil || !c.reordered && !c.hasKills() {
		return m.read(c)
	}
	return m.read(m.point.frame.allocate(m.point.instr, viewLabel{c}, func() *cell {
		view := &cell{owner: m.point}
		m.show(c, view)
		return view
	}))
}

// show makes view hold what c holds at the view's point.
func (m *Machine) show(c, view *cell) {
	switch {
	case c.reordered:
		view.viewOf, view.composite, view.typ = c, true, c.typ
	case !c.hasKills() || strings.HasPrefix(c.key, "@") && len(c.past().killers) == 0:
		m.follow(c, view, cond.Always)
	default:
		m.follow(m.later(c), view, cond.Always)
		c.past().views = append(c.past().views, view)
		m.ask(c, nil, view)
		for _, d := range c.history.definitions {
			m.ask(c, d, view)
		}
	}
}

func (m *Machine) ask(c *cell, d *definition, view *cell) {
	q := &question{cell: c, definition: d, view: view, set: cond.Never, empty: cond.Never}
	if m.finalOrder != nil {
		m.answer(q, m.finalOrder)
	} else {
		m.questions = append(m.questions, q)
	}
}

// answer lets a view see the values that may not have been replaced. Answers only ever widen.
func (m *Machine) answer(q *question, o *order) {
	source := q.cell
	if q.definition != nil {
		source = q.definition.values
	}
	if empty := m.Conds.Or(q.empty, o.survives(q, true)); empty != q.empty {
		q.empty, q.set = empty, m.Conds.Or(q.set, empty)
		m.follow(source, q.view, empty)
	}
	if q.set == cond.Always {
		return
	}
	if set := m.Conds.Or(q.set, o.survives(q, false)); set != q.set {
		q.set = set
		m.addFollower(source, follower{to: q.view, cond: set, onlySet: true})
	}
}

// answerAll answers the open questions by the calls that are known so far.
func (m *Machine) answerAll() {
	o := newOrder(m)
	asked := m.questions
	m.questions = nil
	for _, q := range asked {
		if m.mustStop() != nil {
			return
		}
		m.answer(q, o)
		if q.empty != cond.Always {
			m.questions = append(m.questions, q)
		}
	}
}

// presence starts the key of a part that is Zero until a map certainly has an entry. With nothing
// after it, that is any entry.
const presence = "@@has"

func (m *Machine) presenceOf(entries *cell, key string) *cell {
	part := m.part(entries, presence+key)
	m.add(part, m.zero)
	return part
}

// lacksKey returns when a map may have no entry under a key at the current point.
func (m *Machine) lacksKey(entries *cell, key string) cond.Cond {
	if m.isRewritten(entries) {
		return cond.Always
	}
	return m.Whenever(m.readHere(m.presenceOf(entries, key)))
}
