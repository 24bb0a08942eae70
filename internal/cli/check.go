package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"leastwise/internal/answer"
	"leastwise/internal/report/text"
)

type checkCommand struct {
	input    inputFlags
	evidence evidenceFlags
	output   outputFlags
}

func newCheck(inv *invocation) *cobra.Command {
	c := &checkCommand{}
	cmd := &cobra.Command{
		Use:     "check",
		GroupID: groupNeeds,
		Short:   "Set grants against needs: what is missing, unused and unknown",
		Long: `Set what subjects are granted against what their source or audit logs show that they need.

Missing permissions will get a 403. Unused ones can go. Unknown ones may be in use in a way that
the evidence cannot show, and are kept. It also checks the source's kubebuilder markers.

It exits 1 if a need that hangs on no condition is not granted.`,
		Example: `  leastwise check -f config/default --source ./cmd/manager
  leastwise check -f install.yaml --source sa:shop/operator=../operator
  leastwise check -f install.yaml --audit-log audit.log --trust-log`,
		Args: argumentsBetween(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context(), inv) },
	}
	c.evidence.register(cmd)
	c.output.register(cmd, formatSARIF)
	c.input.register(cmd)
	return cmd
}

func (c *checkCommand) run(ctx context.Context, inv *invocation) error {
	if err := c.evidence.validate(&c.input); err != nil {
		return err
	}
	in, err := c.input.read(ctx, inv)
	if err != nil {
		return err
	}
	document, err := answer.Check(ctx, in, c.evidence.Evidence)
	if err != nil {
		return err
	}
	return inv.emit(&c.output, result{
		document: document,
		view:     func() *text.Page { return text.Check(document, c.output.all) },
		writers: map[string]func(io.Writer) error{
			formatSARIF: func(out io.Writer) error { return sarifWriter().Check(out, document) },
		},
	})
}
