package html

import (
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// findings are an audit's, with what many of them repeat in tables of its own.
type findings struct {
	Problems    []problem           `json:"problems"`
	Findings    []finding           `json:"findings"`
	Wording     []wording           `json:"wording"`
	Permissions [][]rbac.Permission `json:"permissions"`
	Grants      []report.Grant      `json:"grants"`
}

// problem is a report.Problem whose findings are indexes. Findings are stored problem by problem.
type problem struct {
	Cause    string        `json:"cause"`
	Severity diag.Severity `json:"severity"`
	Status   diag.Status   `json:"status"`
	Origin   diag.Origin   `json:"origin"`
	Install  string        `json:"install,omitempty"`
	Findings []int         `json:"findings"`
}

// finding is a report.Finding whose Wording, Permissions, Grants and Steps are indexes.
type finding struct {
	Cluster     string       `json:"cluster,omitempty"`
	Subject     rbac.Subject `json:"subject"`
	Fingerprint string       `json:"fingerprint"`
	diag.Position
	Details     []diag.Warning `json:"details,omitempty"`
	Wording     int            `json:"wording"`
	Permissions int            `json:"permissions"`
	// Namespace is that of all the permissions, which then are stored without it, for other namespaces to share.
	Namespace   string             `json:"namespace,omitempty"`
	Grants      []int              `json:"grants"`
	Steps       []int              `json:"steps,omitempty"`
	UsageAt     diag.Position      `json:"usageAt,omitzero"`
	Unused      []rbac.Permission  `json:"unused,omitempty"`
	Acceptance  *report.Acceptance `json:"acceptance,omitempty"`
	InstalledBy *report.Installer  `json:"installedBy,omitempty"`
}

// wording is a finding's words.
type wording struct {
	Rule        string        `json:"rule"`
	Severity    diag.Severity `json:"severity"`
	Title       string        `json:"title"`
	Message     string        `json:"message"`
	Why         string        `json:"why"`
	Remedy      string        `json:"remedy"`
	Includes    string        `json:"includes,omitempty"`
	Usage       needs.Status  `json:"usage,omitempty"`
	UsageReason string        `json:"usageReason,omitempty"`
	Uses        report.Share  `json:"uses,omitzero"`
}

type findingsBuilder struct {
	findings
	paths       *pathTable
	wording     map[wording]int
	permissions map[string]int
	grants      map[report.Grant]int
}

func newFindings(audit *report.Audit, paths *pathTable) findings {
	b := &findingsBuilder{
		findings: findings{[]problem{}, []finding{}, []wording{}, [][]rbac.Permission{}, []report.Grant{}},
		paths:    paths, wording: map[wording]int{}, permissions: map[string]int{}, grants: map[report.Grant]int{},
	}
	for _, status := range []diag.Status{diag.Open, diag.InBaseline, diag.Accepted} {
		for _, p := range audit.InReadingOrder(audit.Problems(status)) {
			b.Problems = append(b.Problems, problem{p.Cause, p.Severity, status, p.Origin, p.Install, lists.Map(p.Findings, b.add)})
		}
	}
	return b.findings
}

func (b *findingsBuilder) add(listed *report.ListedFinding) int {
	f := listed.Read()
	said := wording{f.Rule, f.Severity, f.Title, f.Message, f.Why, f.Remedy, strings.Join(f.Includes, ", "), f.Usage, f.UsageReason, f.Uses}
	permissions, namespace := withoutNamespace(f.Permissions)
	added := finding{
		Cluster: f.Cluster, Subject: f.Subject, Fingerprint: strings.TrimPrefix(f.Cluster+"/", "/") + f.Fingerprint, Position: f.Position, Details: f.Details,
		Wording:     lists.Intern(b.wording, &b.Wording, said, func() wording { return said }),
		Permissions: lists.Intern(b.permissions, &b.Permissions, rbac.Key(permissions), func() []rbac.Permission { return permissions }), Namespace: namespace,
		Grants: []int{}, UsageAt: f.UsageAt, Unused: f.Unused, Acceptance: f.Acceptance, InstalledBy: f.InstalledBy,
	}
	for _, grant := range f.Grants {
		grant = asShown(grant)
		if index := lists.Intern(b.grants, &b.Grants, grant, func() report.Grant { return grant }); !slices.Contains(added.Grants, index) {
			added.Grants = append(added.Grants, index)
		}
	}
	if f.Path != nil {
		added.Steps = lists.Map(f.Path.Steps, b.paths.step)
	}
	b.Findings = append(b.Findings, added)
	return len(b.Findings) - 1
}

// withoutNamespace takes sorted permissions, and changes them only if all are in one namespace.
func withoutNamespace(permissions []rbac.Permission) ([]rbac.Permission, string) {
	if len(permissions) == 0 || permissions[0].Scope.Namespace() == "" || permissions[0].Scope != permissions[len(permissions)-1].Scope {
		return permissions, ""
	}
	return lists.Map(permissions, func(p rbac.Permission) rbac.Permission { return p.In(rbac.RunTimeNamespace) }), permissions[0].Scope.Namespace()
}

// asShown drops what the page does not say of a grant, so that more of them are the same. It leaves
// a Position only if that is the rule's.
func asShown(grant report.Grant) report.Grant {
	grant.Rule, grant.Via = nil, rbac.Subject{}
	if grant.Position == grant.BindingAt {
		grant.Position = diag.Position{}
	}
	return grant
}
