package text

import (
	"cmp"
	"slices"
	"time"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// mostListed is how many entries each list of the subjects view has without --all.
const mostListed = 25

// Subjects is the view of who has access: by kind, the most dangerous first. Unless all is set, long lists are shortened
// and the built-in subjects get one line.
func Subjects(list *report.Subjects, all bool) *Page {
	if len(list.Clusters) > 0 {
		return fleetSubjects(list, all)
	}
	page := &Page{}
	rows := lists.Filter(list.Subjects, func(row report.SubjectRow) bool { return all || !row.BuiltIn })
	slices.SortStableFunc(rows, func(a, b report.SubjectRow) int { return cmp.Compare(worstOf(b), worstOf(a)) })
	subjectsSummary(page, list, rows, all)
	otherGrants(page, list.Gaps)
	for _, section := range []struct {
		kind  rbac.SubjectKind
		title string
	}{{rbac.KindUser, "Users"}, {rbac.KindGroup, "Groups"}, {rbac.KindServiceAccount, "Service accounts"}, {rbac.KindNode, "Nodes"}} {
		shortList(page, section.title, lists.Filter(rows, func(row report.SubjectRow) bool { return row.Subject.Kind == section.kind }), all,
			func(row report.SubjectRow) { subjectEntry(page, row, all) })
	}
	shortList(page, "Bindings that no request used", list.UnusedBindings, all, func(g report.Grant) { page.Item(1, Binding(g), At(g.BindingAt)) })
	shortList(page, "Roles that nothing in the input binds", list.UnboundRoles, all, func(role report.UnboundRole) {
		page.Item(1, role.Kind, " ", Name(role.QualifiedName()), At(role.Position))
	})
	if builtIn := len(list.Subjects) - len(rows); builtIn > 0 {
		page.Break()
		page.Line(0, Hidden("Not shown: "+words.Count(builtIn, "subject")+" with only Kubernetes' default bindings"))
	}
	return page
}

func worstOf(row report.SubjectRow) diag.Severity {
	if row.Worst == nil {
		return 0
	}
	return row.Worst.Severity
}

func shortList[T any](page *Page, title string, items []T, all bool, write func(T)) {
	if len(items) > 0 {
		page.Heading(title)
	}
	for i, item := range items {
		if i == mostListed && !all {
			page.Line(1, Hidden(words.Count(len(items)-i, "more", "more")))
			break
		}
		write(item)
	}
}

func subjectsSummary(page *Page, list *report.Subjects, rows []report.SubjectRow, all bool) {
	page.Line(0, Strong(words.Count(len(rows), "subject")), ".")
	log := list.Log
	switch dormant := lists.Filter(rows, func(row report.SubjectRow) bool { return row.Activity == report.Dormant }); {
	case log == nil:
		page.Line(0, Hint("Give --audit-log to see who is dormant, and which bindings no request used."))
	case len(log.CannotTell) > 0:
		page.Line(0, Warn("The log cannot tell"), " who is dormant, or which bindings are unused:")
		for _, reason := range log.CannotTell {
			page.Item(1, reason)
		}
	case len(dormant) == 0:
		page.Line(0, "The log of ", logWindow(log.LogWindow), " shows none of them to be dormant.")
	default:
		page.Line(0, Warn(words.Count(len(dormant), "is dormant", "are dormant")), ", with no request in the last ", words.Count(log.DormantAfterDays, "day"),
			" of the log of ", logWindow(log.LogWindow), ": ", Names(lists.Map(dormant, func(row report.SubjectRow) rbac.Subject { return row.Subject }), atMost(mostListed, all)))
	}
}

func subjectEntry(page *Page, row report.SubjectRow, all bool) {
	const mostBindings = 3
	page.Item(1, Name(row.Subject), lastSeen(row))
	if worst := row.Worst; worst != nil {
		line := Join("worst finding: ", severityText(worst.Severity), " ", worst.Rule, Via(report.Grant{Via: worst.Via}, row.Subject))
		if worst.Accepted {
			line = Join(line, Dim(" (accepted)"))
		}
		page.Line(2, line)
	}
	for i, binding := range row.Bindings {
		if i == mostBindings && !all {
			page.Line(2, Hidden(words.Count(len(row.Bindings)-i, "more binding")))
			break
		}
		line := Join(Binding(binding.Grant), At(binding.BindingAt))
		if binding.Activity == report.Unused {
			line = Join(line, ", ", Warn("unused"))
		}
		page.Line(2, line)
	}
	switch {
	case len(row.Groups) > 0:
		page.Line(2, "groups: ", Names(row.Groups, atMost(namesListed, all)))
	case len(row.Members) > 0:
		page.Line(2, "members: ", Names(row.Members, atMost(namesListed, all)))
	case row.Subject.IsEveryone():
		page.Line(2, "members: everyone of that kind")
	case row.Subject.Kind == rbac.KindGroup:
		page.Line(2, Dim("no member is known"))
	case len(row.Bindings) == 0:
		page.Line(2, Dim("no binding names it, and no group of it is known"))
	}
}

func lastSeen(row report.SubjectRow) Text {
	var text Text
	switch {
	case row.Activity == "":
		return nil
	case !row.Seen:
		text = Join("not seen")
	case row.LastSeen.IsZero():
		text = Join("seen")
	default:
		text = Join("last seen ", row.LastSeen.UTC().Format(time.DateOnly))
	}
	if row.MaybeImpersonated {
		text = Join(text, ", perhaps impersonated")
	}
	if row.Activity == report.Dormant {
		text = Join(Warn("dormant"), ", ", text)
	}
	return Join(": ", text)
}
