package review_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/client-go/rest"

	"leastwise/internal/live/review"
)

func TestVerifyCountsEveryAnswerOnce(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(authorizationv1.SubjectAccessReview{Status: authorizationv1.SubjectAccessReviewStatus{Allowed: true}})
	}))
	defer server.Close()
	client, err := review.NewClient(&rest.Config{Host: server.URL}, 10000)
	if err != nil {
		t.Fatal(err)
	}
	a, reported := crowded(), 0
	questions, _ := review.Questions(a, review.Plan{Limit: 200, Everyone: true})
	result, err := client.Verify(t.Context(), a, questions, func(answered int) { reported = answered })
	if err != nil || len(questions) < 100 || result.Allowed != len(questions) || reported != len(questions) {
		t.Errorf("%d questions gave %+v, with %d reported (%v)", len(questions), result, reported, err)
	}
}
