package review_test

import (
	"fmt"
	"reflect"
	"testing"

	"leastwise/internal/access"
	"leastwise/internal/live/review"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// crowded has many accounts and nodes, and one user.
func crowded() *access.Authorizer {
	objects := &snapshot.Objects{Bindings: []*snapshot.Binding{{
		Meta:     snapshot.Meta{Kind: snapshot.KindRoleBinding, Namespace: "shop", Name: "dana"},
		RoleRef:  snapshot.RoleRef{Kind: snapshot.KindClusterRole, Name: "edit"},
		Subjects: []snapshot.BoundSubject{{Subject: rbac.FromUsername("dana")}},
	}}}
	for i := range 300 {
		objects.Nodes = append(objects.Nodes, &snapshot.Node{Meta: snapshot.Meta{Name: fmt.Sprint("n", i)}})
		objects.ServiceAccounts = append(objects.ServiceAccounts, &snapshot.ServiceAccount{Meta: snapshot.Meta{Namespace: "shop", Name: fmt.Sprint("a", i)}})
	}
	return access.New(snapshot.New(objects, snapshot.Options{}), access.Options{})
}

func TestQuestionsKeepToTheLimitAndOwnUpToIt(t *testing.T) {
	a := crowded()
	for _, limit := range []int{1, 5, 60, 1000} {
		plan := review.Plan{Limit: limit, Everyone: true}
		questions, leftOut := review.Questions(a, plan)
		asked, distinct := map[rbac.Subject]bool{}, map[string]bool{}
		for _, question := range questions {
			asked[question.Subject], distinct[fmt.Sprint(question)] = true, true
		}
		// One made-up user takes the place of system:masters.
		if len(questions) != limit || len(distinct) != limit || len(asked)+leftOut != len(a.Subjects()) {
			t.Errorf("limit %d: %d questions, %d distinct, about %d subjects with %d left out", limit, len(questions), len(distinct), len(asked), leftOut)
		}
		if limit >= 60 && !asked[rbac.FromUsername("dana")] {
			t.Errorf("limit %d: accounts and nodes crowded out the only user", limit)
		}
		if again, _ := review.Questions(crowded(), plan); !reflect.DeepEqual(again, questions) {
			t.Errorf("limit %d: a second run asks other questions", limit)
		}
	}
}
