package cli

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/report"
	"leastwise/internal/report/text"
)

type pathsCommand struct {
	input     inputFlags
	output    outputFlags
	operators operatorFlags
	from, to  string
	groups    []string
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
	c.operators.register(cmd)
	c.output.register(cmd, formatDOT, formatMermaid)
	c.input.register(cmd)
	return cmd
}

func (c *pathsCommand) run(ctx context.Context, inv *invocation) error {
	if c.from == "" && len(c.groups) > 0 {
		return usageErrorf("--group adds to the subject of --from, and there is none")
	}
	options, err := c.operators.options()
	if err != nil {
		return err
	}
	w, err := c.input.read(ctx, inv)
	if err != nil {
		return err
	}
	var asked question
	from, to, err := c.ends(w, &asked, &options)
	if err != nil {
		return err
	}
	graph := reach.New(w.authorizer, options)
	var paths *report.Paths
	if from.IsZero() {
		paths = report.NewPaths(w.authorizer, graph, to)
	} else {
		paths = report.NewPathsFrom(w.authorizer, graph, from, to)
	}
	paths.Warnings = append(paths.Warnings, asked.warnings...)
	return inv.emit(&c.output, result{
		document: paths,
		view:     func() *text.Page { return text.Paths(paths, c.output.all) },
		writers: map[string]func(io.Writer) error{
			formatDOT:     func(out io.Writer) error { return text.NewDrawing(paths, c.output.all).WriteDOT(out) },
			formatMermaid: func(out io.Writer) error { return text.NewDrawing(paths, c.output.all).WriteMermaid(out) },
		},
		incomplete: anyUnreadable(paths.Gaps) && (from.IsZero() || len(paths.Paths) == 0),
	})
}

// ends reads --from and --to, and makes sure that the graph will have both.
func (c *pathsCommand) ends(w *world, asked *question, options *reach.Options) (from rbac.Subject, to reach.Target, err error) {
	options.Subjects = map[rbac.Subject][]string{}
	if c.input.namespace() != "" {
		asked.warnf("", "paths cross namespaces, so -n changes nothing; see --install-namespace")
	}
	if c.to != reach.ClusterAdmin.String() {
		if to.Subject, err = asked.subject(w.authorizer, c.to); err != nil {
			return from, to, usageErrorf("--to takes cluster-admin or a subject: %w", err)
		}
		options.Subjects[to.Subject] = nil
	}
	if c.from == "" {
		return from, to, nil
	}
	from, user, err := asked.user(w, c.from, c.groups)
	options.Subjects[from] = slices.DeleteFunc(slices.Clone(user.Groups), from.User().InGroup)
	return from, to, err
}
