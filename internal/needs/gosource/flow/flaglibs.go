package flow

import (
	"cmp"
	"go/types"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/launch"
	"leastwise/internal/needs/symbol"
)

// This file is for the libraries whose settings the models' expressions cannot describe.

// tell records what a library was told, in one of its tables. Keys have no case.
func (r *run) tell(tables, keys, values Set) {
	for _, table := range tables {
		for _, key := range keys {
			r.add(r.option(table.Text, key), r.retype(values, nil))
		}
	}
}

func (m *Machine) option(table string, key Member) *cell {
	if key.Kind != Const {
		return m.part(m.part(m.options, table), unkeyed)
	}
	return m.part(m.part(m.options, table), entryKey(strings.ToLower(key.Text)))
}

// told returns what a table holds under a key. What was put under an unknown key is Unknown.
func (m *Machine) told(table, key string) Set {
	values := m.read(m.option(table, m.Constant(key)[0]))
	if len(m.read(m.option(table, m.unknown[0]))) > 0 {
		return m.Union(values, m.unknown)
	}
	return values
}

var notInVariable = regexp.MustCompile(`[^A-Z0-9_]+`)

// prefixed returns the variables that a library makes from names and from the prefixes that it was told.
func (m *Machine) prefixed(names Set, library string) Set {
	return m.pairs(m.told(library, "prefix"), names, func(prefix, name Member) Set {
		if prefix.Kind != Const || name.Kind != Const {
			return m.unknown
		}
		return m.Constant(notInVariable.ReplaceAllString(strings.ToUpper(strings.TrimPrefix(prefix.Text+"_"+name.Text, "_")), "_"))
	})
}

// flagValue returns the values of the flags with these names, wherever they are declared.
func (r *run) flagValue(names Set) Set {
	return r.Map(names, func(name Member) Set {
		if name.Kind != Const {
			return r.unknown
		}
		return r.read(r.part(r.flags, entryKey(name.Text)))
	})
}

// viperValue returns a text or a boolean from viper. A given flag comes first, then a variable, the
// configuration file, viper's default and the flag's default.
func (r *run) viperValue(c *Call, key Member) Set {
	spec := flagSpec{typ: c.signature.Results().At(0).Type(), syntax: launch.Posix, emptyCounts: len(r.told("viper", "empty")) > 0}
	if key.Kind != Const || len(r.told("viper", "alias")) > 0 {
		return r.unknown
	}
	spec.variables, spec.defaults = r.viperVariables(key), r.told("viper-default", key.Text)
	names := r.told("viper-flag", key.Text)
	if len(r.told("viper", "flags")) > 0 {
		names = r.Union(names, Set{key})
	}
	flags, notGiven := r.flagValue(names), cond.Always
	values := r.Union(r.told("viper-set", key.Text), r.otherVariableValues(spec))
	if len(spec.variables.Filter(isConst)) < len(spec.variables) {
		return r.unknown
	}
	for _, x := range flags {
		flag := *x.Expr()
		if flag.Op != symbol.Flag {
			values = r.Union(values, r.Guard(r.unknown, x.Cond))
			continue
		}
		defaults := spec.defaults
		if len(defaults) == 0 {
			defaults = r.symbolic(flag.Of[0])
		}
		values = r.Union(values, r.Map(defaults, func(byDefault Member) Set { return r.flagWithDefault(c.instr, flag, byDefault, spec) }))
		if len(flags) == 1 {
			notGiven = r.isGiven(&flag).MayNot
		}
	}
	if len(flags) == 0 {
		values = r.Union(values, r.withoutFlag(spec))
	}
	if len(r.told("viper", "file")) > 0 {
		values = r.Union(values, r.Guard(r.setting, notGiven))
	}
	return values
}

func (r *run) viperVariables(key Member) Set {
	variables := r.told("viper-variable", key.Text)
	isBound := len(variables) > 0
	variables = variables.Filter(func(x Member) bool { return x.Value != key.Value })
	if len(r.told("viper", "automatic")) == 0 && (!isBound || len(variables) > 0) {
		return variables
	}
	name := r.Constant(strings.ToUpper(key.Text))
	if len(r.told("viper", "prefix")) > 0 {
		name = r.prefixed(name, "viper")
	} else if len(r.told("viper", "replacer")) > 0 {
		name = r.Constant(notInVariable.ReplaceAllString(name[0].Text, "_"))
	}
	return r.Union(variables, name)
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

// declareURFaveFlag looks at a struct of urfave/cli that is put in an interface, by which time it is complete.
func (r *run) declareURFaveFlag(site ssa.Instruction, flag Member) {
	value, ok := lookupField(flag, "Value")
	if _, named := lookupField(flag, "Name"); !ok || !named || !isFromURFave(flag.Type) {
		return
	}
	one := Set{flag}
	split := func(x Member) (words Set) {
		if x.Kind != Const {
			return r.unknown
		}
		for word := range strings.SplitSeq(x.Text, ",") {
			words = r.Union(words, r.Constant(strings.TrimSpace(word)))
		}
		return words
	}
	spec := flagSpec{defaults: r.retype(r.Field(one, "Value"), nil), typ: value.Type(), syntax: launch.Posix, emptyCounts: true, separator: ","}
	sources := r.Map(r.Origins(r.Stored(one, "Sources")).Filled(), func(x Member) Set { return r.Map(r.Attribute(Set{x}, "variables"), r.presentOrUnknown) })
	spec.variables = r.Map(r.Union(r.Union(r.Each(r.Stored(one, "EnvVars")), r.Stored(one, "EnvVar")), sources).Filled(), split)
	if len(r.Stored(one, "FilePath").Filled()) > 0 {
		spec.variables = r.unknown
	}
	names := r.Map(r.Union(r.Stored(one, "Name"), r.Each(r.Stored(one, "Aliases"))), split)
	var values Set
	for i, name := range names {
		spec.names, spec.short = Set{name}, Set{name}.Filter(func(x Member) bool { return len(x.Text) == 1 })
		if declared := r.flagValues(site, spec); len(names) == 1 {
			values = declared
		} else {
			values = r.Union(values, r.Guard(declared, r.unlessAnotherIsGiven(declared, slices.Delete(slices.Clone(names), i, i+1))))
		}
	}
	for _, name := range names.Filter(isConst) {
		r.add(r.option("urfave", name), values)
	}
	destinations := r.retype(r.Stored(one, "Destination"), nil)
	for _, variable := range destinations.Filter(isPointer) {
		r.setFlagVariable(destinations, variable, values, value.Type(), nil)
	}
}

// unlessAnotherIsGiven returns when one name of a flag decides its value: it is given, or no other is.
func (r *run) unlessAnotherIsGiven(declared, others Set) cond.Cond {
	when := cond.Always
	for _, x := range declared {
		flag := *flagOf(x)
		if flag.Op != symbol.Flag {
			return cond.Always
		}
		isGiven := r.isGiven(&flag).May
		for _, other := range others.Filter(isConst) {
			flag.Text, flag.Short = other.Text, ""
			if len(other.Text) == 1 {
				flag.Short = other.Text
			}
			when = r.Conds.And(when, r.Conds.Or(isGiven, r.isGiven(&flag).MayNot))
		}
	}
	return when
}

var wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])`)

// envconfig sets the fields of a struct from the variables that their names and tags choose.
func (r *run) envconfig(prefix, target Member) {
	fields := structOf(target.Type)
	if prefix.Kind != Const || fields == nil || target.Kind != Pointer {
		r.decode(r.unknown, Set{target})
		return
	}
	for i := range fields.NumFields() {
		field, tag := fields.Field(i), reflect.StructTag(fields.Tag(i))
		if !field.Exported() || tag.Get("ignored") == cond.True {
			continue
		}
		address, name := r.addressOf(r.part(target.cell, fieldKey(field))), field.Name()
		if tag.Get("split_words") == cond.True {
			name = wordStart.ReplaceAllString(name, "$1${3}_$2$4")
		}
		name = strings.ToUpper(cmp.Or(tag.Get("envconfig"), name))
		variables := slices.Compact([]string{strings.TrimPrefix(strings.ToUpper(prefix.Text)+"_"+name, "_"), strings.ToUpper(tag.Get("envconfig"))})
		if _, isPlain := field.Type().(*types.Basic); !isPlain || !isBasic(field.Type(), types.IsString|types.IsBoolean) {
			r.decode(r.unknown, address)
			continue
		}
		values := r.load(address)
		if byDefault := tag.Get("default"); byDefault != "" {
			values = r.Constant(byDefault)
		}
		for _, variable := range slices.Backward(slices.DeleteFunc(variables, func(v string) bool { return v == "" })) {
			values = r.Union(r.Guard(r.environment(r.Constant(variable), nil), r.isDefined(variable).May), r.Guard(values, r.isDefined(variable).MayNot))
			values = r.Union(values, r.setByProgram(r.Constant(variable)[0]))
		}
		if isBasic(field.Type(), types.IsBoolean) {
			values = r.Map(values, func(x Member) Set {
				if x.Kind == Symbol && x.Expr().Op != symbol.Variable {
					return Set{x} // It is a boolean already.
				}
				return r.compute(r.point.instr, "strconv.ParseBool", []Set{{x}}, nil)
			})
		}
		r.replace(address, values, field.Type(), nil)
	}
}
