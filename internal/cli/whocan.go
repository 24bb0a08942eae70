package cli

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"leastwise/internal/answer"
	"leastwise/internal/report"
	"leastwise/internal/report/sheet"
	"leastwise/internal/report/text"
)

type whoCanCommand struct {
	input         inputFlags
	output        outputFlags
	allNamespaces bool
	indirect      bool
}

func newWhoCan(inv *invocation) *cobra.Command {
	c := &whoCanCommand{}
	cmd := &cobra.Command{
		Use:     "who-can VERB RESOURCE [NAME]",
		GroupID: groupHas,
		Short:   "List the subjects that can make a request, and the bindings that allow it",
		Long: `List the subjects that can make a request, with the binding and role that allow each subject, and
the known members of each group. VERB can be any verb, or several with commas for any of them.

With an audit log, also list who made the request, how often and when.

With -n, the request is in that namespace. With -A, the request is cluster-wide. With neither flag,
the grants in every scope are listed.`,
		Example: `  leastwise who-can list secrets -A -f install.yaml
  leastwise who-can get,list,watch secrets -n prod --audit-log logs/
  leastwise who-can bind clusterroles cluster-admin`,
		Args:              argumentsBetween(2, 3),
		ValidArgsFunction: completeArguments(inv, &c.input, argumentVerb, argumentResource),
		RunE:              func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), inv, cmd.Flags(), args) },
	}
	cmd.Flags().BoolVar(&c.indirect, "indirect", false, "also list subjects that can make the request after they act as another subject or gain a role")
	c.input.members.registerQueryLogs(cmd, "who made the request and the groups of users")
	c.input.registerOperators(cmd)
	c.output.register(cmd, formatCSV)
	c.input.registerFleet(cmd)
	c.input.register(cmd)
	registerAllNamespaces(cmd, &c.allNamespaces)
	return cmd
}

func (c *whoCanCommand) run(ctx context.Context, inv *invocation, flags *pflag.FlagSet, args []string) error {
	question := answer.WhoCanQuestion{Request: args, Namespace: c.input.namespace(), AllNamespaces: c.allNamespaces, Indirect: c.indirect}
	who, err := askOneOrAll(ctx, inv, &c.input, flags, func(in *answer.Input) (*report.WhoCan, error) { return answer.WhoCan(in, question) }, answer.WhoCanInFleet)
	if err != nil {
		return err
	}
	return inv.emit(&c.output, result{document: who, view: func() *text.Page { return text.WhoCan(who, c.output.all) },
		sheet: func() sheet.Table { return sheet.WhoCan(who) }})
}
