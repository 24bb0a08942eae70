package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"leastwise/internal/answer"
	"leastwise/internal/diag"
	"leastwise/internal/heap"
	"leastwise/internal/report/sheet"
	"leastwise/internal/report/text"
)

type subjectsCommand struct {
	input        inputFlags
	output       outputFlags
	dormantAfter int
}

func newSubjects(inv *invocation) *cobra.Command {
	c := &subjectsCommand{}
	cmd := &cobra.Command{
		Use:     "subjects [PATTERN...]",
		GroupID: groupHas,
		Short:   "List everyone with access, and who is dormant",
		Long: `List every subject with access: its bindings, its groups or members, and its worst finding. Also
list the roles that nothing binds.

With an audit log, also show when each subject was last seen, which subjects are dormant, and which
bindings no request used. If the log is too short or incomplete, the result says that it cannot tell.

A PATTERN chooses subjects. In it, * matches any characters.`,
		Example: `  leastwise subjects --members people.csv --audit-log logs/
  leastwise subjects 'user:*' 'group:dev*' -f cluster.json`,
		ValidArgsFunction: completeArguments(inv, &c.input, argumentSubject),
		RunE:              func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), inv, cmd.Flags(), args) },
	}
	cmd.Flags().IntVar(&c.dormantAfter, "dormant-after", 30, "a subject is dormant if it has no request in this many `DAYS` at the end of the log")
	c.input.members.registerLogs(cmd, "who is active and the groups of users")
	c.input.registerOperators(cmd)
	c.output.register(cmd, formatCSV)
	c.input.registerFleet(cmd)
	c.input.register(cmd)
	return cmd
}

// subjectsHeapGoal collects earlier than other commands do, because a log of thousands of people makes much garbage.
func subjectsHeapGoal(live uint64) uint64 {
	const least = 160 << 20
	return min(heap.CommandGoal(live), max(least, live+live/4))
}

func (c *subjectsCommand) run(ctx context.Context, inv *invocation, flags *pflag.FlagSet, patterns []string) error {
	if c.dormantAfter < 1 {
		return diag.Usagef("--dormant-after must be at least 1")
	}
	defer heap.Pace(subjectsHeapGoal)()
	question := answer.SubjectsQuestion{Patterns: patterns, DormantAfter: c.dormantAfter,
		Options: inv.riskOptions()}
	found, err := askOneOrAll(ctx, inv, &c.input, flags, func(in *answer.Input) (*answer.SubjectList, error) { return answer.Subjects(ctx, in, question) }, answer.SubjectsInFleet)
	if err != nil {
		return err
	}
	if err := cmp.Or(found.Unmatched...); err != nil {
		return err
	}
	list := found.Subjects
	if namespace := c.input.namespace(); namespace != "" {
		list.Warnings = append(list.Warnings, diag.Warnf(diag.Position{},
			"-n has no effect, because subjects covers every namespace; a pattern such as %s chooses accounts", diag.ShellWord("sa:"+namespace+"/*")))
	}
	return inv.emit(&c.output, result{document: list, view: func() *text.Page { return text.Subjects(list, c.output.all) },
		sheet: func() sheet.Table { return sheet.Subjects(list) }})
}
