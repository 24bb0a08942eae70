package cli

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"leastwise/internal/answer"
	"leastwise/internal/config"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/report"
	"leastwise/internal/report/html"
	"leastwise/internal/report/sheet"
	"leastwise/internal/report/text"
	"leastwise/internal/risk"
	"leastwise/internal/textfile"
)

const (
	formatAcceptances = "acceptances"
	failNever         = "never"
)

type auditCommand struct {
	input    inputFlags
	output   outputFlags
	evidence evidenceFlags
	failOn   string
	baseline string
	earlier  *answer.Baseline
	base     []string
	only     []string
	cis      bool
}

func newAudit(inv *invocation) *cobra.Command {
	c := &auditCommand{}
	cmd := &cobra.Command{
		Use:     "audit",
		GroupID: groupHas,
		Short:   "Find risky permissions, and show how to fix them",
		Long: `Show which subjects are cluster-admin and which subjects can become cluster-admin. Then list the
risky permissions, worst first. Findings with the same cause, which is most often a binding, are
shown together as one problem. The default RBAC of Kubernetes is not reported.

With evidence from Go source or audit logs, each risky grant is marked as needed, unused or unknown.
Unused grants come first.

Advice lists the changes that close paths to cluster-admin and might break least. Each one is checked
on the input. Your own grants come before those that add-ons came with.

Findings cause exit status 1 only with --fail-on, --base or --baseline. Accepted risks and your own
invariants are read from ` + config.FileName + ".",
		Example: `  leastwise audit -f install.yaml
  leastwise audit -f charts/shop --source ./cmd/manager
  leastwise audit -f deploy --base main/deploy -o markdown
  leastwise audit -f deploy --baseline audit.json
  leastwise audit -f deploy --only secret-read -o acceptances`,
		Args: argumentsBetween(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context(), inv, cmd.Flags()) },
	}
	flags := cmd.Flags()
	flags.StringVar(&c.failOn, "fail-on", "", "exit 1 if an open finding has this `SEVERITY` or worse (default: never; high with --base or --baseline)")
	flags.StringVar(&c.baseline, "baseline", "", "a `FILE` saved by audit -o json; findings that are in this file do not fail the audit")
	flags.StringArrayVar(&c.base, "base", nil, "the `PATH` of the input before a change, or cluster: with --live; only new findings fail the audit (repeatable)")
	cmd.MarkFlagsMutuallyExclusive("base", "baseline")
	flags.StringSliceVar(&c.only, "only", nil, "report only the findings of this `RULE` or install, or with this fingerprint (repeatable)")
	flags.BoolVar(&c.cis, "cis", false, "show the findings by control, for section 5.1 of the CIS Kubernetes Benchmark")
	complete(cmd, "fail-on", append(lists.Map(diag.Severities(), diag.Severity.String), failNever)...)
	complete(cmd, "only", lists.Map(risk.Rules(), func(rule *risk.Rule) string { return rule.ID })...)
	c.output.register(cmd, formatCSV, formatSARIF, formatHTML, formatAcceptances)
	c.input.registerFleet(cmd)
	c.evidence.register(cmd)
	c.input.registerOperators(cmd)
	c.input.register(cmd)
	return cmd
}

func (c *auditCommand) run(ctx context.Context, inv *invocation, flags *pflag.FlagSet) error {
	question, err := c.question(inv)
	if err != nil {
		return err
	}
	in, clusters, err := c.input.readOrFleet(ctx, inv, flags)
	if err != nil {
		return err
	}
	if clusters != nil {
		return c.runOnFleet(ctx, inv, flags, clusters, question)
	}
	if question.Options.Baseline, err = c.earlier.OfOne(c.input.clusterNames(in)); err != nil {
		return err
	}
	if question.Base, err = c.input.readBase(ctx, inv, c.base, in); err != nil {
		return err
	}
	if in.Files != nil {
		in.Files.ForgetObjects()
	}
	question.Commands = suggestedCommands(inv, in, flags)
	audited, err := answer.Audit(ctx, in, question)
	if err != nil {
		return err
	}
	if change := audited.Report.Change; change != nil {
		change.Old, change.New = question.BaselineName, strings.Join(inv.read.Names(), ", ")
	}
	return c.emit(inv, audited.Report, audited.ToAccept, func(page *html.Report) {
		page.AdminPaths, page.Inventory = audited.AdminPaths(), audited.Inventory()
		page.LogFiles, page.NeedsFiles = question.Evidence.Logs, question.Evidence.Saved
	})
}

func (c *auditCommand) runOnFleet(ctx context.Context, inv *invocation, flags *pflag.FlagSet, clusters *fleet, question answer.AuditQuestion) error {
	if err := c.earlier.ForFleet(); err != nil {
		return err
	}
	detail := answer.WithFindings
	switch c.output.format.name {
	case formatTable, formatMarkdown:
		detail = answer.OnlyProblems
	case formatAcceptances:
		detail = answer.WithAcceptances
	}
	answers, err := askEach(ctx, inv, clusters, func(name string, in *answer.Input) (*answer.ClusterAudit, error) {
		own := question
		own.Commands, own.Options.Baseline = suggestedCommands(inv, in, flags), c.earlier.Of(name)
		return answer.AuditCluster(ctx, in, own, name, detail)
	})
	if err != nil {
		return err
	}
	audit, single, ofAddOns, err := answer.AuditFleet(answers)
	if err != nil {
		return err
	}
	return c.emit(inv, audit, func() (_, _ []*risk.Finding) { return single, ofAddOns }, func(page *html.Report) { page.Inventory = answer.FleetInventory() })
}

// emit takes functions for what only one format needs.
func (c *auditCommand) emit(inv *invocation, audit *report.Audit, toAccept func() (single, ofAddOns []*risk.Finding), fillPage func(*html.Report)) error {
	audit.Warnings = append(audit.Warnings, inv.config.AcceptedGaps.Unused()...)
	if namespace := c.input.namespace(); namespace != "" {
		audit.Warnings = append(audit.Warnings, diag.Warnf(diag.Position{},
			"-n has no effect, because audit covers every namespace; see --install-namespace and --subject %s", diag.ShellWord("sa:"+namespace+"/*")))
	}
	return inv.emit(&c.output, result{
		document: audit,
		view:     func() *text.Page { return text.Audit(audit, c.output.all) },
		sheet:    func() sheet.Table { return sheet.Audit(audit) },
		writers: map[string]func(io.Writer) error{
			formatSARIF: func(out io.Writer) error { return inv.sarifWriter().Audit(out, audit, answer.Rules()) },
			formatHTML: func(out io.Writer) error {
				page := html.Report{Audit: audit, Version: buildVersion()}
				fillPage(&page)
				return page.Write(out)
			},
			formatAcceptances: func(out io.Writer) error {
				inv.tellGaps(audit.Gaps)
				single, ofAddOns := toAccept()
				return config.WriteAcceptances(out, single, ofAddOns)
			},
		},
	})
}

// question reads the flags and the baseline, so that a mistake shows before any slow work.
func (c *auditCommand) question(inv *invocation) (q answer.AuditQuestion, err error) {
	q = answer.AuditQuestion{
		Evidence: c.evidence.Evidence, Only: c.only, Controls: c.cis, ListFiles: c.output.all, BaselineName: cmp.Or(c.baseline, strings.Join(lists.Map(c.base, textfile.Name), ", ")),
		Options: inv.riskOptions(),
	}
	switch {
	case slices.Contains(c.base, textfile.StdinPath) && slices.Contains(c.input.files, textfile.StdinPath):
		return q, diag.Usagef("-f and --base cannot both be standard input")
	case c.cis && len(c.only)+len(q.Evidence.Subjects) > 0:
		return q, diag.Usagef("--cis cannot be used with --only or --subject, because a control would seem to have no finding")
	case slices.Contains(c.base, ""):
		return q, diag.Usagef("--base is empty")
	case slices.Contains(c.base, clusterPrefix) && (len(c.base) > 1 || !c.input.live):
		return q, diag.Usagef("--base %s stands alone, and needs -f with --live", clusterPrefix)
	case c.failOn == "" && q.BaselineName != "":
		q.FailOn = diag.High
	case c.failOn != "" && c.failOn != failNever:
		if q.FailOn, err = diag.ParseSeverity(c.failOn); err != nil {
			return q, diag.Usagef("--fail-on: %w, or %s", err, failNever)
		}
	}
	if c.baseline != "" {
		if c.earlier, err = answer.ReadBaseline(c.baseline, inv.In); err != nil {
			return q, err
		}
	}
	if c.evidence.Given() {
		err = c.evidence.validate(inv, &c.input)
	}
	return q, err
}

func (inv *invocation) riskOptions() risk.Options {
	return risk.Options{Now: time.Now(), Acceptances: inv.config.Acceptances, Invariants: inv.config.Invariants, Installs: inv.config.Installs}
}
