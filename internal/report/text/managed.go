package text

import (
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// otherGrants stands beside a verdict on who has access, if the cluster has grants that are not counted.
func otherGrants(page *Page, gaps []diag.Gap) {
	has := func(kinds ...diag.GapKind) bool {
		return slices.ContainsFunc(gaps, func(gap diag.Gap) bool { return slices.Contains(kinds, gap.Kind) })
	}
	switch {
	case has(diag.GapOtherAuthorizer):
		page.Line(0, Warn("RBAC alone"), ": there is another authorizer, whose grants are not counted; see the gaps below.")
	case has(diag.GapCloudRole, diag.GapCloudMissing, diag.GapCloudMember):
		page.Line(0, Warn("The cloud may grant more"), ": some of its grants are not known; see the gaps below.")
	}
}

// providerSubjects returns the subjects that the headline only counts, and the words for them.
func providerSubjects(audit *report.Audit) (subjects []rbac.Subject, providers string) {
	names := lists.Distinct(lists.Map(audit.ProviderAdmins, func(admin report.ProviderAdmin) string { return admin.Provider }))
	return lists.Map(audit.ProviderAdmins, func(admin report.ProviderAdmin) rbac.Subject { return admin.Subject }), words.Join(names, "and")
}

// awsRows names the AWS identities that can sign in, and that the rows about cluster-admin do not name.
func awsRows(audit *report.Audit, all bool) [][]Text {
	others := lists.Filter(audit.AWSIdentities, func(subject rbac.Subject) bool {
		return !slices.Contains(audit.ClusterAdmins, subject) &&
			!slices.ContainsFunc(audit.CanBecomeAdmin, func(admin report.PotentialAdmin) bool { return admin.Subject == subject })
	})
	if len(others) == 0 {
		return nil
	}
	return [][]Text{{Strong("Other AWS access"), subjectList(others, all)}}
}
