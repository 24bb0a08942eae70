package model

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Op is what an Expr does.
type Op int

// The operations, each with the way that it is written.
const (
	Text        Op = iota // "text"
	Root                  // recv, result, object, client, callee, setting, configured, field, discovered, unknown, watched, none, item, ownNamespace or typeArgument
	Argument              // arg0, not counting a leading context
	Field                 // x.Field, or x.attribute in lower case
	Key                   // x["key"]
	OfType                // x.(TypeName)
	Invoke                // x.Field(candidates...): calls a function, choosing its arguments by type
	Union                 // x | y
	Otherwise             // x || y: y only where x is nothing
	Concatenate           // x + y
	Selected              // selected(x): the one name that a field selector asks for
	Each                  // each(x): the elements of a slice or a map
	Keys                  // keys(x)
	NameOf                // name(x): an API object's
	SpaceOf               // namespace(x): an API object's
	Join                  // join(x): the elements of a slice literal, with slashes between them
	Outer                 // outer(x): the object that x is embedded in, or else x
	Some                  // some(options, selector): what the selector finds in each item, or nothing
	With                  // with(x, "Field", y): a copy of x with another value in the field
	Kept                  // kept(x): what a container holds
	Target                // *x: what a pointer points to
	Equal                 // x == "text"
	TypeName              // typeName(x): the name of the struct type that x has or points to
	Applied               // applied(options): a zero struct after each function in a list has been called with its address
	Tweaked               // tweaked(f): the field selector that a function gives to list options
)

var (
	roots = []string{"recv", "result", "object", "client", "callee", "setting", "configured", "field", "discovered", "unknown", "watched", "none", "item", "ownNamespace",
		"typeArgument"}
	functions = map[string]Op{"each": Each, "keys": Keys, "name": NameOf, "namespace": SpaceOf, "outer": Outer, "join": Join, "selected": Selected,
		"some": Some, "with": With, "kept": Kept, "tweaked": Tweaked, "applied": Applied, "typeName": TypeName}
	// arities are those that are not 1.
	arities = map[Op]int{Some: 2, With: 3}
)

// Expr selects values from a call. It is written in Go's syntax.
type Expr struct {
	Op       Op
	Name     string
	Index    int
	Operands []*Expr
}

// UnmarshalYAML reads an expression from a string. A YAML string in double quotes is that text.
func (e *Expr) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return errorAt(node, "an expression is a string")
	}
	if node.Style == yaml.DoubleQuotedStyle {
		*e = Expr{Op: Text, Name: node.Value}
		return nil
	}
	syntax, err := parser.ParseExpr(node.Value)
	if err != nil {
		return errorAt(node, "cannot read the expression %s", node.Value)
	}
	parsed, err := convert(syntax)
	if err != nil {
		return errorAt(node, "%w", err)
	}
	*e = *parsed
	return nil
}

func convert(syntax ast.Expr) (*Expr, error) {
	switch x := syntax.(type) {
	case *ast.ParenExpr:
		return convert(x.X)
	case *ast.BasicLit:
		if text, err := strconv.Unquote(x.Value); err == nil {
			return &Expr{Op: Text, Name: text}, nil
		}
	case *ast.Ident:
		return convertRoot(x.Name)
	case *ast.SelectorExpr:
		return operation(Field, x.Sel.Name, x.X)
	case *ast.IndexExpr:
		if key, err := convert(x.Index); err == nil && key.Op == Text {
			return operation(Key, key.Name, x.X)
		}
	case *ast.TypeAssertExpr:
		if name, ok := x.Type.(*ast.Ident); ok {
			return operation(OfType, name.Name, x.X)
		}
	case *ast.StarExpr:
		return operation(Target, "", x.X)
	case *ast.BinaryExpr:
		if text, err := convert(x.Y); err == nil && x.Op == token.EQL && text.Op == Text {
			return operation(Equal, text.Name, x.X)
		}
		if op, ok := map[token.Token]Op{token.OR: Union, token.LOR: Otherwise, token.ADD: Concatenate}[x.Op]; ok {
			return operation(op, "", x.X, x.Y)
		}
	case *ast.CallExpr:
		name, plain := x.Fun.(*ast.Ident)
		if !plain {
			return operation(Invoke, "", append([]ast.Expr{x.Fun}, x.Args...)...)
		}
		if op, ok := functions[name.Name]; ok && len(x.Args) == max(1, arities[op]) {
			return operation(op, "", x.Args...)
		}
	}
	return nil, fmt.Errorf("%s is not an expression that models can use", types.ExprString(syntax))
}

func convertRoot(name string) (*Expr, error) {
	if slices.Contains(roots, name) {
		return &Expr{Op: Root, Name: name}, nil
	}
	if digits, ok := strings.CutPrefix(name, "arg"); ok {
		if index, err := strconv.Atoi(digits); err == nil {
			return &Expr{Op: Argument, Index: index}, nil
		}
	}
	return nil, fmt.Errorf(`%s is none of arg0, arg1..., %s; for the text, write "%[1]s"`, name, strings.Join(roots, ", "))
}

func operation(op Op, name string, operands ...ast.Expr) (*Expr, error) {
	e := &Expr{Op: op, Name: name}
	for _, operand := range operands {
		converted, err := convert(operand)
		if err != nil {
			return nil, err
		}
		e.Operands = append(e.Operands, converted)
	}
	return e, nil
}

// Assignment gives an attribute a value.
type Assignment struct {
	// Owner has the attribute. It is nil for the handle being made.
	Owner *Expr
	Name  string
	Value *Expr
}

// Assignments are made in the order written. An empty mapping reads as empty but not nil.
type Assignments []Assignment

// UnmarshalYAML reads a mapping from "attribute" or "owner.attribute" to expressions.
func (a *Assignments) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return errorAt(node, "expected a mapping from attributes to expressions")
	}
	*a = Assignments{}
	for pair := range slices.Chunk(node.Content, 2) {
		assignment := Assignment{Name: pair[0].Value, Value: new(Expr)}
		if strings.Contains(assignment.Name, ".") {
			var target Expr
			if err := pair[0].Decode(&target); err != nil {
				return err
			}
			if target.Op != Field {
				return errorAt(pair[0], "cannot assign to %s", assignment.Name)
			}
			assignment.Owner, assignment.Name = target.Operands[0], target.Name
		}
		if err := pair[1].Decode(assignment.Value); err != nil {
			return err
		}
		*a = append(*a, assignment)
	}
	return nil
}
