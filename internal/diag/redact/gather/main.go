// Gather lists the words that the libraries use in their errors, in the file that its argument names.
// Run `go generate ./internal/diag/redact` after a library is upgraded.
package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// library matches the packages that read the input.
	library = regexp.MustCompile(`^(helm\.sh/helm/v4/pkg/(chart|engine|strvals|ignore)|sigs\.k8s\.io/(kustomize|yaml|json)|go\.yaml\.in|` +
		`gopkg\.in/evanphx|github\.com/Masterminds|k8s\.io/client-go/(tools/clientcmd|util/(cert|keyutil))|k8s\.io/apimachinery/pkg/(labels|runtime/serializer/json)|` +
		`text/template|encoding/(json|base64|base32)|archive/tar|compress/gzip|regexp|strconv|net/url|time$)`)
	makesError = regexp.MustCompile(`(?i)err|fail|wrap|panic|^New$|^Sprintf$|^unexpected$|^expect`)
	formatVerb = regexp.MustCompile(`%[-+# .\d\[\]]*[a-zA-Z]`)
	word       = regexp.MustCompile(`[a-zA-Z][a-zA-Z0-9]*`)
)

func main() {
	listing, err := exec.Command("go", "list", "-deps", "-f", "{{range .GoFiles}}{{$.ImportPath}} {{$.Dir}}/{{.}}\n{{end}}", "leastwise/cmd/leastwise").Output()
	if err != nil {
		log.Fatal(err)
	}
	words := map[string]bool{}
	for line := range strings.Lines(string(listing)) {
		if pkg, path, _ := strings.Cut(strings.TrimSpace(line), " "); library.MatchString(pkg) {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			if err != nil {
				log.Fatal(err)
			}
			gather(file, words)
		}
	}
	if err := os.WriteFile(os.Args[1], []byte(wrapped(slices.Sorted(maps.Keys(words)))), 0o600); err != nil {
		log.Fatal(err)
	}
}

func gather(file *ast.File, words map[string]bool) {
	for node := range ast.Preorder(file) {
		if !isAboutErrors(node) {
			continue
		}
		for inner := range ast.Preorder(node) {
			if literal, ok := inner.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				text, _ := strconv.Unquote(literal.Value)
				for _, found := range word.FindAllString(formatVerb.ReplaceAllString(text, " "), -1) {
					words[found] = true
				}
			}
		}
	}
}

func isAboutErrors(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.CallExpr:
		if selector, ok := node.Fun.(*ast.SelectorExpr); ok {
			return makesError.MatchString(selector.Sel.Name)
		}
		name, ok := node.Fun.(*ast.Ident)
		return ok && makesError.MatchString(name.Name)
	case *ast.FuncDecl:
		return node.Name.Name == "Error"
	case *ast.ValueSpec:
		return makesError.MatchString(node.Names[0].Name)
	default:
		return false
	}
}

func wrapped(words []string) string {
	var text strings.Builder
	for line := range slices.Chunk(words, 16) {
		text.WriteString(strings.Join(line, " ") + "\n")
	}
	return text.String()
}
