package cli

import (
	"context"

	"github.com/spf13/cobra"

	"leastwise/internal/answer"
	"leastwise/internal/report/text"
)

type canCommand struct {
	input         inputFlags
	output        outputFlags
	groups        []string
	allNamespaces bool
	reviews       string
	verify        bool
}

func newCan(inv *invocation) *cobra.Command {
	c := &canCommand{}
	cmd := &cobra.Command{
		Use:     "can SUBJECT VERB RESOURCE [NAME]",
		GroupID: groupHas,
		Short:   "Check whether a subject can make a request, and show why",
		Long: `Check whether a subject can make one request, in the same way as the API server. If the answer is
yes, list every grant that allows the request, and any limits that admission control adds. If the
answer is no, list the grants that almost allow the request, and exit 1.

RESOURCE is resource[.group][/subresource] or a URL path. You can also write the resource as a short
name, a singular name or a Kind.

The namespace of the request is the first of these that is set: -n, the namespace of the service
account, the namespace of the kubeconfig context, "default".

On a live cluster, SUBJECT can be "me". The API server then answers for your own credentials, and
you need no special permissions.`,
		Example: `  leastwise can sa:shop/checkout list secrets -A -f install.yaml
  leastwise can user:dana create pods/exec web-0 -n shop
  leastwise can --reviews reviews.jsonl -f cluster.json`,
		Args: func(cmd *cobra.Command, args []string) error {
			if c.reviews != "" {
				return argumentsBetween(0, 0)(cmd, args)
			}
			return argumentsBetween(3, 4)(cmd, args)
		},
		ValidArgsFunction: completeArguments(inv, &c.input, argumentSubject, argumentVerb, argumentResource),
		RunE: func(cmd *cobra.Command, args []string) error {
			if c.reviews != "" {
				return c.answerReviews(cmd.Context(), inv)
			}
			return c.run(cmd.Context(), inv, args)
		},
	}
	cmd.Flags().StringVar(&c.reviews, "reviews", "", "answer each SubjectAccessReview in `FILE` (- for standard input), and print JSON lines")
	cmd.Flags().BoolVar(&c.verify, "verify", false, "also ask the API server, and use its answer as the result")
	cmd.MarkFlagsMutuallyExclusive("verify", "reviews")
	registerGroups(cmd, &c.groups)
	c.input.members.registerQueryLogs(cmd, "the groups of users")
	cmd.MarkFlagsMutuallyExclusive("audit-log", "reviews")
	cmd.MarkFlagsMutuallyExclusive("needs", "reviews")
	c.output.register(cmd)
	c.input.register(cmd)
	registerAllNamespaces(cmd, &c.allNamespaces)
	return cmd
}

func registerAllNamespaces(cmd *cobra.Command, all *bool) {
	cmd.Flags().BoolVarP(all, "all-namespaces", "A", false, "ask about a cluster-wide request")
	cmd.MarkFlagsMutuallyExclusive("all-namespaces", "namespace")
}

func (c *canCommand) run(ctx context.Context, inv *invocation, args []string) error {
	if c.verify {
		if err := c.input.needsCluster("--verify"); err != nil {
			return err
		}
	}
	in, err := c.input.readAbout(ctx, inv, args[0])
	if err != nil {
		return err
	}
	can, err := answer.Can(ctx, in, answer.CanQuestion{
		Subject: args[0], Groups: c.groups, Request: args[1:], Namespace: c.input.namespace(), AllNamespaces: c.allNamespaces,
		AskServer: c.verify || c.input.connection.onlyAboutMe,
	})
	if err != nil {
		return err
	}
	return inv.emit(&c.output, result{document: can, view: func() *text.Page { return text.Can(can, c.output.all) }})
}
