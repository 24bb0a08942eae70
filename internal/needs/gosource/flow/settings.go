package flow

import (
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/launch"
	"leastwise/internal/needs/symbol"
)

// This file is for what a program learns from its surroundings when it starts.

// namespaceFile may have /var before it.
const namespaceFile = "/run/secrets/kubernetes.io/serviceaccount/namespace"

// bindFlag replaces a flag's variable with a symbol that has the default in it.
func (r *run) bindFlag(c *Call, with []Set, short Set) Set {
	if len(with) > 2 {
		var address ssa.Value
		if call, ok := c.instr.(ssa.CallInstruction); ok {
			if i := slices.IndexFunc(call.Common().Args, func(arg ssa.Value) bool { return !IsNamed(arg.Type(), "FlagSet") }); i >= 0 {
				address = call.Common().Args[i]
			}
		}
		for _, variable := range with[2].Filter(isPointer) {
			t := pointee(variable.Type)
			values := r.flagValues(c, with[0], short, with[1], t)
			if len(with[2]) == 1 {
				r.replace(with[2], values, t, address)
				values = r.Map(values, r.whereGiven)
			}
			r.store(variable.cell, values)
		}
		return with[2]
	}
	if c.signature.Results().Len() == 0 {
		return nil
	}
	t := pointee(c.signature.Results().At(0).Type())
	variable := r.frame.allocate(c.instr, c.Callee, func() *cell { return &cell{owner: c.point, variable: true} })
	values := r.flagValues(c, with[0], short, with[1], t)
	r.initialise(variable, values)
	r.store(variable, r.Map(values, r.whereGiven))
	return r.addressOf(variable)
}

// whereGiven returns a flag's value where the arguments have that flag. Parsing stores that value at
// a time that is not known, so no other store hides it.
func (m *Machine) whereGiven(x Member) Set {
	flag := x.Expr()
	if x.cell != nil && x.cell.list != nil {
		flag = x.cell.list.Value
	}
	if flag.Op != symbol.Flag {
		return Set{x}
	}
	given := &symbol.Expr{Op: symbol.Given, Text: flag.Text, Short: flag.Short, Syntax: flag.Syntax}
	if flag.Form == symbol.Boolean {
		given.Form = flag.Form
	}
	return m.Guard(Set{x}, m.equals(m.switchFor(given), cond.True).May)
}

// setFlag notes that code may set the flags with these names. A function stands for one that renames
// flags. Those in libraries only treat "_" as "-", which the launch allows for.
func (r *run) setFlag(names Set) {
	r.add(r.setFlags, r.retype(names, nil).Filter(func(x Member) bool { return x.Kind != Zero && (x.Kind != Func || x.fn.Blocks != nil) }))
}

// noteFlagAlias looks for the value of a flag that is registered again under another name.
func (r *run) noteFlagAlias(c *Call) {
	call, ok := c.instr.(ssa.CallInstruction)
	if !ok || slices.ContainsFunc(call.Common().Args, func(arg ssa.Value) bool { return isFieldOfFlag(arg, "Name") }) {
		return
	}
	for _, arg := range call.Common().Args {
		if isFieldOfFlag(arg, "Value") {
			r.setFlag(r.value(arg))
		}
	}
}

func isFieldOfFlag(v ssa.Value, name string) bool {
	load, ok := beforeConversion(v).(*ssa.UnOp)
	if !ok {
		return false
	}
	address, ok := load.X.(*ssa.FieldAddr)
	return ok && isFlag(address.X.Type()) && fieldOf(address).Name() == name
}

func isFlag(t types.Type) bool {
	return isFrom(t, "flag", "Flag") || isFrom(t, "github.com/spf13/pflag", "Flag")
}

// isInArguments reports whether an address is that of os.Args, or of one of its elements.
func isInArguments(address Member) bool {
	if address.cell == nil {
		return false
	}
	c := address.cell.root()
	return c.isArguments || c.afterProgram
}

func (r *run) flagValues(c *Call, names, short, defaults Set, t types.Type) Set {
	flag := symbol.Expr{Op: symbol.Flag, Syntax: string(launch.Posix)}
	if c.Package.Path == "flag" {
		flag.Syntax = string(launch.Go)
	}
	switch {
	case len(short) > 1 || len(short) == 1 && short[0].Kind != Const && short[0].Kind != Zero:
		return r.unknown
	case isBasic(t, types.IsBoolean):
		flag.Form = symbol.Boolean
	case isSlice(t) && strings.Contains(c.Func.Name(), "Array"):
		flag.Form = symbol.Repeated
	case isSlice(t):
		flag.Form = symbol.Separated
	case !isBasic(t, types.IsString):
		return r.unknown
	}
	if len(short) == 1 {
		flag.Short = short[0].Text
	}
	return r.pairs(names, defaults, func(name, byDefault Member) Set {
		if name.Kind != Const {
			return r.unknown
		}
		values := r.flagWithDefault(c.instr, flag, name.Text, byDefault)
		if slices.ContainsFunc(r.read(r.setFlags), func(set Member) bool { return set.Kind != Const || set.Text == name.Text }) {
			return r.Union(values, r.unexpected(r.unknown))
		}
		return values
	})
}

func (r *run) flagWithDefault(site ssa.Instruction, flag symbol.Expr, name string, byDefault Member) Set {
	flag.Text = name
	initial := r.operand(byDefault)
	switch {
	case initial != nil && initial.Find(func(e *symbol.Expr) bool { return e.Op == symbol.Flag && e.Text == name }) != nil:
		return nil // The variable is its own default, and this is the value that it has afterwards.
	case byDefault.Kind == Zero && flag.Form == symbol.Boolean:
		initial = symbol.Constant(cond.False)
	case byDefault.Kind == Zero && flag.IsList():
		initial = &symbol.Expr{Op: symbol.List}
	case initial == nil:
		initial = byDefault.Expr()
	}
	flag.Of = []*symbol.Expr{initial}
	if flag.IsList() {
		return r.listOf(site, &flag)
	}
	return r.symbolic(&flag)
}

func (r *run) environment(names Set, results []Set) Set {
	var defined Set
	values := r.Map(names, func(name Member) Set {
		set := r.Union(r.load(r.variableCell(name)), r.read(r.part(r.setVariables, unkeyed)))
		if name.Kind != Const || len(set) > 0 {
			defined = r.unknown
		}
		if name.Kind != Const {
			return r.unknown
		}
		defined = r.Union(defined, r.symbolic(&symbol.Expr{Op: symbol.Defined, Text: name.Text}))
		return r.Union(r.symbolic(&symbol.Expr{Op: symbol.Variable, Text: name.Text}), set)
	})
	if len(results) > 1 && len(defined) > 0 {
		results[1] = defined
	}
	return values
}

// variableCell returns where the values that the program gives an environment variable are kept.
func (r *run) variableCell(name Member) Set {
	if name.Kind != Const {
		return r.addressOf(r.part(r.setVariables, unkeyed))
	}
	return r.addressOf(r.part(r.setVariables, entryKey(name.Text)))
}

// readFile knows the pod's namespace file, which is always there. Any other is a configuration file.
func (r *run) readFile(c *Call, paths Set, results []Set) Set {
	isNamespace := func(path Member) bool {
		return path.Kind == Const && strings.TrimPrefix(path.Text, "/var") == namespaceFile
	}
	if slices.ContainsFunc(paths, namesToken) {
		r.addHazard(c.instr, c.Callee, c.Cond, Hazard{Kind: TokenRead})
	}
	if len(results) > 1 {
		results[1] = append(Set{}, r.Map(paths, func(path Member) Set {
			if isNamespace(path) {
				return r.zero
			}
			return r.unknown
		})...)
	}
	return r.Map(paths, func(path Member) Set {
		if isNamespace(path) {
			return r.ownNamespace()
		}
		return r.setting
	})
}

func (m *Machine) ownNamespace() Set { return m.symbolic(&symbol.Expr{Op: symbol.OwnNamespace}) }

func (r *run) featureGate(name Member) Set {
	if name.Kind != Const {
		return r.unknown
	}
	byDefault := &symbol.Expr{Op: symbol.Unknown}
	for _, p := range r.Packages {
		if on, declared := p.Gates[name.Text]; on || declared && byDefault.Op == symbol.Unknown {
			byDefault = symbol.Constant(strconv.FormatBool(on))
		}
	}
	return r.symbolic(&symbol.Expr{Op: symbol.Gate, Text: name.Text, Of: []*symbol.Expr{byDefault}})
}

// parseFlags lets every flag have any value if they are read from anything but os.Args[1:].
func (r *run) parseFlags(c *Call) {
	call, ok := c.instr.(ssa.CallInstruction)
	if !ok {
		return
	}
	i := slices.IndexFunc(call.Common().Args, func(arg ssa.Value) bool { return isSlice(arg.Type()) })
	if i < 0 || !r.areProcessArguments(call.Common().Args[i]) {
		r.add(r.setFlags, r.unknown)
	}
}

// areProcessArguments also takes an empty list, which sets nothing.
func (r *run) areProcessArguments(v ssa.Value) bool {
	arguments := r.value(v)
	return !slices.ContainsFunc(arguments, func(x Member) bool {
		return x.Kind != Zero && (x.cell == nil || !x.cell.afterProgram && len(r.elements(Set{x})) > 0 || r.isRewritten(x.cell))
	})
}
