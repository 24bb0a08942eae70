package answer

import (
	"context"
	"fmt"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/live/review"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// VerifyQuestion says which subjects to ask the server about, and how many reviews to send.
type VerifyQuestion struct {
	// Subjects are as the user wrote them. Without any, everyone is asked about.
	Subjects, Groups []string
	// Rate is in reviews a second.
	Limit, Rate int
}

// Verify compares Leastwise's answers with the live server's.
func Verify(ctx context.Context, in *Input, q VerifyQuestion) (*report.Verify, error) {
	var asked question
	plan, err := q.plan(in, &asked)
	if err != nil {
		return nil, err
	}
	questions, leftOut := review.Questions(in.Authorizer, plan)
	verification, err := q.ask(ctx, in, questions)
	if err != nil {
		return nil, in.Live.Explain(err)
	}
	verify := newVerify(in, questions, verification, leftOut)
	verify.Warnings = append(verify.Warnings, asked.warnings...)
	verify.Outcome.Act = len(verify.Mismatches) > 0
	verify.Outcome.Incomplete = !verify.Outcome.Act && access.Dependencies{AnyNamespace: true, Nodes: true}.HiddenBy(verify.Gaps)
	return verify, nil
}

func (q VerifyQuestion) plan(in *Input, asked *question) (review.Plan, error) {
	plan, named := review.Plan{Limit: q.Limit, Everyone: len(q.Subjects) == 0}, q.Subjects
	if plan.Everyone {
		named = []string{Me}
	}
	for _, text := range named {
		subject, user, err := asked.user(in, text, q.Groups)
		if err != nil {
			return plan, err
		}
		// The server allows system:masters everything before it asks any authorizer.
		if !plan.Everyone || !user.InGroup(rbac.GroupMasters) {
			plan.Named = append(plan.Named, review.Asker{Subject: subject, User: user})
		}
	}
	return plan, nil
}

func (q VerifyQuestion) ask(ctx context.Context, in *Input, questions []review.Question) (*review.Verification, error) {
	client, err := review.NewClient(in.Live.Config, q.Rate)
	if err != nil {
		return nil, err
	}
	progress, stop := in.Process.Progress()
	defer stop()
	return client.Verify(ctx, in.Authorizer, questions, func(answered int) {
		progress(fmt.Sprintf("asked %d of %d questions", answered, len(questions)))
	})
}

func newVerify(in *Input, questions []review.Question, verification *review.Verification, leftOut int) *report.Verify {
	var gaps []diag.Gap
	if leftOut > 0 {
		gaps = append(gaps, diag.GapUnaskedSubjects.New(diag.Position{}, "--limit was reached, so the server was not asked about %s", words.Count(leftOut, "subject")))
	}
	if verification.Unjudged > 0 {
		gaps = append(gaps, diag.GapUnjudgedAnswers.New(diag.Position{},
			"the server and Leastwise disagree about %s; the reason might be objects that could not be listed", words.Count(verification.Unjudged, "request")))
	}
	if verification.OnlySignedIn > 0 {
		gaps = append(gaps, diag.GapUnaskedSubjects.New(diag.Position{},
			"the server cannot confirm %s that only the cloud allows, because a review does not sign in to the cloud", words.Count(verification.OnlySignedIn, "request")).
			WithRemedy("run `leastwise can me` with that identity's own credentials"))
	}
	subjects := map[rbac.Subject]bool{}
	for _, question := range questions {
		subjects[question.Subject] = true
	}
	return &report.Verify{
		Header: newHeader(in.Snapshot, gaps...), Model: newModel(in.Authorizer),
		Checked: len(questions), Allowed: verification.Allowed, Subjects: len(subjects),
		Mismatches: lists.Map(verification.Mismatches, func(m review.Mismatch) report.Mismatch {
			return report.Mismatch{
				Subject: m.Subject, PermissionFields: m.Request.Permission().Fields(),
				ServerAnswer: report.ServerAnswer{ServerAllows: m.Server.Allowed, ModelAllows: new(!m.Server.Allowed), Reason: m.Server.Reason},
			}
		}),
	}
}
