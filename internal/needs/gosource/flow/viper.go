package flow

import (
	"strings"

	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/launch"
	"leastwise/internal/needs/symbol"
)

// This file is for viper. The models record what it is told in the tables "viper" and "viper-*".

// viperValue returns a text or a boolean from viper. A given flag comes first, then a variable, the
// configuration file, viper's default and the flag's default.
func (r *run) viperValue(c *Call, key Member) Set {
	if key.Kind != Const || len(r.told("viper", "alias")) > 0 || r.isInViperMap(key.Text) {
		return r.unknown
	}
	spec := flagSpec{typ: c.signature.Results().At(0).Type(), syntax: launch.Posix, emptyCounts: len(r.told("viper", "empty")) > 0,
		variables: r.viperVariables(key), defaults: r.told("viper-default", key.Text)}
	if len(spec.variables.Filter(isConst)) < len(spec.variables) {
		return r.unknown
	}
	names := r.told("viper-flag", key.Text)
	if len(r.told("viper", "flags")) > 0 {
		names = r.Union(names, Set{key})
	}
	values, notGiven := r.withoutFlag(spec), cond.Always
	if len(names) > 0 {
		values, notGiven = r.viperFlags(c, names, spec)
	}
	if len(r.told("viper", "file")) > 0 {
		values = r.Union(values, r.Guard(r.setting, notGiven))
	}
	values = r.Union(values, r.Union(r.told("viper-set", key.Text), r.otherVariableValues(spec)))
	return r.Union(values, r.unexpected(r.Guard(r.unknown, r.viperMayDiffer(key.Text, notGiven))))
}

// viperFlags returns the values of a key that is bound to flags, and when none of those may be given.
func (r *run) viperFlags(c *Call, names Set, spec flagSpec) (values Set, notGiven cond.Cond) {
	notGiven = cond.Never
	for _, name := range names {
		declared, others := r.flagByName(name)
		values = r.Union(values, r.Map(others, func(x Member) Set {
			if x.Kind == Zero {
				return r.withoutFlag(spec)
			}
			return Set{x}
		}))
		if len(declared) == 0 {
			// A library may declare it.
			given := r.isGiven(&symbol.Expr{Text: name.Text, Syntax: string(launch.Posix)})
			values, notGiven = r.Union(values, r.Union(r.Guard(r.unknown, r.Conds.And(given.May, r.doubt)), r.withoutFlag(spec))), cond.Always
			if len(spec.defaults) == 0 {
				values = r.Union(values, r.unexpected(r.unknown))
			}
		}
		notGiven = r.Conds.Or(notGiven, r.mayAny(declared, r.mayBeLeftOut))
		values = r.Union(values, r.Map(declared, func(x Member) Set {
			flag, defaults := *x.Expr(), spec.defaults
			if flag.Op != symbol.Flag {
				return r.unknown
			}
			if len(defaults) == 0 {
				defaults = r.symbolic(flag.Of[0])
			}
			return r.Map(defaults, func(byDefault Member) Set { return r.flagWithDefault(c.instr, flag, byDefault, spec) })
		}))
	}
	return values, notGiven
}

// viperMayDiffer returns when viper may not be set up as the tables say. They join all instances,
// and all that may be told at any time.
func (m *Machine) viperMayDiffer(key string, notGiven cond.Cond) cond.Cond {
	instances := m.told("viper", "instances")
	if len(instances) > 1 || instances.Has(Unknown) || len(m.told("viper-flag", key)) > 1 {
		return cond.Always
	}
	behindFlag := m.Conds.Or(m.mayBeUntold("viper-default", key), m.mayBeUntold("viper-variable", key))
	for _, setting := range []string{"automatic", "prefix", "replacer"} {
		if behindFlag = m.Conds.Or(behindFlag, m.mayBeUntold("viper", setting)); len(m.told("viper", setting)) > 1 {
			behindFlag = cond.Always
		}
	}
	return m.Conds.Or(m.Conds.And(behindFlag, notGiven), m.Conds.Or(m.mayBeUntold("viper-flag", key), m.mayBeUntold("viper", "flags")))
}

// noteViperInstance records which viper a call is for, if it is for one.
func (r *run) noteViperInstance(c *Call) {
	if !strings.HasSuffix(c.Package.Path, "/viper") {
		return
	}
	instances := r.Constant("global")
	if c.Func.Signature().Recv() != nil {
		instances = r.retype(c.Recv.Filled(), nil)
	}
	r.add(r.option("viper", r.Constant("instances")[0]), instances)
}

// isInViperMap reports whether a key such as a.b may be in a map that viper was given for a.
func (m *Machine) isInViperMap(key string) bool {
	for i, letter := range key {
		if letter == '.' && len(m.told("viper-default", key[:i]))+len(m.told("viper-set", key[:i])) > 0 {
			return true
		}
	}
	return false
}

// bindViperVariables takes a list of a key and its variables. A key alone names its own variable.
func (r *run) bindViperVariables(lists Set) {
	for _, list := range lists {
		switch words, known := r.constantElements(list); {
		case !known:
			r.tell("viper-variable", r.elements(Set{list}), r.unknown)
		case len(words) > 1:
			for _, variable := range words[1:] {
				r.tell("viper-variable", r.Constant(words[0]), r.Constant(variable))
			}
		case r.mayBeUntold("viper", "prefix") != cond.Never, len(r.told("viper", "prefix")) > 1:
			r.tell("viper-variable", r.Constant(words[0]), r.unknown)
		default:
			r.tell("viper-variable", r.Constant(words[0]), r.withViperPrefix(words[0]))
		}
	}
}

func (m *Machine) withViperPrefix(key string) Set {
	prefixes := m.told("viper", "prefix")
	if len(prefixes) == 0 {
		prefixes = m.zero
	}
	return m.Map(prefixes, func(prefix Member) Set {
		switch {
		case prefix.IsEmpty():
			return m.Constant(strings.ToUpper(key))
		case prefix.Kind == Const:
			return m.Constant(strings.ToUpper(prefix.Text + "_" + key))
		default:
			return m.unknown
		}
	})
}

func (m *Machine) viperVariables(key Member) Set {
	variables, replacers := m.told("viper-variable", key.Text), m.told("viper", "replacer")
	if len(m.told("viper", "automatic")) > 0 {
		variables = m.Union(variables, m.withViperPrefix(key.Text))
	}
	if len(replacers) == 0 {
		return variables
	}
	return m.pairs(replacers, variables, func(replacer, variable Member) Set {
		pairs, known := m.constantElements(replacer)
		if !known || len(pairs)%2 != 0 || variable.Kind != Const {
			return m.unknown
		}
		return m.Constant(strings.NewReplacer(pairs...).Replace(variable.Text))
	})
}

// constantElements returns the texts in a slice literal, if each element has one.
func (m *Machine) constantElements(list Member) (texts []string, known bool) {
	for _, element := range m.literalElements(list) {
		if len(element) != 1 || element[0].Kind != Const && element[0].Kind != Zero {
			return nil, false
		}
		texts = append(texts, element[0].Text)
	}
	return texts, texts != nil
}

func (r *run) withoutFlag(spec flagSpec) Set {
	if len(spec.defaults) == 0 {
		spec.defaults = r.zero
	}
	return r.Map(spec.defaults, func(byDefault Member) (values Set) {
		for _, e := range overridden(byDefault.Expr(), spec) {
			values = r.Union(values, r.symbolic(e))
		}
		return values
	})
}
