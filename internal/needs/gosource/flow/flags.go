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

// flagSpec is a flag as its library declares it.
type flagSpec struct {
	names, short, defaults Set
	// variables replace the default. With emptyCounts, so does one that is empty.
	variables   Set
	emptyCounts bool
	syntax      launch.Syntax
	// separator splits a list in a variable, and keepsCommas says that an argument is not split.
	separator   string
	keepsCommas bool
	typ         types.Type
}

// bindFlag replaces a flag's variable with a symbol that has the default in it.
func (r *run) bindFlag(c *Call, with []Set, scope Scope) Set {
	spec := flagSpec{names: with[0], defaults: with[1], short: r.Eval(c.Model.Short, scope), syntax: syntaxOf(c),
		separator: "\n", keepsCommas: c.Model.Appends || strings.Contains(c.Func.Name(), "Array")}
	if c.Model.Variables != nil {
		spec.variables = r.otherwise(r.Eval(c.Model.Variables, scope), func() Set { return r.Union(r.zero, r.kingpinVariables(with[0])) }).Filled()
	}
	if len(with) > 2 {
		var address ssa.Value
		if call, ok := c.instr.(ssa.CallInstruction); ok {
			if i := slices.IndexFunc(call.Common().Args, func(arg ssa.Value) bool { return structOf(arg.Type()) == nil }); i >= 0 {
				address = call.Common().Args[i]
			}
		}
		for _, variable := range with[2].Filter(isPointer) {
			spec.typ = pointee(variable.Type)
			values := r.flagValues(c.instr, spec)
			if c.Model.Appends && isSlice(spec.typ) {
				values = r.Union(values, r.load(Set{variable}).Filled())
			}
			r.declare(c.instr, spec.names, values, Set{variable})
			if c.Model.SetsWhenParsed {
				r.setWhenParsed(variable, values, spec.typ)
			}
			r.setFlagVariable(with[2], variable, values, spec.typ, address)
		}
		return with[2]
	}
	if c.signature.Results().Len() == 0 {
		return nil
	}
	spec.typ = pointee(c.signature.Results().At(0).Type())
	variable := r.frame.allocate(c.instr, c.Callee, func() *cell { return &cell{owner: c.point, variable: true} })
	values := r.flagValues(c.instr, spec)
	r.initialise(variable, values)
	r.store(variable, r.Map(values, r.whereGiven))
	r.declare(c.instr, spec.names, values, r.addressOf(variable))
	return r.addressOf(variable)
}

func syntaxOf(c *Call) launch.Syntax {
	if c.Package.Path == "flag" {
		return launch.Go
	}
	return launch.Posix
}

func (r *run) setFlagVariable(all Set, variable Member, values Set, t types.Type, address ssa.Value) {
	if len(all) == 1 {
		r.replace(all, values, t, address)
		values = r.Map(values, r.whereGiven)
	}
	r.store(variable.cell, values)
}

// setWhenParsed is for the libraries that write a flag's variable only while they parse, and only if
// the flag's command runs. It comes before setFlagVariable, which hides the variable's older value.
func (r *run) setWhenParsed(variable Member, values Set, t types.Type) {
	if r.hasSubcommands() {
		older := r.load(Set{variable}).Filter(func(x Member) bool { return !values.Contains(x) })
		values = r.Union(values, r.unexpected(r.Guard(older, r.mayAny(values, r.mayBeLeftOut))))
	}
	if onlyTarget(Set{variable}) == nil || !isBasic(t, types.IsString) {
		r.store(variable.cell, values)
		return
	}
	if r.awaited[variable.cell] == nil {
		r.awaited[variable.cell] = &cell{}
	}
	r.add(r.awaited[variable.cell], values)
	r.add(r.awaitingParse, Set{variable})
}

// setParsed gives their values to the variables that setWhenParsed has noted.
func (r *run) setParsed() {
	for _, variable := range r.read(r.awaitingParse) {
		r.define(variable.cell, r.read(r.awaited[variable.cell]))
	}
}

func (r *run) flagValues(site ssa.Instruction, spec flagSpec) Set {
	flag := symbol.Expr{Op: symbol.Flag, Syntax: string(spec.syntax)}
	short := spec.short.Filled()
	switch {
	case len(short) > 1 || len(short) == 1 && short[0].Kind != Const, len(spec.variables.Filter(isConst)) < len(spec.variables):
		return r.unknown
	case isBasic(spec.typ, types.IsBoolean):
		flag.Form = symbol.Boolean
	case isSlice(spec.typ) && spec.keepsCommas:
		flag.Form = symbol.Repeated
	case isSlice(spec.typ):
		flag.Form = symbol.Separated
	case !isBasic(spec.typ, types.IsString|types.IsInteger):
		return r.unknown
	}
	if len(short) == 1 {
		flag.Short = short[0].Text
		if letter, err := strconv.Atoi(flag.Short); err == nil && letter > 9 {
			flag.Short = string(rune(letter))
		}
	}
	defaults := r.Map(spec.defaults, func(x Member) Set {
		if !flag.IsList() && x.Kind == Pointer {
			return r.elements(Set{x}) // kingpin takes a list of texts for every type.
		}
		return Set{x}
	})
	return r.pairs(spec.names, defaults, func(name, byDefault Member) Set {
		if name.Kind != Const {
			return r.unknown
		}
		flag.Text = name.Text
		if isBasic(spec.typ, types.IsInteger) {
			return r.Union(r.numberFlag(site, flag, byDefault, spec), r.otherFlagValues(name.Text, spec))
		}
		return r.Union(r.flagWithDefault(site, flag, byDefault, spec), r.otherFlagValues(name.Text, spec))
	})
}

// numberFlag knows only whether a number or a duration is 0, which often turns a feature off.
func (r *run) numberFlag(site ssa.Instruction, flag symbol.Expr, byDefault Member, spec flagSpec) Set {
	if byDefault.Kind == Zero {
		byDefault = r.Constant("0")[0]
	}
	if byDefault.Kind != Const {
		return r.unknown
	}
	flag.Form = symbol.Number
	return r.Map(r.flagWithDefault(site, flag, byDefault, spec), func(x Member) Set {
		isZero := r.isText(x, "0")
		return r.Union(r.Guard(r.Constant("0"), isZero.May), r.Guard(r.unknown, isZero.MayNot))
	})
}

// otherFlagValues returns those that come from code, or from a variable that is set and empty.
func (r *run) otherFlagValues(name string, spec flagSpec) Set {
	var values Set
	if slices.ContainsFunc(r.read(r.setFlags), func(set Member) bool { return set.Kind != Const || set.Text == name }) {
		values = r.unexpected(r.unknown)
	}
	return r.Union(values, r.otherVariableValues(spec))
}

func (r *run) otherVariableValues(spec flagSpec) Set {
	return r.Map(spec.variables, func(variable Member) Set {
		if len(r.setByProgram(variable)) > 0 {
			return r.unexpected(r.unknown)
		}
		if !spec.emptyCounts || !isBasic(spec.typ, types.IsString) {
			return nil
		}
		isEmpty := r.equals(r.switchFor(&symbol.Expr{Op: symbol.Variable, Text: variable.Text}), "").May
		return r.Guard(r.Constant(""), r.Conds.And(isEmpty, r.isDefined(variable.Text).May))
	})
}

func (m *Machine) isDefined(variable string) cond.Bounds {
	return m.equals(m.switchFor(&symbol.Expr{Op: symbol.Defined, Text: variable}), cond.True)
}

func (r *run) flagWithDefault(site ssa.Instruction, flag symbol.Expr, byDefault Member, spec flagSpec) Set {
	initial := r.operand(byDefault)
	switch {
	case initial != nil && initial.Find(func(e *symbol.Expr) bool { return e.Op == symbol.Flag && e.Text == flag.Text }) != nil:
		return nil // The variable is its own default, and this is the value that it has afterwards.
	case byDefault.Kind == Zero && flag.Form == symbol.Boolean:
		initial = symbol.Constant(cond.False)
	case byDefault.Kind == Zero && flag.IsList():
		initial = &symbol.Expr{Op: symbol.List}
	case initial == nil:
		initial = byDefault.Expr()
	}
	if !flag.IsList() {
		spec.separator = ""
	}
	var values Set
	for _, fallback := range overridden(initial, spec) {
		described := flag
		described.Of = []*symbol.Expr{fallback}
		if flag.IsList() {
			values = r.Union(values, r.listOf(site, &described))
		} else {
			values = r.Union(values, r.symbolic(&described))
		}
	}
	return values
}

// overridden returns a default as the variables replace it. Their order is not known, so each comes first once.
func overridden(initial *symbol.Expr, spec flagSpec) []*symbol.Expr {
	var all []*symbol.Expr
	for first := range max(1, len(spec.variables)) {
		e := initial
		for _, variable := range slices.Concat(spec.variables[first:], spec.variables[:first]) {
			e = &symbol.Expr{Op: symbol.Call, Text: symbol.Override, Of: []*symbol.Expr{{Op: symbol.Variable, Text: variable.Text}, e, symbol.Constant(spec.separator)}}
		}
		if isBasic(spec.typ, types.IsBoolean) && e.Op == symbol.Call {
			e = &symbol.Expr{Op: symbol.Call, Text: "strconv.ParseBool", Of: []*symbol.Expr{e}}
		}
		all = append(all, e)
	}
	return all
}

// bindFlagMethod interprets a flag whose values go to a Set method or a function of the program's.
func (r *run) bindFlagMethod(c *Call, targets, names, short Set) {
	isFollowed := func(x Member) bool {
		return x.Kind == Func && x.Type != nil && types.NewMethodSet(x.Type).Len() == 0 && x.fn.Blocks != nil ||
			x.HasConcreteType() && r.hasOwnMethod(x.Type, "Set") && lookupMember(x.Type, nil, "IsBoolFlag") == nil
	}
	if len(targets.Filter(isFollowed)) < len(targets) {
		r.assumeWorst(c, nil)
		return
	}
	lists := r.flagValues(c.instr, flagSpec{names: names, short: short, defaults: r.zero, syntax: syntaxOf(c), keepsCommas: true,
		typ: types.NewSlice(types.Typ[types.String])})
	for _, list := range r.Map(lists, r.whereGiven) {
		value := r.elements(r.single(*list.Value))
		for _, x := range targets {
			b, args := binding{site: c.instr, callback: true}, []Set{value}
			if set, ok := lookupMember(x.Type, nil, "Set").(*types.Func); ok {
				b.fn, args = r.function(r.method(x.Type, set)), []Set{r.retype(r.single(*x.Value), nil), value}
			} else {
				b.fn, b.free = r.function(x.fn), x.cell
			}
			if b.fn.library == nil {
				r.enter(b, args, r.Conds.And(list.Cond, x.Cond), anyTime)
			}
		}
	}
}

// whereGiven returns a flag's value where the arguments have that flag. Parsing stores that value at
// a time that is not known, so no other store hides it.
func (m *Machine) whereGiven(x Member) Set {
	if flagOf(x).Op != symbol.Flag {
		return Set{x}
	}
	return m.Guard(Set{x}, m.isGiven(flagOf(x)).May)
}

func flagOf(x Member) *symbol.Expr {
	if x.cell != nil && x.cell.list != nil {
		return x.cell.list.Value
	}
	return x.Expr()
}

func (m *Machine) isGiven(flag *symbol.Expr) cond.Bounds {
	given := &symbol.Expr{Op: symbol.Given, Text: flag.Text, Short: flag.Short, Syntax: flag.Syntax}
	if flag.Form == symbol.Boolean {
		given.Form = flag.Form
	}
	return m.equals(m.switchFor(given), cond.True)
}

// setFlag notes that code may set the flags with these names. A function stands for one that renames
// flags. Those in libraries only treat "_" as "-", which the launch allows for.
func (r *run) setFlag(names Set) {
	r.add(r.setFlags, r.retype(names, nil).Filter(func(x Member) bool { return x.Kind != Zero && (x.Kind != Func || x.fn.Blocks != nil) }))
}

// replaceArguments notes that flags and the subcommand may come from other arguments than the workload's.
func (r *run) replaceArguments() {
	r.setFlag(r.unknown)
	r.add(r.otherArguments, r.unknown)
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

// parseFlags lets every flag have any value if they are read from anything but os.Args[1:].
func (r *run) parseFlags(c *Call) {
	call, ok := c.instr.(ssa.CallInstruction)
	if !ok {
		return
	}
	if c.Model.SetsWhenParsed {
		r.setParsed()
	}
	i := slices.IndexFunc(call.Common().Args, func(arg ssa.Value) bool { return isSlice(arg.Type()) })
	if i < 0 && len(c.Args) > 0 || i >= 0 && !r.areProcessArguments(call.Common().Args[i]) {
		r.setFlag(r.unknown)
		if c.Func.Name() == "SetArgs" || c.Package.Name == "kong" || c.Package.Name == "kingpin" {
			r.add(r.otherArguments, r.unknown)
		}
	}
}

// areProcessArguments also takes an empty list, which sets nothing.
func (r *run) areProcessArguments(v ssa.Value) bool {
	arguments := r.value(v)
	return !slices.ContainsFunc(arguments, func(x Member) bool {
		return x.Kind != Zero && (x.cell == nil || !x.cell.afterProgram && len(r.elements(Set{x})) > 0 || r.isRewritten(x.cell))
	})
}

// areAllArguments reports whether a list is os.Args.
func (r *run) areAllArguments(lists Set) bool {
	return !slices.ContainsFunc(lists, func(x Member) bool { return x.cell == nil || !x.cell.isArguments })
}
