package report

import (
	"cmp"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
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
	FailOn  diag.Severity `json:"failOn,omitempty"`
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
	Severity diag.Severity `json:"severity"`
	// Subject is "" where the finding concerns nobody in particular.
	Subject rbac.Subject `json:"subject"`
	// Cause is the object to change, most often a binding: "RoleBinding shop/ci".
	Cause string `json:"cause"`
	// Status is open, accepted or baseline. With a baseline, an open finding is a new one.
	Status diag.Status `json:"status"`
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
	Usage       needs.Status      `json:"usage,omitempty"`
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

// Problem is the findings that share a cause, which one change settles.
type Problem struct {
	Cause string
	// Severity is the worst among Findings, which keep the audit's order.
	Severity diag.Severity
	Findings []*Finding
}

// Problems groups the findings of one status by cause, in the order of each cause's first finding.
// Among those that open alike, choke points come first, and then the causes of most findings.
func (a *Audit) Problems(status diag.Status) []*Problem {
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
	return f.Rule == other.Rule && f.Severity == other.Severity && (f.Usage == needs.Unused) == (other.Usage == needs.Unused)
}

// Subjects returns those whom the problem concerns, sorted.
func (p *Problem) Subjects() []rbac.Subject {
	subjects := lists.Map(p.Findings, func(f *Finding) rbac.Subject { return f.Subject })
	slices.SortFunc(subjects, rbac.Subject.Compare)
	return slices.DeleteFunc(slices.Compact(subjects), rbac.Subject.IsZero)
}
