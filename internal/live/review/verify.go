package review

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// Asker is a subject with the groups that it makes requests in.
type Asker struct {
	Subject rbac.Subject
	User    rbac.User
}

// Question is one request by one subject.
type Question struct {
	Asker
	Request rbac.Request
}

// Mismatch is a question that the server answers differently from Leastwise.
type Mismatch struct {
	Question
	Server Answer
}

// Verification is the outcome of Verify.
type Verification struct {
	// OnlySignedIn counts the requests that only a cloud allows, and that the server denied in a review.
	OnlySignedIn int
	// Allowed counts the questions that the server said yes to.
	Allowed int
	// Mismatches are sorted by subject and request.
	Mismatches []Mismatch
	// Unjudged counts the disagreements that a gap in the Snapshot may account for.
	Unjudged int
}

// Verify asks the server each question and compares its answer with the authorizer's. It tells
// progress, if that is not nil, how many are answered, from one goroutine at a time.
func (c *Client) Verify(ctx context.Context, a *access.Authorizer, questions []Question, progress func(answered int)) (*Verification, error) {
	var counting sync.Mutex
	answered := 0
	answers, err := askAll(ctx, questions, func(ctx context.Context, question Question) (Answer, error) {
		answer, err := c.Ask(ctx, question.User, question.Request)
		counting.Lock()
		defer counting.Unlock()
		answered++
		if progress != nil {
			progress(answered)
		}
		return answer, err
	})
	if err != nil {
		return nil, err
	}
	verification := &Verification{}
	for i, question := range questions {
		if answers[i].Allowed {
			verification.Allowed++
		}
		switch mismatch := (Mismatch{question, answers[i]}); {
		case answers[i].Allowed == a.Allowed(question.User, question.Request):
		case !answers[i].Allowed && !slices.ContainsFunc(a.Authorize(question.User, question.Request).Grants, isSeenByReview):
			verification.OnlySignedIn++
		case mismatch.mayComeFromGap(a.Snapshot.Gaps):
			verification.Unjudged++
		default:
			verification.Mismatches = append(verification.Mismatches, mismatch)
		}
	}
	slices.SortFunc(verification.Mismatches, func(x, y Mismatch) int {
		return cmp.Or(x.Subject.Compare(y.Subject), x.Request.Permission().Compare(y.Request.Permission()))
	})
	return verification, nil
}

// isSeenByReview is false for what a cloud gives only to a user who has signed in through it.
func isSeenByReview(grant access.Grant) bool { return grant.Binding == nil || grant.IsStated() }

// mayComeFromGap reports whether objects that could not be listed would explain the mismatch. No
// gap explains a yes from an authorizer that Leastwise does not simulate.
func (m Mismatch) mayComeFromGap(gaps []diag.Gap) bool {
	_, byRBAC := m.Server.Binding()
	_, isNode := m.User.NodeName()
	return slices.ContainsFunc(gaps, func(gap diag.Gap) bool {
		switch gap.Resource {
		case "clusterroles", "clusterrolebindings", "roles", "rolebindings":
			return byRBAC || !m.Server.Allowed
		default:
			return access.NodeAuthorizerReads(gap.Resource) && isNode && m.Server.Allowed && m.Server.Reason == ""
		}
	})
}
