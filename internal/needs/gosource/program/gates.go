package program

import (
	"go/ast"
	"go/constant"
	"go/types"
)

// gateDefaults finds what could be the defaults of feature gates: map entries from a constant name
// to a boolean, to a specification with a Default field, or to a list of those, newest last.
func gateDefaults(files []*ast.File, info *types.Info) map[string]bool {
	defaults := map[string]bool{}
	record := func(key, value ast.Expr) {
		name := info.Types[key].Value
		if name == nil || name.Kind() != constant.String {
			return
		}
		if on, ok := gateDefault(value, info); ok {
			// A gate that any code turns on may be on.
			defaults[constant.StringVal(name)] = defaults[constant.StringVal(name)] || on
		}
	}
	for _, file := range files {
		ast.Inspect(file, func(node ast.Node) bool {
			switch x := node.(type) {
			case *ast.KeyValueExpr:
				record(x.Key, x.Value)
			case *ast.AssignStmt:
				if entry, ok := x.Lhs[0].(*ast.IndexExpr); ok {
					record(entry.Index, x.Rhs[0])
				}
			}
			return true
		})
	}
	return defaults
}

func gateDefault(value ast.Expr, info *types.Info) (on, ok bool) {
	if fixed := info.Types[value].Value; fixed != nil && fixed.Kind() == constant.Bool {
		return constant.BoolVal(fixed), true
	}
	literal, isLiteral := value.(*ast.CompositeLit)
	if !isLiteral || len(literal.Elts) == 0 {
		return false, false
	}
	if newest, isList := literal.Elts[len(literal.Elts)-1].(*ast.CompositeLit); isList {
		return gateDefault(newest, info)
	}
	for _, element := range literal.Elts {
		if pair, isPair := element.(*ast.KeyValueExpr); isPair && types.ExprString(pair.Key) == "Default" {
			return gateDefault(pair.Value, info)
		}
	}
	return false, false
}
