package check_test

import (
	"testing"

	"leastwise/internal/needs/marker"
	"leastwise/internal/needs/markercheck"
)

func TestMarkerProblems(t *testing.T) {
	markers := marker.Scan("rbac.go", []byte(`package main

// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch;delete
// +kubebuilder:rbac:groups=example.org,resources=widgets,verbs=get;list
// +kubebuilder:rbac:groups="",resources=deployments,verbs=get
// +kubebuilder:rbac:groups="",resources=services,verbs=create
// +kubebuilder:rbac:groups=third.example,namespace=system,resources=things,verbs=get

// +kubebuilder:rbac:groups="",resources=secrets,verbs=get
func main() {}
`))
	a := install(permissions("get,list,watch,delete pods", "get secrets", "get things.third.example@shop", "update leases.coordination.k8s.io@elsewhere"))
	u := usageOf(t, a, false,
		source("list,watch pods", "get secrets", "create services", "get things.third.example@?", "update leases.coordination.k8s.io@elsewhere"))
	var got []string
	for _, problem := range markercheck.Problems(a, u, markers) {
		got = append(got, problem.Kind+" "+problem.String()+" "+problem.Message)
	}
	expect(t, got,
		"ignored rbac.go:9 controller-gen ignores this marker: it is in the doc comment of func main; put an empty line after the marker",
		`unknown-group rbac.go:4 the API group "example.org" does not exist in Kubernetes, the input or the code; did you mean the group "example.com"?`,
		`unknown-resource rbac.go:5 the API group "" has no resource "deployments"; did you mean the group "apps"?`,
		"absent main.go:7 no marker lists get on secrets, which this call needs cluster-wide",
		"not-in-role rbac.go:6 the roles in the input do not grant create on services",
		"only-in-role  ClusterRole operator grants permissions that no marker lists: get on secrets",
		"unused rbac.go:3 no code needs delete on pods")
	if problems := markercheck.Problems(a, u, nil); len(problems) > 0 {
		t.Errorf("a program without markers has %v", problems)
	}
}
