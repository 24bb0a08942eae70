package sheet

import (
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// Audit has a row for each finding or, with controls, for each control.
func Audit(audit *report.Audit) Table {
	if audit.Controls != nil {
		return Table{[]string{"control", "topic", "open", "accepted", "severity", "subjects", "rules", "needs a person's judgement"},
			slices.Values(lists.Map(audit.Controls, func(c report.Control) []any {
				return []any{c.ID, c.Topic, c.Open, c.Accepted, severity(c.Severity), names(c.Subjects), c.Rules, c.Manual}
			}))}
	}
	columns := []string{"severity", "rule", "subject", "cause", "status", "origin", "install", "message", "permissions", "usage", "controls", "accepted because", "file", "line", "fingerprint"}
	return withClusters(&audit.Header, columns, func(yield func(cluster any, row ...any) bool) {
		for i := range audit.Findings {
			f, reason := audit.Findings[i].Read(), ""
			if f.Acceptance != nil {
				reason = f.Acceptance.Reason
			}
			controls := lists.Map(f.Controls, func(id string) string { return "CIS " + id })
			if !yield(f.Cluster, f.Severity, f.Rule, f.Subject, f.Cause, f.Status, f.Origin, f.Install, f.Message, words.Permissions(f.Permissions),
				f.Usage, controls, reason, f.File, line(f.Position), f.Fingerprint) {
				return
			}
		}
	})
}

// withClusters makes the cluster the first column, if there are several.
func withClusters(header *report.Header, columns []string, rows func(yield func(cluster any, row ...any) bool)) Table {
	if len(header.Clusters) == 0 {
		return Table{columns, func(yield func([]any) bool) { rows(func(_ any, row ...any) bool { return yield(row) }) }}
	}
	return Table{append([]string{"cluster"}, columns...), func(yield func([]any) bool) {
		rows(func(cluster any, row ...any) bool { return yield(append([]any{cluster}, row...)) })
	}}
}

func names(subjects []rbac.Subject) []string { return lists.Map(subjects, rbac.Subject.String) }

func severity(s diag.Severity) any {
	if s == 0 {
		return nil
	}
	return s
}

func line(at diag.Position) any {
	if at.Line == 0 {
		return nil
	}
	return at.Line
}

var (
	permissionColumns = []string{"verb", "resource", "name", "scope", "namespace"}
	grantColumns      = []string{"binding", "role", "via", "file", "line"}
)

func permissionCells(p rbac.Permission) []any {
	scope := "namespace"
	if p.URL != "" || p.Scope == rbac.ClusterWide {
		scope = "cluster"
	}
	return []any{p.Verb, p.Target(), p.PlainName(), scope, p.Scope.Namespace()}
}

func grantCells(g report.Grant) []any {
	if g.Binding == "" {
		return []any{g.Authorizer, g.Reason, nil, nil, nil}
	}
	return []any{g.BindingTitle(), g.RoleKind + " " + g.Role, g.Via, g.File, line(g.Position)}
}

// Show has a row for each permission and grant.
func Show(shows ...*report.Show) Table {
	return Table{slices.Concat([]string{"subject"}, permissionColumns, grantColumns), func(yield func([]any) bool) {
		for _, show := range shows {
			for _, batch := range show.Permissions {
				for _, p := range batch.Read() {
					for _, grant := range p.Grants {
						if !yield(slices.Concat([]any{show.Subject}, permissionCells(p.Permission()), grantCells(grant))) {
							return
						}
					}
				}
			}
		}
	}}
}

// Check has a row for each permission that is missing, unused, too wide or unknown.
func Check(check *report.Check) Table {
	return Table{slices.Concat([]string{"status", "subject"}, permissionColumns, []string{"reason"}, grantColumns), func(yield func([]any) bool) {
		for _, m := range check.Missing {
			status := "missing"
			if m.When != "" {
				status += " when " + m.When
			}
			if !yield(slices.Concat([]any{status, m.Subject}, permissionCells(m.Permission()), []any{m.Reason}, make([]any, len(grantColumns)))) {
				return
			}
		}
		_ = checked("unused", check.Unused, yield) && checked("too wide", check.TooWide, yield) && checked("unknown", check.Unknown, yield)
	}}
}

func checked(status string, rows report.Rows[report.CheckedPermission], yield func([]any) bool) bool {
	for _, batch := range rows {
		for _, p := range batch.Read() {
			grants := p.Grants
			if len(grants) == 0 {
				grants = []report.Grant{{}}
			}
			for _, grant := range grants {
				if !yield(slices.Concat([]any{status, p.Subject}, permissionCells(p.Permission()), []any{p.Reason}, grantCells(grant))) {
					return false
				}
			}
		}
	}
	return true
}
