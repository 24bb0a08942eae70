package access_test

import (
	"slices"
	"testing"

	"leastwise/internal/access"
	"leastwise/internal/load"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

func authorizerFor(t testing.TB, manifests string, options snapshot.Options) *access.Authorizer {
	t.Helper()
	objects, err := load.Parse(load.Stream{Name: "in.yaml", Text: []byte(manifests)})
	if err != nil {
		t.Fatal(err)
	}
	return access.New(snapshot.New(objects, options), access.Options{})
}

// The server judges Allowed; this holds the other ways of asking to the same answers.
func TestEveryQueryAgreesWithAllowed(t *testing.T) {
	for seed := range uint64(4) {
		w := newWorld(seed)
		a := authorizerFor(t, w.manifests(), snapshot.Options{})
		subjects := slices.DeleteFunc(slices.Clone(a.Subjects()), func(s rbac.Subject) bool {
			return s.Kind == rbac.KindGroup || s.Namespace == "kube-system"
		})
		holdings := map[rbac.Subject]rbac.Set{}
		for _, subject := range subjects {
			var held []rbac.Permission
			for _, holding := range a.Holdings(subject.User()) {
				held = append(held, holding.Permission)
			}
			holdings[subject] = rbac.NewSet(held...)
			if subject.Kind != rbac.KindNode && !holdings[subject].Equal(a.Permissions(subject.User())) {
				t.Errorf("seed %d: Holdings and Permissions differ for %s", seed, subject)
			}
		}
		for i := range 400 {
			request := a.Realistic([]question{w.policyQuestion(), w.nodeQuestion()}[i%2].request)
			request.OnNode = ""
			holders := a.WhoCan(access.Query{Request: request})
			asked := request.Permission()
			if asked.URL == "" && asked.Name == "" {
				asked.Name = rbac.Nameless
			}
			for _, subject := range subjects {
				allowed := a.Allowed(subject.User(), request)
				if slices.ContainsFunc(holders, func(h access.Holder) bool { return h.Subject == subject }) != allowed {
					t.Fatalf("seed %d: WhoCan is wrong about %s for %+v, which is %v", seed, subject, request, allowed)
				}
				if !asked.HasWildcard() && holdings[subject].Contains(asked) != allowed {
					t.Fatalf("seed %d: Holdings is wrong about %s for %+v, which is %v", seed, subject, request, allowed)
				}
			}
		}
	}
}

func TestOptionsTurnOffTheNodeParts(t *testing.T) {
	s := snapshot.New(&snapshot.Objects{}, snapshot.Options{})
	kubelet, createPods := rbac.Node("n1").User(), rbac.Request{Verb: "create", Resource: "pods", Namespace: "default"}
	for options, want := range map[access.Options][2]int{{}: {1, 1}, {NoNodeRestriction: true}: {1, 0}, {NoNodeAuthorizer: true}: {0, 0}} {
		decision := access.New(s, options).Authorize(kubelet, createPods)
		if got := [2]int{len(decision.Grants), len(decision.Limits)}; got != want {
			t.Errorf("%+v: %v grants and limits, want %v", options, got, want)
		}
	}
}
