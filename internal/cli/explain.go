package cli

import (
	"github.com/spf13/cobra"

	"leastwise/internal/report"
	"leastwise/internal/report/text"
	"leastwise/internal/risk"
)

func newExplain(inv *invocation) *cobra.Command {
	var output outputFlags
	cmd := &cobra.Command{
		Use:     "explain [RULE]",
		GroupID: groupHas,
		Short:   "Explain one of audit's rules, or list them",
		Long:    "Explain one of audit's rules: what makes it fire, how it is ranked, why it matters and what to do.\nWithout a rule, list them all.",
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
	return report.Map(risk.Rules(), func(rule *risk.Rule) string { return cobra.CompletionWithDesc(rule.ID, rule.Title) }),
		cobra.ShellCompDirectiveNoFileComp
}

func explain(inv *invocation, output *outputFlags, args []string) error {
	rules, view := risk.Rules(), text.RuleList
	if len(args) > 0 {
		rule, err := risk.Lookup(args[0])
		if err != nil {
			return usageErrorf("%w", err).WithRemedy("%s explain lists the rules", inv.program)
		}
		rules = []*risk.Rule{rule}
	}
	if len(args) > 0 || output.all {
		view = text.RulePages
	}
	explanation := report.NewExplanation(rules)
	return inv.emit(output, result{document: explanation, view: func() *text.Page { return view(explanation.Rules) }})
}
