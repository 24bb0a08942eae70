package cli

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"leastwise/internal/config"
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/report"
	"leastwise/internal/report/html"
	"leastwise/internal/report/text"
	"leastwise/internal/risk"
	"leastwise/internal/textfile"
)

const (
	formatAcceptances = "acceptances"
	failNever         = "never"
)

type auditCommand struct {
	input     inputFlags
	output    outputFlags
	evidence  evidenceFlags
	operators operatorFlags
	failOn    string
	baseline  string
	only      []string
}

func newAudit(inv *invocation) *cobra.Command {
	c := &auditCommand{}
	cmd := &cobra.Command{
		Use:     "audit",
		GroupID: groupHas,
		Short:   "Find the dangerous grants, and what to do about them",
		Long: `Say who is cluster-admin and who can become it, then list the dangerous grants, worst first and
grouped by the binding that causes them. Kubernetes' own defaults are not findings.

With evidence from source or audit logs, each risky grant is marked needed, unused or unknown, and
the unused ones come first. The exit status is 1 only with --fail-on or --baseline. Accepted risks
and your own invariants are read from ` + config.FileName + ".",
		Example: `  leastwise audit -f install.yaml
  leastwise audit -f charts/shop --source ./cmd/manager
  leastwise audit -f deploy --baseline audit.json
  leastwise audit -f deploy --only secret-read -o acceptances`,
		Args: argumentsBetween(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context(), inv) },
	}
	flags := cmd.Flags()
	flags.StringVar(&c.failOn, "fail-on", "", "exit 1 for an open finding of this `SEVERITY` or worse (default: never; high with --baseline)")
	flags.StringVar(&c.baseline, "baseline", "", "a `FILE` saved by audit -o json, whose findings are not new")
	flags.StringSliceVar(&c.only, "only", nil, "keep only the findings of this `RULE`, or with this fingerprint (repeatable)")
	complete(cmd, "fail-on", append(report.Map(risk.Severities(), risk.Severity.String), failNever)...)
	complete(cmd, "only", report.Map(risk.Rules(), func(rule *risk.Rule) string { return rule.ID })...)
	c.output.register(cmd, formatSARIF, formatHTML, formatAcceptances)
	c.evidence.register(cmd)
	c.operators.register(cmd)
	c.input.register(cmd)
	return cmd
}

func (c *auditCommand) run(ctx context.Context, inv *invocation) error {
	summary, options, err := c.prepare(inv)
	if err != nil {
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
	var gaps []diag.Gap
	var warnings []diag.Warning
	if c.evidence.given() {
		if options.Evidence, err = c.evidence.check(ctx, inv, w); err != nil {
			return err
		}
		gaps, warnings = options.Evidence.Gaps, options.Evidence.Warnings
	}
	if namespace := c.input.namespace(); namespace != "" {
		warnings = append(warnings, diag.Warnf(diag.Position{},
			"audit covers every namespace, so -n changes nothing; see --install-namespace and --subject %s", diag.ShellWord("sa:"+namespace+"/*")))
	}
	graphOptions.Subjects = risk.NamedSubjects(options.Invariants)
	graph := reach.New(w.authorizer, graphOptions)
	found, err := risk.Audit(ctx, w.authorizer, graph, options)
	if err != nil {
		return err
	}
	if found.Findings, err = c.chosen(w, found.Findings); err != nil {
		return err
	}
	audit := report.NewAudit(w.authorizer, found, summary, gaps...)
	audit.Warnings = append(audit.Warnings, warnings...)
	return inv.emit(&c.output, result{
		document: audit,
		view:     func() *text.Page { return text.Audit(audit, c.output.all) },
		writers: map[string]func(io.Writer) error{
			formatSARIF: func(out io.Writer) error { return sarifWriter().Audit(out, audit) },
			formatHTML: html.Report{
				Audit: audit, Authorizer: w.authorizer, Graph: graph, Evidence: options.Evidence, Inputs: c.input.names(), Version: buildVersion(),
			}.Write,
			formatAcceptances: func(out io.Writer) error { return writeAcceptances(inv, out, audit, found.Findings) },
		},
		act:        audit.Summary.Failing > 0,
		incomplete: audit.Summary.Failing == 0 && anyUnreadable(audit.Gaps),
	})
}

// prepare reads the flags and the baseline, so that a mistake shows before any slow work.
func (c *auditCommand) prepare(inv *invocation) (summary report.AuditSummary, options risk.Options, err error) {
	summary = report.AuditSummary{Baseline: c.baseline, Only: slices.Concat(c.evidence.subjects, c.only)}
	options = risk.Options{Now: time.Now(), Acceptances: inv.config.Acceptances, Invariants: inv.config.Invariants}
	switch {
	case c.failOn == "" && c.baseline != "":
		summary.FailOn = risk.High
	case c.failOn != "" && c.failOn != failNever:
		if summary.FailOn, err = risk.ParseSeverity(c.failOn); err != nil {
			return summary, options, usageErrorf("--fail-on: %w, or %s", err, failNever)
		}
	}
	if c.baseline != "" {
		if options.Baseline, err = readBaseline(inv, c.baseline); err != nil {
			return summary, options, err
		}
	}
	if c.evidence.given() {
		err = c.evidence.validate(&c.input)
	}
	return summary, options, err
}

func readBaseline(inv *invocation, path string) ([]risk.Earlier, error) {
	text, err := readText(path, inv.In)
	if err != nil {
		return nil, err
	}
	return report.ReadBaseline(textfile.Name(path), text)
}

// chosen keeps the findings that --subject and --only ask for. Asking for something that does not
// exist is an error, since an empty result would pass for clean.
func (c *auditCommand) chosen(w *world, findings []*risk.Finding) ([]*risk.Finding, error) {
	var only []string
	for _, word := range c.only {
		if rule, err := risk.Lookup(word); err == nil {
			word = rule.ID
		} else if !slices.ContainsFunc(findings, func(f *risk.Finding) bool { return f.Fingerprint() == word }) {
			return nil, usageErrorf("--only: no finding has that fingerprint, and %w", err)
		}
		only = append(only, word)
	}
	concerned, err := c.concerned(w)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(findings, func(f *risk.Finding) bool {
		return len(concerned) > 0 && !concerned[f.Subject] ||
			len(only) > 0 && !slices.Contains(only, f.Rule.ID) && !slices.Contains(only, f.Fingerprint())
	}), nil
}

// concerned returns the subjects of --subject, which may be patterns, with the groups that they are in.
func (c *auditCommand) concerned(w *world) (map[rbac.Subject]bool, error) {
	asked, err := c.evidence.chosen(w)
	if err != nil {
		return nil, err
	}
	concerned := map[rbac.Subject]bool{}
	for _, pattern := range asked {
		matches := slices.DeleteFunc(slices.Clone(w.authorizer.Subjects()), func(s rbac.Subject) bool {
			return !risk.SubjectPattern(pattern.String()).Matches(s)
		})
		if len(matches) == 0 {
			err := usageErrorf("--subject %s is nobody in the input", pattern)
			if near := diag.Closest(pattern.String(), slices.Values(report.Map(w.authorizer.Subjects(), rbac.Subject.String))); near != "" {
				err = err.WithRemedy("did you mean %s?", near)
			}
			return nil, err
		}
		for _, subject := range matches {
			concerned[subject] = true
			for _, group := range subject.User().Groups {
				concerned[rbac.Group(group)] = true
			}
		}
	}
	return concerned, nil
}

// writeAcceptances prints an acceptance for each open finding, or only for those that fail the gate.
func writeAcceptances(inv *invocation, out io.Writer, audit *report.Audit, findings []*risk.Finding) error {
	inv.tellGaps(audit.Gaps)
	return config.WriteAcceptances(out, slices.DeleteFunc(slices.Clone(findings), func(f *risk.Finding) bool {
		return f.Status != risk.Open || len(audit.Summary.Only) == 0 && f.Severity < audit.Summary.FailOn
	}))
}
