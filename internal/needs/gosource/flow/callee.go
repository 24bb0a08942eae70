package flow

import (
	"go/types"
	"strings"

	"leastwise/internal/needs/gosource/model"
	"leastwise/internal/needs/gosource/program"
)

// Callee is a library's function. The zero Callee is a function value that a library supplied.
type Callee struct {
	Func    *types.Func
	Package *program.Package
	// Model is nil where there is none.
	Model *model.Function
}

func (m *Machine) callee(declared *types.Func, read bool) *Callee {
	declared = declared.Origin()
	c := m.callees[declared]
	if c == nil {
		c = &Callee{Func: declared, Package: m.Workspace.PackageOf(declared.Pkg())}
		c.Model = m.models.Lookup(c.names(), c.Package.Module.Version, read)
		m.callees[declared] = c
	}
	return c
}

// String is "package.Func" or "package.Type.Method".
func (c *Callee) String() string {
	if c.Func == nil {
		return "a function value"
	}
	return c.Package.Name + "." + c.member()
}

func (c *Callee) member() string {
	if receiver := c.receiver(); receiver != nil {
		return Named(receiver).Name() + "." + c.Func.Name()
	}
	return c.Func.Name()
}

// receiver returns the named type that declares the method, or nil.
func (c *Callee) receiver() types.Type {
	if receiver := c.Func.Signature().Recv(); receiver != nil && Named(receiver.Type()) != nil {
		return receiver.Type()
	}
	return nil
}

// names returns what models may call the function: its own name and, in generated code, the
// generator's name and the part that the function plays there.
func (c *Callee) names() []string {
	names := []string{c.Package.Path + "." + c.member()}
	if c.Package.Generator != "" {
		names = append(names, c.Package.Generator+"."+c.role())
	}
	return names
}

func (c *Callee) role() string {
	receiver, results := c.receiver(), c.Func.Signature().Results()
	switch {
	case receiver != nil && (SubjectOf(receiver) != nil || strings.HasSuffix(Named(receiver).Name(), "Expansion")):
		return "Resource." + c.Func.Name()
	case receiver != nil && results.Len() == 1 && SubjectOf(results.At(0).Type()) != nil:
		return "Group.Resource"
	case receiver != nil:
		return "Other." + c.Func.Name()
	default:
		return c.Func.Name()
	}
}

// SubjectOf returns the type of the objects that a generated client or informer is for, or nil.
func SubjectOf(t types.Type) types.Type {
	declared := Named(t)
	if declared == nil || !types.IsInterface(t) {
		return nil
	}
	if lister := resultOf(t, "Lister"); lister != nil && strings.HasSuffix(declared.Name(), "Informer") {
		if items, ok := resultOf(lister, "List").(*types.Slice); ok && IsObject(items.Elem()) {
			return items.Elem()
		}
	}
	if strings.HasSuffix(declared.Name(), "Interface") {
		for _, method := range []string{"Get", "Create", "List", "Update"} {
			if object := resultOf(t, method); IsObject(object) {
				return object
			}
		}
	}
	return nil
}

func resultOf(t types.Type, method string) types.Type {
	if found, ok := lookupMember(t, nil, method).(*types.Func); ok && found.Signature().Results().Len() > 0 {
		return found.Signature().Results().At(0).Type()
	}
	return nil
}

func (c *Callee) makesRequests() bool { return c.Model != nil && c.Model.Requests != nil }

// isIdle reports whether c, which may be nil, keeps and changes nothing.
func (c *Callee) isIdle() bool {
	return c != nil && c.Model != nil && (c.Model.Does == model.Nothing || c.Model.Does == model.Exit)
}
