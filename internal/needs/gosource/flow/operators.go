package flow

import (
	"cmp"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/lists"
	"leastwise/internal/needs/assume"
	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/symbol"
)

func (r *run) binary(v *ssa.BinOp) Set {
	a, b := r.testedValue(v.X), r.testedValue(v.Y)
	switch {
	case v.Op == token.ADD && isBasic(v.Type(), types.IsString):
		return r.concatenate(a, b)
	case !isBasic(v.Type(), types.IsBoolean):
		return r.unknown
	}
	if subject, set := emptinessTest(v); subject != nil {
		empty := r.testEmptiness(r.testedValue(subject), v, subject != v.X && subject != v.Y)
		if set {
			empty = empty.Not()
		}
		return r.boolean(empty)
	}
	if hasKind(v.X.Type()) {
		return r.compareKinds(v.Op, r.get(a, "Kind"), r.get(b, "Kind"))
	}
	if !isBasic(v.X.Type(), types.IsString|types.IsBoolean|types.IsInteger) {
		return r.unknown
	}
	return r.pairs(a, b, func(x, y Member) Set { return r.compare(v, x, y) })
}

// testEmptiness returns the bounds of the statement that a value is nil or "" or, byLength, has no elements.
func (r *run) testEmptiness(s Set, test *ssa.BinOp, byLength bool) cond.Bounds {
	isText := isBasic(test.X.Type(), types.IsString)
	if isTextPointer(test.X.Type()) && slices.ContainsFunc(s, isNamespaceSetting) {
		s = r.UnlessDecoded(s)
	}
	return r.boundsOf(s, func(x Member) cond.Bounds {
		switch {
		case isNamespaceSetting(x) && (isText || byLength) && r.Workspace.IsOwn(test.Pos()):
			return r.Conds.Equals(r.switchFor(&symbol.Expr{Op: symbol.Setting, Text: x.Text}), "")
		case isNamespaceSetting(x) && (isText || isTextPointer(test.X.Type())):
			return cond.Bounds{May: r.Doubt(assume.ConfigFile), MayNot: cond.Always}
		case isText || byLength:
			return r.Empty(Set{x})
		case x.Kind == Zero && x.Type == nil:
			return surely
		case x.HasConcreteType() || x.failure || x.Kind == Func || x.Kind == Pointer && !x.IsHandle() && x.cell.list == nil:
			return surely.Not()
		case x.IsOpaque():
			return r.chosen(x).Not()
		default:
			return perhaps
		}
	})
}

func isNamespaceSetting(x Member) bool {
	return x.Kind == Setting && strings.Contains(x.Text, "Namespace")
}

// UnlessDecoded expects a namespace that a configuration file may set not to be left at its zero value.
func (m *Machine) UnlessDecoded(s Set) Set {
	if !s.Has(Setting) {
		return s
	}
	return m.Map(s, func(x Member) Set {
		if x.Kind == Zero {
			return m.Guard(Set{x}, m.Doubt(assume.ConfigFile))
		}
		return Set{x}
	})
}

func isTextPointer(t types.Type) bool {
	pointer, ok := t.Underlying().(*types.Pointer)
	return ok && isBasic(pointer.Elem(), types.IsString)
}

func (r *run) compare(v *ssa.BinOp, x, y Member) Set {
	t := v.X.Type()
	isZero := func(x Member) bool { return x.IsEmpty() || x.Kind == Const && (x.Text == "0" || x.Text == cond.False) }
	if r.chosen(x) != perhaps {
		return r.boolean(r.compareOpaque(v.Op, x, isZero(y)))
	} else if r.chosen(y) != perhaps {
		return r.boolean(r.compareOpaque(cmp.Or(mirrored[v.Op], v.Op), y, isZero(x)))
	}
	if y.Kind == Symbol && (v.Op == token.EQL || v.Op == token.NEQ) {
		x, y = y, x
	}
	a, knownA := scalarText(x, t)
	b, knownB := scalarText(y, t)
	if knownA && knownB {
		return r.Constant(strconv.FormatBool(holds(v.Op, orderOf(a, b, t))))
	}
	if x.Kind != Symbol || !knownB || v.Op != token.EQL && v.Op != token.NEQ {
		return r.unknown
	}
	equal := r.equals(x.Switch, b)
	if isBasic(t, types.IsBoolean) && b == cond.False {
		equal = r.equals(x.Switch, cond.True).Not()
	}
	if v.Op == token.NEQ {
		equal = equal.Not()
	}
	return r.boolean(equal)
}

func (r *run) convert(v *ssa.Convert) Set {
	from, s := v.X.Type(), r.value(v.X)
	switch {
	case isUnsafe(from) || isUnsafe(v.Type()):
		r.overwriteTargets(s, r.unknown[0], true)
		return r.unknown
	case isBasic(from, types.IsNumeric) || isBasic(v.Type(), types.IsNumeric):
		return r.unknown
	case isBasic(v.Type(), types.IsString) && s.Has(Pointer):
		return r.unknown
	case isSlice(v.Type()) && slices.ContainsFunc(*v.Referrers(), isElementAddress):
		return r.unknown // Its bytes may be changed one by one.
	default:
		return s
	}
}

func isElementAddress(instr ssa.Instruction) bool {
	_, ok := instr.(*ssa.IndexAddr)
	return ok
}

func isUnsafe(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Kind() == types.UnsafePointer
}

// changeType gives up on a struct whose Namespace field has another key afterwards.
func (r *run) changeType(v *ssa.ChangeType) Set {
	from, to := structOf(v.X.Type()), structOf(v.Type())
	for i := 0; from != nil && to != nil && i < from.NumFields(); i++ {
		if fieldKey(from.Field(i)) != fieldKey(to.Field(i)) {
			return r.unknown
		}
	}
	return r.value(v.X)
}

func (r *run) box(v *ssa.MakeInterface) Set {
	boxed := r.retype(r.value(v.X), v.X.Type())
	r.noteBoxed(boxed, v.X.Type())
	if IsNamed(v.Type(), "Flag") {
		for _, flag := range boxed {
			r.declareURFaveFlag(v, flag)
		}
	}
	if isContext(v.Type()) && r.hasOwnMethod(v.X.Type(), "Value") {
		r.add(r.part(r.inContexts, unkeyed), r.unexpected(r.unknown))
	}
	if !isError(v.Type()) {
		return boxed
	}
	// There are very many errors. One that may carry code is found again as a library's would be.
	if r.mayRunCode(v.X.Type()) {
		r.remember(boxed)
	}
	return r.unknown
}

func (r *run) assert(v *ssa.TypeAssert) Set {
	wanted, s := r.canonical(v.AssertedType), r.value(v.X)
	if s.Has(Unknown) && !isAny(wanted) && !IsNamed(wanted, "Object") {
		s = r.Union(s, r.handedBack(wanted))
	}
	mayFit := func(x Member) bool {
		return !x.HasConcreteType() && x.Kind != Zero || x.Type != nil && r.fitsType(x.Type, wanted)
	}
	fits := r.boundsOf(s, func(x Member) cond.Bounds {
		switch {
		case !mayFit(x):
			return surely.Not()
		case x.HasConcreteType():
			return surely
		case isAmongManyKinds(v):
			return r.chosen(r.from(fromField)[0])
		default:
			return perhaps
		}
	})
	passed := r.as(s.Filter(mayFit), wanted)
	if !v.CommaOk {
		return passed
	}
	r.succeed(v, passed)
	return r.tuple(v, r.Union(passed, r.Guard(r.zero, fits.MayNot)), r.boolean(fits))
}

// isAmongManyKinds reports whether an assertion is a case of a switch over the kinds of API objects.
func isAmongManyKinds(v *ssa.TypeAssert) bool {
	const fewest = 3
	uses := v.X.Referrers()
	return uses != nil && len(lists.Filter(*uses, func(use ssa.Instruction) bool {
		other, ok := use.(*ssa.TypeAssert)
		return ok && other.CommaOk && IsObject(other.AssertedType)
	})) >= fewest
}

// hasKind reports whether t is a struct with a text called Kind.
func hasKind(t types.Type) bool {
	if pointee(t) != t || !hasField(t, "Kind") {
		return false
	}
	return isBasic(lookupMember(t, nil, "Kind").Type(), types.IsString)
}

// compareKinds compares two structs, such as GroupKinds, by their kinds alone.
func (r *run) compareKinds(op token.Token, a, b Set) Set {
	if len(a) == 0 || len(b) == 0 {
		return r.unknown
	}
	equal := cond.Bounds{MayNot: cond.Always, May: r.Whenever(r.pairs(a, b, func(x, y Member) Set {
		switch {
		case x.IsOpaque() || y.IsOpaque():
			return r.Guard(r.yes, r.outside[symbol.OnField].May)
		case x.Kind == Symbol || y.Kind == Symbol || x.Text == y.Text:
			return r.yes
		default:
			return nil
		}
	}))}
	if op == token.NEQ {
		equal = equal.Not()
	}
	return r.boolean(equal)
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

func orderOf(a, b string, t types.Type) int {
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

func (m *Machine) fitsType(dynamic, wanted types.Type) bool {
	methods, ok := wanted.Underlying().(*types.Interface)
	if !ok {
		return dynamic == wanted
	}
	fits, known := m.implements[[2]types.Type{dynamic, wanted}]
	if !known {
		fits = types.Implements(dynamic, methods)
		m.implements[[2]types.Type{dynamic, wanted}] = fits
	}
	return fits
}
