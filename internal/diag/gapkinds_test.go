package diag

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryGapKindHasOneRow(t *testing.T) {
	tables, _ := filepath.Glob("gaps_*.go")
	file := &ast.File{Name: ast.NewIdent("diag")}
	for _, table := range tables {
		parsed, err := parser.ParseFile(token.NewFileSet(), table, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		file.Decls = append(file.Decls, parsed.Decls...)
	}
	declared := 0
	for node := range ast.Preorder(file) {
		spec, isValue := node.(*ast.ValueSpec)
		if !isValue {
			continue
		}
		if typeName, ok := spec.Type.(*ast.Ident); ok && typeName.Name == "GapKind" {
			declared++
			kind := GapKind(strings.Trim(spec.Values[0].(*ast.BasicLit).Value, `"`))
			if row := kind.Description(); row.Meaning == "" || row.Area == "" || row.Unreadable && row.Remedy == "" {
				t.Errorf("the row of %s is incomplete: %+v", kind, row)
			}
		}
	}
	if declared != len(GapKinds) {
		t.Errorf("%d kinds are declared, and the table has %d rows", declared, len(GapKinds))
	}
}

func TestANewGapTakesItsRemedyAndStatusFromTheTable(t *testing.T) {
	gap := GapNamelessObject.New(Position{File: "a.yaml"}, "a %s has no name", "Role")
	if !gap.Unreadable || gap.Remedy != "give it a metadata.name" || gap.Message != "a Role has no name" {
		t.Errorf("got %+v", gap)
	}
	if gap.WithRemedy("").Remedy != gap.Remedy || gap.WithRemedy("rename it").Remedy != "rename it" {
		t.Error("WithRemedy must replace the remedy only with another remedy")
	}
}
