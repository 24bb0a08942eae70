package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"leastwise/internal/answer"
	"leastwise/internal/report/sheet"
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
		Short:   "Compare granted permissions with required permissions",
		Long: `Compare the permissions that subjects are granted with the permissions that their Go source, their
audit logs or the manifests that they apply require. Also check the kubebuilder markers in the source.

What a Flux Kustomization or HelmRelease installs is evidence about its service account, with no flag.

The report lists three kinds of permission:
  - missing: required, but not granted. The request will get a 403.
  - unused: granted, but not required. You can remove the permission.
  - unknown: granted, and the evidence cannot show whether it is required. fix keeps it.

Exits 1 if a permission that is always required is missing.`,
		Example: `  leastwise check -f config/default --source ./cmd/manager
  leastwise check -f install.yaml --source sa:shop/operator=../operator
  leastwise check -f install.yaml --audit-log audit.log --trust-log
  leastwise check -f rbac.yaml --applies sa:ci/deployer=manifests/
  leastwise check -f clusters/production`,
		Args: argumentsBetween(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context(), inv) },
	}
	c.evidence.register(cmd)
	c.output.register(cmd, formatCSV, formatSARIF)
	c.input.register(cmd)
	return cmd
}

func (c *checkCommand) run(ctx context.Context, inv *invocation) error {
	if err := c.evidence.validate(inv, &c.input); err != nil {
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
		sheet:    func() sheet.Table { return sheet.Check(document) },
		document: document,
		view:     func() *text.Page { return text.Check(document, c.output.all) },
		writers: map[string]func(io.Writer) error{
			formatSARIF: func(out io.Writer) error { return inv.sarifWriter().Check(out, document) },
		},
	})
}
