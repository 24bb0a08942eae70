package program

import (
	"bytes"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// This file is for what the go command, and not the code, decides.

var embedDirective = regexp.MustCompile(`(?m)^\s*//go:embed .*\n(?:\s*(?://.*)?\n)*\s*(?:var\s+)?(\w+)`)

func (p *Package) noteDirectives(source []byte) {
	if !p.Read {
		p.NamesToken = p.NamesToken || (p.isSkipped || !p.Modelled && !p.seeded) && bytes.Contains(source, []byte(TokenFile))
		return
	}
	if !bytes.Contains(source, []byte("//go:embed")) {
		return
	}
	if p.Embedded == nil {
		p.Embedded = map[string]bool{}
	}
	for _, match := range embedDirective.FindAllSubmatch(source, -1) {
		p.Embedded[string(match[1])] = true
	}
}

// unreleasedTags are those of files that no release is built with.
var unreleasedTags = []string{"ignore", "tools", "mage", "gofuzz", "gofuzz_libfuzzer", "race"}

// mayBeBuilt reports whether a file that was left out has code which a build for Linux may include.
func mayBeBuilt(path string) bool {
	if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
		return false
	}
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return true
	}
	isCode := func(decl ast.Decl) bool {
		general, ok := decl.(*ast.GenDecl)
		return !ok || general.Tok != token.IMPORT
	}
	importsLibrary := func(spec *ast.ImportSpec) bool { return strings.Contains(strings.Split(spec.Path.Value, "/")[0], ".") }
	if !slices.ContainsFunc(file.Decls, isCode) && !slices.ContainsFunc(file.Imports, importsLibrary) {
		return false
	}
	tags := tagsOf(file)
	const mostTags = 10
	for chosen := range 1 << min(len(tags), mostTags) {
		linux := build.Context{GOOS: "linux", GOARCH: "amd64", Compiler: "gc", CgoEnabled: true, ReleaseTags: build.Default.ReleaseTags}
		for i, tag := range tags {
			if chosen>>i&1 == 1 {
				linux.BuildTags = append(linux.BuildTags, tag)
			}
		}
		if matches, err := linux.MatchFile(filepath.Split(path)); matches || err != nil {
			return true
		}
	}
	return len(tags) > mostTags
}

// tagsOf returns the tags in a file's constraint that a build may choose.
func tagsOf(file *ast.File) []string {
	var tags []string
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if expr, err := constraint.Parse(comment.Text); err == nil && comment.Pos() < file.Package {
				expr.Eval(func(tag string) bool {
					if !slices.Contains(tags, tag) && !slices.Contains(unreleasedTags, tag) && !isPlatform(tag) {
						tags = append(tags, tag)
					}
					return false
				})
			}
		}
	}
	return tags
}

// isPlatform reports whether a tag names a system, a processor or a Go release. go/build tells
// the first two only by how it treats a file of that name.
func isPlatform(tag string) bool {
	nowhere := build.Context{OpenFile: func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }}
	matches, _ := nowhere.MatchFile("", "file_"+tag+".go")
	return !matches || tag == "unix" || strings.HasPrefix(tag, "go1.")
}
