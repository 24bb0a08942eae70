package text

import (
	"cmp"
	"slices"

	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/report"
)

func bindingNames(grants []report.Grant, all bool) Text {
	return Names(lists.Distinct(lists.Map(grants, func(g report.Grant) string {
		if g.Binding == "" {
			return g.Authorizer
		}
		return g.BindingTitle()
	})), atMost(2, all))
}

// oddFirst puts first the rows that are not the same in every cluster.
func oddFirst[Row any](rows []Row, header *report.Header, spread func(Row) report.Spread) []Row {
	isOdd := func(row Row) bool { return !spread(row).IsUniform(len(header.Clusters) - len(header.Unread)) }
	return append(lists.Filter(rows, isOdd), lists.Filter(rows, func(row Row) bool { return !isOdd(row) })...)
}

func builtInCount(page *Page, count int) {
	if count > 0 {
		page.Break()
		page.Line(0, Hidden("Not shown: "+words.Count(count, "subject")+" with only Kubernetes' default permissions"))
	}
}

func fleetWhoCan(who *report.WhoCan, all bool) *Page {
	page, builtIn := &Page{}, 0
	page.Line(0, "Who can ", question(who.Request, who.AnyScope), ", in ", clustersRead(&who.Header), "?")
	otherGrants(page, who.Gaps)
	list := func(title string, subjects []report.AllowedSubject) {
		shown := lists.Filter(subjects, func(s report.AllowedSubject) bool {
			return all || s.Subject.IsEveryone() || len(s.Steps) > 0 && !s.BuiltIn || slices.ContainsFunc(s.Grants, func(g report.Grant) bool { return !g.Default })
		})
		if builtIn += len(subjects) - len(shown); len(shown) == 0 {
			return
		}
		page.Heading(title)
		// Members come after their groups, which stand for them.
		slices.SortStableFunc(shown, func(a, b report.AllowedSubject) int { return cmp.Compare(len(a.Via.Kind), len(b.Via.Kind)) })
		fleetTable(page, oddFirst(shown, &who.Header, func(s report.AllowedSubject) report.Spread { return s.Spread }), "subject", all, func(s report.AllowedSubject) []Text {
			how := Join("by ", bindingNames(s.Grants, all))
			if len(s.Grants) == 0 {
				how = Join("indirectly, in ", words.Count(len(s.Steps), "step"))
			}
			return []Text{Name(s.Subject), Join(whereText(s.Spread, &who.Header, all), "; ", how)}
		})
	}
	list("Subjects", who.Subjects)
	list("Only for objects with certain names", who.Limited)
	builtInCount(page, builtIn)
	return page
}

func fleetSubjects(list *report.Subjects, all bool) *Page {
	page := &Page{}
	shown := oddFirst(lists.Filter(list.Subjects, func(row report.SubjectRow) bool { return all || !row.BuiltIn }), &list.Header, func(row report.SubjectRow) report.Spread { return row.Spread })
	slices.SortStableFunc(shown, func(a, b report.SubjectRow) int { return cmp.Compare(worstOf(b), worstOf(a)) })
	page.Line(0, Strong(words.Count(len(shown), "subject")), " in ", clustersRead(&list.Header), ".")
	otherGrants(page, list.Gaps)
	page.Break()
	fleetTable(page, shown, "subject", all, func(row report.SubjectRow) []Text {
		how := Join("in ", Names(row.Groups, atMost(2, all)))
		if len(row.Bindings) > 0 {
			how = bindingNames(lists.Map(row.Bindings, func(b report.SubjectBinding) report.Grant { return b.Grant }), all)
		}
		return []Text{severityText(worstOf(row)), Join(Name(row.Subject), ": ", whereText(row.Spread, &list.Header, all), "; ", how)}
	})
	if len(list.UnboundRoles) > 0 {
		page.Heading("Roles that nothing binds")
	}
	fleetTable(page, list.UnboundRoles, "role", all, func(role report.UnboundRole) []Text {
		return []Text{Join(role.Kind, " ", Name(role.QualifiedName()), ", ", whereText(role.Spread, &list.Header, all))}
	})
	builtInCount(page, len(list.Subjects)-len(shown))
	return page
}
