package flow

import (
	"go/token"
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
	// ownNamespace is the field of ObjectMeta or NamespacedName, as opposed to any other of that name.
	ownNamespace = "Namespace."
)

// cell is a place in memory: a variable, something allocated, or a part of one. It holds every value
// that is ever stored there.
//
// Parts are made when they are first used. A struct that is assigned whole is not copied: the cell
// holds a Struct value, and each of its parts follows the same part of the source.
type cell struct {
	parent *cell
	key    string
	parts  []*cell
	// typ is set for a whole allocation.
	typ types.Type

	values Set
	// stored are the values that the program put here itself.
	stored    Set
	followers []follower
	readers   []*frame
	// address and copied are the Pointer and Struct values for this cell.
	address, copied Set
	// entryKey is the key of a map's entry.
	entryKey Set

	// initialised says which parts a literal sets before they can be read. The others start as Zero.
	initialised initTree
	// superseded are values that a flag has replaced.
	superseded Set
	// overwritten are what a library may have written to this cell and all that it leads to.
	overwritten Set

	replaced  bool // by a flag
	composite bool // some part has been stored to
	handle    bool
	served    bool // an API object or its metadata, which the server may fill
	defined   bool // an attribute that hides the one that its handle would inherit
	skippable bool // a library's field that is set on only one side of a branch
	visible   bool // a field that a library declares, and so may read
}

type follower struct {
	to   *cell
	cond cond.Cond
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
	if c.superseded != nil {
		s = s.Filter(func(x Member) bool { return !c.superseded.Contains(x) })
	}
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
		m.overwriteTargets(added, with)
	}
}

// replace makes c hold s and never again what it holds now. It is the one exception to the rule that
// cells only grow, and is for flags, which are bound before anything reads them.
func (m *Machine) replace(c *cell, s Set) {
	old := c.values
	c.values, c.replaced = nil, true
	m.add(c, s)
	m.markWritten(c)
	c.superseded = old
}

func (m *Machine) feed(c *cell, s Set) {
	for _, f := range c.followers {
		m.add(f.to, m.Guard(s, f.cond))
	}
}

func (m *Machine) follow(from, to *cell, c cond.Cond) {
	from.followers = append(from.followers, follower{to, c})
	m.add(to, m.Guard(m.content(from), c))
}

// store is add for a value that the program itself writes.
func (m *Machine) store(c *cell, s Set) {
	if len(s) == 0 {
		return
	}
	first := len(c.stored) == 0
	c.stored = m.Union(c.stored, s)
	if m.add(c, s); first {
		m.markWritten(c)
	}
}

// markWritten notes that the structs around c are no longer mere copies of what was assigned to them.
func (m *Machine) markWritten(c *cell) {
	for whole := c.parent; whole != nil; whole = whole.parent {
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
	part := &cell{parent: c, key: key}
	c.parts = append(c.parts, part)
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
	return part
}

func isEntry(key string) bool { return strings.HasPrefix(key, "[=") || strings.HasPrefix(key, "[#") }

// inherit gives a part its share of values that the whole holds.
func (m *Machine) inherit(part *cell, whole Set) {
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
		return m.single(Value{Kind: Setting, Switch: x.Switch})
	case key == ownNamespace:
		return m.watched
	default:
		return m.unknown
	}
}

// serve prepares a part of an API object. The server may fill all but its identity, which stays
// what the program asked for.
func (m *Machine) serve(part *cell) {
	switch part.key {
	case "ObjectMeta":
		part.served, part.composite = true, true
	case "Name", ownNamespace, "Items":
	default:
		if part.key[0] != '@' {
			m.add(part, m.unknown)
		}
	}
}

// isWritable reports whether a library could write a part by reflection.
func isWritable(key string) bool { return key[0] == '[' || token.IsExported(key) }

// overwrite notes that a library may write to c and to all that c leads to.
func (m *Machine) overwrite(c *cell, with Member) {
	if c.handle || c.overwritten.Contains(with) {
		return
	}
	if c.served {
		m.overwriteIdentity(c)
		return
	}
	c.overwritten = m.Union(c.overwritten, Set{with})
	for _, part := range c.parts {
		m.overwritePart(part, with)
	}
	m.overwriteTargets(c.values, with)
	m.add(c, Set{with})
	if c.parent != nil && len(c.parent.overwritten) == 0 {
		m.markWritten(c)
	}
}

func (m *Machine) overwritePart(part *cell, with Member) {
	if isWritable(part.key) {
		m.overwrite(part, m.partOfOpaque(with, part.key)[0])
	}
}

func (m *Machine) overwriteTargets(s Set, with Member) {
	for _, x := range s {
		if x.Kind == Pointer && x.Type == nil {
			m.overwrite(x.cell, with)
		}
	}
}

// overwriteIdentity lets a library name an API object that the program has left unnamed.
func (m *Machine) overwriteIdentity(object *cell) {
	if isList(object.typ) {
		m.add(m.part(object, "Items"), m.unknown)
		return
	}
	name, namespace := m.identity(object)
	if len(name.values.Filled()) == 0 && len(namespace.values.Filled()) == 0 {
		m.add(name, m.unknown)
		m.add(namespace, m.watched)
	}
}

// identity returns where an API object keeps its name and namespace.
func (m *Machine) identity(object *cell) (name, namespace *cell) {
	switch {
	case object.key == "ObjectMeta":
	case hasField(object.typ, "ObjectMeta"):
		object = m.part(object, "ObjectMeta")
	default:
		return m.part(object, "@name"), m.part(object, "@namespace")
	}
	return m.part(object, "Name"), m.part(object, ownNamespace)
}

// at returns the addresses of a part of each struct, or of each pointer's target.
func (m *Machine) at(s Set, key string) Set {
	return m.Map(s, func(x Member) Set {
		if x.cell != nil {
			return m.addressOf(m.part(x.cell, key))
		}
		return m.partOfOpaque(x, key).Filled()
	})
}

// load returns what pointers point to. An address that is not known stands for its own content.
func (m *Machine) load(pointers Set) Set {
	return m.Map(pointers, func(x Member) Set {
		switch {
		case x.Kind == Zero:
			return nil
		case x.Kind == Pointer && x.cell.handle:
			return m.copyOf(x.cell)
		case x.Kind == Pointer:
			return m.read(x.cell)
		default:
			return m.retype(Set{x}, nil)
		}
	})
}

// get returns a part of each struct, or of each pointer's target.
func (m *Machine) get(s Set, key string) Set {
	return m.Map(s, func(x Member) Set {
		if x.cell != nil {
			return m.read(m.part(x.cell, key))
		}
		return m.partOfOpaque(x, key)
	})
}

// elements returns what slices, maps or channels hold.
func (m *Machine) elements(s Set) Set { return m.get(s.Filled(), anyElement) }
