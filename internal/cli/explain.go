package cli

import (
	"github.com/spf13/cobra"

	"leastwise/internal/answer"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/report/text"
	"leastwise/internal/risk"
)

func newExplain(inv *invocation) *cobra.Command {
	var output outputFlags
	cmd := &cobra.Command{
		Use:     "explain [RULE]",
		GroupID: groupHas,
		Short:   "Explain an audit rule, or list all rules",
		Long:    "Explain an audit rule: what the rule reports, its severity, why the risk matters and how to fix it.\nWithout RULE, list all rules.",
		Example: `  leastwise explain secret-read`,
		Args:    argumentsBetween(0, 1),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return completeRules(cmd, args, typed)
		},
		RunE: func(_ *cobra.Command, args []string) error { return explain(inv, &output, args) },
	}
	output.register(cmd)
	return cmd
}

func completeRules(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return lists.Map(risk.Rules(), func(rule *risk.Rule) string { return cobra.CompletionWithDesc(rule.ID, rule.Title) }),
		cobra.ShellCompDirectiveNoFileComp
}

func explain(inv *invocation, output *outputFlags, args []string) error {
	explanation, err := answer.Explain(args...)
	if err != nil {
		return diag.Usagef("%w", err).WithRemedy("%s explain lists the rules", inv.program)
	}
	view := text.RuleList
	if len(args) > 0 || output.all {
		view = text.RulePages
	}
	return inv.emit(output, result{document: explanation, view: func() *text.Page { return view(explanation.Rules) }})
}
