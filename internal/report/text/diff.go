package text

import (
	"maps"
	"slices"

	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// Diff shows who gains and loses what. What a subject has through a group is shown once, under the group.
func Diff(diff *report.Diff, all bool) *Page {
	page := &Page{}
	if len(diff.Gained)+len(diff.Lost) == 0 {
		if diff.Outcome.Incomplete {
			Incomplete(page, "The parts of ", side(diff.Old), " and ", side(diff.New), " that were read give every subject the same permissions.")
		} else {
			page.Line(0, Good("No difference:"), " every subject has the same permissions in ", side(diff.Old), " and ", side(diff.New), ".")
		}
		pathChanges(page, diff.PathChanges, all)
		return page
	}
	members := map[rbac.Subject][]rbac.Subject{}
	gained, lost := bySubject(diff.Gained, members), bySubject(diff.Lost, members)
	subjects := slices.Concat(slices.Collect(maps.Keys(gained)), slices.Collect(maps.Keys(lost)))
	slices.SortFunc(subjects, rbac.Subject.Compare)
	subjects = slices.Compact(subjects)

	page.Line(0, "From ", side(diff.Old), " to ", side(diff.New), ", ", Strong(changeCount(gained, "gains", "gain")), " and ", Strong(changeCount(lost, "loses", "lose")), ".")
	pathChanges(page, diff.PathChanges, all)
	const most = 25
	for i, subject := range subjects {
		if i == most && !all {
			page.Break()
			page.Line(0, Dim("and "+words.Count(len(subjects)-most, "more subject")+"; --all lists them, and --subject chooses subjects"))
			break
		}
		page.Heading(Name(subject))
		if known := members[subject]; len(known) > 0 {
			slices.SortFunc(known, rbac.Subject.Compare)
			page.Line(1, "with its members ", Names(slices.Compact(known), 3))
		}
		changesByBinding(page, gained[subject], "gains these permissions from ", Bad("+"), "already had", all)
		changesByBinding(page, lost[subject], "loses these permissions from ", Good("-"), "keeps", all)
	}
	return page
}

func side(name string) Text {
	switch name {
	case "-":
		return Join("standard input")
	case "cluster:":
		return Join("the cluster")
	default:
		return Name(name)
	}
}

// bySubject sets apart, in members, the subjects whose change a group's own entry already shows.
func bySubject(changes []report.Change, members map[rbac.Subject][]rbac.Subject) map[rbac.Subject][]report.Change {
	type key struct {
		subject    rbac.Subject
		permission rbac.Permission
	}
	listed := map[key]bool{}
	for _, change := range changes {
		listed[key{change.Subject, change.Permission()}] = true
	}
	own := map[rbac.Subject][]report.Change{}
	for _, change := range changes {
		if !listed[key{change.Via, change.Permission()}] {
			own[change.Subject] = append(own[change.Subject], change)
		} else if change.Subject.Kind != rbac.KindGroup {
			members[change.Via] = append(members[change.Via], change.Subject)
		}
	}
	return own
}

func changeCount(changes map[rbac.Subject][]report.Change, singular, plural string) string {
	total := 0
	for _, own := range changes {
		total += len(own)
	}
	if total == 0 {
		return "no subject " + singular + " a permission"
	}
	return words.Count(len(changes), "subject "+singular, "subjects "+plural) + " " + words.Count(total, "permission")
}

// changesByBinding lists changes under the binding that gives or gave them.
func changesByBinding(page *Page, changes []report.Change, lead string, sign Text, common string, all bool) {
	byBinding := lists.GroupBy(changes, func(change report.Change) string { return change.Grants[0].BindingTitle() })
	for _, binding := range byBinding.Keys {
		own := byBinding.Items[binding]
		page.Line(1, lead, Grant(own[0].Grants[0]), Via(own[0].Grants[0], own[0].Subject))
		changeTables(page, 2, sign, own, common, all)
	}
}
