package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"leastwise/internal/diag"
	"leastwise/internal/live/review"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
	"leastwise/internal/report/text"
)

type verifyCommand struct {
	input       inputFlags
	output      outputFlags
	subjects    []string
	groups      []string
	limit, rate int
}

func newVerify(inv *invocation) *cobra.Command {
	c := &verifyCommand{}
	cmd := &cobra.Command{
		Use:     "verify",
		GroupID: groupCluster,
		Short:   "Check the model's answers against the live server's",
		Long: `Ask the live server about a sample of requests (powerful ones, ones that the model allows, and near
misses of those) and exit 1 if it disagrees with the model. This is how you learn that a webhook
authorizer, as on AKS, EKS and GKE, grants more than RBAC shows.

It asks about every subject that the cluster names, and about you. Each question is a
SubjectAccessReview, which changes nothing.`,
		Example: `  leastwise verify
  leastwise verify --subject user:dana@example.com --group developers`,
		Args: argumentsBetween(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context(), inv) },
	}
	cmd.Flags().StringArrayVar(&c.subjects, "subject", nil, "ask only about this `SUBJECT` (repeatable)")
	registerGroups(cmd, &c.groups)
	cmd.Flags().IntVar(&c.limit, "limit", 1000, "send at most `N` reviews")
	cmd.Flags().IntVar(&c.rate, "rate", review.DefaultRate, "send at most `N` reviews a second")
	c.output.register(cmd)
	c.input.register(cmd)
	return cmd
}

func (c *verifyCommand) run(ctx context.Context, inv *invocation) error {
	if c.limit < 1 || c.rate < 1 {
		return usageErrorf("--limit and --rate must be at least 1")
	}
	if len(c.groups) > 0 && len(c.subjects) == 0 {
		return usageErrorf("--group adds to the groups of --subject, and there is none").WithRemedy("to ask about a group, write --subject group:NAME")
	}
	if err := c.input.needsCluster("verify"); err != nil {
		return err
	}
	w, err := c.input.read(ctx, inv)
	if err != nil {
		return err
	}
	var asked question
	plan, err := c.plan(w, &asked)
	if err != nil {
		return err
	}
	questions, leftOut := review.Questions(w.authorizer, plan)
	verification, err := c.ask(ctx, inv, w, questions)
	if err != nil {
		return w.live.Explain(err)
	}
	verify := newVerifyReport(w, questions, verification, leftOut)
	verify.Warnings = append(verify.Warnings, asked.warnings...)
	return inv.emit(&c.output, result{
		document:   verify,
		view:       func() *text.Page { return text.Verify(verify, c.output.all) },
		act:        len(verify.Mismatches) > 0,
		incomplete: len(verify.Mismatches) == 0 && hidesGrants(verify.Gaps, "", true, true),
	})
}

func (c *verifyCommand) plan(w *world, asked *question) (review.Plan, error) {
	plan, named := review.Plan{Limit: c.limit, Everyone: len(c.subjects) == 0}, c.subjects
	if plan.Everyone {
		named = []string{me}
	}
	for _, text := range named {
		subject, user, err := asked.user(w, text, c.groups)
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

func (c *verifyCommand) ask(ctx context.Context, inv *invocation, w *world, questions []review.Question) (*review.Verification, error) {
	client, err := review.NewClient(w.live.Config, c.rate)
	if err != nil {
		return nil, err
	}
	progress, stop := inv.progress()
	defer stop()
	return client.Verify(ctx, w.authorizer, questions, func(answered int) {
		progress(fmt.Sprintf("asked %d of %d questions", answered, len(questions)))
	})
}

func newVerifyReport(w *world, questions []review.Question, verification *review.Verification, leftOut int) *report.Verify {
	var gaps []diag.Gap
	if leftOut > 0 {
		gaps = append(gaps, diag.Gap{
			Kind: "unasked-subjects", Message: "the limit left out " + text.Count(leftOut, "subject"), Remedy: "raise --limit, or choose with --subject",
		})
	}
	if verification.Unjudged > 0 {
		gaps = append(gaps, diag.Gap{
			Kind: "unjudged-answers", Unreadable: true,
			Message: "the server differs on " + text.Count(verification.Unjudged, "request") + ", which objects that could not be listed may explain",
		})
	}
	subjects := map[rbac.Subject]bool{}
	for _, question := range questions {
		subjects[question.Subject] = true
	}
	return &report.Verify{
		Header: report.NewHeader(w.snapshot, gaps...), Model: report.NewModel(w.authorizer),
		Checked: len(questions), Allowed: verification.Allowed, Subjects: len(subjects),
		Mismatches: report.Map(verification.Mismatches, func(m review.Mismatch) report.Mismatch {
			return report.Mismatch{
				Subject: m.Subject, PermissionFields: m.Request.Permission().Fields(),
				Verdict: report.Verdict{ServerAllows: m.Server.Allowed, ModelAllows: new(!m.Server.Allowed), Reason: m.Server.Reason},
			}
		}),
	}
}
