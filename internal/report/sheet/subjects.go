package sheet

import (
	"fmt"
	"slices"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// WhoCan has a row for each subject and grant.
func WhoCan(who *report.WhoCan) Table {
	columns := slices.Concat([]string{"subject", "access", "verbs", "names", "count", "last used"}, grantColumns)
	return withClusters(&who.Header, columns, func(yield func(cluster any, row ...any) bool) {
		for i, s := range slices.Concat(who.Subjects, who.Limited) {
			verbs, count := s.Verbs, any(nil)
			if len(who.Verbs) == 0 {
				verbs = []string{who.Request.Verb}
			}
			switch {
			case who.Log == nil || s.Subject.Kind == rbac.KindGroup: // The members have the requests.
			case s.AtMost:
				count = fmt.Sprint("at most ", s.Count)
			case s.MaybeImpersonated:
				count = fmt.Sprint(s.Count, ", perhaps impersonated")
			default:
				count = s.Count
			}
			grants := s.Grants
			if len(grants) == 0 {
				grants = []report.Grant{{}}
			}
			for _, grant := range grants {
				access, cluster, names := "direct", any(grant.Cluster), []string(nil)
				switch {
				case s.NoGrant:
					access = "none today"
				case len(s.NameOf) > 0:
					access, cluster = "as an AWS identity", s.Clusters
				case len(s.Grants)+len(s.Steps) == 0 && s.Count > 0:
					access, cluster = "a part", s.Clusters
				case len(s.Grants) == 0:
					access, cluster = "indirect", s.Clusters
				case i >= len(who.Subjects):
					access = "some names"
				}
				verbs := verbs
				if grant.Rule != nil {
					names, verbs = grant.Rule.ResourceNames, grant.VerbsAmong(verbs)
				}
				if !yield(cluster, append([]any{s.Subject, access, verbs, names, count, s.LastUsed}, grantCells(grant)...)...) {
					return
				}
			}
		}
	})
}

// Subjects has a row for each subject.
func Subjects(list *report.Subjects) Table {
	columns := []string{"subject", "worst severity", "worst finding", "activity", "last seen", "groups", "members", "bindings", "unused bindings", "built in"}
	return withClusters(&list.Header, columns, func(yield func(cluster any, row ...any) bool) {
		for _, s := range list.Subjects {
			worst, builtIn := report.WorstFinding{}, "no"
			if s.Worst != nil {
				worst = *s.Worst
			}
			if s.BuiltIn {
				builtIn = "yes"
			}
			unused := lists.Filter(s.Bindings, func(b report.SubjectBinding) bool { return b.Activity == report.Unused })
			if !yield(s.Clusters, s.Subject, severity(worst.Severity), worst.Rule, s.Activity, s.LastSeen, s.Groups, names(s.Members), titles(s.Bindings), titles(unused), builtIn) {
				return
			}
		}
	})
}

func titles(bindings []report.SubjectBinding) []string {
	return lists.Distinct(lists.Map(bindings, func(b report.SubjectBinding) string { return b.BindingTitle() + " (" + b.RoleKind + " " + b.Role + ")" }))
}
