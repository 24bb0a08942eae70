package answer

import (
	"slices"
	"testing"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/report"
	"leastwise/internal/snapshot"
)

func TestARoleThatTheFilesLackIsAGap(t *testing.T) {
	objects, err := load.Parse(load.Stream{Name: "input.yaml", Text: []byte(`
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: vendor, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: elsewhere}
subjects: [{kind: User, name: dana}]
`)})
	if err != nil {
		t.Fatal(err)
	}
	a := access.New(snapshot.New(objects, snapshot.Options{}), access.Options{})
	graph := reach.New(a, reach.Options{})
	get := func(resource, namespace string, anyScope bool) access.Query {
		return access.Query{Request: rbac.Request{Verb: "get", Resource: resource, Namespace: namespace}, AnyScope: anyScope}
	}
	indirect := newWhoCan(a, get("nodes", "", false))
	addIndirect(indirect, a, graph, get("nodes", "", false))

	for name, test := range map[string]struct {
		document report.Document
		want     bool
	}{
		"paths":                        {newPaths(a, graph, reach.ClusterAdmin), true},
		"who-can in its namespace":     {newWhoCan(a, get("secrets", "shop", false)), true},
		"who-can in any scope":         {newWhoCan(a, get("secrets", "", true)), true},
		"who-can indirectly":           {indirect, true},
		"who-can in another namespace": {newWhoCan(a, get("secrets", "other", false)), false},
		"who-can cluster-wide":         {newWhoCan(a, get("secrets", "", false)), false},
		"who-can outside namespaces":   {newWhoCan(a, get("nodes", "", true)), false},
	} {
		gaps := test.document.Head().Gaps
		if slices.ContainsFunc(gaps, func(gap diag.Gap) bool { return gap.Kind == diag.GapUnknownRole }) != test.want {
			t.Errorf("%s has the gaps %v", name, gaps)
		}
	}
}
