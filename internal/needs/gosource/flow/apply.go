package flow

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/model"
)

// This file interprets a call by its model.

func (r *run) applyModel(c *Call, results []Set) {
	m, scope := c.Model, Scope{Call: c, run: r}
	makesResult := m.New != nil || m.Fills != nil && m.Fills.Object.Op == model.Root && m.Fills.Object.Name == "result"
	if makesResult && len(results) > 0 {
		r.makeResult(c, scope)
	}
	if m.Returns != nil {
		if c.Result = r.Eval(m.Returns, scope); len(c.Result) == 0 && len(results) > 0 && r.stall() {
			results[0] = Set{}
		}
	}
	if m.Fills != nil {
		r.fill(c, scope)
	}
	for _, assignment := range m.Sets {
		r.setAttribute(assignment, scope)
	}
	if len(results) > 0 && len(c.Result) > 0 {
		results[0] = r.Union(c.Result, r.wrapped(c))
	}
	if m.Does != "" {
		r.behave(c, scope, results)
		return
	}
	// A library's struct, such as a ListWatch, may hold the program's functions.
	r.escape(c.instr, c.Callee, c.Recv.Filter(func(x Member) bool { return x.cell != nil && !x.IsHandle() && !IsObject(x.Type) }), nil)
	for i, arg := range c.Args {
		r.escape(c.instr, c.Callee, arg.Filter(func(x Member) bool { return !IsObject(x.Type) }), c.argTypes[i])
		if isAny(c.argTypes[i]) && m.Requests == nil {
			// A container may hand it back, and the program may then change it.
			r.give(arg.Filter(func(x Member) bool { return x.Kind == Pointer && x.Type != nil && !x.cell.fetched }))
		}
	}
	if m.Requests != nil {
		r.callWrappers(c)
	}
}

func (r *run) setAttribute(assignment model.Assignment, scope Scope) {
	owners := r.Eval(assignment.Owner, scope).Filter(func(x Member) bool { return x.cell != nil })
	key, values := "@"+assignment.Name, r.Eval(assignment.Value, scope)
	if token.IsExported(assignment.Name) {
		key, values = assignment.Name, r.retype(r.Map(values, r.presentOrUnknown), nil)
	}
	r.noteAttribute(key, values)
	r.storeAll(r.at(owners, key), r.Guard(values, scope.Call.Cond))
}

// noteAttribute records that some value has an attribute, so that a lost one may have it too.
func (m *Machine) noteAttribute(key string, values Set) {
	// An HTTP client with the account's credentials cannot be lost without a hazard.
	if key != "@authenticates" && slices.ContainsFunc(values, func(x Member) bool { return !x.IsEmpty() }) {
		m.add(m.part(m.attributes, key), m.unexpected(m.unknown))
	}
}

// makeResult gives the call a new API object, a struct whose fields the model sets, or a handle.
func (r *run) makeResult(c *Call, scope Scope) {
	t := c.signature.Results().At(0).Type()
	made := r.frame.allocate(c.instr, c.Callee, func() *cell {
		switch {
		case IsObject(t):
			return &cell{typ: pointee(t), served: true, composite: true, owner: c.point, variable: true}
		case len(c.Model.New) > 0 && token.IsExported(c.Model.New[0].Name):
			return &cell{}
		default:
			return &cell{handle: true, values: r.ambient, owner: c.point, variable: true}
		}
	})
	c.Result = r.addressOf(made)
	if _, isStruct := t.Underlying().(*types.Struct); isStruct {
		c.Result = r.copyOf(made)
	}
	c.Result = r.typed(c.Result, t)
	if made.handle {
		r.add(r.part(made, inheritsFrom), r.origins(c))
	}
	for _, assignment := range c.Model.New {
		if assignment.Owner == nil && !token.IsExported(assignment.Name) {
			r.part(made, "@"+assignment.Name).defined = true
			if assignment.Name == "namespaces" || assignment.Name == "main" {
				r.made[assignment.Name] = r.Union(r.made[assignment.Name], c.Result)
			}
		}
	}
	for _, assignment := range c.Model.New {
		field, isField := lookupMember(t, nil, assignment.Name).(*types.Var)
		switch {
		case assignment.Owner != nil:
			r.setAttribute(assignment, scope)
		case isField:
			r.initialise(r.part(made, fieldKey(field)), r.as(r.Map(r.Eval(assignment.Value, scope), r.presentOrUnknown), field.Type()))
		default:
			values := r.Eval(assignment.Value, scope)
			r.noteAttribute("@"+assignment.Name, values)
			r.initialise(r.part(made, "@"+assignment.Name), values)
		}
	}
}

// fill gives fetched objects, or the items of fetched lists, their identity.
func (r *run) fill(c *Call, scope Scope) {
	fill, names := c.Model.Fills, r.unknown
	if fill.Name != nil {
		names = r.retype(r.Eval(fill.Name, scope).Filled(), nil)
	}
	asked := r.retype(r.Eval(fill.Namespace, scope), nil)
	objects := r.Eval(fill.Object, scope)
	for _, object := range objects.Filter(isPointer) {
		target, namespaces := object.cell, asked
		if isList(object.Type) {
			target = r.itemOf(c, object)
		} else if len(asked.Filled()) > 0 || fill.Sent {
			namespaces = asked.Filled()
		}
		if !fill.Sent {
			r.markFetched(target)
		}
		name, namespace := r.identity(target)
		r.store(name, names)
		r.store(namespace, r.Map(namespaces, func(x Member) Set { return r.fetchedFrom(c, object, x) }))
		if fill.Namespace != nil && target == onlyTarget(objects) && len(asked.Filled()) > 0 {
			r.noteFetch(c, namespace)
		}
	}
}

// fetchedFrom returns the namespace of an object that was fetched for a namespace. Where that was
// left open, the client's cache may limit it.
func (r *run) fetchedFrom(c *Call, object, asked Member) Set {
	if asked.Kind == Symbol && isList(object.Type) {
		unset := r.isUnset(asked)
		return r.Union(r.Guard(Set{asked}, unset.MayNot), r.Guard(r.fetchedFrom(c, object, r.zero[0]), unset.May))
	}
	if !asked.IsEmpty() && (asked.Kind != Watched || asked.reader != nil) {
		return Set{asked}
	}
	if !slices.ContainsFunc(c.Model.Requests, func(request model.Request) bool { return request.Via == model.CacheIfAny }) || len(c.Recv) == 0 {
		return r.watched
	}
	return r.Map(c.Recv.Filled(), func(client Member) Set {
		if !client.IsHandle() {
			return r.watched
		}
		return r.single(Value{Kind: Watched, reader: client.cell, outer: object.Type})
	})
}

// Reader returns the client that fetched the object whose namespace a Watched is, and that object.
func (m *Machine) Reader(namespace Member) (client, object Set) {
	if namespace.reader == nil {
		return nil, nil
	}
	return m.addressOf(namespace.reader), m.retype(m.unknown, namespace.outer)
}

// noteFetch lets a fetch hide an object's empty namespace, on the branch where its error is nil.
func (r *run) noteFetch(c *Call, namespace *cell) {
	call, ok := c.instr.(*ssa.Call)
	if !ok || len(c.Recv) == 0 || !call.Call.IsInvoke() {
		return
	}
	failure, isTested := failurePath(call.Block(), call, false)
	i := slices.IndexFunc(call.Call.Args, func(arg ssa.Value) bool { return IsNamed(arg.Type(), "Object") })
	if isTested && i >= 0 {
		r.addKill(kill{point: c.point, cell: namespace, successor: 1 - failure, onlyEmpty: true}, call.Call.Args[i])
	}
}

// itemOf returns the cell that stands for every item of a fetched list.
func (r *run) itemOf(c *Call, list Member) *cell {
	items := r.frame.allocate(c.instr, list.cell, emptyCell)
	item := r.part(items, anyElement)
	if field, ok := lookupMember(list.Type, nil, "Items").(*types.Var); ok {
		if slice, ok := field.Type().Underlying().(*types.Slice); ok {
			item.typ = pointee(slice.Elem())
		}
	}
	item.served, item.composite = true, true
	r.store(r.part(item, "@of"), r.single(*list.Value))
	r.store(r.part(list.cell, "Items"), r.addressOf(items))
	return item
}
