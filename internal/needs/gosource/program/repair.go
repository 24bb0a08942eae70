package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
)

// maxRepairs bounds the rounds of removing statements, each of which may break those that follow.
const maxRepairs = 20

// checkRead type-checks a package in full. SSA can be built only from correct code, so it removes
// the statements that do not compile, and gives up on the bodies if that is not enough.
func (c *checker) checkRead(p *Package, files []*ast.File) {
	u := c.units[p]
	for _, file := range files {
		if i := slices.IndexFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` }); i >= 0 {
			c.report(p, c.Position(file.Imports[i].Pos()), "it calls C")
		}
	}
	for range maxRepairs {
		info := newInfo()
		var broken []token.Pos
		for _, problem := range c.typeCheck(p, files, info) {
			if strings.Contains(problem.Msg, "function body") || strings.Contains(problem.Msg, "must have a body") {
				continue // stripped
			}
			if !u.damaged || !p.lacksImport() {
				message, _, _ := strings.Cut(problem.Msg, "\n")
				c.report(p, c.Position(problem.Pos), message)
			}
			broken = append(broken, problem.Pos)
		}
		if u.damaged {
			broken = append(broken, untyped(files, info)...)
		}
		if !removeBroken(files, broken) {
			u.files, u.info, p.Gates = files, info, gateDefaults(files, info)
			return
		}
	}
	p.Read = false
	c.report(p, c.Position(files[0].Package), "too much of it is wrong to read the rest")
}

// lacksImport reports whether p's errors are explained by a package that could not be loaded.
func (p *Package) lacksImport() bool {
	return slices.ContainsFunc(Closure(p.Imports...), func(imported *Package) bool { return len(imported.Files) == 0 && len(imported.Problems) > 0 })
}

func newInfo() *types.Info {
	return &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Instances:    map[*ast.Ident]types.Instance{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		FileVersions: map[*ast.File]string{},
	}
}

// untyped finds the expressions that the type checker passed over in silence, because they depend
// on an earlier error.
func untyped(files []*ast.File, info *types.Info) []token.Pos {
	var found []token.Pos
	visit := func(node ast.Node) bool {
		var t types.Type
		switch x := node.(type) {
		case *ast.BadStmt, *ast.BadExpr:
		case *ast.CallExpr, *ast.SelectorExpr, *ast.CompositeLit, *ast.IndexExpr:
			t = info.TypeOf(x.(ast.Expr))
		case *ast.Ident:
			variable, ok := info.ObjectOf(x).(*types.Var)
			if !ok {
				return true
			}
			t = variable.Type()
		default:
			return true
		}
		if t == nil || strings.Contains(t.Underlying().String(), "invalid type") && !isStructOrInterface(t) {
			found = append(found, node.Pos())
		}
		return true
	}
	for _, file := range files {
		ast.Inspect(file, visit)
	}
	return found
}

func isStructOrInterface(t types.Type) bool {
	_, isStruct := t.Underlying().(*types.Struct)
	return isStruct || types.IsInterface(t)
}

// removeBroken removes the innermost statement, or the initialiser, at each position. It reports
// whether it changed anything.
func removeBroken(files []*ast.File, broken []token.Pos) (changed bool) {
	if len(broken) == 0 {
		return false
	}
	claim := func(node ast.Node) bool {
		before := len(broken)
		broken = slices.DeleteFunc(broken, func(pos token.Pos) bool { return node.Pos() <= pos && pos < node.End() })
		return len(broken) < before
	}
	for _, file := range files {
		astutil.Apply(file, nil, func(cursor *astutil.Cursor) bool {
			switch node := cursor.Node().(type) {
			case *ast.CaseClause, *ast.CommClause:
			case *ast.BlockStmt:
				// What is left to claim in a block is the "missing return" at its end.
				if slices.Contains(broken, node.Rbrace) && claim(node) {
					node.List, changed = append(node.List, unreachable(node.Rbrace)), true
				}
			case ast.Stmt:
				if cursor.Index() >= 0 && claim(node) {
					cursor.Delete()
					changed = true
				}
			case *ast.GenDecl:
				if cursor.Parent() == file && node.Tok != token.IMPORT && node.Tok != token.TYPE {
					before := len(node.Specs)
					node.Specs = slices.DeleteFunc(node.Specs, func(spec ast.Spec) bool { return claim(spec) })
					if changed = changed || len(node.Specs) < before; len(node.Specs) == 0 {
						cursor.Delete()
					}
				}
			case *ast.FuncDecl:
				if node.Recv != nil && claim(node.Recv) || claim(node.Name) {
					cursor.Delete()
					changed = true
				}
			}
			return true
		})
	}
	return changed
}

// unreachable returns "for {}", which may end any function.
func unreachable(at token.Pos) ast.Stmt {
	return &ast.ForStmt{For: at - 1, Body: &ast.BlockStmt{Lbrace: at - 1, Rbrace: at - 1}}
}
