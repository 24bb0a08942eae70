package flow

import (
	"go/types"

	"leastwise/internal/lists"
	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/model"
	"leastwise/internal/needs/symbol"
)

// behave interprets what a model's "does" names, and sets the results that it decides.
func (r *run) behave(c *Call, scope Scope, results []Set) {
	with := lists.Map(c.Model.With, func(operand *model.Expr) Set { return r.Eval(operand, scope) })
	var result Set
	switch c.Model.Does {
	case model.Pure:
		r.pure(c, results)
		return
	case model.SplitKey:
		r.pure(c, results)
		result = r.Map(results[0], r.namespaceInKey)
	case model.Format:
		result = r.Map(with[0], func(format Member) Set { return r.format(format, with[1]) })
	case model.FirstSet:
		result = r.firstSet(with[0])
	case model.Copy:
		result = r.copy(c, with[0])
	case model.Flag:
		result = r.bindFlag(c, with, scope)
	case model.FlagMethod:
		r.bindFlagMethod(c, with[0], with[1], r.Eval(c.Model.Short, scope))
	case model.FlagValue:
		result = r.Map(with[0], func(name Member) Set { return r.Union(r.flagByName(name)) })
	case model.ViperValue:
		r.noteViperInstance(c)
		result = r.Map(r.retype(with[0], nil), func(key Member) Set { return r.viperValue(c, key) })
	case model.Environment:
		result = r.environment(with[0], results)
	case model.ReadFile:
		result = r.readFile(c, with[0], results)
	case model.FeatureGate:
		result = r.Map(with[0], r.featureGate)
	case model.KindOf:
		result = r.Map(with[0], func(object Member) Set { return r.kindOf(c, object) })
		if len(results) > 0 && isSlice(c.signature.Results().At(0).Type()) {
			list := r.frame.allocate(c.instr, c.Callee, emptyCell)
			r.add(r.part(list, anyElement), result)
			result = r.addressOf(list)
		}
	case model.ParseFlags:
		if r.parseFlags(c); len(results) == 0 || !isBasic(c.signature.Results().At(0).Type(), types.IsString) {
			return
		}
		result = r.chosenCommands()
	case model.Compare:
		result = r.compareObjects(c)
	case model.ContextLoad:
		result = r.fromContext(with[0])
	default:
		r.affect(c, with)
		return
	}
	if len(results) > 0 && (len(result) > 0 || r.stall()) {
		results[0] = append(Set{}, result...)
	}
}

// affect interprets the behaviours that give no result.
func (r *run) affect(c *Call, with []Set) {
	switch c.Model.Does {
	case model.Decode:
		r.decode(with[0], with[1])
	case model.Register:
		r.register(with[0], with[1])
	case model.SetFlag:
		r.setFlag(with[0])
	case model.Remember:
		r.noteViperInstance(c)
		for _, table := range with[0] {
			r.tell(table.Text, with[1], with[2])
		}
	case model.ViperVariables:
		r.noteViperInstance(c)
		r.bindViperVariables(with[0])
	case model.Envconfig:
		if len(with[0]) == 1 && len(with[1]) == 1 {
			r.envconfig(with[0][0], with[1][0])
		} else if len(with[0]) > 0 || !r.stall() {
			r.decode(r.unknown, with[1])
		}
	case model.CopyInto:
		r.write(c.instr, with[1], r.retype(r.load(with[0]), nil))
	case model.Reorder:
		// Only these lists tell their elements apart by position.
		for _, list := range with[0].Filter(func(x Member) bool {
			return x.cell != nil && (x.cell.list != nil || x.cell.resliced || literalLength(x.cell) > 0)
		}) {
			r.add(r.part(list.cell, rewritten), r.read(r.part(list.cell, anyElement)))
		}
		for i, arg := range c.Args {
			r.escape(c.instr, c.Callee, arg.Filter(func(x Member) bool { return x.Kind == Func }), c.argTypes[i])
		}
	case model.SetEnvironment:
		r.storeAll(r.Map(with[0], r.variableCell), r.retype(with[1], nil))
	case model.ContextStore:
		r.storeAll(r.Map(with[0], r.contextCell), with[1])
	case model.Keep:
		r.write(c.instr, r.at(with[0], kept), with[1])
	case model.CallOnce:
		if len(c.Args) > 0 && isSlice(c.argTypes[len(c.Args)-1]) && !r.areAllArguments(c.Args[len(c.Args)-1]) {
			r.replaceArguments()
		}
		if c.Model.SetsWhenParsed {
			r.setParsed()
		}
		r.escape(c.instr, c.Callee, with[0], nil)
	case model.Grammar:
		r.declareGrammar(c, with[0])
	case model.RunGrammar:
		r.runGrammar(c)
	case model.CallByName:
		r.callByReflection(c, with[0], with[1])
	case model.SetNested:
		r.setNested(with[0])
	case model.SetsOwner:
		if c.makesRequests() {
			r.add(r.referenced, r.Map(with[0], r.outer))
		} else {
			r.add(r.owned, r.Map(with[0], r.outer))
		}
	case model.RunsPod:
		r.addHazard(c.instr, c.Callee, c.Cond, Hazard{PodAccount, with[0]})
	}
}

func (r *run) pure(c *Call, results []Set) {
	combinations := 1
	for i, arg := range c.Args {
		combinations *= len(arg)
		if arg.Has(Func) {
			r.escape(c.instr, c.Callee, arg, c.argTypes[i])
		}
	}
	for i := range results {
		name := symbol.FunctionName(c.names()[0], i)
		switch {
		case isError(c.signature.Results().At(i).Type()):
		case combinations == 0 && r.stall():
			results[i] = Set{}
		case !symbol.Computes(name, len(c.Args)) || combinations == 0:
			results[i] = r.derived(c.Args...)
		case combinations > maxPairs:
			r.Spend(ManyValues)
			results[i] = r.derived(c.Args...)
		default:
			results[i] = r.compute(c.instr, name, c.Args, nil)
		}
	}
}

// firstSet returns the first element of a slice literal that is not "" or nil, as cmp.Or does.
func (r *run) firstSet(lists Set) Set {
	return r.Map(lists, func(list Member) Set {
		elements := r.literalElements(list)
		if elements == nil {
			return r.Union(r.elements(Set{list}), r.zero)
		}
		var found Set
		unsetSoFar := cond.Always
		for _, element := range elements {
			found = r.Union(found, r.Guard(r.WhereSet(element), unsetSoFar))
			unsetSoFar = r.Conds.And(unsetSoFar, r.mayAny(element, r.mayBeZero))
		}
		return r.Union(found, r.Guard(r.zero, unsetSoFar))
	})
}

// mayBeZero takes in the numbers, booleans and structs that are the zero value of their type.
func (m *Machine) mayBeZero(x Member) cond.Cond {
	isBoolean := x.Kind == Symbol && x.Switch.Value.Form == symbol.Boolean
	if x.Kind == Struct || isBoolean || x.Kind == Const && (x.Text == "0" || x.Text == cond.False) {
		return cond.Always
	}
	return m.isUnset(x).May
}

// copy returns new memory that starts with the same content. An API object that the program made
// stands for its copies too.
func (r *run) copy(c *Call, originals Set) Set {
	t := c.signature.Results().At(0).Type()
	return r.Map(originals, func(x Member) Set {
		object := IsObject(t) || IsObject(x.Type)
		switch {
		case x.cell == nil && object && x.IsOpaque() && x.HasConcreteType():
			copied := r.frame.allocate(c.instr, x.Type, func() *cell {
				return &cell{typ: pointee(x.Type), served: true, composite: true, fetched: true, variable: true}
			})
			name, namespace := r.identity(copied)
			r.add(name, r.unknown)
			r.add(namespace, r.watched)
			r.add(r.part(copied, "@of"), Set{x})
			return r.retype(r.addressOf(copied), x.Type)
		case x.Kind != Pointer && isRESTConfig(t):
		case x.Kind != Pointer, object, x.cell.list != nil:
			return Set{x}
		}
		copied := r.frame.allocate(c.instr, c.Callee, func() *cell { return &cell{owner: c.point, variable: true} })
		if _, isPointer := pointerTo(x, t); isPointer {
			r.add(copied, r.load(Set{x}))
		} else {
			r.add(copied, r.copyOf(x.cell))
		}
		return r.retype(r.addressOf(copied), x.Type)
	})
}

func pointerTo(x Member, static types.Type) (*types.Pointer, bool) {
	if x.HasConcreteType() {
		static = x.Type
	}
	pointer, ok := static.Underlying().(*types.Pointer)
	return pointer, ok
}

// decode overwrites targets with settings if they are read from a configuration file, and otherwise with anything.
func (r *run) decode(source, targets Set) {
	if len(source) == 0 && r.stall() {
		return
	}
	with := r.derived(source)[0]
	for _, target := range targets {
		if target.Kind == Pointer {
			r.overwrite(target.cell, with, true)
		}
		r.decodeInside(target)
	}
}

func (r *run) register(groupVersions, objects Set) {
	for _, object := range objects {
		if declared := Named(object.Type); declared != nil && !inMachinery(declared) {
			r.registered[declared] = r.Union(r.registered[declared], groupVersions)
		}
	}
}

// GroupVersions returns those that a type is registered under or, failing that, its package declares.
func (m *Machine) GroupVersions(declared *types.TypeName) Set {
	if registered := m.registered[declared]; len(registered) > 0 {
		return registered
	}
	if p := m.Workspace.PackageOf(declared.Pkg()); p.Read && !inMachinery(declared) {
		for _, name := range []string{"SchemeGroupVersion", "GroupVersion"} {
			if variable := p.SSA.Var(name); variable != nil {
				return m.typed(m.load(m.global(variable)), pointee(variable.Type()))
			}
		}
	}
	return nil
}

// kindOf returns an object's GroupVersionKind.
func (r *run) kindOf(c *Call, object Member) Set {
	kind := r.frame.allocate(c.instr, object.Value, emptyCell)
	r.store(r.part(kind, "@of"), Set{object})
	var groupVersions Set
	if declared := Named(object.Type); declared != nil && object.HasConcreteType() {
		if groupVersions = r.GroupVersions(declared); len(groupVersions) > 0 {
			r.add(r.part(kind, "Kind"), r.Constant(declared.Name()))
			r.add(r.part(kind, "Group"), r.get(groupVersions, "Group"))
			r.add(r.part(kind, "Version"), r.get(groupVersions, "Version"))
		}
	}
	if len(groupVersions) == 0 {
		r.add(kind, r.from(fromField))
	}
	return r.copyOf(kind)
}

// contextCell returns where the values for a context key are kept.
func (r *run) contextCell(key Member) Set {
	if !key.HasConcreteType() {
		return r.addressOf(r.part(r.inContexts, unkeyed))
	}
	name := key.Type.String()
	if key.Kind == Const && key.Text != "0" {
		name += key.Text
	} else if key.IsOpaque() || key.Kind == Symbol {
		return r.addressOf(r.part(r.inContexts, unkeyed))
	}
	return r.addressOf(r.part(r.inContexts, entryKey(name)))
}

// fromContext includes nil, since it is not known which context has which value. A library may
// have stored one under a key of its own.
func (r *run) fromContext(keys Set) Set {
	return r.Map(keys, func(key Member) Set {
		found := r.Union(r.Union(r.load(r.contextCell(key)), r.read(r.part(r.inContexts, unkeyed))), r.zero)
		if key.IsOpaque() || key.Kind == Symbol {
			found = r.Union(found, r.read(r.part(r.inContexts, anyElement)))
		}
		if !r.declaresRead(key.Type) && key.Kind != Const {
			return r.Union(found, r.unknown)
		}
		return found
	})
}

// namespaceInKey takes a key of unknown origin for one that a library has put in a queue.
func (m *Machine) namespaceInKey(x Member) Set {
	if x.Kind == Unknown {
		return m.watched
	}
	return Set{x}
}
