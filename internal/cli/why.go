package cli

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"leastwise/internal/answer"
	"leastwise/internal/denial"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/report/text"
	"leastwise/internal/textfile"
)

type whyCommand struct {
	input    inputFlags
	output   outputFlags
	question answer.WhyQuestion
}

func newWhy(inv *invocation) *cobra.Command {
	c := &whyCommand{}
	cmd := &cobra.Command{
		Use:     "why [FILE]",
		GroupID: groupHas,
		Short:   `Explain "Forbidden" messages, and print the smallest grant`,
		Long: `Read a pod's log or a pasted "Forbidden" message from FILE or from standard input. For each denied
request, say why the RBAC denies it, or that it is allowed now. Then print the smallest grant, the
risks that it would add, and the requests that are likely to be denied next. Exits 1 if a request
is still denied, and 2 if the text has no such message.

The message can be plain, wrapped over several lines, or inside JSON. Nothing else of the text is
printed. -o yaml prints only the new roles and bindings.

The server does not say in which namespace a refused Role or RoleBinding is. Give it with -n.`,
		Example: `  kubectl logs deploy/web -n shop | leastwise why
  leastwise why error.txt -f install.yaml -o yaml`,
		Args: argumentsBetween(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.run(cmd.Context(), inv, append(args, textfile.StdinPath)[0])
		},
	}
	cmd.Flags().BoolVar(&c.question.AnyName, "any-name", false, "grant a request for every object, not only for the one in the message")
	cmd.Flags().BoolVar(&c.question.WithNext, "with-next", false, "also grant the requests that are likely to be denied next, such as watch after list")
	registerGroups(cmd, &c.question.Groups)
	c.input.registerOperators(cmd)
	c.output.register(cmd, formatYAML)
	c.input.register(cmd)
	return cmd
}

func (c *whyCommand) run(ctx context.Context, inv *invocation, path string) (err error) {
	if c.question.Log, err = c.readLog(ctx, inv, path); err != nil {
		return err
	}
	in, err := c.input.read(ctx, inv)
	if err != nil {
		return err
	}
	c.question.Namespace = c.input.namespace()
	why, err := answer.Why(ctx, in, c.question)
	if err != nil {
		return err
	}
	return inv.emit(&c.output, result{
		document: why, view: func() *text.Page { return text.Why(why, c.output.all) },
		// Standard output often goes to kubectl, where nobody would see a comment.
		writers: map[string]func(io.Writer) error{formatYAML: func(w io.Writer) error {
			inv.warn(lists.Map(text.WhyWarnings(why), func(line string) diag.Warning { return diag.Warning{Message: line} }), c.output.all)
			inv.tellGaps(why.Gaps)
			return text.WriteNewRoles(w, why.Roles)
		}},
	})
}

func (c *whyCommand) readLog(ctx context.Context, inv *invocation, path string) (*denial.Log, error) {
	if path == textfile.StdinPath && slices.Contains(c.input.files, textfile.StdinPath) {
		return nil, diag.Usagef("the messages and -f cannot both come from standard input").WithRemedy("give the messages as a file")
	}
	if _, isTyped := asTerminal(inv.In); isTyped && path == textfile.StdinPath {
		inv.tell("Paste the message, and then press Enter and Ctrl-D (on Windows, Ctrl-Z and Enter).")
	}
	inv.read.Evidence = []string{textfile.Name(path)}
	file, err := textfile.Open(path, inv.In)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return denial.Read(ctx, textfile.Name(path), file)
}
