package opinion

import (
	"go/types"
	"slices"
)

// StructFields returns the exported fields that are structs, or point to one, in the struct that t
// is or points to. An API object has none, since it is only data.
func StructFields(t types.Type) []*types.Var {
	fields, ok := PointerTo(t).Elem().Underlying().(*types.Struct)
	if !ok || slices.ContainsFunc(slices.Collect(fields.Fields()), func(field *types.Var) bool { return field.Name() == "TypeMeta" }) {
		return nil
	}
	return slices.DeleteFunc(slices.Collect(fields.Fields()), func(field *types.Var) bool {
		_, isStruct := PointerTo(field.Type()).Elem().Underlying().(*types.Struct)
		return !isStruct || !field.Exported() && !field.Embedded()
	})
}

// PointerTo returns t if it is a pointer, and otherwise a pointer to it.
func PointerTo(t types.Type) *types.Pointer {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return pointer
	}
	return types.NewPointer(t)
}
