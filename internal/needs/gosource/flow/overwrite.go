package flow

import "go/token"

// serve prepares a part of an API object. The server may fill all but its identity, which stays
// what the program asked for.
func (m *Machine) serve(part *cell) {
	switch {
	case part.key == "ObjectMeta":
		part.served, part.composite, part.fetched = true, true, part.parent.fetched
	case part.key == "Name", part.key == ownNamespace, part.key == "Items", part.key[0] == '@':
	case part.parent.fetched && part.key != "TypeMeta" && part.key != "Object":
		m.add(part, m.unknown)
	default:
		m.add(part, m.ambient)
	}
}

// markFetched notes that an API object may have any content.
func (m *Machine) markFetched(object *cell) {
	if object.fetched {
		return
	}
	object.fetched = true
	for _, part := range object.parts {
		if part.served {
			m.markFetched(part)
		} else if object.served {
			m.serve(part)
		}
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

// isWritable reports whether a library could write a part by reflection.
func isWritable(key string) bool { return key[0] == '[' || token.IsExported(key) }

// overwrite notes that a library may write to c and to all that c leads to. If it decodes, it may
// call a method that sets unexported fields too.
func (m *Machine) overwrite(c *cell, with Member, decodes bool) {
	if c.handle || c.overwritten.Contains(with) && (c.decoded || !decodes) {
		return
	}
	if c.served {
		m.overwriteObject(c, with)
		return
	}
	if c.viewOf != nil {
		m.overwrite(c.viewOf, with, decodes)
		return
	}
	c.overwritten, c.decoded = m.Union(c.overwritten, Set{with}), c.decoded || decodes
	for _, part := range c.parts {
		m.overwritePart(part, with)
	}
	m.overwriteTargets(c.values, with, decodes)
	m.add(c, Set{with})
	if c.parent != nil && len(c.parent.overwritten) == 0 {
		m.markWritten(c)
	}
	if c.parent == nil && !c.shadow {
		m.add(m.part(c, rewritten), m.unknown)
	}
	if c.root().variable {
		m.overwrite(m.later(c), with, decodes)
	}
}

func (m *Machine) overwritePart(part *cell, with Member) {
	if isWritable(part.key) || part.parent.decoded && part.key[0] != '@' {
		m.overwrite(part, m.partOfOpaque(with, part.key)[0], part.parent.decoded)
	}
}

// overwriteTargets follows pointers. Only a decoder follows one in an interface that a library can
// use by the program's own methods.
func (m *Machine) overwriteTargets(s Set, with Member, decodes bool) {
	for _, x := range s {
		if x.Kind == Pointer && (decodes || x.Type == nil || !m.declaresRead(x.Type) || m.Workspace.SSA.MethodSets.MethodSet(x.Type).Len() == 0) {
			m.overwrite(x.cell, with, decodes)
		}
	}
}

// lend notes that a library has a copy of a struct.
func (m *Machine) lend(c *cell) {
	if c.lent || c.handle || c.served || c.parent != nil && c.parent.lent && !isWritable(c.key) {
		return
	}
	c.lent = true
	m.lendAll(c.values)
	for _, part := range c.parts {
		m.lend(part)
	}
	if c.viewOf != nil {
		m.lend(c.viewOf)
	}
}

func (m *Machine) lendAll(s Set) {
	m.overwriteTargets(s, m.unknown[0], false)
	for _, x := range s.Filter(isStruct) {
		m.lend(x.cell)
	}
}

// foreign is the attribute of an API object that a library without a model may have changed.
const foreign = "@@foreign"

// overwriteObject lets a library change an API object. Few rename one that the program has named.
func (m *Machine) overwriteObject(object *cell, with Member) {
	if len(m.part(object, foreign).values) > 0 {
		return
	}
	m.add(m.part(object, foreign), m.unknown)
	m.markFetched(object)
	if isList(object.typ) {
		m.store(m.part(object, "Items"), m.unknown)
		return
	}
	name, namespace := m.identity(object)
	anything := m.derived(Set{with})
	if len(name.values.Filled()) > 0 || len(namespace.values.Filled()) > 0 {
		anything = m.unexpected(anything)
	}
	m.store(name, anything)
	m.store(namespace, anything)
}

// IsForeign reports whether a library without a model may have changed an API object.
func (m *Machine) IsForeign(object Member) bool {
	return object.cell != nil && len(m.part(object.cell, foreign).values) > 0
}

// IsFetched reports whether an API object may have come from the server or a library.
func (v *Value) IsFetched() bool { return v.cell == nil || v.cell.fetched }
