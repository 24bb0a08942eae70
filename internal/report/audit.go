package report

import (
	"cmp"
	"slices"
	"time"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
)

// Audit is the result of audit.
type Audit struct {
	Header
	Model   Model        `json:"model"`
	Summary AuditSummary `json:"summary"`
	// ClusterAdmins are cluster-admin, and CanBecomeAdmin have a way to it. Both leave out
	// Kubernetes' own identities.
	ClusterAdmins  []rbac.Subject `json:"clusterAdmins"`
	CanBecomeAdmin []Aspirant     `json:"canBecomeAdmin"`
	// ChokePoints are the few bindings without which most subjects lose their way to cluster-admin.
	ChokePoints []ChokePoint `json:"chokePoints"`
	// Findings has one entry for each rule, subject and cause: open ones first, then unused ones,
	// then by severity.
	Findings []Finding `json:"findings"`
	// Lapses are the acceptances that have expired, match nothing, or were outgrown.
	Lapses []Lapse `json:"lapses"`
}

// AuditSummary counts an audit's findings.
type AuditSummary struct {
	// Bindings is how many bindings were audited, leaving out Kubernetes' own.
	Bindings int `json:"bindings"`
	// Open counts, for each severity, the findings that are neither accepted nor in the baseline.
	Open       map[string]int `json:"open"`
	Accepted   int            `json:"accepted"`
	InBaseline int            `json:"inBaseline"`
	// Baseline is the file compared with, and Resolved counts its findings that are gone.
	Baseline string `json:"baseline,omitempty"`
	Resolved int    `json:"resolved"`
	// Failing counts the open findings at or above FailOn, which is absent if nothing fails the audit.
	FailOn  risk.Severity `json:"failOn,omitempty"`
	Failing int           `json:"failing"`
	// Only lists the subjects, rules and fingerprints that the findings were limited to.
	Only []string `json:"only,omitempty"`
}

// Aspirant is a subject that is not cluster-admin but has a way to it.
type Aspirant struct {
	Subject rbac.Subject `json:"subject"`
	// Assumed is set where every way rests on an assumption.
	Assumed bool `json:"assumed"`
}

// Finding is one rule firing for one subject and one cause.
type Finding struct {
	// Rule is a stable ID, which leastwise explain takes.
	Rule     string        `json:"rule"`
	Severity risk.Severity `json:"severity"`
	// Subject is "" where the finding concerns nobody in particular.
	Subject rbac.Subject `json:"subject"`
	// Cause is the object to change, most often a binding: "RoleBinding shop/ci".
	Cause string `json:"cause"`
	// Status is open, accepted or baseline. With a baseline, an open finding is a new one.
	Status risk.Status `json:"status"`
	// Fingerprint comes from the rule, subject, cause and permissions, and from no file or line.
	Fingerprint string `json:"fingerprint"`
	// Position is the line to change, where known.
	diag.Position
	Title string `json:"title"`
	// Message says what was found, and Details list its parts where it has several.
	Message string         `json:"message"`
	Details []diag.Warning `json:"details,omitempty"`
	// Why and Remedy are plain text, with `code` in backticks.
	Why    string `json:"why"`
	Remedy string `json:"remedy"`
	// Permissions are the part of the grant that the rule is about.
	Permissions []rbac.Permission `json:"permissions"`
	Grants      []Grant           `json:"grants"`
	// Includes are the rules that a wildcard takes in.
	Includes []string `json:"includes,omitempty"`
	// Path is the witness, for a finding about becoming someone else.
	Path *Path `json:"path,omitempty"`
	// Usage is needed, unused or unknown, and absent without evidence. Unused lists the permissions
	// that are unused, which a needed finding may have too.
	Usage       check.Status      `json:"usage,omitempty"`
	UsageReason string            `json:"usageReason,omitempty"`
	UsageAt     diag.Position     `json:"usageAt,omitzero"`
	Unused      []rbac.Permission `json:"unused,omitempty"`
	// Enough is the part of Permissions to keep, where that is less than all and more than none.
	Enough []rbac.Permission `json:"enough,omitempty"`
	// Acceptance is set where Status is accepted.
	Acceptance *Acceptance `json:"acceptance,omitempty"`
}

// Acceptance says why a risk is accepted, and where that is written.
type Acceptance struct {
	Reason string `json:"reason"`
	// Expires is the last day on which it holds.
	Expires string `json:"expires,omitempty"`
	diag.Position
}

// Lapse is an acceptance that accepts nothing, or less than it names.
type Lapse struct {
	// Kind is expired, outgrown or unused.
	Kind    string `json:"kind"`
	Message string `json:"message"`
	diag.Position
}

// NewAudit converts an audit. The summary brings what the command line chose, and is counted here.
func NewAudit(a *access.Authorizer, result *risk.Result, summary AuditSummary, gaps ...diag.Gap) *Audit {
	audit := &Audit{
		Header: NewHeader(a.Snapshot, slices.Concat(gaps, result.Gaps)...), Model: NewModel(a),
		ClusterAdmins: []rbac.Subject{}, CanBecomeAdmin: []Aspirant{}, ChokePoints: Map(result.ChokePoints, NewChokePoint),
		Findings: Map(result.Findings, newFinding),
		Lapses:   Map(result.Lapses, func(l risk.Lapse) Lapse { return Lapse{l.Kind, l.Message, l.Acceptance.Position} }),
	}
	audit.Warnings = append(audit.Warnings, result.Warnings...)
	for _, standing := range result.Standings {
		if standing.Direct {
			audit.ClusterAdmins = append(audit.ClusterAdmins, standing.Subject)
		} else {
			audit.CanBecomeAdmin = append(audit.CanBecomeAdmin, Aspirant{standing.Subject, standing.Assumed})
		}
	}
	for _, binding := range a.Snapshot.Bindings {
		if slices.ContainsFunc(binding.Subjects, func(bound snapshot.BoundSubject) bool { return !bound.Default }) {
			summary.Bindings++
		}
	}
	summary.Resolved = result.Resolved
	summary.count(audit.Findings)
	audit.Summary = summary
	return audit
}

func (s *AuditSummary) count(findings []Finding) {
	s.Open = map[string]int{}
	for _, severity := range risk.Severities() {
		s.Open[severity.String()] = 0
	}
	for i := range findings {
		switch f := &findings[i]; f.Status {
		case risk.Accepted:
			s.Accepted++
		case risk.InBaseline:
			s.InBaseline++
		case risk.Open:
			if s.Open[f.Severity.String()]++; s.FailOn != 0 && f.Severity >= s.FailOn {
				s.Failing++
			}
		}
	}
}

func newFinding(f *risk.Finding) Finding {
	finding := Finding{
		Rule: f.Rule.ID, Severity: f.Severity, Subject: f.Subject, Cause: f.Cause, Status: f.Status, Fingerprint: f.Fingerprint(),
		Position: f.Position, Title: f.Rule.Title, Message: f.Message, Details: f.Details, Why: f.Rule.Why, Remedy: cmp.Or(f.Remedy, f.Rule.Remedy),
		Permissions: NonNil(f.Permissions), Grants: NewGrants(f.Grants),
		Includes: Map(f.Includes, func(rule *risk.Rule) string { return rule.ID }),
		Usage:    f.Usage, UsageReason: f.UsageReason, UsageAt: f.UsageAt, Unused: f.Unused, Enough: f.Enough,
	}
	if f.Path != nil {
		finding.Path = new(NewPath(*f.Path))
	}
	if accepted := f.Acceptance; accepted != nil {
		finding.Acceptance = &Acceptance{Reason: accepted.Reason, Position: accepted.Position}
		if !accepted.Expires.IsZero() {
			finding.Acceptance.Expires = accepted.Expires.Format(time.DateOnly)
		}
	}
	return finding
}

// Problem is the findings that share a cause, which one change settles.
type Problem struct {
	Cause string
	// Severity is the worst among Findings, which keep the audit's order.
	Severity risk.Severity
	Findings []*Finding
}

// Problems groups the findings of one status by cause, in the order of each cause's first finding.
// Among those that open alike, choke points come first, and then the causes of most findings.
func (a *Audit) Problems(status risk.Status) []*Problem {
	var problems []*Problem
	byCause := map[string]*Problem{}
	for i := range a.Findings {
		f := &a.Findings[i]
		if f.Status != status {
			continue
		}
		problem := byCause[f.Cause]
		if problem == nil {
			problem = &Problem{Cause: f.Cause}
			byCause[f.Cause], problems = problem, append(problems, problem)
		}
		problem.Severity, problem.Findings = max(problem.Severity, f.Severity), append(problem.Findings, f)
	}
	closes := map[string]int{}
	for _, point := range a.ChokePoints {
		closes[point.Grant.BindingTitle()] = len(point.Closes)
	}
	for rest := problems; len(rest) > 0; {
		first, alike := rest[0].Findings[0], 1
		for alike < len(rest) && first.ranksWith(rest[alike].Findings[0]) {
			alike++
		}
		slices.SortStableFunc(rest[:alike], func(x, y *Problem) int {
			return cmp.Or(cmp.Compare(closes[y.Cause], closes[x.Cause]), cmp.Compare(len(y.Findings), len(x.Findings)))
		})
		rest = rest[alike:]
	}
	return problems
}

func (f *Finding) ranksWith(other *Finding) bool {
	return f.Rule == other.Rule && f.Severity == other.Severity && (f.Usage == check.Unused) == (other.Usage == check.Unused)
}

// Subjects returns those whom the problem concerns, sorted.
func (p *Problem) Subjects() []rbac.Subject {
	subjects := Map(p.Findings, func(f *Finding) rbac.Subject { return f.Subject })
	slices.SortFunc(subjects, rbac.Subject.Compare)
	return slices.DeleteFunc(slices.Compact(subjects), rbac.Subject.IsZero)
}
