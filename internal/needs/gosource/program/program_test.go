package program

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"leastwise/internal/needs/gosource/model"
	"leastwise/internal/test/testenv"
)

// Packages are checked side by side, and two versions of one type would not be assignable.
func TestAPackageThatManyImportIsCheckedOnce(t *testing.T) {
	files := "-- go.mod --\nmodule shop\n\ngo 1.24\n-- base/base.go --\npackage base\n\nimport \"time\"\n\ntype T struct{ At time.Time }\n"
	var imports, calls string
	for i := range 20 {
		files += fmt.Sprintf("-- p%[1]d/p.go --\npackage p%[1]d\n\nimport \"shop/base\"\n\nfunc F(t base.T) base.T { return t }\n", i)
		imports += fmt.Sprintf("import \"shop/p%d\"\n", i)
		calls += fmt.Sprintf("t = p%d.F(t)\n", i)
	}
	testenv.InFolderWith(t, files+"-- main.go --\npackage main\n\nimport \"shop/base\"\n"+imports+"func main() {\nvar t base.T\n"+calls+"}\n")
	models, err := model.Load()
	if err != nil {
		t.Fatal(err)
	}
	w, err := Load(t.Context(), ".", Config{Models: models, Env: append(os.Environ(), "GOPROXY=off", "GOFLAGS="), Progress: func(string) {}})
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range Closure(w.Mains...) {
		if len(p.Problems) > 0 || p.Own && p.SSA == nil {
			t.Errorf("%s was not built: %v", p.Path, p.Problems)
		}
	}
}

func TestALargeLibraryIsReadOnlyIfItCanSendRequests(t *testing.T) {
	padding := strings.Repeat("// A long text.\n", maxAlgorithmBytes/10)
	testenv.InFolderWith(t, "-- small.go --\npackage p\n-- large.go --\npackage p\n"+padding+"-- register.go --\npackage p\n")
	models, err := model.Load()
	if err != nil {
		t.Fatal(err)
	}
	seed, client := &Package{seeded: true}, &Package{seeded: true, hasClient: true}
	for name, test := range map[string]struct {
		p    *Package
		read bool
	}{
		"small":          {&Package{Files: []string{"small.go"}, Imports: []*Package{seed}}, true},
		"large":          {&Package{Files: []string{"large.go"}, Imports: []*Package{seed}}, false},
		"with a client":  {&Package{Files: []string{"large.go"}, Imports: []*Package{client}}, true},
		"with API types": {&Package{Files: []string{"large.go", "register.go"}, Imports: []*Package{seed}}, true},
		"own":            {&Package{Files: []string{"large.go"}, Imports: []*Package{seed}, Own: true}, true},
	} {
		test.p.Path = "example.com/p"
		test.p.classify(models)
		test.p.noteDirectives([]byte(TokenFile))
		if test.p.Read != test.read || test.p.NamesToken == test.read {
			t.Errorf("%s: Read is %t, and NamesToken %t", name, test.p.Read, test.p.NamesToken)
		}
	}
}
