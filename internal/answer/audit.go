package answer

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"leastwise/internal/access"
	"leastwise/internal/access/compare"
	"leastwise/internal/advice"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/check"
	"leastwise/internal/origin"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/report"
	"leastwise/internal/report/inventory"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
)

// AuditQuestion says which findings to report, and which of them fail the audit.
type AuditQuestion struct {
	// Evidence may name none. Its subjects, which may be patterns, and Only limit the findings.
	Evidence Evidence
	Only     []string
	// ListFiles asks what became of each file of the input.
	ListFiles bool
	// FailOn is zero if nothing fails the audit.
	FailOn diag.Severity
	// Base, unless it is nil, is the input before a change. Its findings are the baseline.
	Base *Input
	// BaselineName is where Base or Options.Baseline was read from.
	BaselineName string
	Options      risk.Options
	Commands     advice.Commands
	// Controls asks for the view by control of the CIS Benchmark.
	Controls bool

	// unmatched, unless it is nil, gets the error for a choice that matches nothing, since another cluster may match.
	unmatched *error
}

// Audited is an audit's report, with the extra data that some formats show.
type Audited struct {
	Report *report.Audit

	authorizer *access.Authorizer
	graph      *reach.Graph
	evidence   *check.Result
	findings   []*risk.Finding
}

// Audit finds the dangerous grants.
func Audit(ctx context.Context, in *Input, q AuditQuestion) (*Audited, error) {
	checked := &check.Result{}
	if q.Evidence.Given() {
		var err error
		q.Evidence.learn = func(profile needs.Profile) error { return in.learn(profile, q.Base) }
		if checked, err = q.Evidence.check(ctx, in); err != nil {
			return nil, err
		}
		q.Options.Evidence = checked
	}
	var pathsBefore reach.AdminPaths
	if q.Base != nil {
		graph, options := q.graphOf(q.Base), q.Options
		// What an acceptance covered stays out of the baseline, so that it is open once the acceptance expires.
		options.Evidence, options.Now = nil, time.Time{}
		before, err := risk.Audit(ctx, q.Base.Authorizer, graph, options)
		if err != nil {
			return nil, err
		}
		q.Options.Baseline, pathsBefore = asBaseline(before.Findings), graph().AdminPaths()
	}
	graph := q.graphOf(in)
	var found *risk.Result
	advise := sync.OnceValues(func() ([]report.Advice, error) {
		return q.advise(ctx, in, graph(), func() []*risk.Finding { return found.Findings })
	})
	// Evidence is not safe for concurrent use.
	if q.isAboutAll() && q.Options.Evidence == nil {
		go advise() //nolint:errcheck // The later call gets the result.
	}
	found, err := risk.Audit(ctx, in.Authorizer, graph, q.Options)
	if err != nil {
		return nil, err
	}
	if found.Findings, err = q.chosen(in, found.Findings); q.unmatched != nil {
		*q.unmatched = err
	} else if err != nil {
		return nil, err
	}
	q.Evidence.adviseAppliers(in, found.Findings)
	summary := report.AuditSummary{Baseline: q.BaselineName, FailOn: q.FailOn, Only: slices.Concat(q.Evidence.Subjects, q.Only)}
	audit := newAudit(in.Authorizer, found, summary, checked.Gaps...)
	audit.Warnings = append(audit.Warnings, checked.Warnings...)
	in.citeMembers(&audit.Header, auditedSubjects(in, found)...)
	audit.Summary.Incomplete = diag.AnyUnreadable(audit.Gaps)
	audit.FoldsAddOns = q.BaselineName == "" && len(summary.Only) == 0 && isMoreThanOneInstall(found.Findings)
	audit.ProviderAdmins = providerAdmins(in.Authorizer, origin.New(in.Snapshot, q.Options.Installs), found.Standings)
	if audit.Advice, err = advise(); err != nil {
		return nil, err
	}
	if q.Base != nil {
		changes, err := compare.Access(ctx, q.Base.Authorizer, in.Authorizer)
		if err != nil {
			return nil, err
		}
		audit.Change = newDiff(q.Base.Snapshot, in.Snapshot, changes, newPathChanges(pathsBefore, graph().AdminPaths()))
	}
	if q.Controls {
		audit.Controls = controlsOf(found.Findings, in.Members(rbac.GroupMasters))
	}
	if in.Files != nil && q.ListFiles {
		audit.Files = lists.Map(in.Files.Files, newInputFile)
	}
	audit.Outcome.Act = audit.Summary.Failing > 0
	audit.Outcome.Incomplete = !audit.Outcome.Act && audit.Summary.Incomplete
	return &Audited{audit, in.Authorizer, graph(), q.Options.Evidence, found.Findings}, nil
}

func (q AuditQuestion) graphOf(in *Input) func() *reach.Graph {
	return sync.OnceValue(func() *reach.Graph { return in.graph(in.Authorizer, risk.NamedSubjects(q.Options.Invariants)) })
}

// isMoreThanOneInstall is false for the audit of one add-on, whose reader wants to see its findings.
func isMoreThanOneInstall(findings []*risk.Finding) bool {
	first := slices.IndexFunc(findings, func(f *risk.Finding) bool { return f.Origin.Kind != diag.Own })
	if first < 0 {
		return false
	}
	install, accounts := findings[first].Origin.Install, map[rbac.Subject]bool{{}: true}
	for _, f := range findings {
		if f.Origin.Install == install {
			accounts[f.Subject] = true
		}
	}
	return slices.ContainsFunc(findings, func(f *risk.Finding) bool {
		return f.Origin.Kind == diag.Provider || f.Origin.Install != install && !accounts[f.Subject]
	})
}

// ToAccept returns the open findings, or only those that fail the audit unless the user chose findings.
// Those of an add-on that is shown or chosen as a whole come apart.
func (a *Audited) ToAccept() (single, ofAddOns []*risk.Finding) {
	summary := a.Report.Summary
	for _, f := range a.findings {
		switch {
		case f.Status != diag.Open || len(summary.Only) == 0 && f.Severity < summary.FailOn:
		case f.Origin.Kind != diag.Own && (a.Report.FoldsAddOns || slices.Contains(summary.Only, f.Origin.Install)):
			ofAddOns = append(ofAddOns, f)
		default:
			single = append(single, f)
		}
	}
	return single, ofAddOns
}

// AdminPaths returns the path of every subject that is or can become cluster-admin.
func (a *Audited) AdminPaths() []report.AdminPath {
	return lists.Map(a.graph.Standings(reach.ClusterAdmin), func(standing reach.Standing) report.AdminPath {
		found, _ := a.graph.Path(standing.Subject, reach.ClusterAdmin)
		path := newPath(found)
		path.From, path.Direct, path.Assumed = standing.Subject, standing.Direct, standing.Assumed
		return report.AdminPath{Path: path, BuiltIn: standing.BuiltIn}
	})
}

// Inventory returns what every subject is granted.
func (a *Audited) Inventory() inventory.Inventory { return newInventory(a.authorizer, a.evidence) }

// newAudit converts an audit. The summary brings what the command line chose, and is counted here.
func newAudit(a *access.Authorizer, result *risk.Result, summary report.AuditSummary, gaps ...diag.Gap) *report.Audit {
	audit := &report.Audit{
		Header: newHeader(a.Snapshot, slices.Concat(gaps, result.Gaps)...), Model: newModel(a),
		ClusterAdmins: []rbac.Subject{}, CanBecomeAdmin: []report.PotentialAdmin{}, ChokePoints: lists.Map(result.ChokePoints, newChokePoint),
		Findings: listFindings(result.Findings, a.Snapshot),
		StaleAcceptances: lists.Map(result.StaleAcceptances, func(stale risk.StaleAcceptance) report.StaleAcceptance {
			return report.StaleAcceptance{Kind: stale.Kind, Message: stale.Message, Position: stale.Acceptance.Position}
		}),
	}
	audit.Warnings = append(audit.Warnings, result.Warnings...)
	for _, standing := range result.Standings {
		if standing.Direct {
			audit.ClusterAdmins = append(audit.ClusterAdmins, standing.Subject)
		} else {
			audit.CanBecomeAdmin = append(audit.CanBecomeAdmin, report.PotentialAdmin{Subject: standing.Subject, Assumed: standing.Assumed})
		}
	}
	audit.AWSIdentities = awsIdentities(a.Snapshot)
	summary.Bindings = cloudGrants(a.Snapshot)
	for _, binding := range a.Snapshot.Bindings {
		if slices.ContainsFunc(binding.Subjects, func(bound snapshot.BoundSubject) bool { return !bound.Default }) {
			summary.Bindings++
		}
	}
	summary.Resolved = result.Resolved
	countFindings(&summary, audit.Findings)
	audit.Summary = summary
	return audit
}

func countFindings(s *report.AuditSummary, findings []report.ListedFinding) {
	s.Open = map[string]int{}
	for _, severity := range diag.Severities() {
		s.Open[severity.String()] = 0
	}
	for i := range findings {
		switch f := &findings[i]; f.Status {
		case diag.Accepted:
			s.Accepted++
		case diag.InBaseline:
			s.InBaseline++
		case diag.Open:
			s.Open[f.Severity.String()]++
			if s.FailOn != 0 && f.Severity >= s.FailOn {
				s.Failing++
			}
		}
	}
}

func listFindings(findings []*risk.Finding, s *snapshot.Snapshot) []report.ListedFinding {
	installed := sync.OnceValue(func() installedObjects { return findInstalled(s) })
	return lists.Map(findings, func(f *risk.Finding) report.ListedFinding {
		return report.ListedFinding{Rule: f.Rule.ID, Severity: f.Severity, Subject: f.Subject, Cause: f.Cause, Status: f.Status, Usage: f.Usage, Uses: shareOf(f),
			Origin: f.Origin.Kind, Install: f.Origin.Install,
			Read: func() *report.Finding {
				finding := newFinding(f)
				installed().addInstaller(finding, f)
				return finding
			}}
	})
}

func shareOf(f *risk.Finding) report.Share {
	if f.Evidence == nil {
		return report.Share{}
	}
	return report.Share{Used: f.Evidence.Used, Granted: f.Evidence.Granted}
}

func newFinding(f *risk.Finding) *report.Finding {
	finding := &report.Finding{
		Rule: f.Rule.ID, Severity: f.Severity, Subject: f.Subject, Cause: f.Cause, Status: f.Status, Fingerprint: f.Fingerprint(),
		Position: f.Position, Title: f.Rule.Title, Message: f.Message, Details: f.Details, Why: f.Rule.Why, Remedy: cmp.Or(f.Remedy, f.Rule.Remedy),
		Permissions: lists.NonNil(f.Permissions.Slice()), Grants: newGrants(f.Grants), Tokens: f.Tokens, Controls: f.Controls(),
		Includes: lists.Map(f.Includes, func(rule *risk.Rule) string { return rule.ID }),
		Usage:    f.Usage, Uses: shareOf(f), Origin: f.Origin.Kind, Install: f.Origin.Install,
	}
	if e := f.Evidence; e != nil {
		finding.UsageReason, finding.UsageAt, finding.Unused, finding.Enough = e.Reason, e.At, e.Unused.Slice(), e.Enough.Slice()
	}
	if f.Path != nil {
		finding.Path = new(newPath(f.Path()))
	}
	if accepted := f.Acceptance; accepted != nil {
		finding.Acceptance = &report.Acceptance{Reason: accepted.Reason, Install: accepted.Install, Position: accepted.Position}
		if !accepted.Expires.IsZero() {
			finding.Acceptance.Expires = accepted.Expires.Format(time.DateOnly)
		}
	}
	return finding
}
