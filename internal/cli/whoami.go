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
		Short:   "Say who the server takes you for, and which credentials it ignored",
		Long: `Say who the server takes you for, which credential made it so, and where that came from. Each
credential that does not count is listed with the reason and a command that makes it count. It
exits 1 when one of those was given by a flag, as when a kubeconfig's certificate beats --token.
No token or key is printed.`,
		Example: `  leastwise whoami
  leastwise whoami --token "$TOKEN"
  leastwise whoami --offline --context staging`,
		Args: argumentsBetween(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context(), inv) },
	}
	cmd.Flags().BoolVar(&c.offline, "offline", false, "predict from the kubeconfig and flags alone: open no socket and run no plugin")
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
