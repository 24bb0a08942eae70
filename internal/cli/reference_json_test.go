package cli

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/test/testenv"
)

const jsonIntroduction = `# JSON

With ` + "`-o json`" + `, each command prints one of the documents below. Within a ` + "`schemaVersion`" + `, fields may be added
but none is renamed or removed. A field marked ` + "`?`" + ` is left out when it is empty; any other empty list is ` + "`[]`" + `.
Subjects are strings such as ` + "`sa:shop/ci`" + `.
`

// goType is a type of this module, by its package's name and its own.
type goType struct{ pkg, name string }

type declaration struct {
	doc  string
	spec ast.Expr
	// isText is set for a type that JSON has as a string.
	isText bool
}

// jsonPage describes the documents of package report from their source, which has the comments.
type jsonPage struct {
	strings.Builder
	t            *testing.T
	declarations map[goType]*declaration
	// queue holds the types that have been referred to, in that order.
	queue []goType
}

// jsonField is a row of a type's table.
type jsonField struct{ goName, name, kind, doc string }

var (
	header           = goType{"report", "Header"}
	permissionFields = goType{"rbac", "PermissionFields"}
	goWord           = regexp.MustCompile(`\b[A-Z]\w*\b`)
)

func jsonReference(t *testing.T) string {
	page := &jsonPage{t: t, declarations: map[goType]*declaration{}, queue: []goType{header}}
	err := filepath.WalkDir(filepath.Join(testenv.Root(t), "internal"), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata":
			return filepath.SkipDir
		case strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go"):
			page.read(path)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	page.WriteString(jsonIntroduction + "\n## Documents\n")
	for _, name := range slices.SortedFunc(maps.Keys(page.declarations), func(a, b goType) int { return strings.Compare(a.name, b.name) }) {
		if page.isDocument(name) {
			page.queue = append(page.queue, name)
		}
	}
	for i, documents := 0, len(page.queue); i < len(page.queue); i++ {
		if i == documents {
			page.WriteString("\n## Shapes\n")
		}
		page.describe(page.queue[i])
	}
	return page.String()
}

func (p *jsonPage) declaration(name goType) *declaration {
	if p.declarations[name] == nil {
		p.declarations[name] = &declaration{}
	}
	return p.declarations[name]
}

func (p *jsonPage) read(path string) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		p.t.Fatal(err)
	}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Name.Name == "MarshalText" {
				p.declaration(named(file.Name.Name, decl.Recv.List[0].Type)).isText = true
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if spec, ok := spec.(*ast.TypeSpec); ok {
					d := p.declaration(goType{file.Name.Name, spec.Name.Name})
					d.doc, d.spec = cmp.Or(spec.Doc.Text(), decl.Doc.Text()), spec.Type
				}
			}
		}
	}
}

// named returns the type that an expression in a package names, or the zero goType.
func named(pkg string, expr ast.Expr) goType {
	switch expr := expr.(type) {
	case *ast.StarExpr:
		return named(pkg, expr.X)
	case *ast.Ident:
		return goType{pkg, expr.Name}
	case *ast.SelectorExpr:
		return goType{named(pkg, expr.X).name, expr.Sel.Name}
	default:
		return goType{}
	}
}

func (p *jsonPage) isDocument(name goType) bool {
	record, ok := p.declarations[name].spec.(*ast.StructType)
	return ok && ast.IsExported(name.name) &&
		slices.ContainsFunc(record.Fields.List, func(field *ast.Field) bool { return field.Names == nil && named(name.pkg, field.Type) == header })
}

// title is a type's heading. Its package is part of it only where the name alone is taken.
func (p *jsonPage) title(name goType) string {
	if name == permissionFields {
		return "Permission"
	}
	if i := slices.IndexFunc(p.queue, func(other goType) bool { return other.name == name.name }); i >= 0 && p.queue[i] != name {
		return strings.ToUpper(name.pkg[:1]) + name.pkg[1:] + name.name
	}
	return name.name
}

func (p *jsonPage) link(name goType) string {
	if !slices.Contains(p.queue, name) {
		p.queue = append(p.queue, name)
	}
	return fmt.Sprintf("[%s](#%s)", p.title(name), strings.ToLower(p.title(name)))
}

// kind says what JSON has for a Go type.
func (p *jsonPage) kind(pkg string, expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.ArrayType:
		return "list of " + p.kind(pkg, expr.Elt)
	case *ast.IndexExpr: // report.Rows
		return "list of " + p.kind(pkg, expr.Index)
	case *ast.MapType:
		return "map of " + p.kind(pkg, expr.Value)
	}
	name := named(pkg, expr)
	switch name {
	case goType{"rbac", "Permission"}:
		return p.link(permissionFields)
	case goType{"rbac", "Set"}:
		return "list of " + p.link(permissionFields)
	case goType{"report", "ListedFinding"}:
		return p.link(goType{"report", "Finding"})
	}
	d := p.declarations[name]
	if d == nil {
		plain := map[string]string{"string": "string", "bool": "boolean", "int": "number", "int64": "number", "float64": "number", "Time": "time"}
		return cmp.Or(plain[name.name], "object")
	}
	if d.isText {
		return "string"
	}
	if _, isRecord := d.spec.(*ast.StructType); isRecord {
		return p.link(name)
	}
	return p.kind(name.pkg, d.spec)
}

// fields lists a record's fields. Those of the header and of a permission stand as one row.
func (p *jsonPage) fields(name goType) []jsonField {
	var fields []jsonField
	record, _ := p.declarations[name].spec.(*ast.StructType)
	for _, field := range record.Fields.List {
		var tag string
		if field.Tag != nil {
			tag = reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json")
		}
		key, options, _ := strings.Cut(tag, ",")
		switch embedded := named(name.pkg, field.Type); {
		case key == "-", field.Names != nil && !field.Names[0].IsExported():
		case field.Names != nil:
			optional := map[bool]string{true: "?"}[strings.Contains(options, "omit")]
			goName := field.Names[0].Name
			fields = append(fields, jsonField{goName, "`" + cmp.Or(key, goName) + "`" + optional, p.kind(name.pkg, field.Type), field.Doc.Text() + field.Comment.Text()})
		case embedded == header || embedded == permissionFields:
			fields = append(fields, jsonField{kind: "the fields of " + p.link(embedded)})
		default:
			inner := p.fields(embedded)
			if doc := field.Doc.Text(); doc != "" {
				inner[0].doc = strings.Replace(doc, embedded.name, "The place", 1)
			}
			fields = append(fields, inner...)
		}
	}
	return fields
}

func (p *jsonPage) describe(name goType) {
	fields := p.fields(name)
	inJSON := func(doc string) string {
		return goWord.ReplaceAllStringFunc(prose.Replace(strings.Join(strings.Fields(doc), " ")), func(word string) string {
			if i := slices.IndexFunc(fields, func(field jsonField) bool { return field.goName == word }); i >= 0 {
				return strings.TrimSuffix(fields[i].name, "?")
			}
			return word
		})
	}
	summary := p.title(name) + " " + inJSON(strings.TrimPrefix(p.declarations[name].doc, name.name))
	if name == permissionFields {
		summary = "A `verb`, and then either a `url`, or a `group`, a `resource` (with `/subresource`) and a `scope`. The scope is `cluster` or\n" +
			"`namespace`. With the latter, `namespace` is absent where only the running program knows it."
	}
	fmt.Fprintf(p, "\n### %s\n\n%s\n\n| Field | Type | Meaning |\n|---|---|---|\n", p.title(name), summary)
	for _, field := range fields {
		fmt.Fprintf(p, "| %s | %s | %s |\n", cmp.Or(field.name, "…"), field.kind, inJSON(field.doc))
	}
}
