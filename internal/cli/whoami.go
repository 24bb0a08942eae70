package cli

import (
	"context"

	"github.com/spf13/cobra"

	"leastwise/internal/answer"
	"leastwise/internal/report/text"
)

type whoAmICommand struct {
	connection connectionFlags
	output     outputFlags
	offline    bool
}

func newWhoAmI(inv *invocation) *cobra.Command {
	c := &whoAmICommand{}
	cmd := &cobra.Command{
		Use:     "whoami",
		GroupID: groupCluster,
		Short:   "Show who you are for the API server, and which credentials are ignored",
		Long: `Show which user the API server authenticates you as, which credential it uses, and where that
credential comes from. For each ignored credential, show the reason and a command that uses that
credential. Tokens and keys are never printed.

Exits 1 if a credential from a flag is ignored. For example, --token is ignored when the kubeconfig
has a valid client certificate.`,
		Example: `  leastwise whoami
  leastwise whoami --token "$TOKEN"
  leastwise whoami --offline --context staging`,
		Args: argumentsBetween(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context(), inv) },
	}
	cmd.Flags().BoolVar(&c.offline, "offline", false, "predict the answer from the kubeconfig and flags, without network connections or plugins")
	c.output.register(cmd)
	c.connection.register(cmd)
	return cmd
}

func (c *whoAmICommand) run(ctx context.Context, inv *invocation) error {
	connection, err := c.connection.connect(inv)
	if err != nil {
		return err
	}
	who, err := answer.WhoAmI(ctx, connection, c.offline, inv.program)
	if err != nil {
		return err
	}
	return inv.emit(&c.output, result{document: who, view: func() *text.Page { return text.WhoAmI(who) }})
}
