package cli

import (
	"cmp"
	"context"
	"io"

	"github.com/spf13/cobra"

	"leastwise/internal/answer"
	"leastwise/internal/report/text"
)

type needsCommand struct {
	input    inputFlags
	evidence evidenceFlags
	output   outputFlags
	query    queryFlags
}

func newNeeds(inv *invocation) *cobra.Command {
	c := &needsCommand{}
	cmd := &cobra.Command{
		Use:     "needs",
		GroupID: groupNeeds,
		Short:   "Find the required permissions in Go source, audit logs and manifests",
		Long: `List the permissions that the reachable code of a Go program requires, that subjects used in
audit logs, or that it takes to apply manifests. Each permission comes with its evidence. No cluster
is necessary.

With -f or --live, Leastwise also finds the service account that runs each program, and uses the
arguments of the workloads to decide which optional features are on.

-o json saves the result. --needs reads any number of these files and merges them. -o yaml prints
roles, and -o markers prints kubebuilder markers. These roles and markers do not grant requests that
were denied in the log.

For a log that is too large to download, --query prints SQL for Trino, Athena or DuckDB. Run it where
the log is, and give its small result to --audit-log.`,
		Example: `  leastwise needs --source ./cmd/manager
  leastwise needs --audit-log audit.log.gz --subject sa:shop/checkout -o yaml
  leastwise needs --applies sa:ci/deployer=charts/shop --install-namespace shop -o yaml
  leastwise needs --needs january.json --audit-log february/ -o json
  leastwise needs --query trino --table logs.audit --log-form eks`,
		Args: argumentsBetween(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if c.query.given(cmd) {
				return c.query.print(cmd, cmd.OutOrStdout())
			}
			return c.run(cmd.Context(), inv)
		},
	}
	c.evidence.registerInputs(cmd)
	c.query.register(cmd)
	c.output.register(cmd, "yaml", "markers")
	c.input.register(cmd)
	return cmd
}

func (c *needsCommand) run(ctx context.Context, inv *invocation) error {
	if err := c.evidence.validate(inv, &c.input); err != nil {
		return err
	}
	in, err := c.read(ctx, inv)
	if err != nil {
		return err
	}
	found, err := answer.Needs(ctx, in, c.evidence.Evidence)
	if err != nil {
		return err
	}
	home := cmp.Or(c.input.installNamespace, c.input.namespace())
	return inv.emit(&c.output, result{
		document: found,
		view:     func() *text.Page { return text.Needs(found, c.output.all) },
		writers: map[string]func(io.Writer) error{
			"yaml":    func(w io.Writer) error { return text.WriteRoles(w, found, home) },
			"markers": func(w io.Writer) error { return text.WriteMarkers(w, found) },
		},
	})
}

// read opens no cluster unless it is asked to, unlike the other commands.
func (c *needsCommand) read(ctx context.Context, inv *invocation) (*answer.Input, error) {
	if c.input.hasFiles() || c.input.live {
		return c.input.read(ctx, inv)
	}
	return c.input.settings(inv)
}
