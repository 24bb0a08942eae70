package flow

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/model"
)

// Call is a call that the program makes to a library. Every value in it carries its type.
type Call struct {
	*Callee
	// Cond is when the call is made.
	Cond cond.Cond
	Recv Set
	// Args leave out a leading context.
	Args []Set
	// Result is the value that the model makes or returns, if it does.
	Result Set
	// Path leads from main or an initialiser to the call.
	Path []Step

	site      ssa.Instruction
	signature *types.Signature
	argTypes  []types.Type
}

func (r *run) callLibrary(in *invocation, callee *Callee, recv Set, recvType types.Type, signature *types.Signature, args []Set, when cond.Cond) {
	c := &Call{Callee: callee, Cond: r.Conds.And(r.here, when), Recv: recv, site: in.site, signature: signature}
	results := make([]Set, signature.Results().Len())
	if callee.Model != nil && (callee.Model.Does == model.Nothing || callee.Model.Does == model.Exit) {
		r.callIdle(c, args)
		r.collect(in, r.withDefaults(c, results), when)
		return
	}
	if recvType != nil {
		c.Recv = r.typed(recv, recvType)
	}
	for i, arg := range args[:min(len(args), signature.Params().Len())] {
		if t := signature.Params().At(i).Type(); i > 0 || !isContext(t) {
			c.Args, c.argTypes = append(c.Args, r.typed(arg, t)), append(c.argTypes, t)
		}
	}
	if callee.Model == nil {
		r.assumeWorst(c, recvType)
	} else {
		r.applyModel(c, results)
	}
	if callee.Model != nil && callee.Model.Requests != nil || callee.Model == nil && callee.Package != nil && callee.Package.Modelled {
		r.frame.calls = append(r.frame.calls, c)
	}
	r.collect(in, r.withDefaults(c, results), when)
}

// callIdle interprets a call that keeps nothing, such as one to a logger.
func (r *run) callIdle(c *Call, args []Set) {
	for _, arg := range args {
		if arg.Has(Func) {
			r.escape(c.site, c.Callee, arg.Filter(func(x Member) bool { return x.Kind == Func }), nil)
		}
	}
	if c.Recv = nil; c.Model.Does == model.Exit {
		if _, deferred := c.site.(*ssa.Defer); !deferred && c.Cond == r.here {
			r.here = cond.Never
		}
	}
}

// assumeWorst interprets a call that has no model: it may keep, call and overwrite all it is given.
func (r *run) assumeWorst(c *Call, recvType types.Type) {
	if recvType != nil {
		r.escape(c.site, c.Callee, c.Recv.Filter(func(x Member) bool { return !x.IsHandle() }), nil)
		r.overwriteArgument(c.Recv, recvType, r.unknown[0])
	}
	for i, arg := range c.Args {
		r.escape(c.site, c.Callee, arg, c.argTypes[i])
		r.overwriteArgument(arg, c.argTypes[i], r.unknown[0])
	}
}

func (r *run) overwriteArgument(arg Set, static types.Type, with Member) {
	if list, ok := static.Underlying().(*types.Slice); ok {
		if isAny(list.Elem()) {
			r.overwriteArgument(r.elements(arg), list.Elem(), with)
		} else if isBasic(list.Elem(), types.IsInteger) {
			r.overwriteTargets(r.retype(arg, nil), with) // a buffer
		}
		return
	}
	// Through any other interface, a library only calls methods.
	throughMethods := types.IsInterface(static) && !isAny(static) && !IsNamed(static, "Object") && !IsNamed(static, "ObjectList")
	for _, x := range arg {
		if x.Kind == Pointer && !throughMethods {
			r.overwrite(x.cell, with)
		}
	}
}

// withDefaults fills in the results that no model gave. A client that comes from a client, as
// CoreV1() does, has the same handle.
func (r *run) withDefaults(c *Call, results []Set) []Set {
	for i, result := range results {
		t := c.signature.Results().At(i).Type()
		switch {
		case result != nil:
			results[i] = r.as(result, t)
		case mayBeClient(t):
			results[i] = r.as(r.retype(r.handlesOf(c), nil), t)
		default:
			results[i] = r.unknown
		}
	}
	return results
}

func mayBeClient(t types.Type) bool {
	if types.IsInterface(t) {
		return !isAny(t) && !isError(t) && !isContext(t) && !IsNamed(t, "Object")
	}
	_, isPointer := t.Underlying().(*types.Pointer)
	return isPointer && structOf(t) != nil && !IsObject(t)
}

// handlesOf returns the receiver or else the first argument that has handles, as far as they are known.
func (r *run) handlesOf(c *Call) Set {
	for _, s := range append([]Set{c.Recv}, c.Args...) {
		if handles := s.Filter(func(x Member) bool { return x.Kind == Pointer && x.IsHandle() }); len(handles) > 0 {
			if s.Has(Unknown) {
				return r.Union(handles, r.unknown)
			}
			return handles
		}
	}
	return r.unknown
}

func (r *run) applyModel(c *Call, results []Set) {
	m, scope := c.Model, Scope{Call: c, run: r}
	makesResult := m.New != nil || m.Fills != nil && m.Fills.Object.Op == model.Root && m.Fills.Object.Name == "result"
	if makesResult && len(results) > 0 {
		r.makeResult(c, scope)
	}
	if m.Returns != nil {
		c.Result = r.Eval(m.Returns, scope)
	}
	if m.Fills != nil {
		r.fill(c, scope)
	}
	for _, assignment := range m.Sets {
		r.setAttribute(assignment, scope)
	}
	if len(results) > 0 && len(c.Result) > 0 {
		results[0] = c.Result
	}
	if m.Does != "" {
		r.behave(c, scope, results)
		return
	}
	for i, arg := range c.Args {
		r.escape(c.site, c.Callee, arg.Filter(func(x Member) bool { return !IsObject(x.Type) }), c.argTypes[i])
	}
}

func (r *run) setAttribute(assignment model.Assignment, scope Scope) {
	owners := r.Eval(assignment.Owner, scope).Filter(func(x Member) bool { return x.cell != nil })
	key, values := "@"+assignment.Name, r.Eval(assignment.Value, scope)
	if token.IsExported(assignment.Name) {
		key, values = assignment.Name, r.retype(values, nil)
	}
	r.storeAll(r.at(owners, key), r.Guard(values, scope.Call.Cond))
}

// makeResult gives the call a new API object, a struct whose fields the model sets, or a handle.
func (r *run) makeResult(c *Call, scope Scope) {
	t := c.signature.Results().At(0).Type()
	made := r.frame.allocate(c.site, c.Callee, func() *cell {
		switch {
		case IsObject(t):
			return &cell{typ: pointee(t), served: true, composite: true}
		case len(c.Model.New) > 0 && token.IsExported(c.Model.New[0].Name):
			return &cell{}
		default:
			return &cell{handle: true, values: r.unknown}
		}
	})
	c.Result = r.addressOf(made)
	if _, isStruct := t.Underlying().(*types.Struct); isStruct {
		c.Result = r.copyOf(made)
	}
	if c.Result = r.typed(c.Result, t); made.handle {
		r.add(r.part(made, inheritsFrom), r.handlesOf(c))
	}
	for _, assignment := range c.Model.New {
		if field, ok := lookupMember(t, nil, assignment.Name).(*types.Var); ok {
			r.store(r.part(made, fieldKey(field)), r.as(r.Eval(assignment.Value, scope), field.Type()))
		} else if assignment.Owner != nil {
			r.setAttribute(assignment, scope)
		} else {
			attribute := r.part(made, "@"+assignment.Name)
			attribute.defined = true
			r.store(attribute, r.Eval(assignment.Value, scope))
		}
	}
}

// ClientsGiven returns the clients among a call's arguments.
func (m *Machine) ClientsGiven(c *Call) Set {
	var clients Set
	for i, t := range c.argTypes {
		declared := Named(t)
		if declared == nil {
			continue
		}
		methods, isInterface := t.Underlying().(*types.Interface)
		if m.Workspace.PackageOf(declared.Pkg()).Generator == "client-gen" || isInterface && m.isClient(methods) {
			clients = m.Union(clients, c.Args[i].Filled())
		}
	}
	return clients
}

// fill gives fetched objects, or the items of fetched lists, their identity.
func (r *run) fill(c *Call, scope Scope) {
	fill, names := c.Model.Fills, r.unknown
	if fill.Name != nil {
		names = r.retype(r.Eval(fill.Name, scope).Filled(), nil)
	}
	namespaces := r.retype(r.Eval(fill.Namespace, scope).Filled(), nil)
	for _, object := range r.Eval(fill.Object, scope).Filter(isPointer) {
		target, anywhere := object.cell, len(namespaces) == 0
		if isList(object.Type) {
			target, anywhere = r.itemOf(c, object), r.Whenever(namespaces) != cond.Always
		}
		name, namespace := r.identity(target)
		r.add(name, names)
		if r.add(namespace, namespaces); anywhere {
			r.add(namespace, r.watched)
		}
	}
}

// itemOf returns the cell that stands for every item of a fetched list.
func (r *run) itemOf(c *Call, list Member) *cell {
	items := r.frame.allocate(c.site, list.cell, emptyCell)
	item := r.part(items, anyElement)
	if field, ok := lookupMember(list.Type, nil, "Items").(*types.Var); ok {
		if slice, ok := field.Type().Underlying().(*types.Slice); ok {
			item.typ = pointee(slice.Elem())
		}
	}
	item.served, item.composite = true, true
	r.store(r.part(item, "@of"), r.single(*list.Value))
	r.add(r.part(list.cell, "Items"), r.addressOf(items))
	return item
}
