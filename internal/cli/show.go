package cli

import (
	"context"

	"github.com/spf13/cobra"

	"leastwise/internal/answer"
	"leastwise/internal/report/sheet"
	"leastwise/internal/report/text"
)

type showCommand struct {
	input  inputFlags
	output outputFlags
	groups []string
}

func newShow(inv *invocation) *cobra.Command {
	c := &showCommand{}
	cmd := &cobra.Command{
		Use:     "show SUBJECT",
		GroupID: groupHas,
		Short:   "Show the permissions of a subject, and the bindings that grant them",
		Long: `Show the permissions of a subject, as a table of resources and verbs for each scope. Also show the
binding and role that grant each row, and the workloads that run as the subject.

For a node, there are three parts: permissions from the Node authorizer, permissions that RBAC adds,
and permissions that RBAC adds but admission control blocks.

SUBJECT can be a pattern such as 'group:dev*', in which * matches any characters.

On a live cluster, SUBJECT can be "me", which means your own credentials. You need no special
permissions for that.`,
		Example: `  leastwise show sa:shop/checkout -f install.yaml
  leastwise show user:dana --group developers
  leastwise show node:worker-1`,
		Args:              argumentsBetween(1, 1),
		ValidArgsFunction: completeArguments(inv, &c.input, argumentSubject),
		RunE:              func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), inv, args[0]) },
	}
	registerGroups(cmd, &c.groups)
	c.input.members.registerQueryLogs(cmd, "the groups of users")
	c.input.registerOperators(cmd)
	c.output.register(cmd, formatCSV)
	c.input.register(cmd)
	return cmd
}

func registerGroups(cmd *cobra.Command, groups *[]string) {
	cmd.Flags().StringArrayVar(groups, "group", nil, "treat the subject as a member of this `GROUP` too (repeatable)")
}

func (c *showCommand) run(ctx context.Context, inv *invocation, who string) error {
	in, err := c.input.readAbout(ctx, inv, who)
	if err != nil {
		return err
	}
	question := answer.ShowQuestion{Subject: who, Groups: c.groups, Namespace: c.input.namespace()}
	if in.IsPattern(who) {
		many, err := answer.ShowMany(ctx, in, question)
		if err != nil {
			return err
		}
		return inv.emit(&c.output, result{document: many, view: func() *text.Page { return text.ShowMany(many, c.output.all) },
			sheet: func() sheet.Table { return sheet.Show(many.Subjects...) }})
	}
	show, err := answer.Show(ctx, in, question)
	if err != nil {
		return err
	}
	return inv.emit(&c.output, result{document: show, view: func() *text.Page { return text.Show(show, c.output.all) },
		sheet: func() sheet.Table { return sheet.Show(show) }})
}
