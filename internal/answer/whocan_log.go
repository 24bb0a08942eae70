package answer

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/activity"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// addWhoDid adds to each subject how often the log shows it making one of the requests, and adds those who did and
// have no grant.
func addWhoDid(who *report.WhoCan, log *activity.Log, queries []access.Query) {
	did := map[rbac.Subject]*report.LoggedUse{}
	for _, n := range log.Profile.Needs {
		logged, ok := n.Logged()
		i := slices.IndexFunc(queries, func(query access.Query) bool { return asksAbout(query, n.Permission, logged) })
		if !ok || i < 0 {
			continue
		}
		if did[n.Subject] == nil {
			did[n.Subject] = &report.LoggedUse{}
		}
		use := did[n.Subject]
		if use.Count += logged.Count; logged.Last.After(use.LastUsed) {
			use.LastUsed = logged.Last
		}
		// The evidence counts the requests for all names together.
		use.AtMost = use.AtMost || queries[i].Name != "" && (len(logged.Names) != 1 || logged.Unnamed)
	}
	listed := map[rbac.Subject]bool{}
	for _, list := range [...][]report.AllowedSubject{who.Subjects, who.Limited} {
		for i := range list {
			if use := did[list[i].Subject]; use != nil {
				list[i].LoggedUse, listed[list[i].Subject] = *use, true
			}
		}
	}
	for subject, use := range did {
		if !listed[subject] {
			who.Subjects = append(who.Subjects, report.AllowedSubject{Subject: subject, Grants: []report.Grant{}, NoGrant: true, LoggedUse: *use})
		}
	}
	slices.SortFunc(who.Subjects, func(x, y report.AllowedSubject) int { return x.Subject.Compare(y.Subject) })
	who.Log = &report.LogWindow{From: log.From, To: log.To}
	who.Gaps = diag.SortGaps(append(who.Gaps, log.Limits()...))
}

// asksAbout counts a request for all namespaces in each namespace, and a request for a whole collection for each name.
func asksAbout(query access.Query, made rbac.Permission, logged needs.Evidence) bool {
	asked, namespace := query.Permission(), made.Scope.Namespace()
	asked.Scope, asked.Name = made.Scope, ""
	ofAll := logged.Unnamed && made.Verb != "create"
	return asked.Covers(made) && (query.AnyScope || namespace == "" || namespace == query.Namespace) &&
		(query.Name == "" || ofAll || logged.MoreNames || slices.Contains(logged.Names, query.Name))
}
