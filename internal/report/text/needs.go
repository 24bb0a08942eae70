package text

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// owner is whose needs a section is about: a subject or, until it has one, a program.
type owner struct {
	subject rbac.Subject
	program string
}

func ownerOf(subject rbac.Subject, program string) owner {
	if subject.IsZero() {
		return owner{program: program}
	}
	return owner{subject: subject}
}

func (o owner) String() string { return o.subject.String() + o.program }

func recordOwner(r needs.Record) owner { return ownerOf(r.Subject, r.Program) }

func ownersOf(found *report.Needs) []owner {
	owners := lists.Map(slices.Concat(found.Needs, found.Denied), recordOwner)
	for _, program := range found.Programs {
		owners = append(owners, ownerOf(program.Subject, program.Path))
	}
	for _, install := range found.Installs {
		owners = append(owners, owner{subject: install.Subject})
	}
	slices.SortFunc(owners, func(a, b owner) int {
		return cmp.Or(a.subject.Compare(b.subject), strings.Compare(a.program, b.program))
	})
	return slices.Compact(owners)
}

// Needs is the view of what subjects and programs need. Unless all is set, many subjects get a
// line each, and discovery is left out.
func Needs(found *report.Needs, all bool) *Page {
	const mostInFull = 8
	page := &Page{}
	logWindows(page, found.Logs)
	owners := ownersOf(found)
	used, denied, missed := lists.GroupBy(found.Needs, recordOwner), lists.GroupBy(deniedOnly(found), recordOwner), lists.GroupBy(found.Missed, recordOwner)
	if len(owners) > mostInFull && !all {
		ownerSummary(page, owners, used.Items, denied.Items)
		return page
	}
	for _, o := range owners {
		page.Heading("What ", Name(o), " needs")
		programs := slices.DeleteFunc(slices.Clone(found.Programs), func(p needs.Program) bool { return ownerOf(p.Subject, p.Path) != o })
		programLines(page, programs, o.program == "")
		installLines(page, lists.Filter(found.Installs, func(i needs.Install) bool { return i.Subject == o.subject }), all)
		shown := slices.DeleteFunc(slices.Clone(used.Items[o]), func(r needs.Record) bool { return !all && needs.IsPublic(r.Permission()) })
		needTables(page, shown, all)
		if hidden := len(used.Items[o]) - len(shown); hidden > 0 {
			page.Break()
			page.Line(1, Dim("Also API discovery and similar requests, which Kubernetes allows for everyone"), Hint("; --all lists them."))
		} else if len(shown) == 0 {
			page.Line(1, "No allowed request was found.")
		}
		recordSection(page, Bad("Denied in the log, and not counted as required"), denied.Items[o], all)
		recordSection(page, Warn(missedTitle), missed.Items[o], all)
	}
	return page
}

const missedTitle = "In the log, but not found in the source"

func logWindows(page *Page, logs []needs.Log) {
	for _, log := range logs {
		if log.Requests > 0 {
			page.Line(0, "Audit log (", log.Kind, "): ", words.Count(log.Requests, "request"), ", ", log.Window())
		}
	}
}

func ownerSummary(page *Page, owners []owner, used, denied map[owner][]needs.Record) {
	const most = 40
	owners = slices.Clone(owners)
	slices.SortStableFunc(owners, func(a, b owner) int { return cmp.Compare(len(denied[b]), len(denied[a])) })
	table := Table{Header: []string{"SUBJECT", "NEEDS", "DENIED"}}
	for _, o := range owners[:min(len(owners), most)] {
		table.Rows = append(table.Rows, []Text{Name(o), Join(len(used[o])), Join(len(denied[o]))})
	}
	page.Heading(words.Count(len(owners), "subject"))
	page.Table(1, table)
	if len(owners) > most {
		page.Line(1, Dim("and "+words.Count(len(owners)-most, "more subject")))
	}
	page.Break()
	page.Line(0, Hint("--subject SUBJECT shows the needs of one subject. --all shows the needs of every subject."))
}

func programLines(page *Page, programs []needs.Program, named bool) {
	for _, program := range programs {
		if named {
			page.Line(1, "runs ", Name(program.Path))
		}
		switch {
		case program.Applier && program.Impersonates:
			page.Line(1, Warn("An applier"), ": this program applies manifests of any kind, so its broad role is intended. It supports impersonation. "+
				"If it applies manifests as the service account of each tenant, it no longer needs the broad role.")
		case program.Applier:
			page.Line(1, Warn("An applier"), ": this program applies manifests of any kind, so its broad role is intended. "+
				"To reduce the role, make the program impersonate the service account of each tenant.")
		case program.Impersonates:
			page.Line(1, "This program impersonates other subjects. Those requests are needs of the impersonated subjects, not of the program.")
		}
	}
}

func installLines(page *Page, installs []needs.Install, all bool) {
	shown := checkView{all: all}.shown(len(installs), 5)
	for _, install := range installs[:shown] {
		page.Line(1, "applies ", Name(install.Name), " with ", install.Tool, At(install.Position))
	}
	checkView{page: page}.more(1, len(installs)-shown, "install")
}

func recordSection(page *Page, title Text, records []needs.Record, all bool) {
	if len(records) > 0 {
		page.Heading(title)
		needTables(page, records, all)
	}
}

// needTables writes a table for each scope, and then those of the conditional needs.
func needTables(page *Page, records []needs.Record, all bool) {
	type section struct{ when, where string }
	certain := rbac.NewSet(lists.Map(withWhen(records, false), needs.Record.Permission)...)
	conditional := slices.DeleteFunc(withWhen(records, true), func(r needs.Record) bool { return certain.Contains(r.Permission()) })
	slices.SortStableFunc(conditional, func(a, b needs.Record) int { return strings.Compare(a.When, b.When) })
	sections := lists.GroupBy(append(withWhen(records, false), conditional...), func(r needs.Record) section {
		return section{r.When, cmp.Or(r.Permission().Where(), "URLs")}
	})
	for _, s := range sections.Keys {
		page.Break()
		if s.when == "" {
			page.Line(1, Strong(s.where))
		} else {
			page.Line(1, Strong(s.where), ", when ", s.when)
		}
		var table Table
		rows := lists.GroupBy(sections.Items[s], func(r needs.Record) string { return objectOf(r.Permission()) })
		for _, object := range rows.Keys {
			var evidence []needs.Evidence
			for _, r := range rows.Items[object] {
				evidence = append(evidence, r.Evidence...)
			}
			table.Rows = append(table.Rows, []Text{Name(object), Join(verbList(rows.Items[object], needs.Record.Permission, " ")), briefEvidence(evidence, all)})
		}
		page.Table(2, table)
	}
}

func withWhen(records []needs.Record, conditional bool) []needs.Record {
	return slices.DeleteFunc(slices.Clone(records), func(r needs.Record) bool { return (r.When != "") != conditional })
}

// objectOf reads as "secrets" or "secrets named tls".
func objectOf(p rbac.Permission) string {
	if p.Name == "" {
		return targetInWords(p)
	}
	return targetInWords(p) + " named " + p.PlainName()
}

func verbList[T any](items []T, permission func(T) rbac.Permission, separator string) string {
	verbs := lists.Map(items, func(item T) string { return permission(item).Verb })
	slices.SortFunc(verbs, rbac.CompareVerbs)
	return verbsInWords(slices.Compact(verbs), separator)
}

// briefEvidence fits a table's cell: the first call site, or every one, and the count of requests.
func briefEvidence(evidence []needs.Evidence, all bool) Text {
	var sites []string
	requests := 0
	for _, e := range evidence {
		requests += e.Count
		if e.File != "" && !slices.Contains(sites, e.Position.String()) {
			sites = append(sites, e.Position.String())
		}
	}
	parts := sites
	if !all {
		parts = sites[:min(len(sites), 1)]
	}
	if requests > 0 {
		parts = append(parts, words.Count(requests, "request"))
	}
	return Dim(strings.Join(parts, ", "))
}
