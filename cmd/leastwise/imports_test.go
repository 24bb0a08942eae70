package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers are the folders under internal, lowest first, as docs/architecture.md lists them. A
// package may import packages of its own folder and of lower layers. Folders of one layer do not
// import each other. The longest name that matches a package decides its folder.
var layers = [][]string{
	{"lists", "heap"},
	{"rbac"},
	{"diag"},
	{"textfile", "embedded", "test"},
	{"snapshot", "denial"},
	{"load", "access"},
	{"live", "reach", "needs", "origin"},
	{"risk", "fix"},
	{"config", "report", "advice"},
	{"answer"},
	{"cli"},
}

// reportImports are all that the report and its formats may import. They name things and decide
// nothing, so every format shows the same answer.
var reportImports = []string{"lists", "rbac", "diag", "diag/words", "textfile", "needs", "needs/marker", "reach/route"}

// confined names the only packages that may import each large library.
var confined = map[string][]string{
	"k8s.io/client-go":       {"load/cluster", "live", "test/testcluster", "snapshot/record"},
	"helm.sh/":               {"load/helm", "load/fetch"},
	"oras.land/":             {"load/fetch"},
	"sigs.k8s.io/kustomize":  {"load/kustomize", "fix"},
	"golang.org/x/tools":     {"needs/gosource", "test/testenv"},
	"github.com/spf13/cobra": {"cli"},
}

func within(pkg, folder string) bool { return strings.HasPrefix(pkg+"/", folder+"/") }

// placeOf returns a package's folder and layer, or "" if it is in none.
func placeOf(pkg string) (folder string, layer int) {
	for i, folders := range layers {
		for _, candidate := range folders {
			if within(pkg, candidate) && len(candidate) > len(folder) {
				folder, layer = candidate, i
			}
		}
	}
	return folder, layer
}

func TestImportsPointToLowerLayers(t *testing.T) {
	const internal = "leastwise/internal/"
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, internal+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		words := strings.Fields(line)
		pkg := strings.TrimPrefix(words[0], internal)
		folder, layer := placeOf(pkg)
		if folder == "" {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, imported := range words[1:] {
			other, isOurs := strings.CutPrefix(imported, internal)
			if otherFolder, otherLayer := placeOf(other); isOurs && otherFolder != folder && otherLayer >= layer {
				t.Errorf("%s imports %s, which is not in a lower layer", pkg, other)
			}
			if isOurs && folder == "report" && !within(other, "report") && !slices.Contains(reportImports, other) {
				t.Errorf("%s imports %s, but the report is data only", pkg, other)
			}
			for library, users := range confined {
				mayUse := slices.ContainsFunc(users, func(user string) bool { return within(pkg, user) })
				if strings.HasPrefix(imported, library) && !mayUse {
					t.Errorf("%s imports %s, which only %v may", pkg, imported, users)
				}
			}
		}
	}
}
