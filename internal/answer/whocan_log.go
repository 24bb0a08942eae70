package answer

import (
	"maps"
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/needs/activity"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// addWhoDid adds to each subject how often the log shows it making one of the requests, and adds those who did and
// are not listed.
func addWhoDid(who *report.WhoCan, a *access.Authorizer, log *activity.Log, queries []access.Query) {
	listed := lists.SetOf(lists.Map(slices.Concat(who.Subjects, who.Limited), func(s report.AllowedSubject) rbac.Subject { return s.Subject }))
	did, unlisted := map[rbac.Subject]report.LoggedUse{}, map[rbac.Subject]report.AllowedSubject{}
	for _, n := range log.Profile.Needs {
		logged, ok := n.Logged()
		i := slices.IndexFunc(queries, func(query access.Query) bool { return asksAbout(query, n.Permission, logged) })
		if !ok || i < 0 {
			continue
		}
		use := report.LoggedUse{Count: logged.Count, LastUsed: logged.Last, MaybeImpersonated: n.Subject.Kind == rbac.KindUser && log.MaybeImpersonated(n.Subject),
			// The evidence counts the requests for all names together.
			AtMost: queries[i].Name != "" && (len(logged.Names) != 1 || logged.Unnamed)}
		did[n.Subject] = joinUses(did[n.Subject], use)
		principals := lists.Filter(a.Snapshot.PrincipalsBehind(n.Subject.Username()), func(p rbac.Subject) bool { return listed[p] })
		for _, principal := range principals {
			use.AtMost = use.AtMost || len(a.Snapshot.PrincipalsThatFit(n.Subject.Username())) > 1
			did[principal] = joinUses(did[principal], use)
		}
		if !listed[n.Subject] {
			// A question with a wildcard also asks about requests that need less than it.
			noGrant := unlisted[n.Subject].NoGrant || len(principals) == 0 && !activity.Allows(a, a.Snapshot.User(n.Subject), n)
			unlisted[n.Subject] = report.AllowedSubject{Subject: n.Subject, Grants: []report.Grant{}, NoGrant: noGrant, NameOf: principals}
		}
	}
	who.Subjects = slices.AppendSeq(who.Subjects, maps.Values(unlisted))
	for _, list := range [...][]report.AllowedSubject{who.Subjects, who.Limited} {
		for i := range list {
			list[i].LoggedUse = did[list[i].Subject]
		}
	}
	slices.SortFunc(who.Subjects, func(x, y report.AllowedSubject) int { return x.Subject.Compare(y.Subject) })
	who.Log = &report.LogWindow{From: log.From, To: log.To}
	if log.IsPartial() {
		who.Gaps = append(who.Gaps, diag.GapLogLimit.New(diag.Position{}, "%s, so others may have made this request too", activity.WhyPartial).WithRemedy("give the whole log"))
	}
	who.Gaps = diag.SortGaps(append(who.Gaps, log.Limits()...))
}

func joinUses(a, b report.LoggedUse) report.LoggedUse {
	if b.LastUsed.After(a.LastUsed) {
		a.LastUsed = b.LastUsed
	}
	return report.LoggedUse{Count: a.Count + b.Count, LastUsed: a.LastUsed, AtMost: a.AtMost || b.AtMost, MaybeImpersonated: a.MaybeImpersonated || b.MaybeImpersonated}
}

// asksAbout counts a request for all namespaces in each namespace, and a request for a whole collection for each name.
func asksAbout(query access.Query, made rbac.Permission, logged needs.Evidence) bool {
	asked, namespace := query.Permission(), made.Scope.Namespace()
	asked.Scope, asked.Name = made.Scope, ""
	ofAll := logged.Unnamed && made.Verb != "create"
	return asked.Covers(made) && (query.AnyScope || namespace == "" || namespace == query.Namespace) &&
		(query.Name == "" || ofAll || logged.MoreNames || slices.Contains(logged.Names, query.Name))
}
