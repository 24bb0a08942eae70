package text

import (
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// matrixRow is the verbs granted on one resource, or on some of its objects.
type matrixRow struct{ rbac.Row }

// matrixRows gives each row the numbers of its bindings as its note.
func matrixRows(permissions []report.GrantedPermission, sources *legend) []matrixRow {
	rows := rbac.FoldVerbs(lists.Map(permissions, report.GrantedPermission.Permission), nil)
	for i, row := range rows {
		var numbers []int
		for _, member := range row.Members {
			numbers = append(numbers, lists.Map(permissions[member].Grants, sources.number)...)
		}
		slices.Sort(numbers)
		rows[i].Note = strings.ReplaceAll(fmt.Sprint(slices.Compact(numbers)), " ", ", ")
	}
	return lists.Map(rbac.JoinNames(rows), func(row rbac.Row) matrixRow { return matrixRow{row} })
}

// matrices writes a table of resources by verbs for each scope. It takes permissions in order.
func matrices(page *Page, permissions []report.GrantedPermission, sources *legend, heading func(scope string)) {
	rows := matrixRows(permissions, sources)
	for len(rows) > 0 {
		end := 1
		for end < len(rows) && rows[end].Target.Area() == rows[0].Target.Area() {
			end++
		}
		heading(sources.at.heading(rows[0].Target.Area()))
		if rows[0].Target.URL != "" {
			urlTable(page, rows[:end])
		} else {
			resourceMatrix(page, rows[:end])
		}
		rows = rows[end:]
	}
}

func urlTable(page *Page, rows []matrixRow) {
	var table Table
	for _, row := range rows {
		table.Rows = append(table.Rows, []Text{Name(targetInWords(row.Target)), Join(verbsInWords(row.Verbs, ", ")), Dim(row.Note)})
	}
	page.Table(1, table)
}

// resourceMatrix puts API groups on rows of their own and long details in notes below, which is
// what keeps the table within 100 columns.
func resourceMatrix(page *Page, rows []matrixRow) {
	table := Table{Header: []string{"RESOURCE", "get", "list", "watch", "create", "update", "patch", "delete", "del-all", "BY"}, Matrix: true}
	var notes []Text
	noteIndexes := map[string]int{}
	group := ""
	for _, row := range rows {
		label := Name(row.Target.Resource)
		if row.Target.Group != group {
			group = row.Target.Group
			title := group
			if group == rbac.Wildcard {
				title = "* (every API group)"
			}
			table.Rows = append(table.Rows, []Text{Dim(title)})
		}
		if group != "" {
			label = Join("  ", label)
		}
		if details := row.details(); details != nil {
			note := lists.Intern(noteIndexes, &notes, details.String(), func() Text { return details })
			label = Join(label, " ", Warn("("+noteMark(note)+")"))
		}
		cells := []Text{label}
		for _, verb := range rbac.StandardVerbs {
			switch {
			case slices.Contains(row.Verbs, rbac.Wildcard):
				cells = append(cells, Bad("*"))
			case slices.Contains(row.Verbs, verb):
				cells = append(cells, Good("✓"))
			default:
				cells = append(cells, Dim("·"))
			}
		}
		table.Rows = append(table.Rows, append(cells, Dim(row.Note)))
	}
	page.Table(1, table)
	for i, note := range notes {
		page.Line(1, Warn("("+noteMark(i)+")"), " ", note)
	}
}

// noteMark counts a, b, ... z, aa, ab, apart from the numbers of the bindings.
func noteMark(n int) string {
	if n >= 26 {
		return noteMark(n/26-1) + noteMark(n%26)
	}
	return string(rune('a' + n))
}

func (r matrixRow) details() Text {
	var details Text
	others := slices.DeleteFunc(slices.Clone(r.Verbs), func(verb string) bool {
		return verb == rbac.Wildcard || slices.Contains(rbac.StandardVerbs, verb)
	})
	if len(others) > 0 {
		details = Join("can ", Strong(strings.Join(others, ", ")))
	}
	if len(r.Names) > 0 {
		if details != nil {
			details = Join(details, "; ")
		}
		details = Join(details, "only objects named ", Names(shownNames(r.Row), 0))
	}
	return details
}
