package cli

import (
	"context"

	"github.com/spf13/cobra"

	"leastwise/internal/answer"
	"leastwise/internal/diag"
	"leastwise/internal/live/review"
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
		Short:   "Compare the answers of Leastwise with the answers of the API server",
		Long: `Ask the API server about a sample of requests, and exit 1 if any answer differs from the answer of
Leastwise. The sample has powerful requests, requests that Leastwise expects to be allowed, and
small variations of those requests. Use this command to find out whether a webhook authorizer, as on
AKS, EKS and GKE, allows more than RBAC does.

The sample covers you and every subject that appears in the cluster. Each question is a
SubjectAccessReview, which changes nothing in the cluster.`,
		Example: `  leastwise verify
  leastwise verify --subject user:dana@example.com --group developers`,
		Args: argumentsBetween(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context(), inv) },
	}
	cmd.Flags().StringArrayVar(&c.subjects, "subject", nil, "ask only about this `SUBJECT` (repeatable)")
	registerGroups(cmd, &c.groups)
	cmd.Flags().IntVar(&c.limit, "limit", 1000, "send at most `N` reviews")
	cmd.Flags().IntVar(&c.rate, "rate", review.DefaultRate, "send at most `N` reviews per second")
	c.output.register(cmd)
	c.input.register(cmd)
	return cmd
}

func (c *verifyCommand) run(ctx context.Context, inv *invocation) error {
	if c.limit < 1 || c.rate < 1 {
		return diag.Usagef("--limit and --rate must be at least 1")
	}
	if len(c.groups) > 0 && len(c.subjects) == 0 {
		return diag.Usagef("--group adds a group to the subject of --subject, so it needs --subject").WithRemedy("to ask about a group, write --subject group:NAME")
	}
	if err := c.input.needsCluster("verify"); err != nil {
		return err
	}
	in, err := c.input.read(ctx, inv)
	if err != nil {
		return err
	}
	verify, err := answer.Verify(ctx, in, answer.VerifyQuestion{Subjects: c.subjects, Groups: c.groups, Limit: c.limit, Rate: c.rate})
	if err != nil {
		return err
	}
	return inv.emit(&c.output, result{document: verify, view: func() *text.Page { return text.Verify(verify, c.output.all) }})
}
