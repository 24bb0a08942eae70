package flow

import (
	"go/types"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"leastwise/internal/needs"
	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/model"
)

// behave interprets what a model's "does" names, and sets the results that it decides.
func (r *run) behave(c *Call, scope Scope, results []Set) {
	with := make([]Set, len(c.Model.With))
	for i, operand := range c.Model.With {
		with[i] = r.Eval(operand, scope)
	}
	var result Set
	switch c.Model.Does {
	case model.Pure:
		result = r.pure(c)
	case model.Format:
		result = r.Map(with[0], func(format Member) Set { return r.format(format, with[1]) })
	case model.Decode:
		r.decode(with[0], with[1])
	case model.Copy:
		copied := r.frame.allocate(c.site, c.Callee, emptyCell)
		r.add(copied, r.load(with[0]))
		result = r.addressOf(copied)
	case model.Flag:
		result = r.bindFlag(c, with)
	case model.Environment:
		result = r.environment(with[0], results)
	case model.FeatureGate:
		result = r.Map(with[0], r.featureGate)
	case model.Register:
		r.register(with[0], with[1])
	case model.KindOf:
		result = r.Map(with[0], func(object Member) Set { return r.kindOf(c, object) })
		if len(results) > 0 && isSlice(c.signature.Results().At(0).Type()) {
			list := r.frame.allocate(c.site, c.Callee, emptyCell)
			r.add(r.part(list, anyElement), result)
			result = r.addressOf(list)
		}
	case model.ContextStore:
		r.storeAll(r.inContext(with[0]), with[1])
	case model.ContextLoad:
		if result = r.load(r.inContext(with[0])); len(result) > 0 {
			result = r.Union(result, r.zero)
		}
	case model.Nothing, model.Exit:
	}
	if len(results) > 0 && len(result) > 0 {
		results[0] = result
	}
}

func (r *run) pure(c *Call) Set {
	for i, arg := range c.Args {
		if arg.Has(Func) {
			r.escape(c.site, c.Callee, arg, c.argTypes[i])
		}
	}
	if len(c.Args) == 0 || c.signature.Results().Len() == 0 {
		return nil
	}
	if !isBasic(c.argTypes[0], types.IsString) || !c.keepsEmpty() {
		return r.derived(c.Args[0], c.Args[1:]...)
	}
	return r.Union(c.Args[0].Filter(func(x Member) bool { return x.IsEmpty() }), r.derived(c.Args[0].Filled(), c.Args[1:]...))
}

// keepsEmpty reports whether a pure function makes nothing of "", as trimming and splitting do.
func (c *Call) keepsEmpty() bool {
	return c.Package.Path == "strings" && !strings.HasPrefix(c.Func.Name(), "Replace")
}

var formatVerb = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`) })

// format works out Sprintf as far as its verbs are plain.
func (r *run) format(format Member, args Set) Set {
	if format.Kind != Const {
		return r.derived(Set{format}, args)
	}
	literals, verbs := formatVerb().Split(format.Text, -1), formatVerb().FindAllString(format.Text, -1)
	text := r.Constant(literals[0])
	for i, verb := range verbs {
		arg := r.Map(r.get(args, entryKey(strconv.Itoa(i))), func(x Member) Set {
			if x.Type != nil && isBasic(x.Type, types.IsString) && types.NewMethodSet(x.Type).Lookup(nil, "String") == nil {
				return r.retype(Set{x}, nil)
			}
			return r.derived(Set{x})
		})
		if verb != "%s" && verb != "%v" || len(arg) == 0 {
			arg = r.derived(r.Union(r.setting, r.elements(args)))
		}
		text = r.concatenate(r.concatenate(text, arg), r.Constant(literals[i+1]))
	}
	return text
}

// decode overwrites targets with settings if they are read from one, and otherwise with anything.
func (r *run) decode(source, targets Set) {
	for _, with := range r.derived(source) {
		if with.Kind == Setting {
			with = r.setting[0]
		}
		for _, target := range targets.Filter(isPointer) {
			r.overwrite(target.cell, Member{Value: with.Value, id: with.id})
		}
	}
}

func (m *Machine) switchFor(kind needs.ConditionKind, name, byDefault string) *cond.Switch {
	key := cond.Switch{Kind: kind, Name: name, Default: byDefault}
	if m.switches[key] == nil {
		created := key
		m.switches[key] = &created
	}
	return m.switches[key]
}

// bindFlag gives a flag's variable its default where the flag is not given, and a setting where it is.
func (r *run) bindFlag(c *Call, with []Set) Set {
	var variables Set
	if len(with) > 2 {
		variables = with[2]
	} else if c.signature.Results().Len() > 0 {
		variables = r.typed(r.addressOf(r.frame.allocate(c.site, c.Callee, emptyCell)), c.signature.Results().At(0).Type())
	}
	for _, variable := range variables.Filter(isPointer) {
		// Each run would otherwise read the flag's own values as its default.
		if !variable.cell.replaced {
			r.replace(variable.cell, r.flagValues(with[0], r.retype(with[1], nil), pointee(variable.Type)))
		}
	}
	return variables
}

func (r *run) flagValues(names, defaults Set, t types.Type) Set {
	if len(names) != 1 || names[0].Kind != Const || t == nil {
		return r.Union(defaults, r.setting)
	}
	if isBasic(t, types.IsBoolean) {
		state := ""
		if whenTrue, whenFalse := r.Truth(defaults); whenTrue == cond.Never {
			state = cond.False
		} else if whenFalse == cond.Never {
			state = cond.True
		}
		s := r.switchFor(needs.OnFlag, names[0].Text, state)
		return r.boolean(r.Conds.Is(s, cond.True), r.Conds.Is(s, cond.False))
	}
	s := r.switchFor(needs.OnFlag, names[0].Text, cond.Unset)
	if !isSlice(t) && !isBasic(t, types.IsString) {
		return r.setting
	}
	// A default that cannot be worked out is still fixed at the start.
	defaults = r.Map(defaults, func(x Member) Set {
		if x.Kind == Unknown {
			return r.setting
		}
		return Set{x}
	})
	given := r.single(Value{Kind: Setting, Switch: s})
	return r.Union(r.Guard(defaults, r.Conds.Is(s, cond.Unset)), r.Guard(given, r.Conds.Is(s, cond.Set)))
}

func (r *run) environment(names Set, results []Set) Set {
	return r.Map(names, func(name Member) Set {
		if name.Kind != Const {
			return r.setting
		}
		s := r.switchFor(needs.OnEnvironment, name.Text, cond.Unset)
		if len(results) > 1 && len(names) == 1 {
			results[1] = r.boolean(r.Conds.Is(s, cond.Set), r.Conds.Is(s, cond.Unset))
		}
		return r.single(Value{Kind: Setting, Switch: s})
	})
}

func (r *run) featureGate(name Member) Set {
	if name.Kind != Const {
		return r.unknown
	}
	state := ""
	for _, p := range r.Packages {
		if on, declared := p.Gates[name.Text]; on {
			state = cond.True
		} else if declared && state == "" {
			state = cond.False
		}
	}
	s := r.switchFor(needs.OnFeatureGate, name.Text, state)
	return r.boolean(r.Conds.Is(s, cond.True), r.Conds.Is(s, cond.False))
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
	kind := r.frame.allocate(c.site, object.Value, emptyCell)
	r.store(r.part(kind, "@of"), Set{object})
	var groupVersions Set
	if declared := Named(object.Type); declared != nil && object.hasConcreteType() {
		if groupVersions = r.GroupVersions(declared); len(groupVersions) > 0 {
			r.add(r.part(kind, "Kind"), r.Constant(declared.Name()))
			r.add(r.part(kind, "Group"), r.get(groupVersions, "Group"))
			r.add(r.part(kind, "Version"), r.get(groupVersions, "Version"))
		}
	}
	if len(groupVersions) == 0 {
		r.add(kind, r.unknown)
	}
	return r.copyOf(kind)
}

// inContext returns where the values for some context keys are kept.
func (r *run) inContext(keys Set) Set {
	return r.Map(keys, func(key Member) Set {
		var name strings.Builder
		if key.Type != nil {
			name.WriteString(key.Type.String())
		}
		if key.Kind == Const && key.Text != "0" {
			name.WriteString(key.Text)
		}
		return r.addressOf(r.part(r.inContexts, "@"+name.String()))
	})
}
