package flow

import (
	"cmp"
	"fmt"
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
func (r *run) tell(table string, keys, values Set) {
	values = r.retype(values, nil)
	for _, key := range keys {
		r.add(r.option(table, key), values)
	}
	for i := 0; i < len(values) && len(keys) == 1 && keys[0].Kind == Const; i++ {
		r.addKill(kill{point: r.point, cell: r.presenceOf(r.toldSoFar, factKey(table, keys[0].Text, values[i])), successor: afterInstruction}, nil)
	}
}

func factKey(table, key string, value Member) string {
	return fmt.Sprintf("%s %s %d", table, strings.ToLower(key), value.id)
}

func (m *Machine) option(table string, key Member) *cell {
	if key.Kind != Const {
		return m.part(m.part(m.options, table), unkeyed)
	}
	return m.part(m.part(m.options, table), entryKey(strings.ToLower(key.Text)))
}

// told returns all that a table may hold under a key. What was put under an unknown key is Unknown.
func (m *Machine) told(table, key string) Set {
	values := m.read(m.option(table, m.Constant(key)[0]))
	if len(m.read(m.option(table, m.unknown[0]))) > 0 {
		return m.Union(values, m.unknown)
	}
	return values
}

// mayBeUntold returns when the library may not have been told all of that, at the current point.
func (m *Machine) mayBeUntold(table, key string) cond.Cond {
	when := cond.Never
	for _, value := range m.told(table, key) {
		when = m.Conds.Or(when, m.lacksKey(m.toldSoFar, factKey(table, key, value)))
	}
	return when
}

var notInVariable = regexp.MustCompile(`[^A-Z0-9_]+`)

// kingpinVariables returns the variables that kingpin makes from the names of flags.
func (m *Machine) kingpinVariables(names Set) Set {
	return m.pairs(m.told("kingpin", "prefix"), names, func(prefix, name Member) Set {
		if prefix.Kind != Const || name.Kind != Const {
			return m.unknown
		}
		return m.Constant(notInVariable.ReplaceAllString(strings.ToUpper(strings.TrimPrefix(prefix.Text+"_"+name.Text, "_")), "_"))
	})
}

func (m *Machine) hasSubcommands() bool { return len(m.told("program", "subcommands")) > 0 }

// declare lets the program read a flag by its names.
func (r *run) declare(site ssa.Instruction, names, values, variables Set) {
	for _, name := range names.Filter(isConst) {
		r.add(r.option("flag", name), values)
		r.add(r.option("flag-variable", name), variables)
		r.add(r.option("flag-site", name), r.Constant(fmt.Sprintf("%p", site)))
	}
}

// flagByName returns the values that the declarations give to a flag, and the others that it may
// have. It is not known which command a flag belongs to. The one that runs may lack it, and then
// the value is zero, or it may have another flag of that name.
func (r *run) flagByName(name Member) (declared, others Set) {
	if name.Kind != Const {
		return r.unknown, nil
	}
	declared = r.told("flag", name.Text)
	others = r.load(r.told("flag-variable", name.Text)).Filter(func(x Member) bool { return !declared.Contains(x) })
	switch {
	case !r.hasSubcommands():
	case len(r.told("flag-site", name.Text)) > 1:
		others = r.Union(others, r.unexpected(r.unknown))
	default:
		others = r.Union(others, r.unexpected(r.Guard(r.zero, r.mayAny(declared, r.mayBeLeftOut))))
	}
	return declared, others
}

// mayBeLeftOut returns when the arguments may lack the flag that a value is from.
func (m *Machine) mayBeLeftOut(x Member) cond.Cond {
	if flagOf(x).Op != symbol.Flag {
		return cond.Always
	}
	return m.isGiven(flagOf(x)).MayNot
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
	destinations := r.retype(r.Stored(one, "Destination"), nil)
	r.declare(site, names, values, destinations.Filter(isPointer))
	for _, variable := range destinations.Filter(isPointer) {
		r.setWhenParsed(variable, values, value.Type())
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

var (
	acronymEnd = regexp.MustCompile(`([A-Z])([A-Z][^A-Z])`)
	wordStart  = regexp.MustCompile(`([^A-Z_])([A-Z])`)
)

// splitWords puts a separator between the words of a name in camel case.
func splitWords(name, separator string) string {
	return strings.ReplaceAll(wordStart.ReplaceAllString(acronymEnd.ReplaceAllString(name, "${1}_$2"), "${1}_$2"), "_", separator)
}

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
			name = splitWords(name, "_")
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
