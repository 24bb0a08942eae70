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
		Short:   "Show how one identity can become another, or cluster-admin",
		Long: `Show the shortest way from each subject to a target, step by step with the permission and grant
behind each, and the few bindings that close most of those ways. With --from, it also lists the
other identities within reach, and for a node the tokens and Secrets on it.

It only describes paths, and never takes one.`,
		Example: `  leastwise paths -f install.yaml
  leastwise paths --from node:worker-1
  leastwise paths --from sa:ci/runner --to sa:shop/checkout`,
		Args: argumentsBetween(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context(), inv) },
	}
	cmd.Flags().StringVar(&c.from, "from", "", "the `SUBJECT` to start from (default: everyone)")
	cmd.Flags().StringVar(&c.to, "to", reach.ClusterAdmin.String(), "the `TARGET`: a subject, or cluster-admin")
	completeWith(cmd, "from", completeArguments(inv, &c.input, argumentSubject))
	completeWith(cmd, "to", completeArguments(inv, &c.input, argumentSubject))
	registerGroups(cmd, &c.groups)
	c.input.registerOperators(cmd)
	c.output.register(cmd, formatDOT, formatMermaid)
	c.input.register(cmd)
	return cmd
}

func (c *pathsCommand) run(ctx context.Context, inv *invocation) error {
	if c.from == "" && len(c.groups) > 0 {
		return diag.Usagef("--group adds to the subject of --from, and there is none")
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
		paths.Warnings = append(paths.Warnings, diag.Warning{Message: "paths cross namespaces, so -n changes nothing; see --install-namespace"})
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
