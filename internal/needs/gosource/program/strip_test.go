package program

import (
	"go/parser"
	"go/token"
	"strings"
	"testing"
)

var strips = map[string]string{
	"func f() { s := \"}\"; r := '}'; /* } */ // }\n _ = `\n}\n` }":    "func f()",
	"func f() interface{ M() } { return nil }":                         "func f() interface{ M() }",
	"func (r *T[K]) f(x struct{ a int }) map[int]struct{} {\n\tg()\n}": "func (r *T[K]) f(x struct{ a int }) map[int]struct{}",
	"func f(\n\ta int, // {\n) {\n}":                                   "func f( a int, )",
	"var x = []int{1, 2}":                                              "var x = []int{}",
	"var x = []struct{ a int }{{1}}":                                   "var x = []struct{ a int }{}",
	"var x = [...]int{1, 2}":                                           "var x = [...]int{1, 2}",
	"var f = func() int { return 1 }":                                  "var f = func() int { return 1 }",
	"type T struct {\n\tA int `json:\"{\"`\n}":                         "type T struct { A int `json:\"{\"` }",
}

func TestStripBodies(t *testing.T) {
	for source, want := range strips {
		if got := strings.Join(strings.Fields(string(stripBodies([]byte(source)))), " "); got != want {
			t.Errorf("%q became %q, want %q", source, got, want)
		}
	}
}

func FuzzStrippedSourceStillParses(f *testing.F) {
	for source := range strips {
		f.Add(source)
	}
	f.Add("func A()\tstruct{}")
	f.Add("func A() chan<-struct{}")
	f.Fuzz(func(t *testing.T, declarations string) {
		source := "package p\n" + declarations
		_, before := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
		stripped := stripBodies([]byte(source))
		if _, after := parser.ParseFile(token.NewFileSet(), "", stripped, parser.SkipObjectResolution); before == nil && after != nil {
			t.Errorf("%q became %q: %v", source, stripped, after)
		}
	})
}
