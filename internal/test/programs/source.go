package programs

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	modulePath = "example.com/programs"
	// startedLine is what a program prints once it has begun all its tasks.
	startedLine = "started"
)

// source is a program's code. What runs before main is kept apart, so that the runnable copy can delay it.
type source struct {
	declarations []string
	globals      []global
	inits        []string
}

type global struct{ name, goType, value string }

// analysed returns the program as a main package.
func (p *Program) analysed() ([]byte, error) {
	var code []string
	for _, g := range p.source.globals {
		code = append(code, "var "+g.name+" = "+g.value)
	}
	for _, body := range p.source.inits {
		code = append(code, "func init() {\n"+body+"\n}")
	}
	header := fmt.Sprintf("// Seed %d: %s\n", p.Seed, strings.Join(p.Parts, "; "))
	for i, task := range p.Tasks {
		header += fmt.Sprintf("// Task %d: %s\n", i+1, strings.Join(task.Parts, "; "))
	}
	return goFile(header+"package main", strings.Join(append(code, p.source.declarations...), "\n\n"))
}

// outsidePod makes code find the pod's files under the working directory. The functions in
// package pod stand in for those that have such a path built in.
var outsidePod = strings.NewReplacer(
	`"`+accountDir, `".`+accountDir,
	`"`+configDir, `".`+configDir,
	"rest.InClusterConfig", "pod.InClusterConfig",
	"clientcmd.BuildConfigFromFlags", "pod.BuildConfigFromFlags",
	"ctrl.NewManager", "pod.NewManager",
)

// runnable returns the program as a library that does nothing until its Main is called.
func (p *Program) runnable() ([]byte, error) {
	var code, start []string
	for _, g := range p.source.globals {
		code, start = append(code, "var "+g.name+" "+g.goType), append(start, g.name+" = "+g.value)
	}
	for _, body := range p.source.inits {
		start = append(start, "func() {\n"+body+"\n}()")
	}
	code = append(code, "func Main() {\n"+lines(append(start, "main()")...)+"\n}")
	return goFile("package "+p.Name, outsidePod.Replace(strings.Join(append(code, p.source.declarations...), "\n\n")))
}

// goFile adds the imports that the code uses, and formats it.
func goFile(header, code string) ([]byte, error) {
	file, err := parser.ParseFile(token.NewFileSet(), "", header+"\n"+code, parser.SkipObjectResolution)
	if err != nil {
		return nil, fmt.Errorf("%w in\n%s\n%s", err, header, code)
	}
	used := map[string]bool{}
	ast.Inspect(file, func(node ast.Node) bool {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if qualifier, ok := selector.X.(*ast.Ident); ok && imports[qualifier.Name] != "" {
				used[qualifier.Name] = true
			}
		}
		return true
	})
	header += "\n\nimport (\n"
	for _, qualifier := range slices.Sorted(maps.Keys(used)) {
		if qualifier != path.Base(imports[qualifier]) {
			header += qualifier + " "
		}
		header += quote(imports[qualifier]) + "\n"
	}
	return format.Source([]byte(header + ")\n\n" + code))
}

// imports gives the path for each qualifier. A row must not give a variable one of these names.
var imports = func() map[string]string {
	paths := map[string]string{
		"apierrors":     "k8s.io/apimachinery/pkg/api/errors",
		"metav1":        "k8s.io/apimachinery/pkg/apis/meta/v1",
		"utilruntime":   "k8s.io/apimachinery/pkg/util/runtime",
		"toolscache":    "k8s.io/client-go/tools/cache",
		"clientcmdapi":  "k8s.io/client-go/tools/clientcmd/api",
		"ctrl":          "sigs.k8s.io/controller-runtime",
		"metricsserver": "sigs.k8s.io/controller-runtime/pkg/metrics/server",
		"widgetsv1":     modulePath + "/api",
	}
	for prefix, packages := range map[string]string{
		"": "context encoding/json errors flag fmt io log net net/http net/http/httptest os os/signal path reflect slices sort strings " +
			"sync sync/atomic text/template time github.com/spf13/cobra github.com/spf13/pflag golang.org/x/sync/errgroup " +
			"k8s.io/utils/ptr sigs.k8s.io/yaml " + modulePath + "/pod",
		"k8s.io/apimachinery/pkg/": "apis/meta/v1/unstructured fields labels runtime runtime/schema types util/wait watch",
		"k8s.io/client-go/": "discovery discovery/cached/memory dynamic dynamic/dynamicinformer informers kubernetes kubernetes/scheme " +
			"metadata metadata/metadatainformer rest restmapper tools/clientcmd tools/events tools/leaderelection " +
			"tools/leaderelection/resourcelock tools/pager tools/record transport util/retry util/workqueue",
		"sigs.k8s.io/controller-runtime/pkg/": "cache client controller/controllerutil",
	} {
		for pkg := range strings.FieldsSeq(packages) {
			paths[path.Base(pkg)] = prefix + pkg
		}
	}
	for group := range strings.FieldsSeq("apps authentication authorization autoscaling certificates coordination core networking policy rbac") {
		paths[group+"v1"] = "k8s.io/api/" + group + "/v1"
		paths[group+"v1client"] = "k8s.io/client-go/kubernetes/typed/" + group + "/v1"
		paths[group+"v1apply"] = "k8s.io/client-go/applyconfigurations/" + group + "/v1"
	}
	return paths
}()
