package cli

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"leastwise/internal/fix"
	"leastwise/internal/fix/edit"
	"leastwise/internal/fix/narrow"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/report"
	"leastwise/internal/report/text"
	"leastwise/internal/snapshot"
	"leastwise/internal/textfile"
)

// The formats in which fix prints manifests in place of a report.
const (
	formatYAML      = "yaml"
	formatKustomize = "kustomize"
)

type fixCommand struct {
	input     inputFlags
	output    outputFlags
	evidence  evidenceFlags
	operators operatorFlags
	only      []string
	write     bool
}

func newFix(inv *invocation) *cobra.Command {
	c := &fixCommand{input: inputFlags{keepStreams: true}}
	cmd := &cobra.Command{
		Use:     "fix",
		GroupID: groupNeeds,
		Short:   "Narrow RBAC to what is needed, and prove that the change is safe",
		Long: `Write the smallest RBAC that still covers the needs: drop unused verbs and rules, replace wildcards,
move rights into the namespaces that use them, and take the subject out of shared and built-in roles.

Before anything is printed or written, the edited text is read back and checked: the subjects keep
all that they need and gain nothing, and everyone else's access is unchanged. If that fails, the exit
status is 2.

Source can show that a right is unused. A log alone can only with --trust-log.`,
		Example: `  leastwise fix -f install.yaml --source ./cmd/manager
  leastwise fix -f config/ --source . --only secrets --write
  leastwise fix -f vendor.yaml --audit-log audit.log --trust-log -o kustomize > narrow/kustomization.yaml`,
		Args: argumentsBetween(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context(), inv) },
	}
	cmd.Flags().StringSliceVar(&c.only, "only", nil, "change only the rights on this `RESOURCE` (repeatable)")
	cmd.Flags().BoolVar(&c.write, "write", false, "edit the files in place")
	c.evidence.register(cmd)
	c.operators.register(cmd)
	c.output.register(cmd, formatYAML, formatKustomize)
	c.input.register(cmd)
	return cmd
}

func (c *fixCommand) printsManifests() bool {
	return c.output.format.name == formatYAML || c.output.format.name == formatKustomize
}

func (c *fixCommand) validate() error {
	switch {
	case slices.Contains(c.only, ""):
		return usageErrorf("--only names no resource")
	case c.write && c.printsManifests():
		return usageErrorf("--write edits the files and -o %s prints them; choose one", c.output.format.name)
	case c.write && !c.input.hasFiles():
		return usageErrorf("--write edits files, and never a cluster").WithRemedy("give -f PATH, or use -o yaml and kubectl apply")
	case c.write && slices.Equal(c.input.files, []string{textfile.StdinPath}):
		return usageErrorf("--write cannot edit standard input").WithRemedy("use -o yaml")
	}
	return c.evidence.validate(&c.input)
}

func (c *fixCommand) run(ctx context.Context, inv *invocation) error {
	if err := c.validate(); err != nil {
		return err
	}
	graphOptions, err := c.operators.options()
	if err != nil {
		return err
	}
	w, err := c.input.read(ctx, inv)
	if err != nil {
		return err
	}
	var asked question
	only := asked.selection(w.snapshot.Catalog, c.only)
	usages, err := c.evidence.check(ctx, inv, w)
	if err != nil {
		return err
	}
	goals, err := goalsOf(usages)
	if err != nil {
		return err
	}
	fixed, err := fix.Run(ctx, fix.Input{Files: w.files, Cluster: w.cluster, Before: w.authorizer, Options: w.options}, goals, only)
	if err != nil {
		return err
	}
	document, err := report.NewFix(fixed, usages, only)
	if err != nil {
		return err
	}
	document.Warnings = append(document.Warnings, asked.warnings...)
	outcome := result{
		document:   document,
		view:       func() *text.Page { return text.Fix(document, c.output.all) },
		incomplete: fixed.Plan.IsEmpty() && anyUnreadable(document.Gaps),
	}
	if c.printsManifests() {
		return c.emitManifests(ctx, inv, fixed, document, outcome)
	}
	document.AddPaths(reach.New(fixed.Before, graphOptions), reach.New(fixed.After, graphOptions))
	if err := document.AddMarkers(fixed, usages); err != nil {
		return err
	}
	if c.write {
		if err := writeFix(ctx, fixed, document); err != nil {
			return err
		}
	}
	return inv.emit(&c.output, outcome)
}

// selection reads the values of --only.
func (q *question) selection(catalog *snapshot.Catalog, texts []string) narrow.Selection {
	only := make(narrow.Selection, len(texts))
	for i, text := range texts {
		if strings.HasPrefix(text, "/") {
			only[i].URL = text
		} else {
			only[i].Group, only[i].Resource = q.resource(catalog, text)
		}
	}
	return only
}

func goalsOf(usages *check.Result) ([]narrow.Goal, error) {
	goals := make([]narrow.Goal, len(usages.Usages))
	for i, usage := range usages.Usages {
		if usage.Subject.Kind == rbac.KindGroup {
			return nil, usageErrorf("%s cannot be fixed, because what each of its members needs is unknown", usage.Subject).
				WithRemedy("name an account, a user or a node")
		}
		goals[i] = narrow.Goal{Subject: usage.Subject, Groups: usage.User.Groups, Keep: usage.Keep}
	}
	return goals, nil
}

// emitManifests keeps standard output to manifests alone. Gaps and deletions go to standard error.
func (c *fixCommand) emitManifests(ctx context.Context, inv *invocation, fixed *fix.Result, document *report.Fix, outcome result) error {
	manifests := fixed.YAML
	if c.output.format.name == formatKustomize {
		manifests = fixed.Component
	}
	written, err := manifests(ctx)
	if err != nil {
		return err
	}
	outcome.writers = map[string]func(io.Writer) error{c.output.format.name: func(w io.Writer) error {
		if _, err := io.WriteString(w, written); err != nil {
			return err
		}
		page := text.FixBeside(document)
		text.Gaps(page, document.Gaps, c.output.all)
		return text.Terminal{Width: text.DefaultWidth}.Write(inv.Err, page)
	}}
	return inv.emit(&c.output, outcome)
}

// writeFix saves all of a fix or none of it, since only the whole was proved.
func writeFix(ctx context.Context, fixed *fix.Result, document *report.Fix) error {
	for _, file := range document.Files {
		switch file.Origin {
		case report.OriginHelm:
			return usageErrorf("--write never edits a chart's template from its rendering, and %s would have to change", file.File).
				WithRemedy("nothing was written; run without --write to see the rules to change, or use -o kustomize")
		case report.OriginKustomize:
			return usageErrorf("--write cannot edit what a kustomization builds, and %s would have to change", file.File).
				WithRemedy("nothing was written; name the plain files with -f, or use -o kustomize")
		case report.OriginStdin, report.OriginCompressed:
			return usageErrorf("--write edits only plain files, and %s would have to change", file.File).WithRemedy("nothing was written; use -o yaml")
		}
	}
	document.Written = len(document.Files) > 0
	return edit.Write(ctx, fixed.Edited)
}
