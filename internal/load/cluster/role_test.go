package cluster

import (
	"os"
	"path/filepath"
	"testing"

	"leastwise/internal/load"
	"leastwise/internal/rbac"
	"leastwise/internal/test/testenv"
)

func TestTheShippedRolesGrantExactlyWhatIsListed(t *testing.T) {
	needed := map[string][]rbac.Permission{
		"leastwise.yaml": {{Verb: "create", Group: "authorization.k8s.io", Resource: "subjectaccessreviews"}},
	}
	for _, source := range allSources() {
		file := "leastwise.yaml"
		if source.resource == "secrets" {
			file = "leastwise-secrets.yaml"
		}
		needed[file] = append(needed[file], source.request("").Permission())
	}
	for file, permissions := range needed {
		text, err := os.ReadFile(filepath.Join(testenv.Root(t), "deploy", file))
		if err != nil {
			t.Fatal(err)
		}
		objects, err := load.Parse(load.Stream{Name: file, Text: text})
		if err != nil {
			t.Fatal(err)
		}
		var granted rbac.Set
		for _, rule := range objects.Roles[0].Rules {
			granted = granted.Union(rbac.NewSet(rule.Permissions(rbac.ClusterWide)...))
		}
		if want := rbac.NewSet(permissions...); !granted.Equal(want) {
			t.Errorf("deploy/%s lacks %v, and need not have %v", file, want.Difference(granted).Slice(), granted.Difference(want).Slice())
		}
	}
}
