package flow

import (
	"cmp"
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs"
	"leastwise/internal/needs/gosource/cond"
)

// maxPairs is how many combinations of two operands are worked out one by one.
const maxPairs = 40

// pairs returns the union of f over every combination of members.
func (m *Machine) pairs(a, b Set, f func(x, y Member) Set) Set {
	if len(a)*len(b) > maxPairs {
		return m.unknown
	}
	return m.Map(a, func(x Member) Set { return m.Map(b, func(y Member) Set { return f(x, y) }) })
}

func (r *run) binary(v *ssa.BinOp) Set {
	a, b := r.value(v.X), r.value(v.Y)
	switch {
	case v.Op == token.ADD && isBasic(v.Type(), types.IsString):
		return r.concatenate(a, b)
	case !isBasic(v.Type(), types.IsBoolean):
		return r.unknown
	case !isBasic(v.X.Type(), types.IsString|types.IsBoolean|types.IsInteger):
		return r.compareWithNil(v, a)
	}
	outcome := r.pairs(a, b, func(x, y Member) Set { return r.compare(v, x, y) })
	if len(outcome) == 1 && (isLinkerSettable(v.X) || isLinkerSettable(v.Y)) {
		return r.unknown
	}
	return outcome
}

// isLinkerSettable reports whether v is read from a variable that "go build -ldflags -X" could set.
func isLinkerSettable(v ssa.Value) bool {
	load, ok := v.(*ssa.UnOp)
	if !ok {
		return false
	}
	_, global := load.X.(*ssa.Global)
	return global && types.Identical(v.Type(), types.Typ[types.String])
}

func (r *run) compareWithNil(v *ssa.BinOp, a Set) Set {
	if fixed, ok := v.Y.(*ssa.Const); !ok || !fixed.IsNil() {
		return r.unknown
	}
	return r.Map(a, func(x Member) Set {
		switch {
		case x.Kind == Zero && x.Type == nil:
			return r.Constant(strconv.FormatBool(v.Op == token.EQL))
		case x.hasConcreteType() || x.Kind == Func || x.Kind == Pointer && !x.IsHandle():
			return r.Constant(strconv.FormatBool(v.Op == token.NEQ))
		default:
			return r.unknown
		}
	})
}

func (r *run) compare(v *ssa.BinOp, x, y Member) Set {
	t := v.X.Type()
	a, knownA := scalarText(x, t)
	b, knownB := scalarText(y, t)
	switch {
	case knownA && knownB:
		return r.Constant(strconv.FormatBool(holds(v.Op, order(a, b, t))))
	case knownB && x.Kind == Setting:
		return r.testSetting(v, x, b)
	case knownA && y.Kind == Setting && (v.Op == token.EQL || v.Op == token.NEQ):
		return r.testSetting(v, y, a)
	default:
		return r.unknown
	}
}

func scalarText(x Member, t types.Type) (text string, known bool) {
	switch {
	case x.Kind != Zero:
		return x.Text, x.Kind == Const
	case isBasic(t, types.IsBoolean):
		return cond.False, true
	case isBasic(t, types.IsInteger):
		return "0", true
	default:
		return "", true
	}
}

func order(a, b string, t types.Type) int {
	if a != b && isBasic(t, types.IsInteger) {
		x, _ := strconv.ParseFloat(a, 64)
		y, _ := strconv.ParseFloat(b, 64)
		return cmp.Or(cmp.Compare(x, y), strings.Compare(a, b))
	}
	return strings.Compare(a, b)
}

func holds(op token.Token, order int) bool {
	switch op {
	case token.EQL:
		return order == 0
	case token.NEQ:
		return order != 0
	case token.LSS:
		return order < 0
	case token.LEQ:
		return order <= 0
	case token.GTR:
		return order > 0
	default:
		return order >= 0
	}
}

// testSetting compares a setting, or its length, with a constant.
func (r *run) testSetting(v *ssa.BinOp, setting Member, text string) Set {
	isText := isBasic(v.X.Type(), types.IsString)
	emptiness := isText && text == "" || isLength(v.X) && text == "0"
	s := setting.Switch
	if s == nil && emptiness && isNamespaceSetting(setting.Text) && r.Workspace.IsOwn(v.Pos()) {
		s = r.switchFor(needs.OnOther, "the setting "+setting.Text, cond.Unset)
	}
	var equal, different cond.Cond
	switch {
	case s == nil:
		return r.unknown
	case emptiness:
		equal, different = r.Conds.Is(s, cond.Unset), r.Conds.Is(s, cond.Set)
	case isText:
		equal, different = r.Conds.Is(s, text), cond.Always
	default:
		return r.unknown
	}
	switch {
	case v.Op == token.EQL:
		return r.boolean(equal, different)
	case v.Op == token.NEQ, v.Op == token.GTR && emptiness:
		return r.boolean(different, equal)
	default:
		return r.unknown
	}
}

// isNamespaceSetting picks out the fields of a configuration file that could confine a program.
func isNamespaceSetting(field string) bool { return strings.Contains(field, "Namespace") }

func isLength(v ssa.Value) bool {
	call, ok := v.(*ssa.Call)
	return ok && call.Call.Value.Name() == "len"
}

func (m *Machine) length(s Set, t types.Type) Set {
	_, isArray := pointee(t).Underlying().(*types.Array)
	return m.Map(s, func(x Member) Set {
		switch {
		case x.Kind == Setting:
			return Set{x}
		case x.Kind == Const, x.Kind == Zero && !isArray && (len(s) > 1 || isBasic(t, types.IsString)):
			return m.Constant(strconv.Itoa(len(x.Text)))
		default:
			return m.unknown
		}
	})
}

func (m *Machine) concatenate(a, b Set) Set {
	return m.pairs(a, b, func(x, y Member) Set {
		switch {
		case x.IsEmpty():
			return Set{y}
		case y.IsEmpty():
			return Set{x}
		case x.Kind == Const && y.Kind == Const:
			// s += "List" reads its own result, since the order of stores is not kept.
			if stem, ok := strings.CutSuffix(x.Text, y.Text); ok && stem != "" && a.Contains(m.Constant(stem)[0]) {
				return Set{x}
			}
			return m.Constant(x.Text + y.Text)
		case isFixed(x) && isFixed(y):
			return m.single(Value{Kind: Setting, Text: prefixOf(x)})
		default:
			return m.single(Value{Kind: Unknown, Text: prefixOf(x)})
		}
	})
}

// prefixOf returns how a string is known to start.
func prefixOf(x Member) string {
	if x.Kind == Setting && token.IsIdentifier(x.Text) {
		return "" // the name of its field
	}
	return x.Text
}

// isFixed reports whether x stays the same while the program runs.
func isFixed(x Member) bool { return x.Kind == Zero || x.Kind == Const || x.Kind == Setting }

// derived returns the result of a pure function: a setting if all its inputs are fixed.
func (m *Machine) derived(first Set, others ...Set) Set {
	for _, s := range others {
		if !m.allFixed(s) {
			return m.unknown
		}
	}
	return m.Map(first, func(x Member) Set {
		switch {
		case x.Kind == Setting:
			return m.retype(Set{x}, nil)
		case m.allFixed(Set{x}):
			return m.setting
		default:
			return m.unknown
		}
	})
}

func (m *Machine) allFixed(s Set) bool {
	for _, x := range s {
		within := Set{x}
		if x.Kind == Pointer && !x.IsHandle() {
			within = m.elements(within)
		}
		if len(within) == 0 || len(within.Filter(isFixed)) < len(within) {
			return false
		}
	}
	return true
}

func (r *run) convert(v *ssa.Convert) Set {
	from, s := v.X.Type(), r.value(v.X)
	switch {
	case isBasic(from, types.IsNumeric) || isBasic(v.Type(), types.IsNumeric):
		return r.unknown
	case isBasic(v.Type(), types.IsString) && s.Has(Pointer):
		return r.unknown
	default:
		return s
	}
}

func (r *run) assert(v *ssa.TypeAssert) Set {
	wanted, s := r.canonical(v.AssertedType), r.value(v.X)
	if s.Has(Unknown) && !IsObject(wanted) && !isAny(wanted) {
		s = r.Union(s, r.handedBack(wanted))
	}
	var passed Set
	succeeds, fails := cond.Never, cond.Never
	for _, x := range s {
		certain := x.hasConcreteType() || x.Kind == Zero
		fits := !certain || x.Type != nil && fitsType(x.Type, wanted)
		if !certain || !fits {
			fails = r.Conds.Or(fails, x.Cond)
		}
		if fits {
			succeeds = r.Conds.Or(succeeds, x.Cond)
			passed = r.Union(passed, Set{x})
		}
	}
	if v.CommaOk && !isBasic(wanted, types.IsString) {
		passed = r.Union(passed, r.Guard(r.zero, fails))
	}
	return r.tuple(v, r.as(passed, wanted), r.boolean(succeeds, fails))
}

func fitsType(dynamic, wanted types.Type) bool {
	if methods, ok := wanted.Underlying().(*types.Interface); ok {
		return types.Implements(dynamic, methods)
	}
	return dynamic == wanted
}

// setEntries adds to maps. An entry under a constant or a pointer is kept apart from the others.
func (r *run) setEntries(site *ssa.MapUpdate, maps, keys, values Set) {
	put := r.storeAll
	if !isLocal(site.Map) {
		put = func(targets, s Set) { r.write(site, targets, s) }
	} else {
		keys = r.Guard(keys, r.here)
	}
	put(r.at(maps, mapKeys), keys)
	apart := keys.Filter(func(key Member) bool { return key.Kind == Const || key.Kind == Pointer && IsObject(key.Type) })
	if len(apart)*len(maps) > maxPairs {
		apart = apart.Filter(isPointer)
	}
	if len(apart) < len(keys) {
		put(r.at(maps, unkeyed), values)
	}
	for _, key := range apart {
		if key.Kind == Const {
			put(r.at(maps, entryKey(key.Text)), r.Guard(values, key.Cond))
			continue
		}
		entries := r.at(maps, "[#"+strconv.Itoa(int(key.id)))
		for _, entry := range entries.Filter(isPointer) {
			entry.cell.entryKey = r.single(*key.Value)
		}
		put(entries, r.Guard(values, key.Cond))
	}
}

func (r *run) lookup(maps, keys Set) Set {
	if len(keys)*len(maps) > maxPairs || len(keys.Filter(isConst)) < len(keys) {
		return r.Union(r.elements(maps), r.zero)
	}
	keyed := r.Map(keys, func(key Member) Set { return r.get(maps, entryKey(key.Text)) })
	return r.Union(r.Union(keyed, r.get(maps, unkeyed)), r.zero)
}

func (r *run) builtin(site ssa.CallInstruction, name string, args []Set) Set {
	switch name {
	case "append":
		grown := r.frame.allocate(site, nil, emptyCell)
		for _, slice := range args {
			r.store(r.part(grown, anyElement), r.Guard(r.elements(slice), r.here))
		}
		return r.addressOf(grown)
	case "copy":
		r.write(site, r.at(args[0], anyElement), r.elements(args[1]))
	case "len":
		return r.length(args[0], site.Common().Args[0].Type())
	case "ssa:wrapnilchk":
		return args[0]
	}
	return r.unknown
}
