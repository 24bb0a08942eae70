package flow

import (
	"cmp"
	"go/types"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/launch"
)

// This file is for kong, whose commands and flags are the fields of a struct.

// declareGrammar gives the flags their values, and calls the hooks.
func (r *run) declareGrammar(c *Call, grammars Set) {
	r.add(r.grammars, grammars)
	w := &escapeWalk{run: r, site: c.instr, timing: anyTime}
	w.eachCommand(grammars, surely, 0, func(command Member, chosen cond.Bounds) {
		w.remember(Set{command}) // kong passes a command to the methods that ask for its type.
		w.callMethods(command, chosen.May, isKongHook)
		fields := structOf(command.Type)
		for i := range fields.NumFields() {
			field, tag := fields.Field(i), reflect.StructTag(fields.Tag(i))
			if !hasTag(tag, "cmd") && (field.Exported() || field.Embedded()) {
				w.bindTaggedFlag(r.retype(r.at(Set{command}, fieldKey(field)), types.NewPointer(field.Type())), field, tag, chosen)
			}
		}
	})
}

// runGrammar calls Run on the chosen command and on those around it.
func (r *run) runGrammar(c *Call) {
	for i, bound := range c.Args {
		r.escape(c.instr, c.Callee, bound, c.argTypes[i])
	}
	w := &escapeWalk{run: r, site: c.instr, timing: onceLater}
	w.eachCommand(r.read(r.grammars), surely, 0, func(command Member, chosen cond.Bounds) {
		w.callMethods(command, chosen.May, func(name string) bool { return name == "Run" })
	})
}

func isKongHook(method string) bool {
	return strings.HasPrefix(method, "Before") || strings.HasPrefix(method, "After") || strings.HasPrefix(method, "Provide") || method == "Validate"
}

func hasTag(tag reflect.StructTag, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { _, has := tag.Lookup(key); return has })
}

func (w *escapeWalk) callMethods(x Member, when cond.Cond, wanted func(name string) bool) {
	for selection := range w.Workspace.SSA.MethodSets.MethodSet(x.Type).Methods() {
		if wanted(selection.Obj().Name()) {
			w.callBack(w.Workspace.SSA.MethodValue(selection), nil, w.retype(w.single(*x.Value), nil), when)
		}
	}
}

// eachCommand visits commands and their subcommands, each with the bounds of its being chosen.
func (w *escapeWalk) eachCommand(commands Set, chosen cond.Bounds, position int, visit func(Member, cond.Bounds)) {
	for _, command := range commands {
		fields := structOf(command.Type)
		if fields == nil || position > maxCommandDepth {
			w.callAnyMethod(Set{command}, chosen.May)
			continue
		}
		visit(w.single(*command.Value)[0], chosen)
		named, noneNamed := map[int]cond.Bounds{}, cond.Always
		for i := range fields.NumFields() {
			if tag := reflect.StructTag(fields.Tag(i)); hasTag(tag, "cmd") {
				named[i] = w.choosesWord(w.taggedNames(fields.Field(i), tag), position)
				noneNamed = w.Conds.And(noneNamed, named[i].MayNot)
			}
		}
		for _, i := range slices.Sorted(maps.Keys(named)) {
			inner := named[i]
			if hasTag(reflect.StructTag(fields.Tag(i)), "default") {
				inner.May = w.Conds.Or(inner.May, noneNamed)
			}
			inner = cond.Bounds{May: w.Conds.And(chosen.May, inner.May), MayNot: w.Conds.Or(chosen.MayNot, inner.MayNot)}
			w.eachCommand(w.commandIn(command, fields.Field(i)), inner, position+1, visit)
		}
	}
}

// commandIn returns pointers to the struct in a field. kong fills a pointer that is nil.
func (m *Machine) commandIn(parent Member, field *types.Var) Set {
	found := m.at(m.single(*parent.Value), fieldKey(field))
	if pointee(field.Type()) != field.Type() || len(found) == 0 {
		found = m.Union(m.load(found).Filled(), m.unknown)
	}
	return m.retype(found, types.NewPointer(pointee(field.Type())))
}

func (w *escapeWalk) callAnyMethod(values Set, when cond.Cond) {
	w.callByReflection(&Call{Callee: &Callee{}, Cond: when, point: w.point}, w.Guard(values.Filled(), when), w.unknown)
}

// taggedNames returns the name and the aliases of a command or a flag.
func (m *Machine) taggedNames(field *types.Var, tag reflect.StructTag) Set {
	return m.Union(m.Constant(cmp.Or(tag.Get("name"), strings.ToLower(splitWords(field.Name(), "-")))), m.taggedList(tag, "aliases"))
}

func (m *Machine) taggedList(tag reflect.StructTag, key string) (texts Set) {
	for text := range strings.SplitSeq(tag.Get(key), ",") {
		texts = m.Union(texts, m.Constant(strings.TrimSpace(text)).Filled())
	}
	return texts
}

// bindTaggedFlag follows plain texts and booleans. Any other field may have any value, and kong may call its methods.
func (w *escapeWalk) bindTaggedFlag(address Set, field *types.Var, tag reflect.StructTag, chosen cond.Bounds) {
	if !isPlainFlag(field, tag) {
		if IsNamed(field.Type(), "Plugins") {
			w.callAnyMethod(w.elements(w.load(address)), cond.Always)
		}
		w.decode(w.from(fromConfiguration), address)
		for _, x := range address {
			w.callMethods(x, cond.Always, isKongHook)
			w.callInsideByName(x, nil, chosen.May)
		}
		return
	}
	spec := flagSpec{names: w.taggedNames(field, tag), short: w.taggedList(tag, "short"), defaults: w.zero, variables: w.taggedList(tag, "env"),
		emptyCounts: true, syntax: launch.Posix, typ: field.Type()}
	if byDefault := tag.Get("default"); byDefault != "" {
		spec.defaults = w.Constant(byDefault)
	}
	// A flag of the same name belongs to another command, if that one runs.
	values := w.Union(w.flagValues(w.site, spec), w.unexpected(w.Guard(w.unknown, chosen.MayNot)))
	w.replace(address, values, field.Type(), nil)
	w.storeAll(address, values) // Parsing may come later, and sets the default again too.
}

// plainTag matches the tags whose keys all have a known effect.
var plainTag = regexp.MustCompile(`^(\s*((name|short|env|default):"[^"$\\]*"|(help|group|placeholder|hidden|required|optional|enum|xor|and|json|yaml):"([^"\\]|\\.)*"))*\s*$`)

func isPlainFlag(field *types.Var, tag reflect.StructTag) bool {
	_, isBasicType := field.Type().(*types.Basic)
	switch {
	case !isBasicType || !plainTag.MatchString(string(tag)) || strings.Count(string(tag), `env:"`) > 1:
		return false
	case !hasTag(tag, "name") && strings.ContainsAny(field.Name(), "0123456789_"):
		return false
	case isBasic(field.Type(), types.IsBoolean):
		return slices.Contains([]string{"", cond.True, cond.False}, tag.Get("default")) && !hasTag(tag, "env") // kong takes "yes" too.
	default:
		return isBasic(field.Type(), types.IsString)
	}
}
