package flow

import (
	"go/types"
	"strings"
)

const machineryPath = "k8s.io/apimachinery/"

// Named returns the declaration of a named type or of one that t points to, or nil.
func Named(t types.Type) *types.TypeName {
	if named, ok := types.Unalias(pointee(t)).(*types.Named); ok {
		return named.Obj()
	}
	return nil
}

// IsNamed reports whether t is, or points to, a type of this name from any package.
func IsNamed(t types.Type, name string) bool {
	declared := Named(t)
	return declared != nil && declared.Name() == name
}

// TypeName returns the name of the type that t is or points to, or "".
func TypeName(t types.Type) string {
	if declared := Named(t); declared != nil {
		return declared.Name()
	}
	return ""
}

// IsObject reports whether t is, or points to, an API object or a list of them.
func IsObject(t types.Type) bool {
	return hasField(t, "ObjectMeta") && hasField(t, "TypeMeta") || IsNamed(t, "Unstructured") || isList(t)
}

func isList(t types.Type) bool { return hasField(t, "ListMeta") || IsNamed(t, "UnstructuredList") }

// pointee returns what t points to, or t itself if it is no pointer.
func pointee(t types.Type) types.Type {
	if t != nil {
		if pointer, ok := t.Underlying().(*types.Pointer); ok {
			return pointer.Elem()
		}
	}
	return t
}

func structOf(t types.Type) *types.Struct {
	if t == nil {
		return nil
	}
	fields, _ := pointee(t).Underlying().(*types.Struct)
	return fields
}

// hasField reports whether a struct, or one that t points to, itself declares a field.
func hasField(t types.Type, name string) bool {
	if fields := structOf(t); fields != nil {
		for field := range fields.Fields() {
			if field.Name() == name {
				return true
			}
		}
	}
	return false
}

// fieldKey returns the key of a field among the parts of a cell.
func fieldKey(field *types.Var) string {
	if field.Name() == "Namespace" && inMachinery(field) {
		return ownNamespace
	}
	return field.Name()
}

// InMachinery reports whether a package is part of what all Kubernetes APIs are built from.
func InMachinery(p *types.Package) bool {
	return p != nil && strings.HasPrefix(p.Path(), machineryPath)
}

func inMachinery(object types.Object) bool { return InMachinery(object.Pkg()) }

func isAny(t types.Type) bool {
	methods, ok := t.Underlying().(*types.Interface)
	return ok && methods.NumMethods() == 0
}

func isSlice(t types.Type) bool {
	_, ok := t.Underlying().(*types.Slice)
	return ok
}

func isError(t types.Type) bool { return IsNamed(t, "error") }

func isContext(t types.Type) bool { return IsNamed(t, "Context") && types.IsInterface(t) }

func isBasic(t types.Type, kinds types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&kinds != 0
}

// isPlainData reports whether a type is a container or a struct that leads to no function, no
// interface with methods, no API object and no kind.
func (m *Machine) isPlainData(t types.Type) bool {
	plain, known := m.plain[t]
	if !known {
		plain = !types.IsInterface(t) && holdsOnlyData(t, map[types.Type]bool{})
		m.plain[t] = plain
	}
	return plain
}

func holdsOnlyData(t types.Type, seen map[types.Type]bool) bool {
	if seen[t] {
		return true
	}
	seen[t] = true
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return true
	case *types.Map:
		return isAny(u.Elem()) || holdsOnlyData(u.Elem(), seen)
	case interface{ Elem() types.Type }:
		return holdsOnlyData(u.Elem(), seen)
	case *types.Struct:
		if IsNamed(t, "Time") || IsNamed(t, "Quantity") {
			return true
		}
		for field := range u.Fields() {
			if field.Name() == "Group" || !isAny(field.Type()) && !holdsOnlyData(field.Type(), seen) {
				return false
			}
		}
		return !IsObject(t)
	default:
		return false
	}
}

// mayRunCode reports whether a value of type t could lead to a function or a client.
func (m *Machine) mayRunCode(t types.Type) bool {
	runs, known := m.runsCode[t]
	if known {
		return runs
	}
	m.runsCode[t] = false // for types that refer to themselves
	switch u := t.Underlying().(type) {
	case *types.Signature:
		runs = true
	case *types.Interface:
		runs = !isError(t) && !isContext(t)
	case interface{ Elem() types.Type }:
		runs = m.mayRunCode(u.Elem())
	case *types.Struct:
		for field := range u.Fields() {
			runs = runs || !IsObject(t) && m.mayRunCode(field.Type())
		}
	}
	m.runsCode[t] = runs
	return runs
}
