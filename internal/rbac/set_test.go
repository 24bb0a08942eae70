package rbac_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"leastwise/internal/rbac"
)

// universe holds every word that randomSet uses and one that it doesn't, so that sets which agree
// on it agree everywhere.
func universe() []rbac.Request {
	var requests []rbac.Request
	for _, verb := range []string{"get", "list", "other"} {
		for _, url := range []string{"/a", "/a/b", "/a/c", "/ab", "/z"} {
			requests = append(requests, rbac.Request{Verb: verb, URL: url})
		}
		for _, group := range []string{"", "apps", "other"} {
			for _, resource := range []string{"pods", "pods/scale", "pods/*", "jobs", "other", "other/scale"} {
				for _, namespace := range []string{"", "a", "b"} {
					for _, name := range []string{"", "x", "other"} {
						requests = append(requests, rbac.Request{Verb: verb, Group: group, Resource: resource, Namespace: namespace, Name: name})
					}
				}
			}
		}
	}
	return requests
}

// randomSet returns a Set and, as an oracle, which requests of the universe its rules allow.
func randomSet(random *rand.Rand, requests []rbac.Request) (rbac.Set, []bool) {
	some := func(words ...string) []string {
		return []string{words[random.IntN(len(words))], words[random.IntN(len(words))]}[:1+random.IntN(2)]
	}
	allowed := make([]bool, len(requests))
	var permissions []rbac.Permission
	for range random.IntN(6) {
		rule, namespace := rbac.Rule{Verbs: some("get", "list", "*")}, some("", "", "a", "b")[0]
		if random.IntN(5) == 0 {
			rule.NonResourceURLs = some("/a", "/a/b", "/a/*", "/a*", "/a**", "*")
		} else {
			rule.APIGroups, rule.Resources = some("", "apps", "*"), some("pods", "pods/scale", "pods/*", "jobs", "*/scale", "*")
			if random.IntN(3) == 0 {
				rule.ResourceNames = some("x", "")
			}
		}
		permissions = append(permissions, rule.Permissions(rbac.InNamespace(namespace))...)
		for i, request := range requests {
			allowed[i] = allowed[i] || rule.Allows(request) && (namespace == "" || namespace == request.Namespace)
		}
	}
	return rbac.NewSet(permissions...), allowed
}

func allows(set rbac.Set, request rbac.Request) bool {
	permission := request.Permission()
	if request.URL == "" && request.Name == "" {
		permission.Name = rbac.Nameless
	}
	return set.Contains(permission)
}

func TestSetAlgebraAgreesWithRuleMatching(t *testing.T) {
	random, requests := rand.New(rand.NewPCG(1, 2)), universe()
	for range 400 {
		a, inA := randomSet(random, requests)
		b, inB := randomSet(random, requests)
		union, intersection, difference := a.Union(b), a.Intersect(b), a.Difference(b)
		subset := true
		for i, request := range requests {
			subset = subset && (inB[i] || !inA[i])
			if allows(a, request) != inA[i] || allows(union, request) != (inA[i] || inB[i]) || allows(intersection, request) != (inA[i] && inB[i]) {
				t.Fatalf("%+v: wrong in %v, or in its union or intersection with %v", request, a.Slice(), b.Slice())
			}
			if left := allows(difference, request); left && !inA[i] || !left && inA[i] && !inB[i] {
				t.Fatalf("%+v: wrong in %v minus %v", request, a.Slice(), b.Slice())
			}
		}
		if b.ContainsAll(a) != subset || difference.IsEmpty() != subset {
			t.Fatalf("%v within %v: want %v", a.Slice(), b.Slice(), subset)
		}
		if !union.Equal(b.Union(a)) || a.Equal(b) != slices.Equal(inA, inB) {
			t.Fatalf("not canonical: %v and %v", a.Slice(), b.Slice())
		}
	}
}

func TestRulesGrantExactlyTheSet(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		set, _ := randomSet(random, nil)
		set = set.Filter(func(p rbac.Permission) bool { return p.Scope == rbac.ClusterWide })
		var written []rbac.Permission
		for _, rule := range set.Rules() {
			written = append(written, rule.Permissions(rbac.ClusterWide)...)
		}
		if !rbac.NewSet(written...).Equal(set) {
			t.Fatalf("%v was written as %+v", set.Slice(), set.Rules())
		}
	}
}

func TestRulesAreMerged(t *testing.T) {
	rule := rbac.Rule{APIGroups: []string{""}, Resources: []string{"pods", "secrets"}, Verbs: []string{"get", "list", "delete"}}
	if got := rbac.NewSet(rule.Permissions(rbac.ClusterWide)...).Rules(); len(got) != 1 || !got[0].Equal(&rule) {
		t.Errorf("got %+v, want %+v", got, rule)
	}
}

func TestPermissionJSON(t *testing.T) {
	for want, permission := range map[string]rbac.Permission{
		`{"verb":"get","url":"/metrics"}`:                                               {Verb: "get", URL: "/metrics"},
		`{"verb":"get","group":"","resource":"pods","scope":"cluster"}`:                 {Verb: "get", Resource: "pods"},
		`{"verb":"get","group":"","resource":"pods","scope":"cluster","name":""}`:       {Verb: "get", Resource: "pods", Name: rbac.Nameless},
		`{"verb":"get","group":"","resource":"pods","scope":"namespace"}`:               {Verb: "get", Resource: "pods", Scope: rbac.RunTimeNamespace},
		`{"verb":"v","group":"g","resource":"r/s","scope":"namespace","namespace":"n"}`: {Verb: "v", Group: "g", Resource: "r/s", Scope: rbac.InNamespace("n")},
	} {
		var back rbac.Permission
		if got, _ := json.Marshal(permission); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if err := json.Unmarshal([]byte(want), &back); err != nil || back != permission {
			t.Errorf("%s was read as %+v, %v", want, back, err)
		}
	}
	for _, bad := range []string{`{}`, `{"verb":"get"}`, `{"verb":"get","resource":"pods"}`, `{"verb":"get","resource":"pods","scope":"cluster","namespace":"a"}`} {
		if err := json.Unmarshal([]byte(bad), new(rbac.Permission)); err == nil {
			t.Errorf("%s was accepted", bad)
		}
	}
}

func ExampleSet_Difference() {
	granted := rbac.NewSet(rbac.Permission{Verb: "list", Resource: "secrets"}, rbac.Permission{Verb: "get", Resource: "pods", Scope: rbac.InNamespace("shop")})
	needed := rbac.NewSet(rbac.Permission{Verb: "list", Resource: "secrets", Scope: rbac.InNamespace("shop")}, rbac.Permission{Verb: "*", Resource: "pods"})
	fmt.Println(granted.Difference(needed).Slice())
	// Output: [list secrets cluster-wide]
}
