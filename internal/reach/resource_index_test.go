package reach

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
	"leastwise/internal/test/seeded"
)

func TestResourceIndexFindsWhatARuleAllows(t *testing.T) {
	all := []snapshot.APIResource{{Group: "b.io", Name: "ys"}, {Group: "a.io", Name: "xs"}, {Group: "b.io", Name: "xs"}, {Group: "c.io", Name: "*"}}
	index := indexResources(all)
	seeded.Check(t, func(t *rapid.T) {
		rule := &rbac.Rule{
			Verbs:     []string{"watch"},
			APIGroups: rapid.SliceOfN(rapid.SampledFrom([]string{"", "a.io", "b.io", "c.io", "*"}), 0, 3).Draw(t, "groups"),
			Resources: rapid.SliceOfN(rapid.SampledFrom([]string{"xs", "ys", "xs/status", "*/status", "*/", "*"}), 0, 3).Draw(t, "resources"),
		}
		want := lists.Filter(all, func(r snapshot.APIResource) bool {
			return rule.Allows(rbac.Request{Verb: "watch", Group: r.Group, Resource: r.Name})
		})
		if got := index.namedBy(rule); len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
