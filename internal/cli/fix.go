package cli

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"leastwise/internal/answer"
	"leastwise/internal/diag"
	"leastwise/internal/fix/edit"
	"leastwise/internal/rbac"
	"leastwise/internal/report/text"
	"leastwise/internal/textfile"
)

// The formats in which fix prints manifests in place of a report.
const (
	formatYAML      = "yaml"
	formatKustomize = "kustomize"
)

type fixCommand struct {
	input    inputFlags
	output   outputFlags
	evidence evidenceFlags
	only     []string
	keep     []string
	drop     []string
	remove   []string
	write    bool
}

func newFix(inv *invocation) *cobra.Command {
	c := &fixCommand{input: inputFlags{keepStreams: true}}
	cmd := &cobra.Command{
		Use:     "fix",
		GroupID: groupNeeds,
		Short:   "Remove the permissions that the evidence shows to be unused",
		Long: `Write the smallest RBAC that still grants what the subjects need. It removes unused verbs and rules,
replaces wildcards, limits permissions to the namespaces that use them, and takes the subject out of
shared and built-in roles.

A permission stays if the code might need it. Where only a guess could show that it does not, fix
lists that assumption, and removes the permission after you accept it with --assume.

Before anything is printed or written, the edited text is read back and checked: the subjects keep
all that they might need and gain nothing, and everyone else's access is unchanged. If that fails,
the exit status is 2.

Source code can show that a permission is unused, and so can the manifests that a subject applies,
with --applies or through Flux. An audit log can show it only with --trust-log.

A group is narrowed to what its members used, if --subject names it. For users and groups, --trust-log
also removes the permissions that no log can show, such as nodes/proxy, if they came only from a
wildcard or a built-in role. --keep and --drop decide for these permissions.

--remove takes a subject out of every binding, and needs no evidence. With it, fix narrows only the
subjects that --subject names.`,
		Example: `  leastwise fix -f install.yaml --source ./cmd/manager
  leastwise fix -f config/ --source . --only secrets --write
  leastwise fix -f vendor.yaml --audit-log audit.log --trust-log -o kustomize > narrow/kustomization.yaml
  leastwise fix -f rbac/ --audit-log audit.log --trust-log --subject group:devs
  leastwise fix -f rbac/ --remove user:carol --write`,
		Args: argumentsBetween(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context(), inv) },
	}
	cmd.Flags().StringSliceVar(&c.only, "only", nil, "change only the permissions on this `RESOURCE` (repeatable)")
	cmd.Flags().StringSliceVar(&c.keep, "keep", nil, "keep the permissions on this `RESOURCE` or URL that no log can show (repeatable)")
	cmd.Flags().StringSliceVar(&c.drop, "drop", nil, "with --trust-log, remove the permissions on this `RESOURCE` or URL that no log can show (repeatable)")
	cmd.Flags().StringArrayVar(&c.remove, "remove", nil, "take this `SUBJECT` out of every binding (repeatable)")
	cmd.Flags().BoolVar(&c.write, "write", false, "edit the files in place")
	c.evidence.register(cmd)
	c.input.registerOperators(cmd)
	c.output.register(cmd, formatYAML, formatKustomize)
	c.input.register(cmd)
	return cmd
}

func (c *fixCommand) printsManifests() bool {
	return c.output.format.name == formatYAML || c.output.format.name == formatKustomize
}

func (c *fixCommand) onlyRemoves() bool { return len(c.remove) > 0 && len(c.evidence.Subjects) == 0 }

func (c *fixCommand) validate(inv *invocation) error {
	switch {
	case slices.Contains(c.only, ""):
		return diag.Usagef("--only needs a resource name")
	case slices.Contains(slices.Concat(c.keep, c.drop), ""):
		return diag.Usagef("--keep and --drop need a resource name")
	case len(c.drop) > 0 && !c.evidence.TrustLog:
		return diag.Usagef("--drop decides for permissions that a log cannot show, so it needs --trust-log")
	case len(c.remove) > 0 && len(c.only) > 0:
		return diag.Usagef("--remove takes away all that a binding grants, so --only cannot limit it").WithRemedy("run fix once for each")
	case c.onlyRemoves() && len(c.keep)+len(c.drop)+len(c.evidence.Source)+len(c.evidence.Applies) > 0:
		return diag.Usagef("with --remove, fix narrows only the subjects that --subject names, so --source, --applies, --keep and --drop would have no effect").
			WithRemedy("add --subject, or run fix once for each")
	case c.write && c.printsManifests():
		return diag.Usagef("--write edits the files and -o %s prints them; choose one", c.output.format.name)
	case c.write && !c.input.hasFiles():
		return diag.Usagef("--write can edit only files, not a cluster").WithRemedy("give -f PATH, or use -o yaml and kubectl apply")
	case c.write && slices.Equal(c.input.files, []string{textfile.StdinPath}):
		return diag.Usagef("--write cannot edit standard input").WithRemedy("use -o yaml")
	}
	for _, text := range c.remove {
		if _, err := rbac.ParseSubject(text); err != nil && text != answer.Me {
			return diag.Usagef("--remove: %w", err)
		}
	}
	c.evidence.optional = c.onlyRemoves()
	return c.evidence.validate(inv, &c.input)
}

func (c *fixCommand) run(ctx context.Context, inv *invocation) error {
	if err := c.validate(inv); err != nil {
		return err
	}
	in, err := c.input.read(ctx, inv)
	if err != nil {
		return err
	}
	fixed, err := answer.Fix(ctx, in, answer.FixQuestion{
		Evidence: c.evidence.Evidence, Only: c.only, Keep: c.keep, Drop: c.drop, Remove: c.remove, Consequences: !c.printsManifests(),
	})
	if err != nil {
		return err
	}
	if c.printsManifests() {
		return c.emitManifests(ctx, inv, fixed)
	}
	if c.write {
		if err := fixed.Write(ctx); err != nil {
			return err
		}
	}
	return inv.emit(&c.output, result{document: fixed.Report, view: func() *text.Page { return text.Fix(fixed.Report, c.output.all) }})
}

// emitManifests keeps standard output to manifests alone. Gaps and deletions go to standard error.
func (c *fixCommand) emitManifests(ctx context.Context, inv *invocation, fixed *answer.Fixed) error {
	manifests := fixed.YAML
	if c.output.format.name == formatKustomize {
		manifests = fixed.Component
	}
	written, err := manifests(ctx)
	if err != nil {
		return err
	}
	if edit.HoldsSecrets(written) {
		warning := diag.Warning{Message: "the output contains the input's Secrets, with their values; keep it as private as the input, or use -o kustomize"}
		fixed.Report.Warnings = slices.Insert(fixed.Report.Warnings, 0, warning)
	}
	writers := map[string]func(io.Writer) error{c.output.format.name: func(w io.Writer) error {
		if _, err := io.WriteString(w, written); err != nil {
			return err
		}
		page := text.FixBeside(fixed.Report, c.output.all)
		text.Gaps(page, fixed.Report.Gaps, c.output.all)
		return text.Terminal{Width: text.DefaultWidth}.Write(inv.Err, page)
	}}
	return inv.emit(&c.output, result{document: fixed.Report, writers: writers})
}
