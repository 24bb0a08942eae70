package text

import (
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// judgedBy says on whose evidence a group is judged.
func judgedBy(page *Page, m report.JudgedBy, all bool) {
	if len(m.Members) > 0 {
		page.Line(1, "judged by ", words.Count(len(m.Members), "member"), ": ", Names(m.Members, atMost(5, all)))
	}
	if len(m.MembersNotSeen) > 0 {
		page.Line(1, Warn("no request from "+words.Count(len(m.MembersNotSeen), "known member")), ", whose needs are not counted: ", Names(m.MembersNotSeen, atMost(5, all)))
	}
}

// notSeen lists the people of whom the logs say nothing.
func notSeen(page *Page, subjects []rbac.Subject, all bool) {
	if len(subjects) == 0 {
		return
	}
	page.Heading(Warn("Not seen"))
	page.Line(1, Names(subjects, atMost(10, all)))
	page.Line(1, "The log shows no request from them, so their bindings are not judged. If the access is no longer needed, use ", Name("leastwise fix --remove SUBJECT"), ".")
}

func offers(page *Page, subject report.FixedSubject, all bool) {
	for i, offer := range subject.Offers {
		if i == 3 && !all {
			page.Line(1, Hidden("and "+words.Count(len(subject.Offers)-i, "more binding")+" that a built-in role can replace"))
			break
		}
		page.Break()
		page.Line(1, Good("The built-in role "+offer.Role+" is enough"), " in place of ", Binding(offer.Replaces), At(offer.Replaces.BindingAt), ".")
		page.Line(2, "It grants nothing new and needs no upkeep, but it may grant more than the role below. A binding's roleRef cannot change, so make a new binding:")
		commands := lists.Map(offer.Bindings, func(binding report.Object) string {
			command := []string{"kubectl", "create", strings.ToLower(binding.Kind), binding.Name, "--clusterrole=" + offer.Role,
				"--" + string(subject.Subject.Kind) + "=" + diag.ShellWord(subject.Subject.Name)}
			if binding.Namespace != "" {
				command = append(command, "-n", diag.ShellWord(binding.Namespace))
			}
			return strings.Join(command, " ")
		})
		page.Code(3, "sh", strings.Join(commands, "\n"))
		if offer.Shared {
			page.Line(2, "Then take ", Name(subject.Subject), " out of ", Name(offer.Replaces.BindingTitle()), ".")
		} else {
			page.Line(2, "Then delete ", Name(offer.Replaces.BindingTitle()), ".")
		}
		page.Break()
	}
}

func dropped(page *Page, set rbac.Set, all bool) {
	if set.IsEmpty() {
		return
	}
	permissions, at := foldSet(set, all)
	page.Break()
	page.Line(1, Warn("Removed, although a log may not show their use"))
	page.Item(2, foldedInBrief(permissions, at, atMost(6, all)))
	page.Line(3, Name("--keep RESOURCE"), " keeps them, such as ", Name("--keep "+diag.ShellWord(keepArgument(permissions))))
}

// keepArgument prefers the endpoint that people most often turn out to need.
func keepArgument(permissions []rbac.Permission) string {
	for _, p := range permissions {
		if p.Resource == "nodes/proxy" {
			return p.Resource
		}
	}
	if permissions[0].URL == rbac.Wildcard {
		return "/metrics"
	}
	return permissions[0].Target()
}

func waysBack(page *Page, ways []report.WayBack, all bool) {
	for i, way := range ways {
		if i == 0 {
			page.Heading(Warn("What stays still leads back to what was removed"))
		}
		if i == mostSubjects && !all {
			page.Line(1, Hidden("and "+words.Count(len(ways)-i, "more subject")))
			return
		}
		permissions, at := foldSet(way.Permissions, all)
		page.Item(1, Name(way.Subject), " can get back ", foldedInBrief(permissions, at, atMost(2, all)), assumedMark(way.Assumed))
		page.Line(2, way.How)
		if way.To != "" {
			page.Line(2, Name("leastwise paths --from "+diag.ShellWord(way.Subject.String())+" --to "+diag.ShellWord(way.To)), " on the fixed input shows the steps")
		}
	}
}

func removedSubject(page *Page, removed report.RemovedSubject, rows report.Rows[report.Change], all bool) {
	page.Heading(Name(removed.Subject))
	if lost, at := foldNamespaces(rows, all); len(lost) > 0 {
		page.Line(1, "is removed, and loses")
		changeTables(page, 2, Good("-"), lost, at, "keeps", all)
	} else {
		page.Line(1, "loses no permission")
	}
	remainsOfRemoved(page, removed, all)
}

// remainsOfRemoved says what a removal leaves, and whom else it affects.
func remainsOfRemoved(page *Page, removed report.RemovedSubject, all bool) {
	leftovers(page, "Still named in", removed.Left, all)
	page.Break()
	if len(removed.Through) > 0 {
		page.Line(1, Warn("Still gets through groups"))
	}
	for i, through := range removed.Through {
		if i == mostObjects && !all {
			page.Line(2, Hidden("and "+words.Count(len(removed.Through)-i, "more binding")))
			break
		}
		page.Item(2, Name(through.Group), ": ", Binding(through.Grant), At(through.Grant.BindingAt))
	}
	switch {
	case !removed.GroupsKnown && len(removed.Through) > 0:
		page.Line(1, Warn("It may be in more groups"), ". Give ", Name("--audit-log"), ", or ", Name("--members"), " a file with all its groups.")
	case !removed.GroupsKnown:
		page.Line(1, Warn("Its groups are unknown"), ", so it may still have access through them. Give ", Name("--audit-log"), " or ", Name("--members"), " a file that names it.")
	case removed.Subject.Kind == rbac.KindUser && len(removed.Through) > 0:
		page.Line(1, "RBAC does not decide who is in a group. Change that in the identity provider, or replace the certificate.")
	case removed.Subject.Kind != rbac.KindGroup && len(removed.Through) == 0:
		page.Line(1, "Its known groups give it only what everyone has: ", Names(removed.Groups, atMost(5, all)))
	}
	if len(removed.Members) > 0 {
		page.Line(1, "Its members keep what their other bindings give them: ", Names(removed.Members, atMost(5, all)))
	}
	if removed.Workloads > 0 {
		page.Line(1, Warn(words.Count(removed.Workloads, "workload still runs", "workloads still run")+" as it"), ".")
	}
}
