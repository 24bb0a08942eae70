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
	gained, lost := diff.OwnGained.BySubject(), diff.OwnLost.BySubject()
	subjects := slices.Concat(slices.Collect(maps.Keys(gained)), slices.Collect(maps.Keys(lost)))
	slices.SortFunc(subjects, rbac.Subject.Compare)
	subjects = slices.Compact(subjects)

	page.Line(0, "From ", side(diff.Old), " to ", side(diff.New), ", ", Strong(changeCount(gained, "gains", "gain")), " and ", Strong(changeCount(lost, "loses", "lose")), ".")
	pathChanges(page, diff.PathChanges, all)
	groups := foldSubjects(subjects, func(subject rbac.Subject) (_ rbac.Subject, key lists.Key) {
		if len(diff.Members[subject]) == 0 {
			key = key.With(gained[subject].Like(), lost[subject].Like())
		}
		return subject, key
	})
	writeSubjects(page, groups, all, nil, atHome(gained, lost), func(subject rbac.Subject) {
		page.Heading(Name(subject))
		if known := diff.Members[subject]; len(known) > 0 {
			page.Line(1, "with its members ", Names(known, 3))
		}
		changesByBinding(page, gained[subject], "gains these permissions from ", Bad("+"), "already had", all)
		changesByBinding(page, lost[subject], "loses these permissions from ", Good("-"), "keeps", all)
	})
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

func changeCount(changes map[rbac.Subject]report.Rows[report.Change], singular, plural string) string {
	total := 0
	for _, own := range changes {
		total += own.Len()
	}
	if total == 0 {
		return "no subject " + singular + " a permission"
	}
	return words.Count(len(changes), "subject "+singular, "subjects "+plural) + " " + words.Count(total, "permission")
}

// changesByBinding lists changes under the binding that gives or gave them.
func changesByBinding(page *Page, rows report.Rows[report.Change], lead string, sign Text, common string, all bool) {
	changes, at := foldNamespaces(rows, all)
	byBinding := lists.GroupBy(changes, func(change report.Change) string { return change.Grants[0].BindingTitle() })
	for _, binding := range byBinding.Keys {
		own := byBinding.Items[binding]
		page.Line(1, lead, Grant(own[0].Grants[0]), Via(own[0].Grants[0], own[0].Subject), at.otherBindings(own[0].Grants[0]))
		changeTables(page, 2, sign, own, at, common, all)
	}
}
