package gosource_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/gosource"
	"leastwise/internal/needs/resolve"
	"leastwise/internal/test/testenv"
)

// store is a module with a client library of its own, and the models that describe it. It imports
// nothing, so it loads at once.
const store = `
-- go.mod --
module store

go 1.24
-- models.yaml --
version: 1
packages:
  unread: [store/kube]
functions:
  - match: [store/kube.Fetch]
    requests: [{verbs: [get], group: "", resource: arg0, namespace: arg1}]
-- kube/kube.go --
package kube

func Fetch(resource, namespace string) {}
`

const mainFile = `
-- cmd/shop/main.go --
package main

import "store/kube"

func main() {
	kube.Fetch("pods", "shop")
}
`

func analyzeStore(t *testing.T, files, dir string) (needs.Profile, error) {
	t.Helper()
	testenv.InFolderWith(t, store+files)
	profile, err := gosource.Analyze(t.Context(), dir, gosource.Options{Models: []string{"models.yaml"}, Env: append(os.Environ(), "GOPROXY=off", "GOFLAGS=")})
	return resolve.Alone(profile), err
}

func permissions(profile needs.Profile) []string {
	var all []string
	for _, n := range profile.Needs {
		all = append(all, spell(n.Permission))
	}
	return all
}

func TestUsersModels(t *testing.T) {
	for name, files := range map[string]string{
		"as gofmt writes it": mainFile,
		"CRLF and a BOM":     "\n-- cmd/shop/main.go --\n\ufeffpackage main\r\nimport \"store/kube\"\r\n\r\n\r\n\r\nfunc main() { kube.Fetch(\"pods\", \"shop\") }\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			profile, err := analyzeStore(t, files, "cmd/shop")
			if err != nil {
				t.Fatal(err)
			}
			if got := permissions(profile); !slices.Equal(got, []string{"get pods in shop"}) || len(profile.Gaps) > 0 {
				t.Fatalf("needs %q, gaps %v", got, profile.Gaps)
			}
			if at := profile.Needs[0].Evidence[0].Position.String(); at != "cmd/shop/main.go:6" {
				t.Errorf("the call is at %s", at)
			}
		})
	}
}

func TestEachProgramOfAModuleHasItsOwnNeeds(t *testing.T) {
	profile, err := analyzeStore(t, mainFile+strings.NewReplacer("cmd/shop", "cmd/till", "pods", "secrets").Replace(mainFile), ".")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, n := range profile.Needs {
		got = append(got, n.Program+" "+n.Permission.Resource)
	}
	if want := []string{"store/cmd/shop pods", "store/cmd/till secrets"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatLoadsIsAnalysed(t *testing.T) {
	broken := func(imports, statements string) string {
		return strings.NewReplacer(`import "store/kube"`, `import "store/kube"`+imports, "func main() {", "func main() {"+statements).Replace(mainFile)
	}
	for name, test := range map[string]struct{ files, message, at string }{
		"type error":         {broken("", `count := undefined(); println(count)`), "undefined: undefined", "cmd/shop/main.go:5"},
		"missing dependency": {broken(`; import "example.com/absent"`, `c := absent.New(); c.Run(); var d absent.Thing; d.Stop()`), "cannot load example.com/absent", "cmd/shop/main.go:3"},
		"missing return":     {mainFile + "func other() int { return undefined }\n", "undefined: undefined", "cmd/shop/main.go:8"},
		"syntax error":       {mainFile + "-- cmd/shop/other.go --\npackage main\n\nfunc other() { if ( }\n", "expected", "cmd/shop/other.go:3"},
		"error in an import": {
			broken(`; import "store/util"`, "util.Thing.Do()") + "-- util/util.go --\npackage util\n\nvar Thing Missing\n", "undefined: Missing", "util/util.go:3",
		},
	} {
		t.Run(name, func(t *testing.T) {
			profile, err := analyzeStore(t, test.files, "cmd/shop")
			if err != nil {
				t.Fatal(err)
			}
			if got := permissions(profile); !slices.Equal(got, []string{"get pods in shop"}) {
				t.Errorf("needs %q", got)
			}
			i := slices.IndexFunc(profile.Gaps, func(gap diag.Gap) bool { return strings.Contains(gap.Message, test.message) })
			if i < 0 {
				t.Fatalf("no gap says %q: %+v", test.message, profile.Gaps)
			}
			if gap := profile.Gaps[i]; !gap.Unreadable || gap.Remedy == "" || gap.Position.String() != test.at || !gap.Concerns[0].HasWildcard() {
				t.Errorf("the gap is %+v", gap)
			}
		})
	}
}

func TestBadInput(t *testing.T) {
	for name, test := range map[string]struct{ files, dir, message string }{
		"no main package": {"", "kube", "no main package"},
		"no such folder":  {"", "absent", "no such file"},
		"a file":          {mainFile, "cmd/shop/main.go", "must be a folder"},
		"broken go.mod":   {"-- other/go.mod --\nmodul x\n-- other/main.go --\npackage main\n", "other", "unknown directive"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := analyzeStore(t, test.files, test.dir); err == nil || !strings.Contains(err.Error(), test.message) {
				t.Errorf("got %v, want %q", err, test.message)
			}
		})
	}
	t.Run("no module", func(t *testing.T) {
		testenv.InFolderWith(t, mainFile)
		if _, err := gosource.Analyze(t.Context(), "cmd/shop", gosource.Options{}); err == nil || !strings.Contains(err.Error(), "not inside a Go module") {
			t.Errorf("got %v", err)
		}
	})
	t.Run("no go command", func(t *testing.T) {
		t.Setenv("PATH", "")
		_, err := analyzeStore(t, mainFile, "cmd/shop")
		if problem, ok := errors.AsType[*diag.Error](err); !ok || !strings.Contains(problem.Remedy, "install Go") {
			t.Errorf("got %v", err)
		}
	})
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	testenv.InFolderWith(t, store+mainFile)
	stopOnReading := func(stage string) {
		if strings.HasPrefix(stage, "reading") {
			cancel()
		}
	}
	if _, err := gosource.Analyze(ctx, ".", gosource.Options{Progress: stopOnReading}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
