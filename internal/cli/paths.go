package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"leastwise/internal/answer"
	"leastwise/internal/diag"
	"leastwise/internal/reach"
	"leastwise/internal/report/text"
)

type pathsCommand struct {
	input    inputFlags
	output   outputFlags
	from, to string
	groups   []string
}

func newPaths(inv *invocation) *cobra.Command {
	c := &pathsCommand{}
	cmd := &cobra.Command{
		Use:     "paths [--from SUBJECT] [--to TARGET]",
		GroupID: groupHas,
		Short:   "Show how a subject can become cluster-admin, or act as another subject",
		Long: `Show the shortest path from each subject to a target. Each step shows the permission that it uses
and the grant of that permission. Also show the choke points: the few bindings that most of these
paths go through.

With --from, also list the other subjects that this subject can act as. If the subject is a node,
also list the tokens and Secrets on the node.

Leastwise only describes paths. It never performs their steps.`,
		Example: `  leastwise paths -f install.yaml
  leastwise paths --from node:worker-1
  leastwise paths --from sa:ci/runner --to sa:shop/checkout`,
		Args: argumentsBetween(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context(), inv) },
	}
	cmd.Flags().StringVar(&c.from, "from", "", "the `SUBJECT` to start from (default: every subject)")
	cmd.Flags().StringVar(&c.to, "to", reach.ClusterAdmin.String(), "the `TARGET`: a subject, or cluster-admin")
	completeWith(cmd, "from", completeArguments(inv, &c.input, argumentSubject))
	completeWith(cmd, "to", completeArguments(inv, &c.input, argumentSubject))
	registerGroups(cmd, &c.groups)
	c.input.members.registerQueryLogs(cmd, "the groups of users")
	c.input.registerOperators(cmd)
	c.output.register(cmd, formatDOT, formatMermaid)
	c.input.register(cmd)
	return cmd
}

func (c *pathsCommand) run(ctx context.Context, inv *invocation) error {
	if c.from == "" && len(c.groups) > 0 {
		return diag.Usagef("--group adds a group to the subject of --from, so it needs --from")
	}
	in, err := c.input.read(ctx, inv)
	if err != nil {
		return err
	}
	paths, err := answer.Paths(in, answer.PathsQuestion{From: c.from, To: c.to, Groups: c.groups})
	if err != nil {
		return err
	}
	if c.input.namespace() != "" {
		paths.Warnings = append(paths.Warnings, diag.Warning{Message: "-n has no effect, because paths cross namespaces; see --install-namespace"})
	}
	return inv.emit(&c.output, result{
		document: paths,
		view:     func() *text.Page { return text.Paths(paths, c.output.all) },
		writers: map[string]func(io.Writer) error{
			formatDOT:     func(out io.Writer) error { return text.NewDrawing(paths, c.output.all).WriteDOT(out) },
			formatMermaid: func(out io.Writer) error { return text.NewDrawing(paths, c.output.all).WriteMermaid(out) },
		},
	})
}
