package flow

import (
	"go/types"
	"strings"

	"leastwise/internal/needs/gosource/cond"
)

// The keys of a cell's parts, besides the names of fields. An attribute's key starts with "@", and
// that of one element with "[".
const (
	anyElement = "[*]" // every element of a slice, map or channel
	unkeyed    = "[?]" // the entries of a map whose keys are not constants
	mapKeys    = "[keys]"
	kept       = "[kept]" // what a library's container holds
	// rewritten holds what elements were replaced with, and has some value once an entry may have been removed.
	rewritten = "@@rewritten"
	// closed has a value once a channel may have been closed.
	closed = "@@closed"
	// ownNamespace is the field of ObjectMeta or NamespacedName, as opposed to any other of that name.
	ownNamespace = "Namespace."
)

// cell is a place in memory: a variable, something allocated, or a part of one. It holds every value
// that is ever stored there; history.go lets a read leave out those that were replaced before it.
//
// Parts are made when they are first used. A struct that is assigned whole is not copied: the cell
// holds a Struct value, and each of its parts follows the same part of the source.
type cell struct {
	parent *cell
	key    string
	parts  []*cell
	// typ is set for a whole allocation.
	typ types.Type

	values    Set
	followers []follower
	readers   []*frame
	// address and copied are the Pointer and Struct values for this cell.
	address, copied Set
	// entryKey is the key of a map's entry.
	entryKey Set

	// initialised says which parts a literal sets before they can be read. The others start as Zero.
	initialised initTree
	// overwritten are what a library may have written to this cell and all that it leads to.
	overwritten Set

	// owner is where a whole allocation is made. It has no frame for a package-level variable.
	owner point
	// history is what is known of the order of stores. Most cells have none.
	history *history
	// list describes a slice that the workload decides, and appended names the parts that hold the
	// operands of an append.
	list     *cond.Switch
	appended []string
	// declared is the type of a field that a library declares, and so may read.
	declared types.Type
	// viewOf is the struct that this cell shows as it is at the owner's point.
	viewOf *cell

	variable     bool // a whole allocation whose stores can be put in order
	marked       bool // it, or a part, has been stored to
	isMap        bool
	isArguments  bool // os.Args
	afterProgram bool // os.Args[1:]
	resliced     bool // a part of another slice
	shadow       bool // it holds only the later stores to another cell
	reordered    bool // some part has a store that hides earlier values
	fetched      bool // an API object whose content came from the server or a library
	decoded      bool // overwritten in its unexported fields too
	lent         bool // a library has a copy, and so may write to all that it points to

	composite bool // some part has been stored to
	handle    bool
	served    bool // an API object or its metadata, which the server may fill
	defined   bool // an attribute that hides the one that its handle would inherit
}

type follower struct {
	to   *cell
	cond cond.Cond
	// onlySet leaves out "" and nil.
	onlySet bool
}

func (m *Machine) addressOf(c *cell) Set {
	if c.address == nil {
		c.address = m.single(Value{Kind: Pointer, cell: c})
	}
	return c.address
}

func (m *Machine) copyOf(c *cell) Set {
	if c.copied == nil {
		c.copied = m.single(Value{Kind: Struct, cell: c})
	}
	return c.copied
}

// content returns what loading c yields.
func (m *Machine) content(c *cell) Set {
	if c.composite {
		return m.copyOf(c)
	}
	return c.values
}

// read is content for the running frame, which runs again if it changes.
func (m *Machine) read(c *cell) Set {
	m.dependOn(c)
	return m.content(c)
}

func (m *Machine) dependOn(c *cell) {
	if n := len(c.readers); m.running != nil && (n == 0 || c.readers[n-1] != m.running) {
		c.readers = append(c.readers, m.running)
	}
}

func (m *Machine) wake(c *cell) {
	for _, reader := range c.readers {
		m.schedule(reader)
	}
	c.readers = nil
}

// add lets c hold more values.
func (m *Machine) add(c *cell, s Set) {
	grown, added := m.grow(c.values, s)
	if len(added) == 0 {
		return
	}
	c.values = grown
	m.wake(c)
	for _, part := range c.parts {
		m.inherit(part, added)
	}
	if !c.composite {
		m.feed(c, added)
	}
	for _, with := range c.overwritten {
		m.overwriteTargets(added, with, c.decoded)
	}
	if c.lent {
		m.lendAll(added)
	}
}

func (m *Machine) feed(c *cell, s Set) {
	for _, f := range c.followers {
		m.pass(f, s)
	}
}

func (m *Machine) pass(f follower, s Set) {
	if f.onlySet {
		s = m.WhereSet(s)
	}
	m.add(f.to, m.Guard(s, f.cond))
}

func (m *Machine) follow(from, to *cell, c cond.Cond) {
	m.addFollower(from, follower{to: to, cond: c})
}

func (m *Machine) addFollower(from *cell, f follower) {
	from.followers = append(from.followers, f)
	m.pass(f, m.content(from))
}

// initialise adds a value that a new variable starts with.
func (m *Machine) initialise(c *cell, s Set) {
	if len(s) > 0 {
		m.add(c, s)
		m.markWritten(c)
	}
}

// store adds a value that may be written at any time.
func (m *Machine) store(c *cell, s Set) {
	if len(s) == 0 {
		return
	}
	m.initialise(c, s)
	if c.root().variable {
		m.initialise(m.later(c), s)
	}
	if c.key != "" && c.key[0] == '[' && !c.parent.isMap {
		m.add(m.part(c.parent, rewritten), s)
	}
}

func (c *cell) root() *cell {
	for c.parent != nil {
		c = c.parent
	}
	return c
}

// markWritten notes that the structs around c are no longer mere copies of what was assigned to them.
func (m *Machine) markWritten(c *cell) {
	for whole := c.parent; whole != nil && !c.marked; c, whole = whole, whole.parent {
		c.marked = true
		if !whole.composite {
			whole.composite = true
			m.feed(whole, m.copyOf(whole))
		}
		m.wake(whole)
	}
}

// part returns a field, element or attribute of c.
func (m *Machine) part(c *cell, key string) *cell {
	for _, part := range c.parts {
		if part.key == key {
			return part
		}
	}
	part := &cell{parent: c, key: key, shadow: c.shadow}
	c.parts = append(c.parts, part)
	if c.viewOf != nil {
		part.owner = c.owner
		m.show(m.part(c.viewOf, key), part)
		return part
	}
	if isEntry(key) || key == unkeyed {
		m.follow(part, m.part(c, anyElement), cond.Always)
	}
	if c.initialised != nil && key[0] != '@' && key != anyElement {
		within, set := c.initialised[key]
		if part.initialised = within; !set {
			m.add(part, m.zero)
		}
	}
	if c.served {
		m.serve(part)
	}
	m.inherit(part, c.values)
	for _, with := range c.overwritten {
		m.overwritePart(part, with)
	}
	if c.lent {
		m.lend(part)
	}
	return part
}

func isEntry(key string) bool { return strings.HasPrefix(key, "[=") || strings.HasPrefix(key, "[#") }

// inherit gives a part its share of values that the whole holds.
func (m *Machine) inherit(part *cell, whole Set) {
	if part.defined {
		return
	}
	for _, x := range whole {
		switch {
		case x.Kind == Struct:
			m.follow(m.part(x.cell, part.key), part, x.Cond)
		case x.cell != nil, part.key[0] == '@':
		case isWritable(part.key) || !part.parent.overwritten.Contains(x):
			m.add(part, m.Guard(m.partOfOpaque(x, part.key), x.Cond))
		}
	}
}

// partOfOpaque returns a part of a value that has no cell.
func (m *Machine) partOfOpaque(x Member, key string) Set {
	switch {
	case x.IsEmpty():
		return m.zero
	case x.Kind == Setting && key[0] != '[':
		return m.single(Value{Kind: Setting, Text: strings.TrimSuffix(key, ".")})
	case x.Kind == Setting:
		return m.setting
	case x.ambient:
		return m.ambient
	case key == ownNamespace:
		return m.watched
	case x.origin != noOrigin:
		return m.from(x.origin)
	default:
		return m.unknown
	}
}

// at returns the addresses of a part of each struct, or of each pointer's target.
func (m *Machine) at(s Set, key string) Set {
	return m.Map(s, func(x Member) Set {
		if x.cell != nil {
			return m.addressOf(m.part(x.cell, key))
		}
		return m.partOfOpaque(x, key).Filter(func(part Member) bool { return part.Kind != Zero })
	})
}

// load returns what pointers point to. An address that is not known stands for its own content.
func (m *Machine) load(pointers Set) Set {
	return m.Map(pointers, func(x Member) Set {
		switch {
		case x.Kind == Zero:
			return nil
		case x.Kind == Pointer && x.cell.handle && !x.cell.reordered:
			return m.copyOf(x.cell)
		case x.Kind == Pointer:
			return m.readHere(x.cell)
		default:
			return m.retype(Set{x}, nil)
		}
	})
}

// get returns a part of each struct, or of each pointer's target.
func (m *Machine) get(s Set, key string) Set {
	return m.Map(s, func(x Member) Set {
		if x.cell != nil {
			return m.readHere(m.part(x.cell, key))
		}
		return m.partOfOpaque(x, key)
	})
}

// elements returns what slices, maps or channels hold.
func (m *Machine) elements(s Set) Set { return m.get(s.Filled(), anyElement) }
