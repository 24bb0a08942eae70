package opinion

import (
	"go/types"
	"slices"
)

// This file is for the values that reflection finds inside another one, as a decoder, a template
// or a library for subcommands does.

// addInner gives a box to each type inside a box's own.
func (g *Graph) addInner(b *box) {
	if b.isReflected {
		return
	}
	b.isReflected = true
	for _, t := range typesInside(pointerTo(b.typ).Elem()) {
		inner := g.boxOf(pointerTo(t))
		b.inner = append(b.inner, inner)
		g.addInner(inner)
	}
}

// typesInside returns those of the exported fields or of the elements. An API object is only data.
func typesInside(t types.Type) []types.Type {
	var inside []types.Type
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for field := range u.Fields() {
			if field.Name() == "TypeMeta" {
				return nil
			}
			if field.Exported() || field.Embedded() {
				inside = append(inside, field.Type())
			}
		}
	case *types.Map:
		inside = []types.Type{u.Key(), u.Elem()}
	case interface{ Elem() types.Type }:
		inside = []types.Type{u.Elem()}
	}
	return slices.DeleteFunc(inside, func(t types.Type) bool {
		_, isBasic := t.(*types.Basic)
		return isBasic || types.IsInterface(t)
	})
}

func pointerTo(t types.Type) *types.Pointer {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return pointer
	}
	return types.NewPointer(t)
}

// RequestingInside returns pointers to the types inside a type, however deep, that have a method
// which may lead to a request.
func (g *Graph) RequestingInside(t types.Type) []types.Type {
	b, known := g.boxed.At(t).(*box)
	if !known {
		return nil
	}
	if b.requestingInside == nil {
		b.requestingInside = []types.Type{}
		seen := map[*box]bool{}
		for queue := slices.Clone(b.inner); len(queue) > 0; queue = queue[1:] {
			if inner := queue[0]; !seen[inner] {
				seen[inner], queue = true, append(queue, inner.inner...)
				if len(g.RequestingMethods(inner.typ)) > 0 {
					b.requestingInside = append(b.requestingInside, inner.typ)
				}
			}
		}
	}
	return b.requestingInside
}
