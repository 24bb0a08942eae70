package flow

import (
	"cmp"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/symbol"
)

// This file is for tests of what is decided outside the program and its workload. They rule nothing
// out. They only mark the code behind them, so that its requests are not reported as certain.

// origin says where an Unknown comes from, if that is such a place.
type origin uint8

const (
	noOrigin origin = iota
	fromField
	fromDiscovery
	fromConfiguration
)

func (m *Machine) from(o origin) Set { return m.single(Value{Kind: Unknown, origin: o}) }

var places = []string{symbol.OnField, symbol.OnFile, symbol.OnDiscovery, symbol.OnName}

// chosen returns the bounds of the statement that an opaque value is set, true or equal to another.
// A field or a setting that is left empty is the usual case, so only one side is marked for those.
func (m *Machine) chosen(x Member) cond.Bounds {
	switch {
	case x.origin == fromDiscovery:
		return m.outside[symbol.OnDiscovery]
	case x.origin == fromField, x.ambient:
		return cond.Bounds{May: m.outside[symbol.OnField].May, MayNot: cond.Always}
	case x.Kind == Setting, x.origin == fromConfiguration:
		return cond.Bounds{May: m.outside[symbol.OnFile].May, MayNot: cond.Always}
	default:
		return perhaps
	}
}

// isOptionalValue reports whether a pointer is a field or a parameter, which may be nil.
func isOptionalValue(pointer ssa.Value) bool {
	switch pointer.(type) {
	case *ssa.UnOp, *ssa.Parameter, *ssa.Field:
		return true
	default:
		return false
	}
}

// eitherIsChosen is for an optional boolean. It is usually nil, so false is a choice as much as true is.
func (m *Machine) eitherIsChosen(x Member) Set {
	if b := m.chosen(x); x.IsOpaque() && b != perhaps {
		return m.boolean(cond.Bounds{May: b.May, MayNot: b.May})
	}
	return Set{x}
}

// compareOpaque returns the bounds of a comparison whose first operand is opaque.
func (m *Machine) compareOpaque(op token.Token, x Member, otherIsZero bool) cond.Bounds {
	switch {
	case op == token.EQL && !otherIsZero, op == token.NEQ && otherIsZero, op == token.GTR, op == token.GEQ:
		return m.chosen(x)
	default:
		return m.chosen(x).Not()
	}
}

func isPlainUnknown(x Member) bool {
	return x.Kind == Unknown && x.origin == noOrigin && x.Text == "" && !x.ambient && x.Type == nil
}

// testedValue is value for an operand of a test. What a library may write over a flag is configuration too.
func (r *run) testedValue(v ssa.Value) Set {
	s := r.value(v)
	if !slices.ContainsFunc(s, isPlainUnknown) || !slices.ContainsFunc(s, func(x Member) bool { return (x.Kind == Symbol || x.Kind == Pointer) && flagOf(x).Has(symbol.Flag) }) {
		return s
	}
	return r.marked(s, fromConfiguration)
}

func (m *Machine) marked(s Set, o origin) Set {
	return m.Map(s, func(x Member) Set {
		if isPlainUnknown(x) {
			return m.from(o)
		}
		return Set{x}
	})
}

// withOrigin marks what is read from a field of an API object.
func (m *Machine) withOrigin(s Set, whole types.Type, field *types.Var) Set {
	if !slices.ContainsFunc(s, isPlainUnknown) {
		return s
	}
	if o := m.originOf(whole, field); o != noOrigin {
		return m.marked(s, o)
	}
	return s
}

// originOf leaves out the status and most metadata, which change in the life of every object.
func (m *Machine) originOf(whole types.Type, field *types.Var) origin {
	declared, name := Named(whole), field.Name()
	switch {
	case declared == nil || !field.Exported() || slices.Contains([]string{"Items", "Status", "ObjectMeta", "TypeMeta"}, name):
		return noOrigin
	case declared.Name() == "SubjectAccessReviewStatus":
		return fromDiscovery
	case inMachinery(field):
		if name == "Annotations" || name == "Labels" || name == "Kind" && declared.Name() == "OwnerReference" {
			return fromField
		}
		return noOrigin
	case strings.HasSuffix(declared.Name(), "Status") || strings.HasSuffix(declared.Name(), "Condition") || !m.declaresObjects(field.Pkg()):
		return noOrigin
	default:
		return fromField
	}
}

func (m *Machine) declaresObjects(p *types.Package) bool {
	declares, known := m.apiPackages[p]
	if !known {
		declares = slices.ContainsFunc(p.Scope().Names(), func(name string) bool {
			declared, isType := p.Scope().Lookup(name).(*types.TypeName)
			return isType && !declared.IsAlias() && IsObject(declared.Type())
		})
		m.apiPackages[p] = declares
	}
	return declares
}

var discoveryPath = regexp.MustCompile(`^/?apis(/[^/]*){0,2}$`)

// discovers reports whether a call's results say which APIs the cluster serves.
func (m *Machine) discovers(c *Call) bool {
	if c.Func != nil && c.Package.Path == "k8s.io/client-go/rest" && slices.Contains([]string{"Raw", "DoRaw", "Error"}, c.Func.Name()) {
		paths := m.Attribute(c.Recv, "path").Filter(isStored)
		return len(paths) > 0 && !slices.ContainsFunc(paths, func(x Member) bool { return !discoveryPath.MatchString(x.Prefix()) })
	}
	isDefinition := func(t types.Type) bool { return IsNamed(t, "CustomResourceDefinition") }
	if c.Model == nil || c.Model.Discovers {
		return c.Model != nil
	}
	return c.makesRequests() && c.Func.Name() == "Get" && (isDefinition(c.signature.Results().At(0).Type()) ||
		slices.ContainsFunc(slices.Concat(c.Args...), func(x Member) bool { return isDefinition(x.Type) }))
}

// compareObjects returns the result of a comparison. In code of the program's that serves objects
// of any kind, a difference is seldom found for every one of those kinds.
func (r *run) compareObjects(c *Call) Set {
	isAnyObject := func(arg ssa.Value) bool { return IsNamed(beforeConversion(arg).Type(), "Object") }
	if call, ok := c.instr.(*ssa.Call); ok && r.Workspace.IsOwn(call.Pos()) && slices.ContainsFunc(call.Call.Args, isAnyObject) {
		return r.boolean(r.chosen(r.from(fromField)[0]).Not())
	}
	return r.unknown
}

// noteStatusUse records the kinds whose status the program's own code does more with than read it.
func (r *run) noteStatusUse(address *ssa.FieldAddr) {
	if fieldOf(address).Name() != "Status" {
		return
	}
	if whole := Named(address.X.Type()); whole != nil && !slices.Contains(r.statusWritten, whole) && r.Workspace.IsOwn(address.Pos()) && mayWriteThrough(address) {
		r.statusWritten = append(r.statusWritten, whole)
	}
}

func mayWriteThrough(address ssa.Value) bool {
	return slices.ContainsFunc(*address.Referrers(), func(use ssa.Instruction) bool {
		inner, isField := use.(*ssa.FieldAddr)
		_, isLoad := use.(*ssa.UnOp)
		return isField && mayWriteThrough(inner) || !isField && !isLoad
	})
}

// WritesStatus returns the types of the objects whose status the program's own code may change.
func (m *Machine) WritesStatus() []*types.TypeName { return m.statusWritten }

// inside returns a condition without the marks.
func (m *Machine) inside(c cond.Cond) cond.Cond {
	if isFixed(c) {
		return c
	}
	return m.Conds.Without(c, func(l cond.Literal) bool { return l.Switch.IsOutside() })
}

func isFixed(c cond.Cond) bool { return c == cond.Always || c == cond.Never }

// gate is a branch that tests something from a place outside the program.
type gate struct {
	branch *ssa.If
	place  string
}

func (r *run) noteGates(branch *ssa.If, when [2]cond.Cond) {
	if isFixed(when[0]) && isFixed(when[1]) {
		return
	}
	for _, place := range places {
		if r.Conds.DependsOn(when[0], place) || r.Conds.DependsOn(when[1], place) {
			r.frame.gates = append(r.frame.gates, gate{branch, place})
		}
	}
}

// Gate is the test that a call is behind.
type Gate struct {
	// Subject is the name of the field or the function that is tested, or "".
	Subject string
	Pos     token.Pos
}

// addGates adds the nearest test before a point for each place, unless there is one already.
func (m *Machine) addGates(found map[string]Gate, at point) {
	reached := at.frame.entry(m.Conds, at.instr.Block())
	for block := at.instr.Block().Idom(); block != nil; block = block.Idom() {
		for _, g := range at.frame.gates {
			if _, has := found[g.place]; !has && g.branch.Block() == block && m.Conds.DependsOn(reached, g.place) {
				found[g.place] = subjectOfTest(g.branch.Cond, maxSubjectDepth)
			}
		}
	}
}

const maxSubjectDepth = 6

func subjectOfTest(v ssa.Value, depth int) Gate {
	switch v := v.(type) {
	case *ssa.FieldAddr:
		return Gate{fieldOf(v).Name(), v.Pos()}
	case *ssa.Field:
		return Gate{structOf(v.X.Type()).Field(v.Field).Name(), v.Pos()}
	case *ssa.Call:
		if method := v.Call.Method; method != nil {
			return Gate{method.Name(), v.Pos()}
		} else if callee := v.Call.StaticCallee(); callee != nil && callee.Object() != nil {
			return Gate{callee.Object().Name(), v.Pos()}
		}
	}
	g := Gate{Pos: v.Pos()}
	if instr, ok := v.(ssa.Instruction); ok && depth > 0 {
		for _, operand := range instr.Operands(nil) {
			if *operand != nil && g.Subject == "" {
				inner := subjectOfTest(*operand, depth-1)
				g = Gate{inner.Subject, cmp.Or(g.Pos, inner.Pos)}
			}
		}
	}
	return g
}
