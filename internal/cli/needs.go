package cli

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/report"
	"leastwise/internal/report/text"
	"leastwise/internal/snapshot"
)

type needsCommand struct {
	input    inputFlags
	evidence evidenceFlags
	output   outputFlags
}

func newNeeds(inv *invocation) *cobra.Command {
	c := &needsCommand{}
	cmd := &cobra.Command{
		Use:     "needs",
		GroupID: groupNeeds,
		Short:   "Work out what a program or an identity needs, from Go source and audit logs",
		Long: `Work out the permissions that a Go program's reachable code needs, or that subjects used in audit
logs, each with its evidence. It needs no manifests and no cluster. With -f or --live, it also
matches programs to service accounts and settles conditions by the workloads' arguments.

-o json saves the result for --needs, which merges any number of such files. -o yaml prints roles
and -o markers prints kubebuilder markers; neither grants a request that was denied.`,
		Example: `  leastwise needs --source ./cmd/manager
  leastwise needs --audit-log audit.log.gz --subject sa:shop/checkout -o yaml
  leastwise needs --needs january.json --audit-log february/ -o json`,
		Args: argumentsBetween(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context(), inv) },
	}
	c.evidence.registerInputs(cmd)
	c.output.register(cmd, "yaml", "markers")
	c.input.register(cmd)
	return cmd
}

func (c *needsCommand) run(ctx context.Context, inv *invocation) error {
	if err := c.evidence.validate(&c.input); err != nil {
		return err
	}
	find := c.alone
	if c.input.hasFiles() || c.input.live {
		find = c.asInstalled
	}
	found, err := find(ctx, inv)
	if err != nil {
		return err
	}
	home := cmp.Or(c.input.installNamespace, c.input.namespace())
	return inv.emit(&c.output, result{
		document: found,
		view:     func() *text.Page { return text.Needs(found, c.output.all) },
		writers: map[string]func(io.Writer) error{
			"yaml":    func(w io.Writer) error { return text.WriteRoles(w, found, home) },
			"markers": func(w io.Writer) error { return text.WriteMarkers(w, found) },
		},
		incomplete: anyUnreadable(found.Gaps),
	})
}

// alone reports the evidence as it stands.
func (c *needsCommand) alone(ctx context.Context, inv *invocation) (*report.Needs, error) {
	w, err := c.input.newWorld()
	if err != nil {
		return nil, err
	}
	subjects, err := c.evidence.chosen(w)
	if err != nil {
		return nil, err
	}
	profile, err := c.evidence.read(ctx, inv, snapshot.DefaultCatalog(w.options.Version))
	if err != nil {
		return nil, err
	}
	if profile, err = profile.Choose(subjects); err != nil {
		return nil, err
	}
	found := report.NewNeeds(nil, profile, profile.Missed())
	if len(profile.Logs) > 0 && slices.ContainsFunc(profile.Programs, func(p needs.Program) bool { return p.Subject.IsZero() }) {
		found.Warnings = append(found.Warnings, diag.Warnf(diag.Position{},
			"the source is not compared with the log, because its account is unknown; give --source SUBJECT=DIR, or the manifests with -f"))
	}
	return found, nil
}

// asInstalled reports the evidence as it applies to the input's workloads.
func (c *needsCommand) asInstalled(ctx context.Context, inv *invocation) (*report.Needs, error) {
	w, err := c.input.read(ctx, inv)
	if err != nil {
		return nil, err
	}
	checked, err := c.evidence.check(ctx, inv, w)
	if err != nil {
		return nil, err
	}
	var missed []needs.Need
	for _, usage := range checked.Usages {
		missed = append(missed, usage.Missed()...)
	}
	found := report.NewNeeds(w.snapshot, checked.Profile, missed)
	found.Warnings = append(found.Warnings, checked.Warnings...)
	return found, nil
}
